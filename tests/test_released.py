"""What was released keeps working: names, arguments, ids and stored files."""

import importlib
import inspect
import json
import shutil
from pathlib import Path

import pytest

from verify.engine.discovery import catalogue
from verify.report.store import read_run

RELEASED = Path(__file__).parent / "released"
SURFACE = json.loads((RELEASED / "surface.json").read_text())


@pytest.mark.parametrize("package", [name for name in SURFACE if name != "ids"])
def test_names_and_arguments(package):
    module = importlib.import_module(package)
    assert set(SURFACE[package]) <= set(module.__all__)
    for name, arguments in SURFACE[package].items():
        if arguments:
            assert set(arguments) <= set(inspect.signature(getattr(module, name)).parameters), name


def test_ids():
    assert set(SURFACE["ids"]) <= {c.id for claim in catalogue() for c in (claim, *claim.twins)}


def contains(opened, stored):
    if isinstance(stored, dict):
        return all(contains(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(contains(*pair) for pair in zip(opened, stored, strict=True))
    return opened == stored


def test_format_1_opens_whole(cli):
    folder = shutil.copytree(RELEASED / "format-1", Path("stored"))
    stored = json.loads((folder / "results.json").read_text())
    assert contains(read_run(folder).model_dump(mode="json"), stored)
    assert cli("report", folder)[0] == 0
    files = list((folder / "counterexamples").iterdir())
    assert len(files) == 8
    for file in files:
        assert (cli("show", file)[0], cli("replay", file)[0]) == (0, 0)


def test_an_instance_of_format_1_opens(cli):
    status, output, _ = cli("measure", RELEASED / "format-1/instance.json", "--json")
    assert status == 0
    for name, exact in (("optimal_value", "2"), ("concentrability", "3"), ("kappa", "9/10")):
        assert json.loads(output)[name]["exact"] == exact
