"""Formulas for the constant along a family, and the instance that a refuted bound shows."""

import pytest
import sympy
from sympy import Max, Min, Sum, factorial, floor, log, sqrt

from verify.engine.judging.limits import limit_of
from verify.engine.running.runner import check_alone

n, k = sympy.Symbol("n", positive=True), sympy.Symbol("k")


@pytest.fixture
def along(load):
    def judge(lhs, needs, points="[2, 4, 8, 1000]"):
        lines = [
            "import math",
            "import sympy",
            "from sympy import Max, Min, Sum, factorial, floor",
            "k = sympy.Symbol('k')",
            "def sizes(n): return dict(n=n)",
            f"@along(sizes, n={points}, needs=lambda n: {needs})",
            "@up_to_a_constant()",
            f"def f(n): return at_most({lhs}, 1)",
        ]
        return check_alone(load("\n".join(lines)), "quick", 0)

    return judge


@pytest.mark.parametrize(
    ("sides", "kept"),
    [
        ("np.array([5, n * n]), np.array([5, n])", [(4, 2), (9, 3), (16, 4), (25, 5)]),
        ("n * 10**400, 10**400", []),
    ],
)
def test_a_family_keeps_the_sides_of_its_worst_entry(load, sides, kept):
    lines = [
        "import numpy as np",
        "def sizes(n): return dict(n=n)",
        "@along(sizes, n=[2, 3, 4, 5], needs=lambda n: n)",
        "@up_to_a_constant()",
        f"def f(n): return at_most({sides})",
    ]
    (growth,) = check_alone(load("\n".join(lines)), "quick", 0).constant.growths
    assert (growth.needed, growth.sides) == ([2, 3, 4, 5], kept)


@pytest.mark.parametrize(
    ("lhs", "needs", "verdict", "evidence"),
    [
        ("min(n, 5)", "Min(n, 5)", "supported", "at least 5"),
        ("max(n, 5)", "Max(n, 5)", "refuted", "5, 5, 8, 1000"),
        ("n // 2", "floor(n / 2)", "refuted", "1, 2, 4, 500"),
        ("sum(range(n + 1))", "Sum(k, (k, 1, n))", "refuted", "3, 10, 36"),
        ("math.factorial(n)", "factorial(n)", "refuted", "2, 24, 4.032e+04."),
        ("3**n", "3**n", "refuted", "9, 81, 6561."),
        ("min(3**n, 3**2000)", "Min(3**n, 3**2000)", "inconclusive", "too large to record"),
        ("min(n, 5)", "min(n, 5)", "inconclusive", "sympy's Min"),
        ("n", "sympy.sin(n)", "inconclusive", "sin cannot be evaluated"),
        ("n", "n * k", "inconclusive", "this one has k"),
        ("n", "Sum(1 / k**2, (k, 1, sympy.oo))", "inconclusive", "at most 1,000,000 terms"),
    ],
)
def test_a_formula_works_or_says_why_not(along, lhs, needs, verdict, evidence):
    result = along(lhs, needs)
    assert result.verdict == verdict
    assert evidence in result.evidence


@pytest.mark.usefixtures("balls")
@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        (Min(n, 10**100), 10**100),
        (Min(log(n), sqrt(n)), sympy.oo),
        (n * Min(n, 1 / n), 1),
        (Max(1 / n, 5), 5),
        (1 + n * (n - floor(n)), None),
        (n * floor(1 / n), 0),
        (factorial(n) / n**n, 0),
        (Sum(1 / k, (k, 1, n)), sympy.oo),
        (Sum(1 / sqrt(k), (k, 1, n)) / sqrt(n), 2),
        (Sum(1 / k, (k, 1, Min(n, 3))), sympy.Rational(11, 6)),
    ],
)
def test_the_limit_of_a_formula(formula, limit):
    assert limit_of(formula, n, to_zero=False) == limit


@pytest.mark.usefixtures("balls")
def test_an_infinite_limit_must_show_in_the_values(monkeypatch):
    monkeypatch.setattr(sympy, "limit", lambda *_: sympy.oo)
    assert limit_of(n / (n + 1), n, to_zero=False) is None


def test_a_diverging_family_shows_its_first_instance(load):
    claim = load("""
        def halves(n):
            return dict(x=np.array([n / 4, 1 / n]), unused=0)
        @along(halves, n=[2.0, 4.0, 8.0, 16.0], needs=lambda n: n**2 / 4)
        @up_to_a_constant()
        def f(x):
            return at_most(x[0], x[1])
    """)
    (table,) = check_alone(claim, "quick", 0).tables
    assert table.title == "The family “halves” at n = 2"
    assert table.rows == [["x", "[1/2, 1/2]"], ["constant needed", "1"]]


def test_a_witness_is_shrunk_and_stays_beyond_any_constant(load):
    claim = load("""
        @settings(budget=0.1)
        @up_to_a_constant(S=Size(2, 5), x=Box(0, 1, "S"))
        def f(x):
            return at_most(x.sum(), x[0] - x[1] / 3)
    """)
    found = check_alone(claim, "quick", 0).counterexample
    assert (found.inputs, found.rhs) == ({"S": 2, "x": ["0", "1"]}, "-1/3")
