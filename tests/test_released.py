"""What was released keeps working: names, arguments, ids and stored files."""

import importlib
import inspect
import json
import runpy
import shutil
from pathlib import Path

import pytest

from verify.drafts.ledger import read_ledger
from verify.engine.loading.discovery import catalogue
from verify.report.store import read_run

RELEASED = Path(__file__).parent / "released"
SURFACE = json.loads((RELEASED / "surface.json").read_text())
LATER = RELEASED / "with-proofs"
"""Of 62ac04f, whose format 1 also has proofs, families and mutants."""
DRAFTS = RELEASED / "with-drafts"
"""Of 1798b1a: a paper's folder with a run of it, and only the names and ids that are new there."""
SIGNATURES = [json.loads((x / "signatures.json").read_text()) for x in (RELEASED, LATER, DRAFTS)]
NAMES = SURFACE | json.loads((DRAFTS / "surface.json").read_text())


@pytest.mark.parametrize("package", [name for name in NAMES if name != "ids"])
def test_names_and_arguments(package):
    module = importlib.import_module(package)
    assert set(NAMES[package]) <= set(module.__all__)
    for name, arguments in NAMES[package].items():
        if arguments:
            assert set(arguments) <= set(inspect.signature(getattr(module, name)).parameters), name


@pytest.fixture(scope="module")
def today():
    return runpy.run_path(RELEASED / "describe.py")["describe"]()


def accepts_every_call(old, new):
    """Whether a call that fitted the old parameters fits the new ones, and means the same."""
    now = {name: (position, kind, default) for position, (name, kind, default) in enumerate(new)}
    for position, (name, kind, default) in enumerate(old):
        if name not in now or default not in (None, now[name][2]):
            return False
        if kind.startswith("POSITIONAL") and now[name][:2] != (position, kind):
            return False
    added = (parameter for parameter in new if parameter[0] not in [name for name, *_ in old])
    return all(default is not None or kind.startswith("VAR") for _, kind, default in added)


@pytest.mark.parametrize("released", SIGNATURES)
def test_methods_argument_order_and_defaults(today, released):
    for name, old in released["functions"].items():
        assert name in today["functions"]
        assert old is None or accepts_every_call(old, today["functions"][name]), name


def test_a_changed_signature_is_noticed():
    old = SIGNATURES[0]["functions"]["verify:check"]
    assert accepts_every_call(old, [*old, ["more", "KEYWORD_ONLY", "1"]])
    assert not accepts_every_call(old, [*old, ["more", "KEYWORD_ONLY", None]])
    assert not accepts_every_call(old, [["first", "POSITIONAL_OR_KEYWORD", "1"], *old])
    assert not accepts_every_call(old, [*old[:-1], [*old[-1][:2], "'another default'"]])
    assert not accepts_every_call(old, old[:-1])


@pytest.mark.parametrize("released", SIGNATURES)
def test_flags(today, released):
    for flag, (default, required, choices) in released["flags"].items():
        assert today["flags"][flag][0] == default, flag
        assert today["flags"][flag][1] <= required, flag
        assert set(choices) <= set(today["flags"][flag][2]), flag


def test_import_paths():
    for name in (RELEASED / "modules.txt").read_text().split():
        assert importlib.import_module(name).__doc__, name


def test_ids():
    later = ((folder / "ids.txt").read_text().split() for folder in (LATER, DRAFTS))
    released = set(SURFACE["ids"]).union(*later)
    assert released - {c.id for claim in catalogue() for c in (claim, *claim.twins)} == set()


def contains(opened, stored):
    """Whether everything that was stored is there, beside any fields that were added since."""
    if isinstance(stored, dict):
        return all(contains(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(contains(*pair) for pair in zip(opened, stored, strict=True))
    return opened == stored


@pytest.mark.parametrize(
    ("run", "count"), [("format-1", 8), ("with-proofs/run", 3), ("with-drafts/run", 1)]
)
def test_format_1_opens_whole(cli, run, count):
    folder = shutil.copytree(RELEASED, Path("stored")) / run
    files = list(folder.glob("*/*.json"))
    stored = json.loads((folder / "results.json").read_text())
    assert contains(read_run(folder).model_dump(mode="json"), stored)
    assert cli("report", folder)[0] == 0
    assert len(files) == count
    for file in files:
        assert (cli("show", file)[0], cli("replay", file)[0]) == (0, 0)


def test_an_instance_of_format_1_opens(cli):
    status, output, _ = cli("measure", RELEASED / "format-1/instance.json", "--json")
    assert status == 0
    for name, exact in (("optimal_value", "2"), ("concentrability", "3"), ("kappa", "9/10")):
        assert json.loads(output)[name]["exact"] == exact


@pytest.fixture
def draft(cli):
    """A copy of the released paper and its claims, in the folder where `cli` runs."""
    shutil.copy(DRAFTS / "paper.tex", ".")
    return shutil.copytree(DRAFTS / "paper_claims", Path("paper_claims"))


def outcomes(run):
    return [(claim.id, claim.verdict, claim.reason) for claim in read_run(run).claims]


def test_a_ledger_opens_whole():
    folder = DRAFTS / "paper_claims"
    stored = json.loads((folder / "rlverify-draft.json").read_text())
    assert contains(read_ledger(folder).model_dump(mode="json"), stored)


def test_a_draft_runs_as_it_did_until_its_paper_changes(cli, draft):
    command = ("run", draft, "--effort", "quick", "--jobs", 1, "--out")
    assert cli(*command, "again")[0] == 0
    assert outcomes(Path("again")) == outcomes(DRAFTS / "run")
    tex = Path("paper.tex")
    tex.write_text(tex.read_text().replace("[0, 1]", "[0, 2]"))
    assert cli(*command, "changed")[0] == 1
    assert outcomes(Path("changed"))[0][1:] == ("inconclusive", "out-of-date")


def test_a_second_init_leaves_a_draft_untouched(cli, draft):
    def files():
        return {file.name: file.read_bytes() for file in draft.iterdir() if file.is_file()}

    before = files()
    assert cli("init", "paper.tex")[0] == 0
    assert files() == before


def test_a_released_stub_still_follows_its_statement(cli, draft):
    tex = Path("paper.tex")
    tex.write_text(tex.read_text().replace("$1 / (1", "$2 / (1"))
    assert cli("init", tex)[0] == 0
    assert "$2 / (1" in (draft / "theorem_the_value_is_at_most.py").read_text()
