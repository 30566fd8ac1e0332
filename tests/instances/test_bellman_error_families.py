"""Each family's closed forms against the general measures and dynamic programming."""

import numpy as np
import pytest

from instances import MDP, FeatureMDP, Policy, perturbed_linear_policy
from instances.arithmetic import Exact, to_float
from instances.families.bellman_error import T_1, BellmanErrorFamily
from instances.families.bellman_error_game import minimax_gap_by_program
from instances.families.bellman_error_learners import Learner
from instances.families.leaky_arms import LeakyArms
from instances.families.lookalikes import Lookalikes
from instances.measures import boundedness, closedness_residual, inherent_bellman_error


def lookalikes(rng, d):
    return Lookalikes(rng.dirichlet(np.ones(3), 2), rng.uniform(-1, 1, (3, 2, d)) / np.sqrt(d))


def with_a_round_ball(pairs, sides=120):
    """Unreachable states make B_2 a regular polygon about the unit disc."""
    S, angles = 3 + sides // 4, np.arange(sides // 2) * 2 * np.pi / sides
    features, transitions = np.zeros((2, S, 2, 2)), np.zeros((1, S, 2, S))
    features[0, ..., 0], transitions[0, ..., :3] = 1, pairs.laws
    features[1, :3] = pairs.features
    features[1, 3:] = np.column_stack([np.cos(angles), np.sin(angles)]).reshape(-1, 2, 2)
    return FeatureMDP(MDP(transitions, np.zeros((2, S, 2))), features)


def test_lookalikes_against_the_general_measures(rng):
    for _ in range(5):
        pairs, w, sigma = lookalikes(rng, 2), rng.normal(size=2), rng.random()
        model = with_a_round_ball(pairs)
        pi = perturbed_linear_policy(model.features, w, sigma)
        assert pairs.closedness_residual(w, sigma) == pytest.approx(closedness_residual(model, pi))
        assert pairs.bellman_error() == pytest.approx(inherent_bellman_error(model).value, rel=1e-3)


@pytest.mark.parametrize("d", [1, 3])
def test_the_error_of_lookalikes_against_many_directions(d, rng):
    thetas = rng.normal(size=(d, 100_000))
    thetas /= np.linalg.norm(thetas, axis=0)
    for _ in range(5):
        pairs = lookalikes(rng, d)
        sampled = abs((pairs.laws[0] - pairs.laws[1]) @ (pairs.features @ thetas).max(axis=1)).max()
        assert sampled - 1e-12 <= pairs.bellman_error() <= 1.01 * sampled


def test_leaky_arms_meet_the_assumptions(balls):
    model = LeakyArms(3, Exact(1) / 5).model()
    assert inherent_bellman_error(model).value == 0
    assert boundedness(model).value.approximate() == pytest.approx(np.sqrt(2))


def test_leaky_arms_against_a_run_with_an_exact_critic():
    arms, eta, T = LeakyArms(4, 0.2), 3.0, 60
    model, theta, gaps = arms.model(), np.zeros((4, 2)), []
    for _ in range(T):
        pi = perturbed_linear_policy(model.features, theta, eta)
        gaps.append(model.mdp.optimal_value() - model.mdp.value(pi))
        theta += model.mdp.q_values(pi)[:, 0]
    assert gaps == pytest.approx(arms.gap_after(np.arange(T), eta))
    bracket = arms.mean_gap(T, eta)
    assert bracket.low < np.mean(gaps) < bracket.high


@pytest.mark.parametrize("reward_bit", [0, 1])
def test_a_learners_value_against_its_policies_on_the_member(reward_bit, rng):
    family, level = BellmanErrorFamily(4), np.arange(5)
    for _ in range(4):
        at_t, shifts = rng.random((2, 2, 5)), rng.integers(2, size=(2, 4))
        at_t[:, 1, 0] = at_t[:, 0, 0]
        weights, at_s = rng.dirichlet([1, 1]), rng.dirichlet(np.ones(4), (2, 4))
        learner = Learner(weights, rng.random(2), at_t, at_s)
        mdp = family.member(reward_bit, int(learner.start_bit), shifts.T).mdp.floats()
        pi = np.full((2, 2, family.states, 4), 0.25)
        for k in (0, 1):
            pi[k, 0, T_1] = learner.first[k], 1 - learner.first[k], 0, 0
            pi[k, 1, family.s(level[1:])] = at_s[k]
            for side, p in enumerate(at_t[k]):
                pi[k, 1, family.t(side, level)] = np.column_stack([p, 1 - p, 0 * p, 0 * p])
        expected = weights @ [mdp.value(Policy(table)) for table in pi]
        assert learner.value(reward_bit, shifts == 1) == pytest.approx(expected)
        assert learner.z >= 0.5


@pytest.mark.parametrize("levels", [2, 6, 50, pytest.param(1022, marks=pytest.mark.slow)])
def test_the_programs_certificates_are_rational_and_enclose_the_closed_form(levels):
    found, closed = minimax_gap_by_program(levels), Exact(levels + 1) / (64 * levels**2)
    assert found.low.is_rational
    assert found.high.is_rational
    assert found.low <= closed <= found.high
    assert to_float(found.high / found.low) < 1 + 1e-6


@pytest.mark.slow
def test_the_certificates_meet_between_the_powers_of_two():
    for levels in range(2, 1025, 146):
        family = BellmanErrorFamily(levels)
        upper = family.worst_regret(family.cautious_policy())
        lower = family.least_regret(family.hardest_prior())
        assert upper == lower == Exact(levels + 1) / (64 * levels**2)
