"""Prints the reference of the public names, from their docstrings: `make docs`."""

import textwrap

import griffe

PACKAGES = ("euchre_env", "euchre_agents", "euchre_evaluation", "euchre_training")
INTRODUCTION = """# Reference

Every public name, generated from the source by `make docs`. Import each from its package.
An `Array` is a NumPy array, and its shape stands in square brackets. A `StateArray` holds states
and a `ViewArray` views. A `StateTensor` or `ViewTensor` holds their bytes. The environments
(`euchre_env.euchre_v0`, `Euchre-v0` and `euchre_agents.envs.sb3.EuchreVecEnv`) follow their
libraries' interfaces, and have [a page of their own](environment.md). So do
[`euchre_env.openspiel` and `euchre_agents.openspiel`](openspiel.md).
"""
DESCRIBED_ELSEWHERE = {"TrainConfig"}  # its fields have a table in training.md


def public_names():
    """By package: its docstring, and the objects in its `__all__`."""
    loader = griffe.GriffeLoader()
    for package in [loader.load(name) for name in PACKAGES]:
        found = (package[str(name)] for name in package.exports)
        yield package, [item.final_target for item in found]


def overrides(item, member):
    return any(member.name in base.members for base in item.mro())


def is_for_the_trainer(member):
    """Users see such a method on their algorithm's objects, but never call it."""
    return member.docstring and member.docstring.value.startswith("The trainer ")


def methods(item):
    members = item.members.values() if item.is_class else ()
    return [
        member
        for member in members
        if (member.is_function or "property" in member.labels)
        and not member.name.startswith("_")
        and not is_for_the_trainer(member)
        and (member.docstring or not overrides(item, member))
    ]


def undocumented():
    items = [item for _, items in public_names() for item in items]
    return [part.path for item in items for part in (item, *methods(item)) if not part.docstring]


def signature(item):
    function = item.members.get("__init__") if item.is_class else item
    if not (function and function.is_function and function.lineno):
        return item.name
    parameters = function.signature(name=item.name).replace("(self, ", "(").replace("(cls, ", "(")
    return parameters.replace("(self)", "()").removesuffix(" -> None")


def fields(item):
    """A class's annotated fields as the source has them, with their comments."""
    if not item.is_class or item.name in DESCRIBED_ELSEWHERE:
        return []
    members = item.members.values()
    attributes = (member for member in members if member.is_attribute and member.name[0] != "_")
    lines = (
        item.lines_collection[item.filepath][member.lineno - 1]
        for member in attributes
        if "property" not in member.labels
    )
    return [line for line in lines if not line.startswith(" " * 5)]


def section(item):
    lines = textwrap.wrap(signature(item), 100, subsequent_indent="    ")
    code = "\n".join(lines + fields(item))
    yield f"### {item.name}"
    if code != item.name:
        yield f"```text\n{code}\n```"
    yield item.docstring.value
    if members := methods(item):
        yield "\n".join(
            f"- `{signature(member)}`: {' '.join(member.docstring.value.split())}"
            for member in members
        )


def reference():
    parts = [INTRODUCTION.strip()]
    for package, items in public_names():
        parts += [f"## {package.name}", package.docstring.value]
        parts += [part for item in items for part in section(item)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
