"""Whatever a domain draws, moves, simplifies or stores is one of its members."""

import itertools
import tracemalloc
import weakref
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from instances import AffineAggregations, FeatureMaps, InvalidInput, MDPs, Mixtures
from instances.arithmetic import Ring, to_float
from instances.domains import Ball, Box, Simplex, Size, Space

SPACE = Space({
    "mdp": MDPs(), "mu": Mixtures(), "sigma": AffineAggregations(), "phi": FeatureMaps(),
    "gamma": Box(0.5, 0.99), "p": Simplex("S"), "q": Simplex("S"), "fixed": Box(2, 2, "A"),
})  # fmt: skip


def assert_in_domain(case):
    fractions = SPACE.rationalise(case)
    SPACE.check(fractions)
    for name in SPACE.tables:
        assert to_float(fractions[name]) == pytest.approx(case[name], abs=1e-12)
    return fractions


def test_samples_and_mutations_stay_in_the_domain(rng):
    for _ in range(15):
        batch = SPACE.sample(rng, SPACE.sample_sizes(rng), 3)
        assert_in_domain(SPACE.select(batch, 0))
        for _ in range(100):
            batch = SPACE.mutate(rng, batch)
        assert_in_domain(SPACE.select(batch, 1))


def test_resized_and_extrapolated_cases_stay_in_the_domain(rng):
    for _ in range(15):
        batch = SPACE.sample(rng, SPACE.sample_sizes(rng), 2)
        further = SPACE.extrapolate(rng, batch, SPACE.mutate(rng, batch))
        case = SPACE.select(further, 0)
        for name, length in SPACE.sample_sizes(rng).items():
            case = SPACE.resized(rng, case, name, length)
            assert SPACE.read(SPACE.write(assert_in_domain(case)))[name] == length


@given(SPACE.strategy())
def test_strategies_stay_in_the_domain(case):
    assert_in_domain(case)
    phi = SPACE.arguments(case, ["phi"])["phi"]
    assert np.linalg.norm(phi, axis=-1).max() <= 1 + 1e-12


def test_simplifications_stay_in_the_domain_and_survive_storage(rng):
    for _ in range(5):
        case = SPACE.rationalise(SPACE.select(SPACE.sample(rng, SPACE.largest(), 1), 0))
        for size in SPACE.sizes:
            smaller = SPACE.without(case, size, int(rng.integers(case[size])))
            assert SPACE.write(SPACE.read(SPACE.write(smaller))) == SPACE.write(smaller)
        for denominator in (1, 3, 100):
            SPACE.check(
                {
                    name: table.rounded(case[name], denominator)
                    for name, table in SPACE.tables.items()
                }
            )
        for row in SPACE.tables["p"].simple_cells(case["p"]):
            SPACE.tables["p"].check("p", row)


def test_an_empty_table_survives_storage(rng):
    case = SPACE.rationalise(SPACE.select(SPACE.sample(rng, SPACE.smallest(), 1), 0))
    assert SPACE.read(SPACE.write(case))["mdp.transitions"].shape == (0, 1, 1, 1)


def test_starts_reach_the_corners_that_flat_sampling_misses(rng):
    rows, discounts = Simplex(4).sample(rng, (2000, 4)), Box(0, 1).sample(rng, (2000,))
    top = rows.max(axis=1)
    for kind in (
        top == 1,
        (top > 0.999) & (top < 1),
        top == 0.25,
        discounts == 1,
        (discounts > 0.999) & (discounts < 1),
    ):
        assert kind.mean() > 0.02


@pytest.mark.parametrize("table", [Simplex("S"), Ball("S")], ids=str)
def test_a_long_row_takes_memory_in_proportion(table, rng):
    row = np.full(3000, Fraction(1, 3000), dtype=object)
    tracemalloc.start()
    batch = table.sample(rng, (4, 100_000))
    for _ in range(10):
        batch = table.mutate(rng, batch)
    entries = sum(map(len, itertools.islice(table.simple_cells(row), 6)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert entries == 6 * len(row)
    assert peak < 60e6


def test_a_case_is_freed_without_the_garbage_collector(rng):
    case = SPACE.select(SPACE.sample(rng, SPACE.smallest(), 1), 0)
    row = weakref.ref(case["p"])
    SPACE.arguments(case, ["p"])
    del case
    assert row() is None


def test_a_row_is_rounded_by_largest_remainders():
    row = np.array([Fraction(k, 100) for k in (46, 36, 16, 1, 1, 0)])
    assert (10 * Simplex(6).rounded(row, 10)).tolist() == [5, 4, 1, 0, 0, 0]
    kept_support = [(10 * x).tolist() for x in Simplex(6).simple_cells(row)]
    assert [4, 3, 1, 1, 1, 0] in kept_support


def test_symbols_of_a_simplex_sum_to_one():
    rows = Simplex(2, 3).symbols(Ring(4, work=10), (2, 3))
    assert all((total - 1).is_zero() for total in rows.sum(axis=1))
    assert not (rows[0, 0] - rows[1, 0]).is_zero()


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: Size(3, 2), "smaller first"),
        (lambda: Size(1, 2.5), "two integers"),
        (lambda: Box(1, 0), "empty"),
        (lambda: Box(0, np.inf), "finite"),
        (lambda: Box(0, 1, "S*2"), "no axis"),
        (Simplex, "at least one axis"),
        (lambda: Space({"p": Simplex("S")}), "no Size has that name"),
        (lambda: Space({"S": Size(0, 2), "p": Simplex("S")}), "impossible shape"),
        (lambda: Space({"x": (0, 1)}), "not a domain"),
        (lambda: Space({"S": Size(1, 10**4), "x": Box(0, 1, "S", "S")}), "at most 1,000,000"),
    ],
)
def test_bad_domains_are_refused(declare, message):
    with pytest.raises(InvalidInput, match=message):
        declare()
