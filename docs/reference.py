"""Writes the reference from docstrings, field comments and the commands' help: `make docs`.

`reference.toml` says what each page holds.
"""

import re
import textwrap
import tomllib
from collections import Counter
from itertools import takewhile
from pathlib import Path

import griffe
import typer

from benchmarks.rows import markdown_table
from docs.generate import TABLES
from euchre_app.cli import app

DOCS = Path(__file__).parent
CONTENTS = tomllib.loads((DOCS / "reference.toml").read_text("utf-8"))
PACKAGES = ("euchre_env", "euchre_agents", "euchre_evaluation", "euchre_training")
NOTICE = "<!-- `make docs` writes this page. Edit the docstrings, or docs/reference.toml. -->"
INTRODUCTION = """# Reference

These pages are for looking things up. They are generated from the source, and describe every
command and every public name.

An `Array` is a NumPy array, and its shape stands in square brackets. A `StateArray` holds states
and a `ViewArray` views. A `StateTensor` or `ViewTensor` holds their bytes."""
FIELDS_SHOWN_ELSEWHERE = {"TrainConfig"}  # Its fields are the table of settings.
# Their libraries document most of their methods, so those need no docstring.
LIBRARY_INTERFACES = {"EuchreVectorEnv", "EuchreVecEnv", "raw_env"}
SHARED_BY = 5  # An option that so many commands have is described once.

loader = griffe.GriffeLoader()
for package in (*PACKAGES, "euchre_app"):
    loader.load(package)


def find(path):
    item = loader.modules_collection[path]
    return item.final_target if item.is_alias else item


def entries():
    """Yield the page, the kind and the path of every entry."""
    for page, contents in CONTENTS.items():
        for section in contents["sections"].values():
            for entry in section:
                kind, _, path = entry.rpartition(":")
                yield page, kind, path


def title_of(item):
    """A class and a function may differ only in case, which a heading's anchor ignores."""
    return f"class {item.name}" if item.is_class else item.name


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


# These are the functions, classes and constants that have a heading, and their addresses.
DESCRIBED = {path: page for page, kind, path in entries() if kind in ("", "type")}
ADDRESSES = {
    find(path).name: f"{page}.md#{anchor(title_of(find(path)))}" for path, page in DESCRIBED.items()
}


def missing():
    """List the public names that no page has, and the names and methods without a docstring."""
    public = [f"{package}.{name}" for package in PACKAGES for name in find(package).exports]
    items = map(find, DESCRIBED)
    parts = [part for item in items for part in (item, *methods(item))]
    unlisted = [path for path in public if path not in DESCRIBED]
    return unlisted + [part.path for part in parts if not part.docstring]


def code_link(code, name):
    return f"[`{code}`]({ADDRESSES[name]})" if name in ADDRESSES else f"`{code}`"


def with_links(text):
    """Link the names of classes, and the paths of the manual's pages."""
    text = re.sub(r"`([A-Z][a-z]\w+)(\.\w+)?`", lambda m: code_link(m[0].strip("`"), m[1]), text)
    return re.sub(r"docs/([\w/]+\.md(?:#[\w-]+)?)", r"[\1](../\1)", text)


def signature(item, name):
    function = item.all_members.get("__init__") if item.is_class else item
    if not (function and function.is_function and function.lineno):
        return name
    text = function.signature(name=name).replace("(self, ", "(").replace("(cls, ", "(")
    return text.replace("(self)", "()").removesuffix(" -> None")


def members(item):
    """A class's public members, and those that it inherits from a class without a heading."""
    found = {}
    for owner in [item, *item.mro()] if item.is_class else []:
        if owner is not item and owner.name in ADDRESSES:
            break
        for name, member in owner.members.items():
            if not name.startswith("_") and (owner is item or member.docstring):
                found.setdefault(name, member)
    return found.values()


def is_shown(item, method):
    if method.docstring:
        # Users see such a method on their algorithm's objects, but never call it.
        return not method.docstring.value.startswith("The trainer ") and method.name != "report"
    overrides = any(method.name in base.members for base in item.mro())
    return not overrides and item.name not in LIBRARY_INTERFACES


def is_method(member):
    return member.is_function or "property" in member.labels


def methods(item):
    return [member for member in members(item) if is_method(member) and is_shown(item, member)]


def comment_of(field):
    """The comment at the end of a field's line, or else that on the lines above it."""
    lines = field.lines_collection[field.filepath]
    _, _, comment = lines[field.lineno - 1].partition("  # ")
    above = takewhile(lambda line: line.strip().startswith("#"), lines[field.lineno - 2 :: -1])
    return comment or " ".join(line.strip("# ") for line in reversed(list(above)))


