"""Every library that we import is one that we declare, and not one that another brings along."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
OURS = ("verify", "instances", "algorithms")
PROVIDERS = packages_distributions()


def imported(node, at_once=True):
    """Each top-level name that is imported, and whether that happens as the module loads."""
    if isinstance(node, ast.Import):
        yield from ((alias.name.split(".")[0], at_once) for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module.split(".")[0], at_once
    for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    later = for_types or isinstance(node, ast.FunctionDef)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from imported(child, at_once and not later)


def undeclared(file, required, optional):
    """An optional library may be imported only inside a function."""
    for module, at_once in imported(ast.parse(file.read_bytes())):
        if module in {*sys.stdlib_module_names, *OURS} or file.with_name(f"{module}.py").exists():
            continue
        allowed = [Requirement(x).name for x in (required if at_once else required + optional)]
        providers = PROVIDERS.get(module, [module])
        if not set(map(canonicalize_name, providers)) & set(map(canonicalize_name, allowed)):
            yield module


@pytest.mark.parametrize("folder", [*OURS, "tests", "benchmarks"])
def test_every_import_is_declared(folder):
    for_users = [x for name in EXTRAS.keys() - {"dev", "benchmarks"} for x in EXTRAS[name]]
    added = {"tests": EXTRAS["dev"] + for_users, "benchmarks": EXTRAS["benchmarks"] + EXTRAS["gym"]}
    required = PROJECT["dependencies"] + added.get(folder, [])
    files = (ROOT / folder).rglob("*.py")
    assert [(file, x) for file in files for x in undeclared(file, required, for_users)] == []


def test_an_undeclared_import_is_noticed(tmp_path):
    file = tmp_path / "module.py"
    file.write_text("import os, flint, rich.text\nimport dask\ndef f():\n    import dask, scipy")
    assert list(undeclared(file, ["python-flint>=1"], ["dask"])) == ["rich", "dask", "scipy"]
