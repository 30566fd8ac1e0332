"""Average reward and shortest paths, against powers of the chain, discounts near 1 and HiGHS."""

import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse.csgraph import connected_components

from instances import (
    AverageRewardMDP,
    CommunicatingMDPs,
    DiscountedMDP,
    InvalidInput,
    ShortestPathMDP,
    ShortestPathMDPs,
    UnichainMDPs,
)
from instances.arithmetic import Exact, precision, to_float
from instances.domains import Space
from instances.processes import connectivity
from verify.engine.evaluating.certify import Status, certify
from verify.engine.loading.discovery import find

NEARLY_ONE = 1 - Fraction(1, 10**30)


def sparse_rows(rng, *shape):
    """Fractions, most rows of which are vertices: so there are cycles, traps and ties."""
    weights = (rng.random(shape) < 0.15) + np.eye(shape[-1], dtype=int)[
        rng.integers(shape[-1], size=shape[:-1])
    ]
    return np.frompyfunc(Fraction, 2, 1)(weights, weights.sum(axis=-1, keepdims=True))


def random_mdp(seed):
    rng = np.random.default_rng(seed)
    S, A = rng.integers(1, 5), rng.integers(1, 3)
    return AverageRewardMDP(sparse_rows(rng, S, A, S), rng.integers(-1, 2, (S, A))), rng


def policies(S, A):
    return [np.eye(A, dtype=int)[list(x)] for x in itertools.product(range(A), repeat=S)]


def closed_classes(chain):
    count, labels = connected_components(chain > 0, connection="strong")
    return [k for k in range(count) if not chain[labels == k][:, labels != k].any()]


