"""What a new user does, outside the checkout. These see the last commit, not the working tree."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow


def output(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def clone(tmp_path):
    output("git", "clone", ROOT, "clone", cwd=tmp_path)
    return tmp_path / "clone"


def test_the_lowest_declared_versions_pass_the_tests(clone, tmp_path):
    project = tomllib.loads((clone / "pyproject.toml").read_text())["project"]
    extras = ["dask", "gym", "minari", "pytest"]
    declared = project["dependencies"] + [
        x for e in extras for x in project["optional-dependencies"][e]
    ]
    assert [requirement for requirement in declared if ">=" not in requirement] == []
    output(sys.executable, "-m", "venv", "lowest", cwd=tmp_path)
    python = tmp_path / "lowest/bin/python"
    floors = [requirement.replace(">=", "==") for requirement in declared]
    output(python, "-m", "pip", "install", *floors, "playwright", "-e", ".", cwd=clone)
    done = subprocess.run([python, "-m", "pytest", "-q"], cwd=clone, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]


def test_make_report_is_the_only_command_needed(clone):
    assert "Every verdict is as expected." in output("make", "report", cwd=clone)
    assert (clone / "reports/latest/index.html").exists()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy(source, clone, tmp_path):
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        output(sys.executable, "-m", "build", "--wheel", cwd=clone)
        (requirement,) = (clone / "dist").glob("*.whl")
    output(sys.executable, "-m", "venv", "fresh", cwd=tmp_path)
    output(tmp_path / "fresh/bin/pip", "install", requirement, cwd=tmp_path)
    rlverify, readme = tmp_path / "fresh/bin/rlverify", (clone / "README.md").read_text()
    (tmp_path / "lemmas.py").write_text(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1])
    shell = "".join(re.findall(r"```sh\n(.*?)```", readme, re.DOTALL))
    commands = re.findall(r"^rlverify (.*)", shell, re.MULTILINE)
    printed = [output(rlverify, *shlex.split(x, comments=True), cwd=tmp_path) for x in commands]
    shown = "".join(re.findall(r"```output\n(.*?)```", readme, re.DOTALL)).splitlines()
    assert shown
    assert set(shown) <= set("".join(printed).splitlines())
    assert "proved" in output(rlverify, "run", "opac/lemma-24", cwd=tmp_path)
