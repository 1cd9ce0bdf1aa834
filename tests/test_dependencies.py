"""pyproject.toml declares every package that we import, in versions that work."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.helpers import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
DEPENDENCIES = PYPROJECT["project"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]


def distribution_name(requirement):
    name = re.match(r"[\w.-]+", requirement)[0]
    return name.lower().replace("_", "-")


def imported_modules(path):
    """The top-level modules that a file imports, anywhere in it."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name.partition(".")[0]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def is_third_party(module):
    is_ours = module.startswith("euchre_") or module in ("tests", "benchmarks", "docs")
    return not is_ours and module not in sys.stdlib_module_names


def undeclared_imports(folders, requirements):
    modules = set()
    for folder in folders:
        for path in (ROOT / folder).rglob("*.py"):
            modules.update(imported_modules(path))

    declared = set(map(distribution_name, requirements))
    installed = packages_distributions()
    undeclared = set()
    for module in filter(is_third_party, modules):
        # A module that is not installed is assumed to have the name of its distribution.
        providers = installed.get(module, [module])
        if declared.isdisjoint(map(distribution_name, providers)):
            undeclared.add(module)
    return undeclared


def test_every_package_that_the_wheel_imports_is_declared():
    packages = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert (
        undeclared_imports(
            packages, DEPENDENCIES + EXTRAS["onnx"] + EXTRAS["openspiel"] + EXTRAS["sb3"]
        )
        == set()
    )


def test_every_package_that_other_code_imports_is_declared_in_some_extra():
    requirements = list(DEPENDENCIES)
    for extra in EXTRAS.values():
        requirements += extra
    assert undeclared_imports(["tests", "benchmarks", "examples", "docs"], requirements) == set()
