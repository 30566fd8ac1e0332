"""The named hard instances have the properties that they are built for."""

import itertools
import math

import numpy as np
import pytest
from scipy.optimize import linprog

from instances import ALL_SUCCESS, Policy, concentrability, reward_process_coefficient
from instances.arithmetic import lift, to_float
from instances.families.bellman_error import T_1, BellmanErrorFamily
from instances.families.branching import aliased, ring, with_a_trap
from instances.families.chain import chain, gated_rewards, success_rewards
from instances.families.tilted import TiltedToy
from instances.measures.closedness import greedy_backup, linear_fit
from instances.measures.coverage import coverage_parameter


def members(family):
    for bits in itertools.product((0, 1), repeat=2 * family.levels + 2):
        yield bits[1], family.member(*bits[:2], np.reshape(bits[2:], (-1, 2))).mdp.floats()


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_the_minimax_gap_against_a_linear_program_over_every_member(levels):
    """In sequence form: the chance of each first action, and of each pair of actions in a state."""
    family = BellmanErrorFamily(levels)
    S, payoffs, comparators = family.states, [], []
    for start_bit, mdp in members(family):
        payoffs.append((mdp.transitions[0, T_1, :2, :, None] * mdp.rewards[1]).ravel())
        comparators.append(mdp.value(family.comparator(start_bit)))
    flows = np.hstack(
        [np.kron(np.eye(2 * S), np.ones(4)), -np.eye(2).repeat(S, axis=0), np.zeros((2 * S, 1))]
    )
    game = linprog(
        np.eye(8 * S + 3)[-1],
        A_ub=np.hstack([-np.array(payoffs), np.tile([0, 0, -1], (len(payoffs), 1))]),
        b_ub=-np.array(comparators),
        A_eq=np.vstack([flows, [0] * 8 * S + [1, 1, 0]]),
        b_eq=np.eye(2 * S + 1)[-1],
    )
    assert game.fun == pytest.approx((levels + 1) / (64 * levels**2))
    assert family.least_regret(family.hardest_prior()).approximate() == pytest.approx(game.fun)


def test_the_rational_certificates_at_a_thousand_levels():
    family = BellmanErrorFamily(1024)
    upper = family.worst_regret(family.cautious_policy())
    lower = family.least_regret(family.hardest_prior())
    assert 64 * 1024**2 * upper == 64 * 1024**2 * lower == 1025


def test_the_worst_regret_against_every_member(rng):
    family = BellmanErrorFamily(2)
    policy = Policy(lift(rng.multinomial(12, [0.25] * 4, (2, family.states))) / 12)
    regrets = [
        mdp.value(family.comparator(bit)) - mdp.value(policy) for bit, mdp in members(family)
    ]
    assert family.worst_regret(policy).approximate() == pytest.approx(max(regrets))


@pytest.mark.parametrize("H", [2, 4, 6])
def test_kappa_stays_below_three_when_a_wrong_action_is_nearly_right(H):
    rewards, mu = success_rewards(H, 1 - 1 / H), Policy.uniform(H, 1, 2)
    kappa = reward_process_coefficient(chain(rewards[0, :, 0]), mu, ALL_SUCCESS, rewards)
    assert 1 < float(kappa) < 3


@pytest.mark.parametrize("gates", [0, 2, 6])
def test_each_gate_doubles_kappa(gates):
    rewards = np.concatenate([gated_rewards(7, gates, gap) for gap in (1 / 2, 1 / 64)])
    kappa = reward_process_coefficient(
        chain(rewards[0, :, 0]), Policy.uniform(7, 1, 2), ALL_SUCCESS, rewards
    )
    assert kappa.value == 2**gates


@pytest.mark.parametrize("gap", [1, 0.01])
def test_the_ring_covers_its_optimal_policy_and_not_the_trap(gap):
    mdp, mu = with_a_trap(ring(4, gap))
    best = Policy.deterministic(1 - np.indices((4, 4)).sum(axis=0) % 2, 3)
    assert mdp.value(best) == pytest.approx(mdp.optimal_value())
    assert concentrability(mdp, best, mu) <= 4
    assert concentrability(mdp, Policy.uniform(4, 4, 3), mu) == math.inf


def test_the_aliased_class_misses_q_by_half_the_hidden_gap():
    model = aliased(gap=1 / 8, hidden=1 / 4)
    q = model.mdp.q_values(Policy.uniform(3, 2, 2))
    assert abs(linear_fit(model, q) - q).max(axis=(1, 2)) == pytest.approx([0, 1 / 8, 0])


@pytest.mark.parametrize("shift", [0, 1e-2, 1e-4])
def test_the_tilted_toy_has_an_error_of_the_order_of_its_shift(shift, rng):
    toy = TiltedToy(4, 1 / 4, shift)
    model, residuals = toy.members[0], []
    for theta in [*rng.normal(size=(200, 3)), np.array([0, 1, 0])]:
        backup = greedy_backup(model, theta / abs(model.features @ theta).max())
        residuals.append(abs(linear_fit(model, backup) - backup).max())
        assert abs(backup).max() <= 1
    assert shift / 20 <= max(residuals) <= shift + 1e-14
    assert np.linalg.norm(model.features, axis=-1).max() <= 1
    assert coverage_parameter(model, toy.comparator(), toy.design(800) / 800) < 20


def test_the_features_have_the_papers_norms():
    assert np.linalg.norm(to_float(BellmanErrorFamily(4).features), axis=-1).max() == math.sqrt(2)
