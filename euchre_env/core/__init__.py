"""The game itself, as functions over fixed-size records that compiled code can call."""
