"""Makes text from users' files and paths safe to print."""

# This is in the environment while a progress bar has the terminal, so child processes see it too.
PROGRESS_BAR_VARIABLE = "EUCHRE_SHOWS_PROGRESS"


def encodable(text: str) -> str:
    """Escape the lone surrogates that Python puts in a path which is not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def printable(text: str) -> str:
    """Replace line breaks and the control characters that would drive a terminal with spaces."""
    return "".join(character if character.isprintable() else " " for character in encodable(text))


def printable_lines(text: str) -> str:
    """Make each line printable, and keep the line breaks."""
    return "\n".join(map(printable, text.split("\n")))
