import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from verify.report.seals import is_intact, sealed

LEMMAS = '''
@claim(S=Size(2, 3), p=Simplex("S"), x=Box(0, 1))
def True_One(p, x):
    return at_most(x * p.max(), 1)

@claim(S=Size(2, 3), p=Simplex("S"), x=Box(0, 1))
def false_one(p, x):
    """<script>alert(1)</script> | $5 & 100% \\\\input{a} ``` γ"""
    assume(x > 0)
    return at_most(x * p.max(), 0.9).showing(top=p.max())
'''


def copy_report(source, target, old, new):
    """As if it had been written in another folder, so the copies are sealed afresh."""
    for file in filter(Path.is_file, Path(shutil.copytree(source, target)).rglob("*")):
        text, intact = file.read_text().replace(old, new), is_intact(file)
        body = re.sub(r"\n.* rlverify digest .*\n", "", text)
        file.write_text(sealed(body, file.suffix) if intact else text)


@pytest.fixture(scope="module")
def first_report(tmp_path_factory):
    return tmp_path_factory.mktemp("first") / "reports"


@pytest.fixture
def stored(cli, claims_file, first_report):
    """The counterexample file of a finished run, which is made once and then copied."""
    file = claims_file(LEMMAS)
    if first_report.exists():
        copy_report(first_report, "reports", "<folder>", str(file.parent))
    else:
        status, output, _ = cli("run", file, "--effort", "quick", "--jobs", 1)
        assert status == 1
        assert "Not as expected: lemmas/false_one is refuted" in output
        copy_report("reports", first_report, str(file.parent), "<folder>")
    results = json.loads(Path("reports/latest/results.json").read_text())
    return Path("reports/latest") / results["claims"][1]["counterexample"]["file"]


def edit(file, **inputs):
    content = json.loads(file.read_text())
    content["inputs"] |= inputs
    file.write_text(json.dumps(content))


def test_results_have_the_contracts_fields(stored):
    results = json.loads(
        Path("reports/latest/results.json").read_text(), parse_constant=pytest.fail
    )
    true, false = results["claims"]
    assert (results["format"], results["seed"], results["effort"]) == (1, 0, "quick")
    assert (
        true.items()
        >= {
            "id": "lemmas/True_One",
            "as_expected": True,
            "tightness": 1,
            "rate": None,
            "counterexample": None,
            "twins": [],
        }.items()
    )
    assert (
        false["counterexample"].items()
        >= {"inputs": {"S": 2, "p": ["1", "0"], "x": "1"}, "lhs": "1", "rhs": "9/10"}.items()
    )


def test_a_catalogue_twin_is_shown_and_replayed(cli):
    assert (
        cli("run", "opac/eq-92/pointwise", "--effort", "quick", "--jobs", 1, "--out", "out")[0] == 0
    )
    status, output, _ = cli(
        "show", "opac/eq-92/pointwise/twin/terminal-not-bounded", "--from", "out"
    )
    assert status == 0
    assert "mu.probabilities" in output
    (file,) = Path("out/counterexamples").iterdir()
    assert cli("replay", file)[0] == 0
    assert "its twin" in cli("show", "opac/eq-92/pointwise", "--from", "out")[2]


def test_a_selector_matches_whole_parts_of_ids(cli):
    listed = [line.split()[0] for line in cli("list", "opac/lemma-7")[1].splitlines()]
    assert {"opac/lemma-7", "opac/lemma-7/sharp"} <= set(listed)
    assert {name.split("/")[1] for name in listed} == {"lemma-7"}
    assert cli("list", "opac/lemma-2")[0] == 2


def test_show_in_every_format(cli, stored):
    assert "1 > 9/10" in cli("show", "lemmas/false_one")[1]
    assert cli("show", stored)[1] == cli("show", "lemmas/false_one")[1]
    latex = cli("show", stored, "--format", "latex")[1]
    assert r"\$5 \& 100\% \textbackslash{}input\{a\}" in latex
    Path("copy.json").write_text(cli("show", "lemmas/false_one", "--format", "json")[1])
    assert cli("replay", "copy.json")[::2] == (0, "")
    Path("witness.py").write_text(cli("show", stored, "--format", "python")[1])
    assert runpy.run_path("witness.py")["inputs"]["p"].tolist() == [Fraction(1), 0]


