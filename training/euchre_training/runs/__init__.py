"""Where a run lives: its folder and its processes."""
