"""The `euchre` command and the browser table.

This package only reads input and presents results. The other packages do the work.
"""
