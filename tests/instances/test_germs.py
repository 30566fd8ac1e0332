"""Germs against exact arithmetic at a tiny t, and against limits that are known."""

import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from instances.arithmetic import (
    Exact,
    determinant,
    larger,
    lift,
    normal_cdf,
    precision,
    pseudo_inverse,
    rank,
    solve,
    symmetric_eigenvalues,
)
from instances.arithmetic.germs import Germ, Order
from instances.errors import Undecided, Unresolved

pytestmark = pytest.mark.usefixtures("balls")
t = Germ.power_of_t(1)
BITS = 600

UNARY = {
    "sqrt": lambda x: abs(x).sqrt(),
    "log": lambda x: abs(x).log(),
    "exp": lambda x: x.exp(),
    "cube root": lambda x: abs(x) ** Fraction(1, 3),
    "square": lambda x: x**2,
    "cdf": normal_cdf,
}
BINARY = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
BINARY |= {"max": larger}
HALVES = st.integers(-4, 4).map(lambda k: Fraction(k, 2))
ENTRIES = st.tuples(st.just("entry"), HALVES, HALVES, HALVES.filter(lambda k: k > 0))
FORMULAS = st.recursive(
    ENTRIES,
    lambda inner: (
        st.tuples(st.sampled_from(sorted(UNARY)), inner)
        | st.tuples(st.sampled_from(sorted(BINARY)), inner, inner)
    ),
    max_leaves=6,
)


def value(formula, at):
    name, *parts = formula
    if name == "entry":
        return parts[0] + parts[1] * at ** parts[2]
    found = (UNARY | BINARY)[name](*(value(part, at) for part in parts))
    if isinstance(found, float):
        raise ZeroDivisionError
    return found


@settings(max_examples=250)
@given(FORMULAS)
def test_a_series_is_exact_arithmetic_at_a_tiny_t_up_to_its_error(formula):
    try:
        series = Germ.of(value(formula, t)).series
        with precision(80 * BITS):
            exact, logarithm = value(formula, Exact(2) ** -BITS), BITS * Exact(2).log()

            def size(place):
                power, logs = Order.of(place)
                return Exact(2) ** (BITS * power) * logarithm**logs

            rest = exact - sum(c.exact() * size(place) for place, c in series.terms)
            allowed = (
                Exact(2) ** (-60 * BITS) if series.error is None else 2**40 * size(series.error)
            )
            # The constant of an O() is not known, and the next power is 2^100 times larger.
            assert not abs(rest).ball > allowed.ball
    except (Undecided, ArithmeticError):
        assume(False)


@pytest.mark.parametrize(
    ("germ", "power", "logs", "coefficient"),
    [
        (lambda: (1 - t) ** (1 / t), 0, 0, 1 / math.e),
        (lambda: ((1 + t) / 2).log() - Germ.of(Fraction(1, 2)).log(), -1, 0, 1),
        (lambda: (Fraction(1, 3) + t).sqrt() - Germ.of(3).sqrt() / 3, -1, 0, math.sqrt(3) / 2),
        (lambda: t.log() ** 2 * t ** Fraction(1, 16), Fraction(-1, 16), 2, 1),
        (lambda: t.log() / (t.log() - 50), 0, 0, 1),
        (lambda: (-2 * t.log() + 1).exp(), 2, 0, math.e),
        (lambda: math.floor(3 / t) * t, 0, 0, 3),
        (lambda: normal_cdf(t) - Fraction(1, 2), -1, 0, 1 / math.sqrt(2 * math.pi)),
        (lambda: 1 / (1 + (-1 / t).exp()), 0, 0, 1),
    ],
)
def test_leading_terms(germ, power, logs, coefficient):
    order, found = germ().leading()
    assert (order, found.approximate()) == ((power, logs), pytest.approx(coefficient))


def test_ties_are_exact():
    weight = Germ.of(5).exp()
    assert weight / (1 + weight) + 1 / (1 + weight) == 1
    assert (t * t / (1 - t) ** 2).sqrt() == t / (1 - t)
    assert t.sqrt() * t.sqrt() == t
    assert [math.floor(x) for x in (1 - t, 1 + t, Germ.of(1), -t)] == [0, 1, 1, -1]


@pytest.mark.parametrize(
    "question",
    [
        lambda: (1 + t).sqrt() ** 2 == 1 + t,
        lambda: (-1 / t).exp() > 0,
        lambda: math.floor(1 / t) == 1 / t,
        lambda: (1 / t) % 2 == 0,
    ],
)
def test_what_the_terms_do_not_show_is_not_answered(question):
    with pytest.raises(Unresolved):
        question()


@pytest.mark.parametrize(
    "question",
    [t.approximate, lambda: float(t), lambda: hash(t), (1 / t).exp, lambda: (-t.log()).log()],
)
def test_nothing_looks_inside_a_germ(question):
    with pytest.raises(Undecided):
        question()


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(-1, 1)), min_size=9, max_size=9))
def test_linear_algebra_is_flints_at_a_tiny_t(pairs):
    tiny = Exact(2) ** -60
    germs, numbers = (np.reshape([b + c * x for b, c in pairs], (3, 3)) for x in (t, tiny))

    def at_tiny(x):
        form = Germ.of(x).form
        return Exact(form.above(tiny.value) / form.below(tiny.value))

    same = np.vectorize(lambda x, y: bool(at_tiny(x) == y))
    assert rank(germs) == rank(numbers)
    assert same(determinant(germs), determinant(numbers))
    assert same(pseudo_inverse(germs), pseudo_inverse(numbers)).all()
    if rank(numbers) == 3:
        assert same(solve(germs, lift([1, 2, 3])), solve(numbers, lift([1, 2, 3]))).all()


def test_the_eigenvalues_of_a_small_matrix():
    least, greatest = symmetric_eigenvalues(np.array([[1 + t, 1], [1, 1]]))
    assert (least.leading(), greatest.limit()) == (((-1, 0), Exact("1/2")), 2)
