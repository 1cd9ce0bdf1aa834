"""Text from users' files and paths, made fit to show."""


def encodable(text: str) -> str:
    """A path that is not UTF-8 reaches Python with lone surrogates, which no encoding takes."""
    return text.encode(errors="backslashreplace").decode()


def printable(text: str) -> str:
    """One line, without the control characters that would drive a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in encodable(text))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
