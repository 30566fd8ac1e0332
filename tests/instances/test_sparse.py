"""Optimal values and occupancies of sparse MDPs, against independent routes."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from instances import InvalidInput, concentrability
from instances.arithmetic import Exact
from instances.formats import optimal_value, read_mdp
from instances.processes.sparse import occupancy, planning, systems
from instances.processes.sparse.model import zeros

HEADER = "state,action,next_state,probability,reward,terminated\n"


@pytest.fixture
def mdp_of(tmp_path):
    def read(rows, **options):
        lines = (",".join(map(str, (*row, "")[:6])) for row in rows)
        (tmp_path / "mdp.csv").write_text(HEADER + "\n".join(lines))
        return read_mdp(tmp_path / "mdp.csv", **options)

    return read


def random_rows(rng, S=4):
    """States differ in their actions, next states repeat, and some transitions terminate."""
    for s in range(S):
        for a in rng.choice(3, rng.integers(1, 4), replace=False):
            weights = rng.integers(1, 5, size=3)
            for w in weights:
                chance = Fraction(int(w), int(weights.sum()))
                yield s, a, rng.integers(S), chance, int(rng.integers(-3, 4)), rng.random() < 0.15


def holds(ball, value):
    low, high = ball.bounds()
    return low <= value <= high and high - low < 1e-9 * max(1, abs(value))


def by_recursion(rows, horizon, discount):
    values = dict.fromkeys(range(4), 0)
    for _ in range(horizon):
        q = {}
        for s, a, t, p, r, ended in rows:
            q[s, a] = q.get((s, a), 0) + p * (r + (0 if ended else discount * values[t]))
        values = {s: max(x for (state, _), x in q.items() if state == s) for s in values}
    return values[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_horizon_agrees_with_the_definition_and_with_the_dense_tables(mdp_of, seed):
    rows = list(random_rows(np.random.default_rng(seed)))
    mdp = mdp_of(rows, horizon=5, discount="9/10")
    expected = by_recursion(rows, 5, Fraction(9, 10))
    assert optimal_value(mdp).fraction() == expected
    assert holds(optimal_value(mdp, exactly=False), expected)
    mdp = mdp_of(rows, horizon=4)
    dense, uniform = mdp.dense(), occupancy.uniform(mdp)
    assert dense.optimal_value() == optimal_value(mdp) == by_recursion(rows, 4, 1)
    best = [
        mdp.layer(h).shares(zeros(1) + (1 * x).tolist())
        for h, x in enumerate(planning.optimal_actions(mdp))
    ]
    visited, covered = (occupancy.occupancy(mdp, [policy]) for policy in (best, uniform))
    assert Exact(occupancy.value(mdp, visited)) == optimal_value(mdp)
    assert Exact(occupancy.value(mdp, covered)) == dense.value(mdp.dense_policy(uniform))
    ratio = concentrability(dense, mdp.dense_policy(best), mdp.dense_policy(uniform))
    assert Exact(occupancy.greatest_ratio(visited, covered)[0]) == ratio


@pytest.mark.parametrize("seed", range(10))
def test_a_discount_agrees_with_the_best_deterministic_policy(mdp_of, seed):
    mdp = mdp_of(list(random_rows(np.random.default_rng(seed))), discount="0.999")
    (layer,), values = mdp.layers, []
    for choices in itertools.product(*np.split(np.arange(len(layer.states)), layer.firsts[1:])):
        policy = zeros(len(layer.states))
        policy[list(choices)] += 1
        values.append(occupancy.value(mdp, occupancy.occupancy(mdp, [[policy]])))
    assert optimal_value(mdp) == Exact(max(values))
    assert holds(optimal_value(mdp, exactly=False), Exact(max(values)).fraction())
    floats = occupancy.value(mdp, occupancy.occupancy(mdp, [[policy.astype(float)]]))
    assert floats == pytest.approx(float(values[-1]), rel=1e-9)


@pytest.mark.parametrize(
    ("rows", "discount", "value"),
    [
        ([("a", "x", "a", 0.9, 1), ("a", "x", "b", 0.1, 1), ("b", "x", "a", 0.1, 0), ("b", "x", "b", 0.9, 0)], "0.99", Fraction(2725, 52)),
        ([("a", "x", "a", 1, 2)], "0.9999", 20_000),
        ([("a", "x", "b", 1, 1), ("b", "x", "a", 1, 0)], "0.999999999", Fraction(10**18, 1999999999)),
        ([("a", "x", "a", 1, 1)], "0." + "9" * 40, 10**40),
        ([("a", "x", "a", "1/4", 0), ("a", "x", "a", "3/4", 4)], "1/2", 6),
        ([("a", "x", "a", 1, 3, True)], "0.9", 3),
        ([("a", "x", "a", 1, 3)], "0", 3),
        ([("a", "x", "a", 1, 1), ("a", "y", "a", 1, "1." + "0" * 29 + "1")], "1/2", 2 + Fraction(2, 10**30)),
    ],
    ids=["slow mixing", "long", "cycle", "beyond floats", "repeats", "terminates", "myopic", "near tie"],
)  # fmt: skip
def test_what_stopping_rules_and_floats_get_wrong(mdp_of, rows, discount, value):
    assert optimal_value(mdp_of(rows, discount=discount)).fraction() == value


def test_a_ring_too_large_for_fractions_is_enclosed(mdp_of):
    S, gamma = 3000, Fraction(999_999, 10**6)
    rows = [(s, "on", (s + 1) % S, 1, int(s == S - 1)) for s in range(S)]
    mdp = mdp_of(rows + [(s, "idle", s, 1, "1e-9") for s in range(S)], discount=gamma)
    value = optimal_value(mdp)
    assert not value.is_rational
    assert holds(value, gamma ** (S - 1) / (1 - gamma**S))
    with pytest.raises(InvalidInput, match="limit on the discount"):
        optimal_value(mdp_of(rows, discount="0." + "9" * 20))


def test_a_poor_float_solver_widens_the_ball_and_never_moves_it(mdp_of, monkeypatch):
    mdp = mdp_of(list(random_rows(np.random.default_rng(1))), discount="0.99")
    exact = optimal_value(mdp).fraction()
    monkeypatch.setattr(planning, "solve_in_floats", lambda *x: 0.5 * systems.solve_in_floats(*x))
    low, high = optimal_value(mdp, exactly=False).bounds()
    assert low < exact < high


def test_a_ball_allows_for_a_long_row_before_steps_of_short_ones(tmp_path):
    n = 2000
    rows = ["step,state,action,next_state,probability,reward"]
    rows += [f"0,s,a,won{k},1/{2 * n},0" for k in range(n)] + ["0,s,a,lost,1/2,0"]
    rows += [f"1,won{k},a,s,1,1" for k in range(n)] + ["1,lost,a,s,1,-1"]
    (tmp_path / "mdp.csv").write_text("\n".join(rows))
    low, high = optimal_value(read_mdp(tmp_path / "mdp.csv"), exactly=False).bounds()
    assert low < 0 < high


def test_chances_that_underflow_are_not_taken_for_zero(mdp_of):
    rows = [(0, "on", 0, 1, 1), *((0, f"off{k}", 0, 1, 0, True) for k in range(9))]
    mdp = mdp_of(rows, horizon=400)
    stay = [np.eye(11)[0] + np.eye(11)[10]]
    visited, uniform = occupancy.occupancy(mdp, [stay]), occupancy.uniform(mdp)
    covered = occupancy.occupancy(mdp, [[step.astype(float) for step in uniform]])
    assert math.isnan(occupancy.greatest_ratio(visited, covered)[0])


@pytest.mark.parametrize(
    ("name", "short", "long", "discounted"),
    [
        ("FrozenLake-v1", Fraction(231444265, 1162261467), 0.744190287829, 868292016472811700 / 1601938145778704383),
        ("Taxi-v4", Fraction(793, 100), 7.93, 6.327464314919),
        ("CliffWalking-v1", -13, -13, -12.247897700103),
    ],
)  # fmt: skip
def test_gymnasium_agrees_with_storm_and_quantecon(name, short, long, discounted):
    pytest.importorskip("gymnasium")
    values = [
        optimal_value(read_mdp(f"gym:{name}", **objective))
        for objective in ({"horizon": 20}, {"horizon": 100}, {"discount": 0.99})
    ]
    assert values[0].fraction() == short
    assert [float(x.fraction()) for x in values[1:]] == pytest.approx([long, discounted], abs=1e-12)
