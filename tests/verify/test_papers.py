"""A paper is a file, a folder or an installed package, and where it lives changes nothing."""

import importlib
import json
import re
import shutil
import sys
import textwrap
from pathlib import Path

import pytest

from instances.errors import InvalidInput
from verify import check, check_all
from verify.claims.results import Run
from verify.claims.theorems import Proofs
from verify.engine.loading import layout
from verify.engine.loading.discovery import find, select
from verify.engine.loading.fingerprints import Sources, companions
from verify.engine.running import cluster
from verify.engine.running.runner import check as check_here
from verify.engine.running.schedule import Schedule
from verify.engine.running.tasks import Task
from verify.report.store import read_run

QUICK = ("--effort", "quick", "--jobs", 1)
FRONT = 'TITLE = "On Tenths"\nMAIN = ["mine/lemmas"]\nUNCHECKED = {"Remark 2": "It is prose."}\n'
FRONT += 'CITATION = "A. Author, On Tenths, 2020"\n'
SETTING = "def tenth(x):\n    return x * (1 - 0.9)\n"
LEMMAS = """
    from verify import Box, at_most, claim
    {}

    @claim(x=Box(0, 1))
    def small(x):
        return at_most(tenth(x), 0.1)

    @small.twin
    def too_small(x):
        return at_most(tenth(x), 0.05)
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def paper(folder, importing="from .setting import tenth", front=FRONT):
    files = {"setting.py": SETTING, "lemmas.py": LEMMAS.format(importing)}
    return write(folder, files | ({"__init__.py": front} if front is not None else {}))


def assert_exact(result):
    """The twin's left side is exactly a tenth only if the helper was rewritten."""
    assert result.as_expected, result.evidence
    assert result.twins[0].counterexample.lhs == "1/10"


@pytest.mark.parametrize("front", [FRONT, None])
@pytest.mark.parametrize("module", [".setting", "setting", "mine.setting"])
def test_a_folder_imports_its_helpers_in_any_way(tmp_path, module, front):
    folder = paper(tmp_path / "mine", f"from {module} import tenth", front)
    (result,) = check_all(folder, effort="quick")
    assert_exact(result)
    assert result.twins[0].id == "mine/lemmas/small/twin/too_small"
    assert not {"mine", "setting"} & set(sys.modules)


@pytest.mark.parametrize("name", ["my paper-1.2", "random", "numpy", "verify"])
def test_a_folder_may_have_any_name(tmp_path, name):
    folder = paper(tmp_path / name, "import random, numpy; from .setting import tenth")
    (folder / "lemmas.py").rename(folder / "lemma-4.1.py")
    assert_exact(result := check(str(folder), effort="quick"))
    assert result.id == f"{name}/lemma-4.1/small"


@pytest.mark.parametrize("front", [FRONT, None])
def test_one_file_of_a_folder_has_relative_imports(tmp_path, front):
    result = check(str(paper(tmp_path / "mine", front=front) / "lemmas.py"), effort="quick")
    assert_exact(result)
    assert result.id == "lemmas/small"


def test_a_twin_in_another_file_joins_the_one_claim(tmp_path):
    more = "from lemmas import *\n@small.twin\ndef negative(x):\n    return at_most(tenth(x), 0)"
    result = check(str(write(paper(tmp_path / "mine"), {"more.py": more})), effort="quick")
    assert [twin.counterexample.lhs for twin in result.twins] == ["1/10", "1/10"]


