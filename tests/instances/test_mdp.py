"""The dynamic programs against plain enumeration of trajectories, in exact arithmetic."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings

from instances import (
    ALL_SUCCESS,
    CUMULATIVE,
    GAME_OVER,
    MAXIMUM,
    MDP,
    AffineAggregations,
    InvalidInput,
    MDPs,
    Mixture,
    Mixtures,
    Policies,
    Policy,
    expected_outcome,
    exponential_utility,
    trajectory_law,
)
from instances.arithmetic import lift
from instances.domains import Simplex, Size, Space

SPACE = Space({
    "H": Size(1, 3), "A": Size(1, 2), "mdp": MDPs(), "start": Simplex("S"), "pi": Policies(),
    "mu": Mixtures(), "sigma": AffineAggregations(),
})  # fmt: skip


def exactly(case):
    built = SPACE.arguments(
        SPACE.map(lift, SPACE.rationalise(case)), ["mdp", "start", "pi", "mu", "sigma"]
    )
    mdp = built["mdp"]
    return (
        MDP(mdp.transitions, mdp.rewards, built["start"]),
        built["pi"],
        built["mu"],
        built["sigma"],
    )


def paths(mdp, pi):
    """Each trajectory as (pairs, probability), by nested loops."""
    H, S, A = mdp.shape
    for pairs in itertools.product(itertools.product(range(S), range(A)), repeat=H):
        chance = mdp.start[pairs[0][0]]
        for h, (s, a) in enumerate(pairs):
            chance *= pi[h, s, a] * (mdp.transitions[h, s, a, pairs[h + 1][0]] if h < H - 1 else 1)
        yield [(h, s, a) for h, (s, a) in enumerate(pairs)], chance


def outcome(sigma, rewards, first=0):
    if first == len(rewards):
        return sigma.terminal
    u = rewards[first]
    return sigma.slope(first, u) * outcome(sigma, rewards, first + 1) + sigma.intercept(first, u)


@settings(max_examples=40)
@given(SPACE.strategy())
def test_values_and_occupancies(case):
    mdp, pi, _, sigma = exactly(case)
    value, (occupancy, weighted, to_go) = 0, np.zeros((3, *mdp.shape), dtype=object)
    for pairs, chance in paths(mdp, pi.probabilities):
        rewards, weight = [mdp.rewards[pair] for pair in pairs], 1
        value += chance * outcome(sigma, rewards)
        for h, pair in enumerate(pairs):
            occupancy[pair] += chance
            weighted[pair] += chance * weight
            to_go[pair] += chance * outcome(sigma, rewards, h)
            weight *= sigma.slope(h, rewards[h])
    q = mdp.q_values(pi, sigma)
    assert mdp.value(pi, sigma) == value == expected_outcome(mdp, pi, sigma)
    assert (mdp.occupancy(pi) == occupancy).all()
    assert (mdp.weighted_occupancy(pi, sigma) == weighted).all()
    assert (q * occupancy == to_go).all()
    assert (mdp.backup(pi, q, sigma) == q).all()


@settings(max_examples=25)
@given(SPACE.strategy())
def test_named_aggregations_and_mixtures(case):
    mdp, _, mu, _ = exactly(case)
    law = [
        ([mdp.rewards[pair] for pair in pairs], weight * chance)
        for weight, component in zip(mu.weights, mu.components.probabilities, strict=True)
        for pairs, chance in paths(mdp, component)
    ]
    definitions = {
        CUMULATIVE: sum,
        ALL_SUCCESS: math.prod,
        GAME_OVER: lambda rewards: sum(itertools.takewhile(bool, rewards)),
    }
    for sigma, definition in definitions.items():
        assert mdp.value(mu, sigma) == sum(chance * definition(rewards) for rewards, chance in law)
    assert expected_outcome(mdp, mu, MAXIMUM) == sum(
        chance * max(rewards) for rewards, chance in law
    )
    moment = sum(
        chance.approximate() * math.exp(-sum(rewards).approximate()) for rewards, chance in law
    )
    assert mdp.floats().value(mu, exponential_utility(-1)) == pytest.approx(moment)
    assert trajectory_law(mdp, mu).probabilities.sum() == 1


def test_a_batch_gives_what_its_cases_give(rng):
    batch = SPACE.sample(rng, SPACE.largest(), 3)

    def measured(case):
        mdp, mu, sigma = SPACE.arguments(case, ["mdp", "mu", "sigma"]).values()
        return (
            mdp.value(mu, sigma),
            mdp.weighted_occupancy(mu, sigma),
            expected_outcome(mdp, mu, sigma),
        )

    for index in range(3):
        for together, alone in zip(
            measured(batch), measured(SPACE.select(batch, index)), strict=True
        ):
            assert together[index] == pytest.approx(alone)


def test_the_optimal_value_is_that_of_the_best_deterministic_policy(rng):
    mdp = MDP(rng.dirichlet(np.ones(2), (2, 2, 2)), rng.random((3, 2, 2)))
    policies = [
        Policy.deterministic(np.reshape(c, (3, 2)), 2) for c in itertools.product((0, 1), repeat=6)
    ]
    for sigma in (CUMULATIVE, ALL_SUCCESS):
        assert mdp.optimal_value(sigma) == pytest.approx(
            max(mdp.value(pi, sigma) for pi in policies)
        )


def test_a_mixture_is_not_the_markov_policy_with_its_marginals():
    mdp = MDP(np.ones((1, 1, 2, 1), dtype=int), [[[1, 0]], [[1, 0]]])
    halves = Mixture(["1/2", "1/2"], Policy([[[[1, 0]]] * 2, [[[0, 1]]] * 2]))
    assert 2 * mdp.value(halves, ALL_SUCCESS) == 1
    assert 4 * mdp.value(Policy.uniform(2, 1, 2), ALL_SUCCESS) == 1


ONE_STEP = MDP([], [[[0, 1]]])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda: MDP([[[[0.9, 0.9]], [[1, 0]]]], np.zeros((2, 2, 1))),
            r"transitions\[0, 0, 0\] sums to 1.8,",
        ),
        (lambda: Policy([[["1/2", "1/3"]]]), r"policy\[0, 0\] sums to 5/6"),
        (lambda: Policy([[[1.5, -0.5]]]), r"policy\[0, 0, 1\] is -0.5"),
        (lambda: Policy([[[np.nan, 1]]]), "not a probability"),
        (lambda: Policy([[[1], [0.5, 0.5]]]), "rectangular"),
        (lambda: MDP(np.ones((2, 1, 1, 1)), np.zeros((2, 1, 1))), "has shape"),
        (lambda: MDP([], [[[np.inf]]]), "finite"),
        (lambda: ONE_STEP.value(Policy.uniform(2, 1, 2)), "policy has shape"),
        (lambda: ONE_STEP.value(Policy.uniform(1, 1, 2), MAXIMUM), "affine"),
    ],
)
def test_bad_tables_are_refused(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()
