from typer.testing import CliRunner

from euchre_app.cli import app


def run(*arguments, catch_exceptions=False):
    """In this process, which saves the seconds that a start takes."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=catch_exceptions)