@pytest.mark.parametrize(
    ("inputs", "status", "message"),
    [
        ({}, 0, "certified again"),
        ({"x": 0.95, "p": [" 1 ", "0.0"]}, 0, "19/20 <= 9/10 is false"),
        ({"x": "1/2"}, 1, "holds at these inputs"),
        ({"x": "0"}, 1, "miss a hypothesis"),
        ({"p": ["9/10", "9/10"]}, 2, "The row p sums to 9/5, not 1."),
        ({"p": ["2", "-1"]}, 2, "p[1] is -1"),
        ({"x": "2"}, 2, "outside [0, 1]"),
        ({"S": 3}, 2, "shape (2,), not (3,)"),
        ({"p": [["1"], "0"]}, 2, "not a number"),
        ({"x": "1/0"}, 2, "not a number"),
        ({"x": "1e999999999"}, 2, "not a number"),
        ({"x": "__import__('os')"}, 2, "not a number"),
        ({"x": "1" * 5000}, 2, "limit of 4,000 digits"),
    ],
)
def test_replay_judges_the_inputs_afresh(cli, stored, inputs, status, message):
    edit(stored, **inputs)
    code, output, errors = cli("replay", stored)
    assert code == status
    assert message in output + errors


def test_replay_after_the_claims_have_moved(cli, stored):
    Path("moved").mkdir()
    Path("lemmas.py").rename("moved/lemmas.py")
    assert "give it with --claims" in cli("replay", stored)[2]
    assert cli("replay", stored, "--claims", "moved/lemmas.py")[0] == 0


def test_show_says_when_a_file_is_not_as_it_was_written(cli, stored):
    as_written = cli("show", stored)
    assert "replay" not in as_written[2]
    stored.write_text(json.dumps(json.loads(stored.read_text()), sort_keys=True))
    assert cli("show", stored) == as_written  # another layout is no edit
    edit(stored, x="1/2")
    status, output, _ = cli("show", stored)
    assert (status, "has been edited" in output, "rlverify replay" in output) == (0, True, True)
    for style in ("latex", "python", "json"):
        _, output, errors = cli("show", stored, "--format", style)
        assert "has been edited" in errors
    Path("copy.json").write_text(output)  # an export does not launder the edit
    assert "may have been edited" in cli("show", "copy.json")[2]
    content = json.loads(stored.read_text())
    del content["digest"]
    stored.write_text(json.dumps(content))
    assert "may have been edited" in cli("show", stored)[2]


def test_an_exported_witness_counts_as_unedited(cli, stored):
    Path("copy.json").write_text(cli("show", "lemmas/false_one", "--format", "json")[1])
    assert cli("show", "copy.json") == cli("show", stored)


def test_python_that_a_stored_file_names_is_announced(cli, stored):
    for command in (["replay", stored], ["show", stored, "--where", "x >= 0.95"]):
        status, *printed = cli(*command)
        assert (status, f"Running {Path('lemmas.py').resolve()}" in "".join(printed)) == (0, True)
    for command in ("replay", "show", "run"):
        assert "runs the Python file" in " ".join(cli(command, "--help")[1].split())
    Path("lemmas.py").rename("LEMMAS.txt")
    assert cli("show", stored)[0] == 0
    assert "give it with --claims" in cli("show", stored, "--where", "x >= 0.95")[2]
    Path("moved").mkdir()
    Path("LEMMAS.txt").rename("moved/lemmas.py")
    assert cli("show", stored, "--where", "x >= 0.95", "--claims", "moved/lemmas.py")[0] == 0


def test_output_is_utf_8_whatever_the_locale(stored):
    command = [sys.executable, "-m", "verify", "show", stored]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert (done.returncode, "γ" in done.stdout.decode()) == (0, True)


def test_a_users_escape_codes_reach_no_terminal(cli, claims_file):
    file = claims_file(LEMMAS.replace("<script>", r"\x1b]0;title\x07\x9b2J"), "my lemmas.py")
    printed = [
        *cli("list", file)[1:],
        *cli("run", file, "--effort", "quick", "--jobs", 1, "--out", "a b")[1:],
    ]
    hint = printed[2].partition("To see a counterexample: rlverify ")[2].splitlines()[0]
    status, shown, _ = cli(*shlex.split(hint))
    assert (status, r"\u001b]0;title\u0007\u009b2J" in shown) == (0, True)
    printed += [shown, cli("show", "\x1b]0;", "--from", "\x1b]0;")[2]]
    assert not re.search("[\x1b\x07\x9b]", "".join(printed))


