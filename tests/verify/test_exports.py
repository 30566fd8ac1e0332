"""Awkward counterexamples, exported: each script runs, and all that is printed is true."""

import contextlib
import io
import re
import subprocess
import sys
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from instances.arithmetic import Exact, gaussian
from verify import check
from verify.claims.results import Counterexample
from verify.engine.evaluating.certify import (
    Outcome,
    Status,
    Violation,
    Witness,
    certify,
    exact_space,
)
from verify.engine.witness.recording import record
from verify.engine.witness.standalone.prelude import provided, with_prelude
from verify.report import store, witness

SOURCE = """
import functools
from scipy import linalg, special, stats
from instances import MDPs, Policies
ROOT, ORDER, WEIGHTS = np.sqrt(2), np.array([1, 0]), {{"a": 0.25, "b": (1, 0.5)}}
cube = lambda y: y**3
def scaled_by(factor):
    def scaled(y):
        return factor * y
    return scaled
tripled = scaled_by(3)
@functools.cache
def harmonic(n):
    return 1 / n + harmonic(n - 1) if n else 0
@settings(budget=0.05, tiny_violations=True)
@claim({domains})
def lemma({names}):
    {body}
"""
X, V, N = "x=Box(1, 2)", "x=Box(0, 1, 2)", "n=Size(1, 9)"
TAYLOR = "sum(1 / math.factorial(k) for k in range(n))"
# The domains, a witness (or None, for a search to find one) and the body.
CASES = {
    "tiny gap": ("n=Size(15, 16)", {"n": 15}, f"return at_most(np.exp(1), {TAYLOR})"),
    "gap past a stored ball": ("n=Size(30, 31)", {"n": 30}, f"return at_most(np.e, {TAYLOR})"),
    "gap past a line": ("n=Size(50, 51)", {"n": 50}, f"return at_most(np.exp(1), {TAYLOR})"),
    "rational tiny gap": (X, {"x": "4/3"}, "return equal(x, x + 1e-200)"),
    "tiny sides": (X, {"x": "1"}, "return at_most(np.exp(-900 * x), np.exp(-1000 * x))"),
    "overflow": (X, {"x": "3/2"}, "return at_most(np.exp(1000 * x), np.exp(900 * x))"),
    "overflow below": (X, {"x": "2"}, "return at_most(-np.exp(900 * x), -np.cosh(1000 * x))"),
    "long fraction": (X, {"x": "3/2"}, "return at_most(x**20000, x**19999)"),
    "long integer": (N, {"n": 2}, "big = 10 ** (3000 * n); return at_most(big + 1, big)"),
    "long factorial": (N, {"n": 2}, "return at_most(math.factorial(1000 * n), n)"),
    "too long for a fraction": (X, {"x": "1.0001"}, "return at_most(x**100000, 5)"),
    "rounds up twice": (X, {"x": "1"}, "return at_most(x + 4.9996e-10 + x / 3**70, 0.5)"),
    "empty table": (
        'H=Size(1, 3), x=Box(0, 1, "H-1"), y=Box(0, 1, "H-1", 2), z=Box(0, 1)',
        {"H": 1, "x": [], "y": [], "z": "1"},
        "return at_most(z + x.sum() + y.sum(axis=0)[1], 0.5)",
    ),
    "empty rows": (
        'H=Size(1, 3), y=Box(0, 1, 2, "H-1", 3)',
        {"H": 1, "y": [[], []]},
        "return at_most(1 + y.sum(axis=1)[1, 2], 0.5)",
    ),
    "expm": (
        "A=Box(-1, 1, 2, 2), B=Box(-1, 1, 2, 2)",
        {"A": [[0, 1], [0, 0]], "B": [[0, 0], [1, 0]]},
        "return equal(linalg.expm(A + B), linalg.expm(A) @ linalg.expm(B))",
    ),
    "expm overflows": (
        "A=Box(-1, 1, 2, 2)",
        {"A": [[1, 1], [1, 0]]},
        "return at_most(linalg.expm(900 * A), 1)",
    ),
    "infinite": (V, {"x": [0, 1]}, "return at_most(-np.log(x[0]), 10 * x[1])"),
    "infinite divergence": (V, {"x": [1, 0]}, "return at_most(special.rel_entr(*x), 5)"),
    "tie": (X, {"x": "4/3"}, "return less_than(3 * x, 4)"),
    "tie in a hypothesis": (
        V,
        {"x": ["0.1", "0.2"]},
        "assume(x.sum() == 0.3); return at_most(x[1], x[0])",
    ),
    "zero": (X, {"x": "2"}, "return at_most(x, np.log2(4 * x) - 3)"),
    "ball around zero": (X, {"x": "2"}, "return at_most(x, np.sqrt(x) ** 2 - x)"),
    "fractional power": (X, {"x": "2"}, "return at_most(x**0.5 + x ** (1 / 3) + 2**-x, np.pi - 1)"),
    "waves": (X, {"x": "2"}, "return at_most(np.sin(50 * x) ** 2, np.cos(x) * np.arctan(x))"),
    "normal law": (X, {"x": "2"}, "return at_most(stats.norm.cdf(x), math.erf(x / 2))"),
    "constants": (V, {"x": [1, 0]}, "return at_most(ROOT * x[ORDER][1], WEIGHTS['b'][1])"),
    "helpers": (X, {"x": "1"}, "return at_most(tripled(cube(x)), harmonic(5))"),
    "taken names": (
        "pi=Box(1, 2), inputs=Box(1, 2)",
        {"pi": "2", "inputs": "1"},
        "sqrt = np.sqrt(pi); log = power = sqrt**0.5; return at_most(np.pi * log * power, inputs)",
    ),
    "nested": (X, {"x": "2"}, "return {'a': at_most(x, 2), 'b': [equal(x, x), at_least(1, x)]}"),
    "booleans": (V, {"x": ["0.55", 0]}, "return equal(x > 0.5, x > 0.6)"),
    "norms": (V, {"x": [1, "1/2"]}, "return at_most(np.linalg.norm(x) + x.std(), 1)"),
    "model": (
        "mdp=MDPs(), pi=Policies()",
        None,
        "return at_most(np.exp(2000 * mdp.value(pi)), 10)",
    ),
}
QUICK = (
    "gap past a stored ball", "rational tiny gap", "overflow", "long integer", "empty table",
    "expm", "infinite", "taken names", "helpers",
)  # fmt: skip


