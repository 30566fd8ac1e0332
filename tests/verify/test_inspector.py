"""What a counterexample shows, and its script, paragraph and drawing."""

import ast
import sys
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from verify import check
from verify.report.drawing import mdp_svg

DISCOUNT = """
@settings(budget=0.1, {})
@claim(S=Size(2, 4), P=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.99), beta=Box(0, 0.99))
def longer_horizon(P, r, gamma, beta):
    '''Costs <b>5% & $1_a^b \\\\input{{x}} #~ λ 中.'''
    assume(gamma <= beta and r.max() > 0)
    V, W = (np.linalg.solve(np.eye(len(P)) - g * P, r) for g in (gamma, beta))
    return at_most(np.max(W - V), (beta - gamma) / (1 - gamma) ** 2)
"""
SMALL = """
from scipy import linalg, stats
from scipy.special import softmax
from instances import DiscountedMDPs, MDPs, Policies, StationaryPolicies
HALF = 1 / 2
def doubled(y):
    return y / HALF
@settings(budget=0.1)
@claim({})
def lemma(x=None, M=None, mdp=None, pi=None):
    {}
"""
ARRAYS = "x=Box(0, 1, 2), M=Box(-1, 1, 2, 2)"
SCRIPTS = {
    "helpers": (ARRAYS, "assume(x[0] < 1); return at_least(1.1, doubled(x[0]))", "fractions"),
    "entry": (ARRAYS, "return at_most(x, 1), equal(M @ M.T, M.T @ M)", "fractions"),
    "strict": (ARRAYS, "return less_than(x.sum() / len(x), 1)", "fractions"),
    "roots": (ARRAYS, "return at_most(np.sqrt(1 + x[0]) + np.log(1 + x[1]), 2)", "fractions"),
    "traced": (ARRAYS, "return at_most(softmax(M @ x).max(), 0.8)", "fractions"),
    "eigenvalues": (ARRAYS, "return at_most(np.linalg.eigvalsh(M + M.T)[-1], 3.1)", "fractions"),
    "discounted": (
        "mdp=DiscountedMDPs(), pi=StationaryPolicies()",
        "return at_most(mdp.optimal_value() - mdp.value(pi), 1)",
        "fractions",
    ),
    "finite": ("mdp=MDPs(), pi=Policies()", "return at_most(mdp.value(pi), 1)", "fractions"),
    "exponential": (ARRAYS, "return at_most(linalg.expm(M)[0, 0], doubled(1.2))", "fractions"),
    "law": (ARRAYS, "return at_most(stats.norm.cdf(x[0]), 0.8)", "fractions"),
    "rounding": (ARRAYS, "return at_most(np.arcsin(x[0] / 2), 0.5)", "floats"),
}


@pytest.fixture
def discount(load):
    return check(load(DISCOUNT.format("")), effort="quick")


def test_a_witness_shows_its_hypotheses_values_and_sides(discount):
    found = discount.counterexample
    gamma, beta = (Fraction(found.inputs[name]) for name in ("gamma", "beta"))
    assert found.inputs["S"] == 2
    assert Fraction(found.rhs) == (beta - gamma) / (1 - gamma) ** 2
    gaps = (Fraction(w) - Fraction(v) for v, w in zip(*map(found.values.get, "VW"), strict=True))
    assert Fraction(found.lhs) == max(gaps)
    assert [h.text for h in found.hypotheses] == ["gamma <= beta", "r.max() > 0"]
    assert found.hypotheses[0].checked == [str(gamma), "<=", str(beta)]
    assert f"gamma <= beta:  {gamma} <= {beta}" in str(discount)


def test_the_worst_witness_comes_near_the_greatest_ratio(discount):
    worst = discount.counterexample.worst
    assert 80 < Fraction(worst.lhs) / Fraction(worst.rhs) <= 100  # (1 - gamma) / (1 - beta)


def test_the_mdp_is_drawn(discount):
    assert "s0 -- r = " in str(discount)
    drawing = ElementTree.fromstring(mdp_svg(discount.counterexample))
    assert {"s0", "s1"} <= set(drawing.itertext())


