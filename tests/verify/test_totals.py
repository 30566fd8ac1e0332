"""`measure --discount 1`, against every policy's long horizon, HiGHS, and totals in closed form."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

from instances import InvalidInput
from instances.arithmetic import precision, to_float
from instances.formats import optimal_value, read_mdp
from instances.formats.sheets import sheet_of
from instances.formats.sources import with_objective
from instances.formats.transitions import mdp_of_sheet
from instances.processes.sparse import totals
from instances.processes.sparse.enclosures import enclose_long_run
from instances.processes.sparse.long_run import solve_long_run
from instances.processes.sparse.occupancy import uniform
from instances.processes.sparse.systems import TooCostly

COLUMNS = ("state", "action", "next_state", "probability", "reward", "terminated")
PERIOD = 60
"""A multiple of the period of any chain of up to six states."""


def mdp_of(rows):
    """From (state, action, next state or None, chance, reward)."""
    cells = ((s, a, "" if t is None else t, p, r, t is None) for s, a, t, p, r in rows)
    records = [dict(zip(COLUMNS, map(str, row), strict=True)) for row in cells]
    return with_objective(mdp_of_sheet(sheet_of("m", records, ["a row"] * len(records))), None, 1)


def random_mdp(seed):
    rng, rows = np.random.default_rng(seed), []
    S, ending = rng.integers(1, 6), rng.choice([0, 0.15, 0.4])
    rewards = [[0, 0, 1], [0, 0, -1], [-1, 0, 1], [-2, -1, 0, 0, 1], [-1, 1]][seed % 5]
    for s in range(S):
        for a in range(rng.integers(1, 3)):
            count, reward = rng.choice([1, 1, 2]), rng.choice(rewards)
            targets = [None if rng.random() < ending else rng.integers(S) for _ in range(count)]
            rows += [(s, a, t, Fraction(1, int(count)), reward) for t in targets]
    return mdp_of(rows)


def long_horizon(chain, rewards):
    """Return the gains, and the totals less the gains over a period of horizons near 2^13."""
    S = len(chain)
    step = np.block([[chain, rewards[:, None]], [np.zeros(S), 1]])
    far, sums = np.linalg.matrix_power(step, 2**13), []
    for _ in range(PERIOD + 1):
        sums.append(far[:S, S])
        far = far @ step
    gains = (sums[-1] - sums[0]) / PERIOD
    return gains, np.array([x - (2**13 + k) * gains for k, x in enumerate(sums[:-1])])


@pytest.mark.parametrize("seed", range(50))
def test_the_optimum_is_the_best_long_horizon_of_any_policy(seed):
    mdp = random_mdp(seed)
    layer, (found, _) = mdp.layer(0), totals.state_totals(mdp)
    kernel, options = (
        layer.kernel.toarray(),
        np.split(np.arange(len(layer.states)), layer.firsts[1:]),
    )
    runs = [
        long_horizon(kernel[list(x)], layer.float_rewards[list(x)])
        for x in itertools.product(*options)
    ]
    for state, total in enumerate(found):
        gain = max(gains[state] for gains, _ in runs)
        assert to_float(total.gain) == pytest.approx(gain, abs=1e-8)
        if abs(gain) > 1e-8:
            assert total.value == math.copysign(math.inf, gain)
            continue
        sums = [x[:, state] for gains, x in runs if abs(gains[state]) < 1e-8]
        mean = max(x.mean() for x in sums)
        assert to_float(total.value) == pytest.approx(mean, abs=1e-5)
        has_a_limit = any(abs(x - mean).max() < 1e-5 for x in sums)
        assert has_a_limit or total.oscillates
    assert totals.optimal_total(mdp)[0] == found[0]
    (policy,) = uniform(mdp)
    mixing = (np.arange(len(found))[:, None] == layer.states) * policy.astype(float)
    gains, sums = long_horizon(mixing @ kernel, mixing @ layer.float_rewards)
    total = totals.policy_total(mdp, [[policy]])
    expected = math.copysign(math.inf, gains[0]) if abs(gains[0]) > 1e-8 else sums[:, 0].mean()
    assert to_float(total.value) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("seed", range(50))
def test_intervals_hold_the_fractions(seed):
    layer = random_mdp(seed).layer(0)
    exact = solve_long_run(layer)
    try:
        enclosed = enclose_long_run(layer, np.arange(layer.shape[0]))
    except TooCostly:
        assert layer.float_rewards.min() < 0 < layer.float_rewards.max()  # a cycle may cancel
        return
    known, finite = ~np.isnan(enclosed.signs), enclosed.signs == 0
    assert (enclosed.signs == exact.signs)[known].all()
    assert not exact.oscillates[finite].any()
    assert (enclosed.best == exact.best)[finite[layer.states]].all()
    for (low, high), (value, _), where in (
        (enclosed.gains, exact.gains, slice(None)),
        (enclosed.totals, exact.totals, finite),
    ):
        assert ((low <= value) & (value <= high) & ((high - low) * 10**12 < 1))[where].all()


@pytest.mark.parametrize("ending", [0.02, 0])
def test_a_large_model_against_highs(ending):
    rng, S = np.random.default_rng(0), 600
    rows = [
        (s, a, None if rng.random() < ending else rng.integers(S), "1/3", -rng.integers(1, 9))
        for s, a, _ in np.ndindex(S, 2, 3)
    ]
    mdp = mdp_of(rows)
    layer = mdp.layer(0)
    excess = layer.kernel.toarray() - np.eye(layer.shape[0])[layer.states]
    with precision():
        total, _ = totals.optimal_total(mdp)
    if ending:  # the least V with V >= r + P V
        cost, matrix, found = np.eye(S)[0], excess[:, :S], total.value
    else:  # the least g with g + h >= r + P h
        cost, matrix, found = np.eye(S + 1)[S], np.c_[excess, -np.ones(2 * S)], total.gain
        assert total.value == -math.inf
    solved = linprog(cost, A_ub=matrix, b_ub=-layer.float_rewards, bounds=(None, None))
    assert not found.is_rational
    assert found.ball.rad() < 1e-13
    assert found.approximate() == pytest.approx(solved.fun, rel=1e-8)


@pytest.fixture
def measure(cli):
    def run(text, *flags, paid="reward"):
        rows = (f"{row},{row.split(',')[2] == ''}" for row in text.split())
        Path("m.csv").write_text("\n".join([",".join(COLUMNS).replace("reward", paid), *rows]))
        status, output, errors = cli("measure", "m.csv", "--discount", 1, "--json", *flags)
        assert status == 0, errors
        content = json.loads(output, parse_constant=pytest.fail)
        return {k: x if k == "values" else x["exact"] for k, x in content.items()}, errors

    return run


SWING = "a,go,b,1,1 b,go,a,1,-1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,walk,b,1,-1 a,jump,,1/4,-1 a,jump,a,3/4,-1 b,walk,,1,-1", {"optimal_value": "-2"}),
        ("s,idle,s,1,0 s,try,,0.3,1 s,try,,0.1,0 s,try,s,0.6,0", {"optimal_value": "3/4"}),
        ("a,stay,a,1,1 a,go,b,1,0 b,go,a,1,3", {"optimal_value": "oo", "gain": "3/2"}),
        ("a,go,,1/2,9 a,go,b,1/2,9 b,stay,b,1,-1", {"optimal_value": "-oo", "gain": "-1/2"}),
        ("a,quit,,1,2 b,stay,b,1,1", {"optimal_value": "2"}),
        # With a horizon, the bait would be taken at the last step.
        ("a,idle,a,1,0 a,bait,b,1,1 b,pay,,1,-2", {"optimal_value": "0"}),
        (SWING, {"mean_total": "1/2"}),
        (f"{SWING} a,quit,,1,0", {"mean_total": "1/2"}),
        (f"{SWING} a,quit,,1,1/2", {"optimal_value": "1/2"}),
        (f"{SWING} b,quit,,1,0", {"optimal_value": "1"}),
        ("a,go,a,1/2,1 a,go,b,1/2,1 b,go,a,1/2,-1 b,go,b,1/2,-1", {"optimal_value": "1"}),
        ("a,quit,,1,5 a,grind,a,1,1e-30", {"optimal_value": "oo", "gain": f"1/{10**30}"}),
    ],
)
def test_small_models_have_their_known_totals(measure, text, expected):
    assert measure(text)[0] == expected


def test_costs_are_minimised(measure):
    content, notes = measure("a,idle,a,1,0 a,leave,,1,5", paid="cost")
    assert content["least_cost"] == "0"
    assert "idling earns 0" in notes
    content, _ = measure("a,cheap,a,1,1 a,dear,a,1,5", paid="cost")
    assert (content["least_cost"], content["cost_per_step"], content["gain"]) == ("oo", "1", "-1")


def test_policies_and_values(measure):
    Path("p.csv").write_text("state,action\na,wait\nb,go\nc,go\nd,go\n")
    text = "a,go,,1,-3 a,wait,a,1,-1 b,go,b,1,2 c,go,d,1,1 d,go,c,1,-1"
    content, _ = measure(text, "--policy", "p.csv", "--behaviour", "uniform", "--values")
    a, b, c, _ = content.pop("values")
    assert content == {
        "optimal_value": "-3", "policy_value": "-oo", "policy_gain": "-1", "gap": "oo",
        "behaviour_value": "-4",
    }  # fmt: skip
    assert (a["exact"], a["actions"], b["exact"], b["gain"]["exact"]) == ("-3", ["go"], "oo", "2")
    assert (c["value"], c["mean_total"]["exact"]) == (None, "1/2")


@pytest.mark.parametrize(("name", "total"), [("CliffWalking-v1", -13), ("FrozenLake-v1", "14/17")])
def test_gymnasiums_models_have_their_known_totals(name, total):
    assert optimal_value(read_mdp(f"gym:{name}", discount=1)).fraction() == Fraction(total)


def test_python_refuses_a_total_that_is_no_number():
    with pytest.raises(InvalidInput, match="infinite, with a gain of 2"):
        optimal_value(mdp_of([(0, 0, 0, 1, 2)]))


@pytest.mark.parametrize(
    "command",
    [
        "measure gym:FrozenLake-v1 --samples 10",
        "measure gym:FrozenLake-v1 --aggregation maximum",
        "measure gym:FrozenLake-v1 --log log.csv",
        "learn plug-in log.csv --mdp gym:FrozenLake-v1",
    ],
)
def test_what_needs_a_horizon_is_refused(cli, command):
    status, _, errors = cli(*command.split(), "--discount", 1)
    assert status == 2
    assert "needs --horizon H" in errors