@pytest.fixture
def refute(load, tmp_path):
    """The stored counterexample of a claim at given inputs, or at those that a search finds."""

    def stored(domains, inputs, body):
        names = ", ".join(name for name in re.findall(r"(\w+)=", domains) if name != "H")
        claim = load(SOURCE.format(domains=domains, names=names, body=body))
        if inputs is None:
            return store.standalone(check(claim, effort="quick"), tmp_path)
        case = exact_space(claim).read(inputs)
        outcome = certify(claim, case)
        assert outcome.violations, outcome
        found = record(claim, Witness(case, outcome))
        return store.StoredCounterexample(format=1, id=claim.id, **dict(found))

    return stored


def output_of(script):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(script, {})
    return output.getvalue()


def ball(text):
    text = re.sub(r"\\times 10\^\{(.*?)\}", r"e\1", text).replace(r"\infty", "inf").strip("≈ {}\\")
    return arb(fmpq(text)) if "/" in text and "+/-" not in text else arb(text.replace("oo", "inf"))


def assert_true_as_printed(left, right, found):
    """The two are the sides, or their gap and 0, rounded once; and they show the violation."""
    with ctx.workprec(80_000):
        lhs, rhs = ball(found.lhs), ball(found.rhs)
        if ball(right) == 0 and not rhs.contains(0):
            lhs, rhs = lhs - rhs, arb(0)
        for text, side in ((left, lhs), (right, rhs)):
            digits = re.sub(r"\D", "", re.split(r"e|\\times", text)[0]).lstrip("0")
            place = 1 - max(len(digits), 3)
            if "oo" in text or "infty" in text:
                assert ball(text).is_nan() == side.is_nan() and "oo" in found.lhs + found.rhs  # noqa: PT018
            elif "/" in text or not digits:
                assert side.overlaps(ball(text))
            else:
                unit = arb(10) ** ((abs(ball(text)).log_base(10) + 1e-30).floor() + place)
                assert not abs(ball(text) - side) > unit * (0.5 + 1e-4 * ("floats" in text))
        if found.relation == "==":
            assert ball(left) != ball(right)
        else:
            assert ball(left) > ball(right) or (found.relation == "<" and left == right)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in CASES]
)
def test_every_export_shows_the_violation(refute, name):
    found = refute(*CASES[name])
    script = witness.as_python(found)
    assert "in fractions" in script.splitlines()[0], found.no_program
    line = re.search(r"needs (\S+) \S+ (\S+), which is false", output_of(script))
    assert_true_as_printed(*line.groups(), found)

    display = re.search(r"\\\[ (.*)\. \\\]", witness.as_latex(found), re.S)[1]
    display = re.sub(r"\\(begin|end)\{array\}(\[b\]\{r\})?", "", display)
    assert_true_as_printed(*(x.strip() for x in re.split(r">|\\ge|\\ne", display)), found)

    text = witness.as_lines(found)
    first = re.search(r"(\S+) [>≥≠] ([^\s,]+)", text)
    assert_true_as_printed(*first.groups(), found)
    assert max(map(len, text.splitlines())) < 160


@pytest.mark.slow
def test_the_scripts_run_alone_and_the_paragraphs_compile(refute, typeset):
    stored = [refute(*case) for case in CASES.values()]
    for found in stored:
        command = [sys.executable, "-I", "-W", "error", "-"]
        done = subprocess.run(
            command, input=witness.as_python(found), capture_output=True, text=True
        )
        assert (done.stdout[:10], done.stderr) == ("Confirmed:", "")
    assert "Overfull" not in typeset(map(witness.as_latex, stored))


