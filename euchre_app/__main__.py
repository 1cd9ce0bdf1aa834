"""Runs the `euchre` command as `python -m euchre_app`."""

from euchre_app.cli import main

main()
