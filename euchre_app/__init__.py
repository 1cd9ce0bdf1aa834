"""The `euchre` command and the browser table. They parse and present; the logic lives below."""
