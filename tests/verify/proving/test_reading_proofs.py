"""A user's lemma, from the run to its printed proof, its certificate and its steps."""

import json
from pathlib import Path

import pytest

from verify import check
from verify.engine.loading.discovery import find
from verify.engine.proving.derivation import Deriver
from verify.report import tex
from verify.report.formulas import untypeset
from verify.report.proofs import pieces

LEMMA = """
@claim(S=Size(2, 3), P=Simplex("S", "S"), my_r=Box(0, 1, "S"), gamma=Box(0, 0.9))
def bounded(P, my_r, gamma, S):
    worth = np.linalg.solve(np.eye(S) - gamma * P, my_r)
    {}
    return at_most(worth, {} / (1 - gamma))
"""
QUICK = ("--effort", "quick")
FILE = "reports/latest/proofs/lemmas__bounded.json"


def test_a_negative_scalar_is_printed_with_one_sign(load):
    claim = load("@claim(a=Box(-1, 0), x=Box(0, 1, 2))\ndef lemma(a, x): return at_most(a, a * x)")
    text = "\n".join(Deriver(claim, "quick").for_all_sizes().steps)
    assert "a ≤ a x(0)" in text


def test_a_proof_is_stored_shown_and_replayed(cli, claims_file):
    file = claims_file(LEMMA.format("pass", 1))
    status, output, _ = cli("run", file, *QUICK)
    assert (status, "rlverify show lemmas/bounded" in output) == (0, True)
    (result,) = json.loads(Path("reports/latest/results.json").read_text())["claims"]
    assert (result["scope"], result["proof"]["all_sizes"]) == ("all S ≥ 2; gamma < 1", True)
    assert Path("reports/latest", result["proof"]["file"]) == Path(FILE)
    shown = cli("show", "lemmas/bounded")[1]
    assert "worth(s) ≤ 1/(1 - gamma)" in shown
    assert "by my_r(s*) ≤ 1" in shown
    assert cli("show", FILE)[1] == shown
    latex = cli("show", "lemmas/bounded", "--format", "latex")[1]
    assert (latex.startswith(r"\begin{proof}"), latex.endswith("\\end{proof}\n")) == (True, True)
    assert "<summary>The proof</summary>" in Path("reports/latest/index.html").read_text()
    assert cli("replay", FILE)[0] == 0
    claims_file(LEMMA.format("pass", 0.99))
    status, output, _ = cli("replay", FILE)
    assert (status, "not accepted" in output) == (1, True)
    cli("run", file, *QUICK)
    assert not Path(FILE).exists()


def test_rendering_again_keeps_the_certificate(cli, claims_file):
    cli("run", claims_file(LEMMA.format("pass", 1)), *QUICK)
    cli("report", "reports/latest")
    assert cli("replay", FILE)[0] == 0


def test_a_false_step_is_refuted_as_the_step(cli, claims_file):
    steps = "have(at_least(worth, 0))\n    have(at_most(worth, 2 * my_r))"
    status, output, _ = cli("run", claims_file(LEMMA.format(steps, 1)), *QUICK)
    assert status == 1
    assert "step at lemmas.py:9 is false: `have(at_most(worth, 2 * my_r))`" in output
    (result,) = json.loads(Path("reports/latest/results.json").read_text())["claims"]
    assert (result["verdict"], result["reason"]) == ("inconclusive", "false-step")
    assert result["counterexample"] is None
    step = result["false_step"]
    assert (step["id"], step["verdict"]) == ("lemmas/bounded/step/lemmas.py:9", "refuted")
    assert "Claimed lhs <= rhs" in cli("show", "lemmas/bounded")[1]
    assert cli("replay", Path("reports/latest", step["counterexample"]["file"]))[0] == 0


def test_a_false_lemma_is_refuted_whatever_its_steps(load):
    result = check(load(LEMMA.format("have(at_most(worth, 0))", 0.9)), effort="quick")
    assert (result.verdict, result.false_step) == ("refuted", None)
    assert result.counterexample.program


def test_a_step_is_a_comparison(load):
    result = check(load(LEMMA.format("have(worth >= 0)", 1)), effort="quick")
    assert (result.verdict, "as in have(at_most(a, b))" in result.evidence) == ("error", True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("worth = np.sort(worth)", "no rule for sort (lemmas.py, line 8)"),
        ("worth = worth + 0 / (np.sin(my_r).sum() + 1e-9)", "a divisor is never zero"),
        ("while worth[0] > 0.5: worth = worth / 2", "branches on its data (lemmas.py, line 8)"),
    ],
)
def test_what_stopped_a_proof_is_said(load, line, said):
    result = check(load(LEMMA.format(line, 1)), effort="quick")
    assert not (result.proof and result.proof.all_sizes)
    assert said in result.evidence


def test_a_step_that_is_not_proved_is_named_and_not_used(load):
    step = "have(at_most(np.arcsin(my_r), 2))\n    have(at_most(np.sin(my_r), my_r.max() + 1e-9))"
    result = check(load(LEMMA.format(step, 1)), effort="quick")
    assert result.verdict == "proved"
    assert "does without the step at lemmas.py:8" in result.evidence


def test_a_rational_identity_is_proved_shape_by_shape(load):
    claim = load("""
        @claim(S=Size(2, 3), P=Simplex("S", "S"), r=Box(0, 1, "S"), g=Box(0, 0.9))
        def f(P, r, g, S):
            V = np.linalg.solve(np.eye(S) - g * P, r)
            return equal(np.cumsum(V), np.cumsum(r + g * P @ V))
    """)
    result = check(claim, effort="quick")
    assert (result.verdict, result.proof.all_sizes) == ("proved", False)
    assert "2 ≤ S ≤ 3" in result.scope
    assert "cumsum along an axis of open length (lemmas.py, line 8)" in result.evidence


WRITTEN = ["textbook/" + x for x in ("simulation", "imitation", "natural-gradient", "leverage")]
WRITTEN += ["opac/lemma-24", "opac/eq-55", "opac/appendix-e/bernoulli"]


@pytest.mark.parametrize("claim_id", WRITTEN)
def test_every_formula_of_a_proof_can_be_typeset(claim_id):
    passages = Deriver(find(claim_id), "standard").for_all_sizes().passages
    words = [x for p in passages for x in (p.words, *(link.reason for link in p.links))]
    formulas = [link.formula for p in passages for link in p.links]
    formulas += [part for x in words for part, is_formula in pieces(x) if is_formula]
    assert formulas
    assert [x for x in formulas if not tex.is_plain(x) or untypeset(x)] == []


@pytest.mark.slow
def test_the_latex_compiles(cli, typeset):
    cli("run", *WRITTEN, *QUICK)
    proofs = [cli("show", x, "--format", "latex")[1] for x in WRITTEN]
    assert all(r"\begin{proof}" in proof for proof in proofs)
    typeset(proofs, r"\usepackage{amsmath,amssymb,amsthm}")
