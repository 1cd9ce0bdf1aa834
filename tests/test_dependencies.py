import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def plain(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def undeclared(folders, requirements):
    modules = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.partition(".")[0])
    providers, declared = packages_distributions(), set(map(plain, requirements))
    return {
        module
        for module in modules - sys.stdlib_module_names - {"tests", "benchmarks"}
        if not module.startswith("euchre_")
        and not declared & set(map(plain, providers.get(module, [module])))
    }


def test_every_package_that_we_import_is_declared():
    needed, extras = PROJECT["project"]["dependencies"], PROJECT["project"]["optional-dependencies"]
    wheel = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert undeclared(wheel, needed + extras["sb3"]) == set()
    everything = needed + [name for extra in extras.values() for name in extra]
    assert undeclared(["tests", "benchmarks", "examples", "docs"], everything) == set()
