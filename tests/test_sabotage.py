"""Breaking a copy of the library on purpose must turn the matching claims red."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def broken(tmp_path):
    """Edits one line of a copy, and gives a function that runs Python modules in that copy."""

    def edit(file, right, wrong):
        for folder in ("verify", "instances", "algorithms", "tests"):
            shutil.copytree(
                ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copy(ROOT / "pyproject.toml", tmp_path)
        source = (tmp_path / file).read_text()
        assert source.count(right) == 1
        (tmp_path / file).write_text(source.replace(right, wrong))
        options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
        return lambda line: subprocess.run(
            [sys.executable, "-m", *line.split()], capture_output=True, text=True, **options
        )

    return edit


def verdicts(folder):
    return {
        c["id"]: c["verdict"]
        for c in json.loads((folder / "reports/latest/results.json").read_text())["claims"]
    }


def test_an_occupancy_without_its_weights(broken, tmp_path):
    python = broken(
        "instances/processes/finite_horizon.py",
        "self._forward(pi, sigma)",
        "self._forward(pi, None)",
    )
    assert python("verify run opac/lemma-24 opac/lemma-13 --effort quick --jobs 1").returncode == 1
    found = verdicts(tmp_path)
    assert (found["opac/lemma-24"], found["opac/lemma-13"]) == ("refuted", "proved")
    suite = python("pytest tests/suites/test_catalogue.py::test_holds[opac/lemma-24]")
    assert suite.returncode == 1
    assert "is false at" in suite.stdout


@pytest.mark.slow
def test_opac_with_its_pessimism_flipped(broken, tmp_path):
    python = broken("algorithms/outcome/active_set.py", "= p.pessimism * (", "= -p.pessimism * (")
    assert python("verify run opac/theorem-1/rate-n --effort quick --jobs 1").returncode == 1
    assert verdicts(tmp_path) == {"opac/theorem-1/rate-n": "refuted"}
