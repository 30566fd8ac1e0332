import itertools
import os
import textwrap

# The tests run one process to a core, where threaded linear algebra only gets in the way.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from instances.arithmetic import precision
from verify.cli import main
from verify.engine.loading.discovery import select

PATIENT = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("ci", max_examples=100, derandomize=True, **PATIENT)
settings.register_profile("deep", max_examples=5000, derandomize=False, **PATIENT)
settings.load_profile("ci")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def balls():
    with precision():
        yield


@pytest.fixture
def claims_file(tmp_path):
    """Writes a user's file, with the usual imports."""

    def write(source, name="lemmas.py"):
        header = "import math\nimport numpy as np\nfrom verify import *\n"
        (tmp_path / name).write_text(header + textwrap.dedent(source), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def load(claims_file):
    """The one claim of a user's file."""

    names = (f"lemmas{number or ''}.py" for number in itertools.count())

    def only_claim(source):
        (claim,) = select([str(claims_file(source, next(names)))])
        return claim

    return only_claim


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in a scratch folder; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def no_derivations(monkeypatch):
    """Leaves a claim to the search and to the other provers."""
    monkeypatch.setattr("verify.engine.proving.provers.Standing.deriver", None)


def pytest_configure(config):
    """Let `--hypothesis-seed` choose the examples, which are otherwise fixed."""
    if config.getoption("--hypothesis-seed") is not None:
        settings.register_profile("ci", settings.get_profile("ci"), derandomize=False)


def pytest_terminal_summary(terminalreporter):
    """Say how many of the suites' twins and errata Hypothesis refutes without our search."""
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    for kind, name in (("twin", "twins"), ("erratum", "errata")):
        if alone := [x for report in reports for key, x in report.user_properties if key == kind]:
            terminalreporter.write_line(
                f"Hypothesis alone refutes {sum(alone)} of {len(alone)} {name}."
            )