def test_an_installed_paper_has_its_helpers_rewritten(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    write(site / "lab", {"__init__.py": "assert __name__ == 'lab'", "tools.py": SETTING})
    paper(site / "lab/mine", "from lab.tools import tenth")
    monkeypatch.syspath_prepend(site)
    for selector in ("lab.mine", "lab.mine/lemmas/small"):
        assert_exact(check(selector, effort="quick"))
    small = importlib.import_module("lab.mine.lemmas").small

    assert_exact(check(small, effort="quick"))
    for name in [name for name in sys.modules if name.split(".")[0] == "lab"]:
        del sys.modules[name]


def test_the_commands_take_a_folder(cli):
    paper(Path("mine"))
    assert "mine/lemmas/small" in cli("list", "mine")[1]
    assert cli("run", "mine", *QUICK, "--out", "out")[0] == 0
    stored = json.loads(Path("out/results.json").read_text())
    assert (stored["papers"], stored["main_theorems"], stored["unchecked"]) == (
        {"mine": "On Tenths"},
        {"mine": ["mine/lemmas"]},
        {"mine": {"Remark 2": "It is prose."}},
    )
    assert stored["citations"] == {"mine": "A. Author, On Tenths, 2020"}
    assert all(text in Path("out/index.html").read_text() for text in ("On Tenths", "It is prose."))
    for twin in ("too_small", "too-small"):
        assert "1/10" in cli("show", f"mine/lemmas/small/twin/{twin}", "--from", "out")[1]
    (witness,) = Path("out/counterexamples").iterdir()
    assert cli("replay", witness)[0] == 0
    assert "2 of 2 claims" in cli("run", "--resume", "--out", "out", "--jobs", 1)[2]
    Path("mine/setting.py").write_text(SETTING.replace("0.9", "0.8"))
    status, _, notes = cli("run", "--resume", "--out", "out", "--jobs", 1)
    assert (status, "0 of 2 claims" in notes) == (1, True)
    Path("mine").rename("moved")
    assert "--claims" in cli("replay", witness)[2]


def test_an_edit_between_two_checks_gives_the_new_verdict(tmp_path):
    folder = paper(tmp_path / "mine")
    assert check_here(find("mine/lemmas/small", str(folder)), "quick").verdict.stands
    (folder / "setting.py").write_text(SETTING.replace("0.9", "0.8"))
    assert check_here(find("mine/lemmas/small", str(folder)), "quick").verdict == "refuted"
    shutil.copy(folder / "lemmas.py", folder / "more.py")
    assert find("mine/more/small", str(folder)).file.name == "more.py"


def test_a_result_rests_only_on_the_files_that_its_claim_reaches(tmp_path):
    folder = write(paper(tmp_path / "mine"), {"other.py": "X = 1"})
    (claim,) = select([str(folder)])
    for name, matters in (("other.py", False), ("setting.py", True), ("__init__.py", True)):
        before = Sources(folder).of(claim)
        (folder / name).write_text((folder / name).read_text() + "\nY = 2")
        assert (Sources(folder).of(claim) != before) == matters
    assert len(companions(folder)) == 4


def test_a_cluster_is_sent_the_whole_paper(tmp_path):
    folder = paper(tmp_path / "mine")
    task = Task(id="mine/lemmas/small/twin/too_small", source=str(folder), timeout=60, memory_gib=4)
    parcel = cluster._parcel(task.source)
    shutil.rmtree(folder)
    try:
        answer = cluster._check_there("run", cluster.our_code(), task.model_dump_json(), *parcel)
    finally:
        cluster._leave("run")
    assert json.loads(answer)["counterexample"]["lhs"] == "1/10"


def test_scripts_and_environments_are_not_run(tmp_path):
    names = ("setup.py", "test_it.py", "__main__.py", "_plot.py", ".git/x.py", "env/lib/x.py")
    folder = write(paper(tmp_path / "mine"), dict.fromkeys((*names, "env/pyvenv.cfg"), "1 / 0"))
    assert len(select([str(folder)])) == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "has no Python file"),
        ({"plot.py": "1 / 0"}, "imports verify"),
        ({"a.py": "import verify"}, "mine has no function decorated with @claim"),
        ({"a.py": "import verify", "b/c.py": "\n1 / 0"}, r"mine.b.c\.py, line 2: ZeroDivision"),
        ({"a.py": "import verify\ndef ("}, r"mine.a\.py, line 2: SyntaxError"),
        ({"a.py": "import verify\nfrom .b import c"}, r"a\.py, line 2: .*No module named 'mine.b'"),
    ],
)
def test_a_bad_folder_is_refused(tmp_path, files, message):
    with pytest.raises(InvalidInput, match=message):
        select([str(write(tmp_path / "mine", files))])


BROKEN = {
    "bad.py": """
        from verify import Box, claim
        from .lemmas import small

        @small.twin
        def left_behind(x): ...

        @claim(x=Box(1, 0))
        def empty(x): ...
    """,
    "leaves.py": "raise SystemExit(0)",
    "more/typo.py": "\ndef (",
    "user.py": "from . import leaves",
}


