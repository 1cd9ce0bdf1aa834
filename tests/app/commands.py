"""Running a command inside the test's process, which saves the seconds that a start takes."""

from typer.testing import CliRunner

from euchre_app.cli import app


def run(*arguments, catch_exceptions=False):
    """Run `euchre ARGUMENTS`. An error is raised in the test unless `catch_exceptions` is set."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=catch_exceptions)
