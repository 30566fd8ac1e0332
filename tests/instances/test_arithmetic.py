"""Exact numbers, balls and polynomials, against Fraction, mpmath, NumPy and SciPy."""

import math
import operator
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import acb, arb
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import special

from instances import arithmetic
from instances.arithmetic import Exact, Ring, as_written, lift, precision, to_float
from instances.arithmetic.linalg import product
from instances.errors import Undecided, Unresolved

OPERATIONS = [
    operator.add,
    operator.sub,
    operator.mul,
    operator.truediv,
    operator.floordiv,
    operator.mod,
]
ORDERS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]


@given(st.fractions(), st.fractions().filter(bool), st.integers(-4, 4))
def test_rationals_behave_as_fractions(x, y, power):
    for operation in OPERATIONS:
        assert operation(Exact(x), Exact(y)).fraction() == operation(x, y)
        assert operation(x.numerator, Exact(y)).fraction() == operation(x.numerator, y)
    for order in ORDERS:
        assert order(Exact(x), Exact(y)) == order(x, y)
        assert order(Exact(x), Exact(x)) == order(x, x)
    for rounding in (math.floor, math.ceil, int, round, bool):
        assert rounding(Exact(x)) == rounding(x)
    assert (Exact(y) ** power).fraction() == y**power


@given(st.fractions(Fraction(1, 1000), 50, max_denominator=10**6))
def test_balls_enclose_the_true_value(x):
    with precision(), mpmath.workprec(600):
        for ours, theirs in [
            (arithmetic.sqrt, mpmath.sqrt),
            (arithmetic.log, mpmath.log),
            (arithmetic.exp, mpmath.exp),
            (arithmetic.normal_cdf, mpmath.ncdf),
            (lambda y: y ** Fraction(2, 3), lambda y: mpmath.cbrt(y) ** 2),
        ]:
            low, high = (mpmath.mpf(b.numerator) / b.denominator for b in ours(Exact(x)).bounds())
            truth = theirs(mpmath.mpf(x.numerator) / x.denominator)
            assert low - 1e-150 <= truth <= high + 1e-150
            assert high - low < 1e-50


def test_floats_neither_enter_nor_leave(balls):
    with pytest.raises(Undecided, match=r"0\.5 met"):
        Exact(1) + 0.5
    with pytest.raises(Undecided):
        np.array([Exact(1)]).astype(float)
    assert Exact(3) < math.pi < Exact("3.1415926535897933")
    assert Exact(1) / math.inf == 0
    assert Exact(-2) * math.inf == -math.inf


def test_overlapping_balls_have_a_maximum_but_no_order(balls):
    two = Exact(2).sqrt() ** 2
    for undecidable in (
        lambda: two == 2,
        lambda: two <= 2,
        lambda: math.floor(two),
        lambda: 1 / (two - 2),
    ):
        with pytest.raises(Unresolved):
            undecidable()
    assert abs(arithmetic.larger(two, 2) - 2) < Fraction(1, 10**70)
    assert (two - 2) ** 2 < Fraction(1, 10**70)


def test_what_is_rational_stays_rational(balls):
    assert Exact("9/4").sqrt().fraction() == Fraction(3, 2)
    assert (Exact(0).exp() + Exact(1).log() + 0 * Exact(2).sqrt()).fraction() == 1


@pytest.mark.parametrize(
    "undefined", [lambda: Exact(1) / 0, lambda: Exact(-1).sqrt(), lambda: Exact(0) * math.inf]
)
def test_undefined_operations_raise(undefined):
    with pytest.raises(ArithmeticError):
        undefined()


@pytest.mark.parametrize(
    ("number", "text"), [(0.99, "99/100"), (1 / 3, "1/3"), (1e-12, "1e-12"), (0.333333, "0.333333")]
)
def test_floats_are_read_as_written(number, text):
    assert as_written(number) == Fraction(text)


def test_ratio_conventions():
    for convert in (lift, to_float):
        quotients = arithmetic.ratio(convert(np.array([0, 1, 1])), convert(np.array([0, 0, 2])))
        assert to_float(quotients).tolist() == [0, math.inf, 0.5]


@given(arrays(int, st.tuples(st.integers(1, 4), st.integers(1, 4)), elements=st.integers(-2, 2)))
def test_exact_pseudo_inverse_and_rank(matrix):
    assert to_float(arithmetic.pseudo_inverse(lift(matrix))) == pytest.approx(
        np.linalg.pinv(matrix, rtol=1e-10), abs=1e-9
    )
    assert arithmetic.rank(lift(matrix)) == np.linalg.matrix_rank(matrix)


def test_a_singular_system_is_reported():
    with pytest.raises(np.linalg.LinAlgError):
        arithmetic.solve(lift(np.ones((2, 2), dtype=int)), lift(np.array([1, 1])))


@given(st.fractions(0, 30, max_denominator=20), st.fractions(-40, 40, max_denominator=20))
def test_owens_t_as_a_ball(h, a):
    with precision():
        enclosed = arithmetic.owens_t(Exact(h), Exact(a))
    assert enclosed.approximate() == pytest.approx(special.owens_t(float(h), float(a)), abs=1e-14)


@pytest.mark.parametrize(("h", "a"), [("0", "2"), ("1/3", "-1/7"), ("5/2", "19/10"), ("15", "1")])
def test_owens_t_encloses_its_integral_narrowly(h, a):
    with precision():
        enclosed, x, y = arithmetic.owens_t(Exact(h), Exact(a)).ball, Exact(h).ball, Exact(a).ball
    with precision(1024):
        area = acb.integral(lambda t, _: (-x * x * (1 + t * t) / 2).exp() / (1 + t * t), 0, y)
        assert enclosed.overlaps(area.real / (2 * arb.pi()))
    assert enclosed.rel_accuracy_bits() > 220


@given(arrays(int, (4, 3), elements=st.integers(-2, 2)), st.integers(0, 3), st.booleans())
def test_products_and_gram_solutions_of_rationals_match_the_plain_ones(entries, rank, skewed):
    rows = lift(entries[:rank]).reshape(rank, 3) / 3 if rank else lift(0 * entries)
    gram, right = rows.T @ rows, lift(entries[3]) / 7
    assert (product(rows.T, rows) == gram).all()
    gram[0, 1] += skewed
    assert (arithmetic.solve_gram(gram, right) == arithmetic.pseudo_inverse(gram) @ right).all()


def test_polynomials_expand_but_never_branch():
    x, y = Ring(2, work=100).symbols((2,))
    assert ((x + y) ** 2 / 2 - x * y - (x * x + y * y) * Exact("1/2")).is_zero()
    assert not (x * y - x).is_zero()
    for branch in (
        lambda: x == y,
        lambda: x > 0,
        lambda: bool(x),
        lambda: abs(x),
        lambda: x / y,
        lambda: (x + y) ** 50,
    ):
        with pytest.raises(Undecided):
            branch()


@pytest.mark.parametrize("base", ["1/3", "1", "3/2"])
@pytest.mark.parametrize("exponent", [math.inf, -math.inf])
def test_an_infinite_power_is_that_of_floats(base, exponent):
    assert to_float(np.array(Exact(base) ** exponent)) == float(Fraction(base)) ** exponent


def test_an_infinite_power_of_zero_or_less():
    assert Exact(0) ** math.inf == 0
    with pytest.raises(ZeroDivisionError):
        Exact(0) ** -math.inf
    with pytest.raises(Undecided):
        Exact(-2) ** math.inf