def test_users_text_stays_text_and_pages_render_again(cli, stored):
    folder = Path("reports/latest")
    before = [(folder / name).read_text() for name in ("index.html", "README.md")]
    assert "&lt;script&gt;" in before[0]
    assert r"\<script\>alert(1)\</script\> \| \$5" in before[1]
    (folder / "index.html").unlink()
    assert cli("report", folder)[0] == 0
    assert [(folder / name).read_text() for name in ("index.html", "README.md")] == before
    results = json.loads((folder / "results.json").read_text())
    results["claims"][0]["statement"] = r"\text{<script>x</script>} \href{javascript:x}{y} < 1"
    (folder / "results.json").write_text(json.dumps(results))
    cli("report", folder)
    page = (folder / "index.html").read_text()
    assert "<script>x" not in page
    assert "javascript:" not in page


def test_a_run_replaces_its_own_files_and_no_others(cli, stored):
    notes = stored.with_name("notes.json")
    notes.write_text("mine")
    assert cli("run", "ibe/theorem-5.1/kl", "--jobs", 1)[0] == 0
    assert (stored.exists(), notes.read_text()) == (False, "mine")
    Path("README.md").write_text("mine")
    assert cli("run", "ibe/theorem-5.1/kl", "--out", ".")[0] == 2
    assert Path("README.md").read_text() == "mine"


BAD_FILES = {
    "empty.py": "",
    "syntax.py": "def (",
    "row.py": "from instances import Policy\n\nPolicy([[[0.9, 0.9]]])",
    "unknown.py": "from verify import *\n@claim(x=Box(0, 1))\ndef f(y): pass",
    "twice.py": "from verify import *\n" + "@claim(x=Box(0, 1))\ndef f(x): pass\n" * 2,
    "deep.json": "[" * 100_000,
    "cut.json": '{"format": 1, "id": ',
    "newer.json": '{"format": 2}',
}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run opac/lemma-42", "did you mean opac/lemma-"),
        ("run --efort quick", "No such option"),
        ("run --effort huge", "--effort"),
        ("run --jobs 0", "--jobs"),
        ("run --seed -1", "--seed"),
        ("run opac/lemma-24 --out empty.py/report", "empty.py/report"),
        ("run missing.py", "There is no file missing.py"),
        ("run empty.py", "no function decorated"),
        ("run syntax.py", "SyntaxError"),
        ("run row.py", "row.py, line 3: The row policy[0, 0] sums to 1.8, not 1."),
        ("run unknown.py", "f takes y, which has no domain"),
        ("run twice.py", "Two claims have the id twice/f"),
        ("show opac/lemma-24", "has no results.json"),
        ("show a.json --claims empty.py", "--claims goes with --where"),
        ("report nowhere", "has no results.json"),
        ("replay missing.json", "Cannot read missing.json"),
        ("replay deep.json", "is not a counterexample"),
        ("replay cut.json", "is not a counterexample"),
        ("replay newer.json", "has format 2"),
        ("constants btl --gamma 1", "takes --gamma and --horizon"),
        ("constants btl --gamma -1 --horizon 2", "must lie between"),
        ("constants btl --gamma nan --horizon 2", "not a number"),
        ("constants chain --horizon 2.5 --samples 9", "whole number"),
        ("constants chain --horizon 99 --samples 9", "must be below 1"),
        ("constants bellman-error --levels 0", "must lie between"),
    ],
)
def test_bad_input_gets_one_sentence(cli, command, message):
    for name, text in BAD_FILES.items():
        Path(name).write_text(text)
    status, output, errors = cli(*command.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def python(*arguments, cwd):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)


def test_a_project_keeps_its_own_algorithms_package(claims_file, tmp_path):
    (tmp_path / "algorithms").mkdir()
    (tmp_path / "algorithms/__init__.py").write_text("HALF = 0.5")
    claims_file(
        "from algorithms import HALF\n@claim(x=Box(0, 1))\ndef f(x):\n    return at_most(HALF * x, 0.5)"
    )
    assert (
        python("-m", "verify", "run", "lemmas.py", "--effort", "quick", cwd=tmp_path).returncode
        == 0
    )
    refused = python("-m", "verify", "list", cwd=tmp_path)
    assert refused.returncode == 2
    assert "hides rlverify's own package `algorithms`" in refused.stderr


def test_help_imports_nothing_heavy(tmp_path):
    code = "import sys, verify.cli; print({'numpy', 'sympy', 'algorithms'} & set(sys.modules))"
    assert python("-c", code, cwd=tmp_path).stdout == "set()\n"


def test_show_says_why_a_claim_is_inconclusive(cli, claims_file):
    file = claims_file("""
        @settings(budget=0.02)
        @claim(x=Box(0, 1))
        def lemma(x):
            assume(x > 2)
            return at_most(x, 1)
    """)
    cli("run", file, "--effort", "quick", "--jobs", 1)
    status, output, _ = cli("show", "lemmas/lemma")
    assert status == 0
    assert "met its hypotheses" in output