def declaration(field):
    """A field's type and its default, with a link to the last class that it names."""
    parts = [str(part) for part in (field.annotation, field.value) if part is not None]
    text = " = ".join(part for part in parts if not part.startswith("field("))
    linked = [name for name in re.findall(r"[A-Z]\w+", text) if name in ADDRESSES]
    return code_link(text, linked[-1] if linked else None)


def is_field(member):
    """A field stands in the class's body, and has a type or a comment."""
    if not member.is_attribute or is_method(member):
        return False
    line = member.lines_collection[member.filepath][member.lineno - 1]
    is_in_a_method = line.startswith(" " * 8)
    is_described = member.annotation or comment_of(member)
    return is_described and not is_in_a_method and member.name != "metadata"


def field_rows(item):
    """A field's interval shares its row, unless that has a comment of its own."""
    fields = {member.name: member for member in members(item) if is_field(member)}
    plain_intervals = [
        name for name, field in fields.items() if name.endswith("_ci") and not comment_of(field)
    ]
    for name, field in fields.items():
        names = f"`{name}`, `{name}_ci`" if f"{name}_ci" in plain_intervals else f"`{name}`"
        if name not in plain_intervals:
            yield names, declaration(field), with_links(comment_of(field))


def describe(path, is_importable):
    item = find(path)
    yield f"### {title_of(item)}"
    if is_importable:
        lines = textwrap.wrap(signature(item, path), 100, subsequent_indent="    ")
        yield "\n".join(["```text", *lines, "```"])
    yield with_links(item.docstring.value)
    if not item.is_class:
        return
    if bases := [base.name for base in item.mro() if base.name in ADDRESSES]:
        yield with_links(f"It extends `{bases[0]}`.")
    rows = [] if item.name in FIELDS_SHOWN_ELSEWHERE else list(field_rows(item))
    if rows:
        yield markdown_table([("field", "type", "meaning"), *rows])
    if listed := methods(item):
        yield "\n".join(map(method_line, listed))


def method_line(method):
    text = with_links(" ".join(method.docstring.value.split()))
    return f"- `{signature(method, method.name)}`: {text}"


def entry_blocks(entry):
    kind, _, path = entry.rpartition(":")
    if kind == "table":
        return [markdown_table(TABLES[path]())]
    if kind == "text":
        _, text = find(path).docstring.value.split("\n\n", 1)
        return [with_links(text)]
    return describe(path, is_importable=kind != "type")


def option_row(parameter):
    is_option = parameter.param_type_name == "option"
    name = ", ".join(parameter.opts + parameter.secondary_opts) if is_option else parameter.name
    usage = " ".join(filter(None, [name if is_option else name.upper(), parameter.metavar]))
    if parameter.required:
        default = "required"
    elif isinstance(parameter.show_default, str):
        default = parameter.show_default
    elif parameter.default is None or isinstance(parameter.default, bool):
        default = ""
    else:
        default = str(parameter.default)
    return f"`{usage}`", default, parameter.help


def command_blocks(see):
    header = ("option", "default", "meaning")
    commands = typer.main.get_command(app).commands
    rows = {name: list(map(option_row, command.params)) for name, command in commands.items()}
    counts = Counter(row for own in rows.values() for row in own)
    shared = [row for row, count in counts.items() if count >= SHARED_BY]
    links = ", ".join(f"[`{name}`](#{name})" for name in commands)
    yield f"The commands are {links}. They name an agent by its [spec](../agents.md#specs)."
    yield "## Shared options"
    yield markdown_table([header, *shared])
    for name, command in commands.items():
        yield f"## {name}"
        yield command.help
        if own := [row for row in rows[name] if row not in shared]:
            yield markdown_table([header, *own])
        if others := [row[0] for row in rows[name] if row in shared]:
            yield f"It also takes {', '.join(others)}."
        if name in see:
            yield f"For more, see {', '.join(code_link(each, each) for each in see[name])}."


def page_blocks(contents):
    yield f"# {contents['title']}"
    yield f"This page of [the reference](../reference.md) has {contents['about']}."
    if "see" in contents:
        yield from command_blocks(contents["see"])
    for heading, section in contents["sections"].items():
        yield f"## {heading}"
        for entry in section:
            yield from entry_blocks(entry)


def pages():
    """Return the text of each page, by its path."""
    blocks = {DOCS / "reference" / f"{name}.md": page_blocks(CONTENTS[name]) for name in CONTENTS}
    rows = [
        (f"[{page['title']}](reference/{name}.md)", page["about"])
        for name, page in CONTENTS.items()
    ]
    blocks[DOCS / "reference.md"] = [INTRODUCTION, markdown_table([("page", "has"), *rows])]
    return {path: "\n\n".join([NOTICE, *parts]) + "\n" for path, parts in blocks.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
