"""The discounted vocabulary, against series, enumeration and SciPy."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from scipy import special

import instances
from instances import DiscountedMDP, DiscountedMDPs, InvalidInput, StationaryPolicies
from instances.arithmetic import Exact, lift, symmetric_eigenvalues, to_float
from instances.domains import Ball, Box, Simplex, Size, Space
from instances.domains.regime import within
from instances.domains.strategies import strategy

MDPS = strategy(DiscountedMDPs(gamma=(0, 0.8)))


@given(MDPS, strategy(StationaryPolicies()))
def test_values_and_occupancies_are_their_series(mdp, pi):
    law, visits = mdp.start, 0
    for t in range(150):
        pairs = law[:, None] * pi
        visits, law = visits + mdp.gamma**t * pairs, np.tensordot(pairs, mdp.transitions)
    assert mdp.value(pi) == pytest.approx((visits * mdp.rewards).sum(), abs=1e-9)
    assert mdp.occupancy(pi) == pytest.approx((1 - mdp.gamma) * visits, abs=1e-9)
    assert (pi * mdp.advantage(pi)).sum(axis=1) == pytest.approx(0, abs=1e-9)


@given(MDPS)
def test_the_optimum_is_the_best_deterministic_policy(mdp):
    S, A = mdp.shape
    every = [mdp.values(np.eye(A)[list(a)]) for a in itertools.product(range(A), repeat=S)]
    assert mdp.optimal_values() == pytest.approx(np.max(every, axis=0), abs=1e-9)
    assert to_float(mdp.exact().optimal_value()) == pytest.approx(mdp.optimal_value(), abs=1e-9)


def test_a_batch_gives_what_its_cases_give(rng):
    space = Space({"mdp": DiscountedMDPs(), "pi": StationaryPolicies()})
    batch = space.sample(rng, {"S": 3, "A": 2}, 6)

    def quantities(case):
        mdp, pi = space.arguments(case, ["mdp", "pi"]).values()
        return mdp.occupancy(pi) + mdp.advantage(pi) + mdp.optimal_values()[..., None]

    singles = [quantities(space.select(batch, k)) for k in range(6)]
    assert quantities(batch) == pytest.approx(np.array(singles))


def test_typed_tables_are_exact():
    mdp = DiscountedMDP([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], [[0, 0], [1, 1]], "9/10")
    assert mdp.optimal_values().tolist() == [9, 10]
    assert mdp.value([["1/2", "1/2"], [1, 0]]) == Fraction(90, 11)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: DiscountedMDP([[[1]]], [[0]], 1), "below 1"),
        (lambda: DiscountedMDP([[[0.5]]], [[0]], 0.5), "sums to 0.5"),
        (lambda: DiscountedMDP([[1]], [[0]], 0.5), r"shape \(1, 1, 1\)"),
        (lambda: DiscountedMDP([[[1]]], [[0]], 0.5).values([[0.5, 0.5]]), "A policy has shape"),
        (lambda: DiscountedMDPs(gamma=(0, 1)), "below 1"),
        (lambda: Space({"mdp": DiscountedMDPs}), r"write DiscountedMDPs\("),
    ],
)
def test_mistakes_are_named(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()


def test_greedy_policies_break_ties_in_every_way():
    policies = instances.greedy_policies([[1, 1, 0], [0, 2, 2]])
    assert [pi.argmax(axis=1).tolist() for pi in policies] == [[0, 1], [0, 2], [1, 1], [1, 2]]


@pytest.mark.parametrize("arithmetic", [to_float, lift])
def test_divergences_against_scipy_and_their_formulas(arithmetic, balls):
    p, q = (arithmetic(np.array(row) * Fraction(1, 4)) for row in ([0, 1, 3], [1, 2, 1]))
    x, y = to_float(p), to_float(q)
    assert to_float(instances.kl_divergence(p, q)) == pytest.approx(special.rel_entr(x, y).sum())
    assert to_float(instances.entropy(p)) == pytest.approx(special.entr(x).sum())
    assert to_float(instances.hellinger_squared(p, q)) == pytest.approx(1 - np.sqrt(x * y).sum())
    assert instances.chi_squared(p, q) == (p * p / q).sum() - 1
    assert 2 * instances.total_variation(p, q) == 1
    assert instances.kl_divergence(q, p) == instances.chi_squared(q, p) == math.inf


def test_eigenvalues_are_exact_where_they_are_rational(balls):
    low, middle, high = symmetric_eigenvalues(lift([[2, 1, 0], [1, 2, 1], [0, 1, 2]]))
    assert middle.fraction() == 2
    assert (low * high).ball.contains(2)
    assert (high - low).ball.overlaps(Exact(8).sqrt().ball)
    assert high.ball.rad() < 1e-70


def test_every_move_stays_in_the_ball(rng):
    space = Space({"x": Ball(2, 3), "y": Ball(2, 3)})
    batch = space.sample(rng, {}, 8)
    for step in range(40):
        batch = space.mutate(rng, batch)
        case = space.rationalise(space.select(batch, step % 8))
        space.check(case)
        for cell in space.tables["x"].simple_cells(case["x"][0]):
            assert cell @ cell <= 1


SPACE = Space({"mdp": DiscountedMDPs(), "x": Box(0, 1), "p": Simplex("S"), "A": Size(2, 9)})


@pytest.mark.parametrize(
    ("regime", "changed"),
    [
        ("gamma >= 0.9", {"mdp.gamma": "Box(0.9, 0.99)"}),
        (" 9/10≤Gamma ", {"mdp.gamma": "Box(0.9, 0.99)"}),
        (
            "2 < A <= 4.5 AND x = 1/2; S == 2,",
            {"A": "Size(3, 4)", "x": "Box(0.5, 0.5)", "S": "Size(2, 2)"},
        ),
        ("mdp.rewards > 0", {"mdp.rewards": "Box(1e-09, 1, 'S', 'A')"}),
    ],
)
def test_a_regime_narrows_what_it_names(regime, changed):
    assert within(SPACE, regime).describe() == SPACE.describe() | changed


@pytest.mark.parametrize(
    ("regime", "message"),
    [
        ("gamma", "no regime"),
        ("gamma >= x", "no regime"),
        ("gamma >= 0,9", "no regime"),
        ("beta >= 1", "no input beta"),
        ("gamma >= 1", "No value of mdp.gamma"),
        ("p >= 0.1", "a Size or a Box"),
        ("x <= __import__('os')", "not a number"),
        ("x <= 1," * 200, "at most 1,000"),
    ],
)
def test_a_bad_regime_is_refused(regime, message):
    with pytest.raises(InvalidInput, match=message):
        within(SPACE, regime)