def close(x, y):
    return np.allclose(to_float(x), to_float(y), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_gain_and_bias_are_the_first_terms_of_the_discounted_value(seed):
    mdp, rng = random_mdp(seed)
    discounted = DiscountedMDP(mdp.transitions, mdp.rewards, NEARLY_ONE)
    pi, best = sparse_rows(rng, *mdp.shape), mdp.optimal_policy()
    for policy, values in ((pi, discounted.values(pi)), (best, discounted.optimal_values())):
        assert close(values - mdp.gains(policy) / (1 - NEARLY_ONE), mdp.bias(policy))
    assert close(mdp.stationary_law(pi), discounted.state_occupancy(pi))
    assert close(mdp.floats().bias(pi), mdp.bias(pi))
    assert close(mdp.floats().optimal_bias(), mdp.optimal_bias())
    assert close(mdp.floats().optimal_gain(), mdp.optimal_gain())


@pytest.mark.parametrize("seed", range(40))
def test_times_and_classes_against_every_policy(seed):
    mdp, _ = random_mdp(seed)
    floats, (S, A) = mdp.floats(), mdp.shape
    times = []
    for pi in policies(S, A):
        chain, expected = floats.chain(pi), np.zeros((S, S))
        for t in range(S):
            taboo = chain * (np.arange(S) != t) * (np.arange(S) != t)[:, None]
            total = np.linalg.solve(np.eye(S) - (1 - 1e-13) * taboo, 1.0 * (np.arange(S) != t))
            expected[:, t] = np.where(total > 1e8, math.inf, total)
        assert close(floats.hitting_times(pi), expected)
        times.append(expected)
    assert close(mdp.hitting_times(pi), expected)
    diameter = np.min(times, axis=0).max()
    assert close(mdp.diameter(), diameter)
    assert close(floats.diameter(), diameter)
    assert connectivity.is_communicating(mdp.transitions) == (diameter < math.inf)
    counts = {len(closed_classes(floats.chain(pi))) for pi in policies(S, A)}
    assert connectivity.is_unichain(mdp.transitions) == (counts == {1})


@pytest.mark.parametrize("seed", range(40))
def test_mixing_time_against_successive_powers(seed):
    mdp, rng = random_mdp(seed)
    pi = sparse_rows(rng, *mdp.shape)
    chain = to_float(mdp.chain(pi))
    law = np.linalg.matrix_power((np.eye(len(chain)) + chain) / 2, 4096)[0]
    distances = (abs(np.linalg.matrix_power(chain, t) - law).sum(1).max() / 2 for t in range(200))
    expected = next((t for t, d in enumerate(distances) if d <= 1 / 101), math.inf)
    assert mdp.mixing_time(pi, "1/101") == expected
    assert mdp.floats().mixing_time(pi, 1 / 101) == expected


def test_a_slow_chain_keeps_its_digits():
    leak = Fraction(1, 10**12)
    mdp, pi = AverageRewardMDP([[[1 - leak, leak]], [[leak, 1 - leak]]], [[1], [0]]), [[1], [1]]
    assert mdp.bias(pi)[0] == mdp.diameter() / 4 == 1 / (4 * leak)
    assert mdp.floats().bias(pi)[0] == pytest.approx(2.5e11, rel=1e-14)
    with precision():
        assert mdp.mixing_time(pi) == math.ceil(math.log(0.5) / math.log1p(-2e-12))


@pytest.mark.parametrize("seed", range(40))
def test_shortest_paths_against_a_discount_near_one_and_a_linear_program(seed):
    rng = np.random.default_rng(seed)
    S, A = rng.integers(1, 4), rng.integers(1, 3)
    moves, costs = sparse_rows(rng, S + 1, A, S + 1), rng.integers(-1, 3, (S + 1, A))
    moves[-1], costs[-1] = np.eye(S + 1, dtype=int)[-1], 0
    mdp, discounted = (
        ShortestPathMDP(moves[:-1], costs[:-1]),
        DiscountedMDP(moves, -costs, NEARLY_ONE),
    )
    pi = sparse_rows(rng, S + 1, A)

    def total(values):
        return np.where(abs(x := -to_float(values)[:-1]) > 1e20, np.copysign(math.inf, x), x)

    assert close(mdp.values(pi[:-1]), total(discounted.values(pi)))
    assert close(mdp.optimal_values(), total(discounted.optimal_values()))
    visits = to_float(discounted.occupancy(pi)[:-1] / (1 - NEARLY_ONE))
    assert close(mdp.occupancy(pi[:-1]), np.where(visits > 1e20, math.inf, visits))
    proper = [np.isfinite(to_float(mdp.steps(x))).all() for x in policies(S, A)]
    assert proper == [mdp.is_proper(x) for x in policies(S, A)]
    assert connectivity.is_always_proper(mdp.transitions) == all(proper)
    assert connectivity.can_be_proper(mdp.transitions) == any(proper)
    if any(proper):
        dear = mdp.with_costs(mdp.costs + 2).floats()
        rows = (np.eye(S)[:, None] - dear.transitions[..., :-1]).reshape(-1, S)
        solved = linprog(-np.ones(S), A_ub=rows, b_ub=dear.costs.ravel())
        assert close(dear.optimal_values(), solved.x)


@pytest.mark.parametrize(
    "domain",
    [UnichainMDPs(), CommunicatingMDPs(), ShortestPathMDPs(), ShortestPathMDPs(proper="some")],
)
def test_draws_are_members_and_batches_agree_with_single_cases(domain):
    space, rng = Space({"mdp": domain}), np.random.default_rng(0)
    batch = space.sample(rng, {"S": 3, "A": 2}, 200)
    for _ in range(10):
        batch = space.mutate(rng, batch)
    kernels = space.tables["mdp.transitions"]
    assert kernels.member(batch["mdp.transitions"]) is batch["mdp.transitions"]
    together = space.arguments(batch, ["mdp"])["mdp"].optimal_policy()
    for k in range(10):
        alone = space.arguments(space.select(batch, k), ["mdp"])["mdp"]
        assert (alone.optimal_policy() == together[k]).all()
    with pytest.raises(InvalidInput, match="The transitions are not"):
        kernels.member(np.eye(3, batch["mdp.transitions"].shape[-1])[:, None])


@pytest.mark.parametrize("domain", [UnichainMDPs(), CommunicatingMDPs()])
def test_the_hard_members_are_drawn(domain):
    space = Space({"mdp": domain})
    batch = space.sample(np.random.default_rng(0), {"S": 3, "A": 2}, 500)
    mdp, pi = space.arguments(batch, ["mdp"])["mdp"], np.eye(2)[[0, 0, 0]]
    times = mdp.mixing_time(pi)
    assert (times == math.inf).any()
    assert ((times > 1000) & (times < math.inf)).any()
    assert (mdp.stationary_law(pi) == 0).any()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ShortestPathMDP([[[1]]], [[1]]), r"transitions has shape \(1, 1, 2\)"),
        (lambda: AverageRewardMDP([[["1/2"]]], [[1]]), "sums to 1/2"),
        (lambda: AverageRewardMDP([[[1]]], [[1]]).mixing_time([[1]], Exact(1)), "tolerance"),
        (lambda: ShortestPathMDPs(proper="most"), "'all' or 'some'"),
        (lambda: connectivity.is_unichain(np.eye(11)[:, None]), "the limit is 10"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, cause):
    with pytest.raises(InvalidInput, match=cause):
        make()


def test_an_advantage_among_huge_values_is_not_taken_for_a_misreading():
    """The values are near 1e11, so that floats get the advantages to four digits only."""
    claim = find("textbook/shortest-path/performance-difference")
    inputs = json.loads(Path(__file__).with_name("huge_values.json").read_text())
    assert certify(claim, claim.space.read(inputs)).status is Status.HOLDS