def test_a_regime_holds_on_both_witnesses(load):
    asked = check(load(DISCOUNT.format("")), effort="quick", where="gamma >= 0.9, S >= 3")
    declared = check(load(DISCOUNT.format("witness_where='gamma >= 0.9, S >= 3'")), effort="quick")
    for found in (asked.counterexample, declared.counterexample):
        for witness in (found, found.worst):
            assert Fraction(witness.inputs["gamma"]) >= Fraction(9, 10)
            assert witness.inputs["S"] == 3


def test_a_regime_with_no_witness_is_said_to_have_none(load):
    result = check(load(DISCOUNT.format("witness_where='beta = 0'")), effort="quick")
    assert result.verdict == "refuted"
    assert "None was found where beta = 0" in result.evidence


def test_show_searches_a_regime_and_picks_the_worst(cli, claims_file):
    cli("run", claims_file(DISCOUNT.format("")), "--effort", "quick", "--jobs", 1)
    show = ("show", "lemmas/longer_horizon")
    assert "gamma = 9/10" in cli(*show, "--where", "gamma = 0.9")[1]
    assert cli(*show, "--where", "beta = 0")[0] == 1
    both, worst = cli(*show)[1], cli(*show, "--worst")[1]
    assert ("The worst" in both, "The worst" in worst, "gamma = " in worst) == (True, False, True)
    assert cli(*show, "--format", "svg")[1].startswith("<svg")


def test_anything_may_be_shown(load):
    shown = "pair=(x[0], x), word='hello', none=None, table={'a': x[0]}, big=x > 0"
    result = check(
        load(SMALL.format(ARRAYS, f"return at_most(x.sum(), 1.9).showing({shown})")), effort="quick"
    )
    assert result.counterexample.values == {
        "pair": ["1", ["1", "1"]],
        "word": "hello",
        "none": "None",
        "table": "a: 1",
        "big": ["True", "True"],
    }


def imported_by(script):
    imports = [n for n in ast.walk(ast.parse(script)) if isinstance(n, ast.Import | ast.ImportFrom)]
    return {(getattr(n, "module", None) or n.names[0].name).split(".")[0] for n in imports}


@pytest.mark.parametrize(("domains", "body", "means"), SCRIPTS.values(), ids=SCRIPTS)
def test_the_script_confirms_the_witness_by_itself(load, capsys, domains, body, means):
    script = check(load(SMALL.format(domains, body)), effort="quick").script()
    assert script.startswith(f'"""Confirms a counterexample in {means}')
    allowed = {"numpy", *sys.stdlib_module_names, *["scipy"] * (means == "floats")}
    assert imported_by(script) <= allowed
    exec(script, {})
    assert capsys.readouterr().out.startswith("Confirmed: lemmas/lemma needs")


@pytest.mark.parametrize(
    ("beta", "error"),
    [("inputs['gamma']", SystemExit), ("inputs['gamma'] - 1 / 2", AssertionError)],
)
def test_the_script_recomputes_rather_than_recites(discount, beta, error):
    edit = f"inputs['beta'] = {beta}\n"
    script = discount.script().replace("lhs, rhs = sides(", edit + "lhs, rhs = sides(")
    with pytest.raises(error):
        exec(script, {})


@pytest.mark.slow
def test_the_paragraphs_compile_with_no_package(load, discount, typeset):
    results = [check(load(SMALL.format(*s[:2])), effort="quick") for s in SCRIPTS.values()]
    assert "Overfull" not in typeset(result.latex() for result in (discount, *results))


def test_computed_integers_are_shown_and_spent_counters_are_not(load):
    body = """greedy, total = M.argmax(axis=1), 0
    for row in M:
        for k, weight in enumerate(x):
            total += weight * row[k]
    return at_most(total, 1)"""
    found = check(load(SMALL.format(ARRAYS, body)), effort="quick").counterexample
    assert list(found.values) == ["greedy", "total"]


def test_a_comparison_in_a_loop_shows_the_values_of_its_own_pass(load):
    body = """for k in range(3):
        bound = 2 - 1.5 * (k == 1)
        yield at_most(x[0], bound)"""
    found = check(load(SMALL.format(ARRAYS, body)), effort="quick").counterexample
    assert found.values == {"k": "1", "bound": "1/2"}