def test_a_broken_file_is_an_error_and_the_others_get_verdicts(cli):
    write(paper(Path("mine")), BROKEN)
    status, output, errors = cli("run", "mine", *QUICK, "--out", "out")
    assert status == 2
    assert re.search(r"rlverify: mine.bad\.py, line 8: .*Box.*\(and 2 more", errors)
    results = {result.id: result for result in read_run(Path("out")).claims}
    assert_exact(stands := results.pop("mine/lemmas/small"))
    assert len(stands.twins) == 1
    causes = {
        "mine/bad": "bad.py, line 8: ",
        "mine/leaves": "leaves.py, line 1: SystemExit",
        "mine/more/typo": "typo.py, line 2: SyntaxError",
        "mine/user": "leaves.py, line 1: SystemExit",
    }
    assert {name: r.verdict for name, r in results.items()} == dict.fromkeys(causes, "error")
    for name, cause in causes.items():
        for text in (results[name].evidence, output, Path("out/index.html").read_text()):
            assert cause in text
    status, output, _ = cli("list", "mine")
    assert (status, "mine/lemmas/small" in output) == (2, True)


def test_what_needs_a_broken_file_is_refused_with_its_cause(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(paper(Path("mine")), BROKEN)
    for name in ("mine/more/typo.py", "mine/more/typo", "mine/more/typo/lemma"):
        with pytest.raises(InvalidInput, match=r"typo\.py.*SyntaxError"):
            select([name])
    for name in ("mine/more/typo", "mine/more/typo/lemma"):
        with pytest.raises(InvalidInput, match=r"typo\.py, line 2: SyntaxError"):
            find(name, "mine")
    assert [claim.id for claim in select(["mine/lemmas/small"])] == ["mine/lemmas/small"]
    Path("mine/__init__.py").write_text("1 / 0")
    with pytest.raises(InvalidInput, match=r"__init__\.py, line 1: ZeroDivision"):
        select(["mine"])


@pytest.mark.parametrize("used", ["mine/bad", "mine/bad/step", "mine/lemma-1"])
def test_a_theorem_does_not_stand_on_what_a_broken_file_may_hold(tmp_path, used):
    folder = write(paper(tmp_path / "mine"), {"bad.py": "1 / 0"})
    above = f"from verify import about\n@about(uses={used!r})\n@claim"
    (file := folder / "lemmas.py").write_text(file.read_text().replace("@claim", above))
    run = Run(format=1, seed=0, effort="quick", claims=check_all(folder, effort="quick"))
    assert [result.as_expected for result in run.claims] == [False, True]
    assert Proofs(run).theorem("mine/lemmas").state == "doubtful"


@pytest.mark.parametrize(
    "line", ["TITLE = 3", "CITATION = ['A']", "MAIN = 'mine/a'", "UNCHECKED = ['Remark 2']"]
)
def test_a_bad_description_is_refused(tmp_path, line):
    with pytest.raises(InvalidInput, match=rf"__init__\.py: {line.split()[0]} is"):
        select([str(paper(tmp_path / "mine", front=line))])


def test_what_is_no_paper_is_refused_without_being_run(tmp_path, monkeypatch):
    for selector, message in (
        ("json", "imports verify"),
        ("verify.engine", "rlverify's own code"),
        (str(tmp_path / "absent"), "neither a folder nor"),
    ):
        with pytest.raises(InvalidInput, match=message):
            select([selector])
    monkeypatch.setattr(layout, "MAX_MODULES", 2)
    with pytest.raises(InvalidInput, match="more than 2 Python files"):
        select([str(paper(tmp_path / "mine"))])


def test_both_spellings_of_a_twin_find_it():
    released = "opac/lemma-24/twin/without-weights"
    for spelling in (released, "opac/lemma-24/twin/without_weights"):
        assert [find(spelling).id] == [twin.id for twin in select([spelling])] == [released]


@pytest.mark.parametrize("step", [14, pytest.param(1, marks=pytest.mark.slow)])
def test_the_textbook_gives_the_same_results_outside(tmp_path, step):
    copy = shutil.copytree(layout.DEFAULT_PLACE / "textbook", tmp_path / "elsewhere")

    def results(selector):
        claims = select([selector])
        found = [check_here(claim, "quick") for claim in claims[::step]]
        assert all(result.as_expected for result in found)
        for member in (each for result in found for each in (result, *result.twins)):
            member.seconds, member.source = 0, None
        return found, Schedule(claims, "quick", 0).run()

    assert results(str(copy)) == results("textbook")