def test_a_script_does_not_repeat_a_mistake_of_the_exact_copy(load, monkeypatch):
    """The copy, and so its trace, halve a sum here; the claim is true."""
    claim = load(SOURCE.format(domains=V, names="x", body="return equal(x.sum(), x[0] + x[1])"))
    body = "return equal(x.sum() / 2, x[0] + x[1])"
    mistaken = load(SOURCE.format(domains=V, names="x", body=body))
    case = claim.space.read({"x": [1, 1]})
    found = Witness(case, certify(mistaken, case))
    for module in ("witness.recording", "witness.standalone.writing"):
        copy = sys.modules[f"verify.engine.{module}"].exact_version(mistaken)
        monkeypatch.setattr(f"verify.engine.{module}.exact_version", lambda _, copy=copy: copy)
    recorded = record(claim, found)
    assert recorded.program is None
    assert "in floats its own code gives other sides" in recorded.no_program


def test_a_script_does_not_confirm_what_numpy_does_only_to_fractions(load):
    """Among fractions `where` leaves integers, and an array rebuilt from them truncates."""
    body = "y = np.array(list(np.where(x > 2, x, 0))); y[0] = x[0]; return equal(y[0], x[0])"
    claim = load(SOURCE.format(domains=V, names="x", body=body))
    case = claim.space.read({"x": ["1/2", 1]})
    (comparison,) = claim.compare(case)
    assert (comparison.lhs, comparison.rhs) == (0, Fraction(1, 2))
    violation = Violation(comparison, (), Exact(0), Exact("1/2"))
    found = record(claim, Witness(case, Outcome(Status.VIOLATED, violations=[violation])))
    assert found.program is None
    assert "in floats its own code gives other sides" in found.no_program


def test_the_reason_for_having_no_script_is_stored_and_shown(refute):
    found = refute(X, {"x": "1"}, "return at_most(np.arcsin(x / 2) * np.exp(1000 * x), 1)")
    assert found.program is None
    assert "in floats, " in found.no_program
    assert found.no_program in witness.as_text(found)
    assert found.no_program in output_of(witness.as_python(found))


@pytest.mark.slow
def test_fractions_that_double_in_length_give_way_to_floats(refute):
    body = "\n    ".join(["for _ in range(60): x = (x * x + 1) / 3", "return at_most(x, 0.3)"])
    script = witness.as_python(refute(X, {"x": "1"}, body))
    assert "needs 0.3819660113 <= 0.3" in output_of(script)


def test_a_graph_asserts_its_hypotheses(refute):
    found = refute(*CASES["norms"][:2], "assume(x[1] < x[0]); return at_most(x.std(), 0.1)")
    script = witness.as_python(found)
    assert "What the claim computes at these sizes" in script
    with pytest.raises(AssertionError):
        output_of(script.replace("['1', '1/2']", "['1/2', '1']"))


def test_a_hook_that_was_tracing_is_given_back(refute):
    def hook(*_):
        return None

    before = sys.gettrace()
    sys.settrace(hook)
    try:
        refute(*CASES["norms"])
        assert sys.gettrace() is hook
    finally:
        sys.settrace(before)


def by_arb():
    """Yields a function of the prelude, its arguments, and its value as a ball."""
    x, far = Exact("7/5"), Exact(-23)
    functions = ("sqrt", "exp", "log", "sinh", "cosh", "tanh", "sin", "cos", "erf", "expm1")
    yield from ((name, [x], getattr(x.ball, name)()) for name in functions)
    yield from ((name, [far], getattr(far.ball, name)()) for name in ("sin", "cos", "erf"))
    yield from (("arctan", [y], y.ball.atan()) for y in (x, far, 1 / x))
    yield from (("normal_cdf", [y], gaussian.normal_cdf(y)) for y in (x, -x, far / 3, 0 * x))
    yield from (("mean_normal_norm", [d], gaussian.mean_normal_norm(d)) for d in (1, 2, 5))
    yield from (("chi_square_tail", [d, x], gaussian.chi_square_tail(d, x)) for d in (1, 2, 7))
    pairs = [(x, 1 / x), (x, far), (-far / 4, x / x), (0 * x, x)]
    yield from (("owens_t", pair, gaussian.owens_t(*pair)) for pair in pairs)
    yield "power", [x, 1 / x], x ** (1 / x)


def test_the_prelude_agrees_with_arb(balls):
    for name, arguments, expected in by_arb():
        numbers = [x if isinstance(x, int) else x.fraction() for x in arguments]
        body = f"def sides(inputs):\n    return {provided(name)}(*{numbers}), -9"
        found = Counterexample(
            inputs={}, lhs="0", relation="==", rhs="-9", program=with_prelude(body, 80)
        )
        variables = {}
        exec(
            witness.as_python(store.StoredCounterexample(format=1, id="f", **dict(found))),
            variables,
        )
        assert abs(Exact(expected) - variables["lhs"]) < Fraction(1, 10**70), (name, numbers)
