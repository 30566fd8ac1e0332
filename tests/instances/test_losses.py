"""The population and empirical losses, against each other and against enumeration."""

import itertools

import numpy as np
import pytest

from instances import MDP, Policy, trajectory_law
from instances.arithmetic import Exact
from instances.experience.losses import (
    Samples,
    bellman_loss,
    excess_preference_loss,
    incompleteness,
    members,
    policy_loss,
    realizer,
    reward_loss,
)
from instances.families.blended import blended, fake_reward
from verify.catalogue.opac.concentration.lemma_12 import drifting_critics

H, S, A = 3, 2, 2


@pytest.fixture
def setting(rng):
    mdp = MDP(rng.dirichlet(np.ones(S), (H - 1, S, A)), rng.random((H, S, A)))
    mu, pi = (Policy(rng.dirichlet(np.ones(A), (H, S))) for _ in range(2))
    return mdp, mu, pi, H * rng.random((3, H, S, A))


@pytest.mark.parametrize("w", [0, 0.4, 1])
def test_on_the_whole_law_the_empirical_losses_are_the_population_ones(setting, w):
    mdp, mu, pi, critics = setting
    sigma, f, law = blended(w), critics[0], trajectory_law(mdp, mu)
    samples = Samples(law, law.probabilities[:, None])
    assert samples.policy_loss(mdp, pi, f, sigma) == pytest.approx(
        policy_loss(mdp, mu, pi, f, sigma)
    )
    complete = np.stack([f, mdp.backup(pi, f, sigma)])
    assert samples.bellman_loss(mdp.rewards, pi, f, complete, sigma) == pytest.approx(
        bellman_loss(mdp, mu, pi, f, sigma)
    )


def test_the_realizer_is_the_best_of_all_members(setting):
    mdp, _, pi, critics = setting
    errors = [((f - mdp.backup(pi, f)) ** 2).max() for f in members(critics)]
    best, eps = realizer(mdp, pi, critics)
    assert len(errors) == 3**H
    assert eps == pytest.approx(min(errors))
    assert ((best - mdp.backup(pi, best)) ** 2).max() == pytest.approx(eps)


def test_incompleteness_is_the_worst_distance_to_the_class(setting):
    mdp, mu, pi, critics = setting
    every, occupancy = members(critics), mdp.occupancy(mu)
    distances = [
        min((occupancy * (g - mdp.backup(pi, f)) ** 2).sum() for g in every) for f in every
    ]
    assert incompleteness([mdp], mu, [pi], critics) == pytest.approx(max(distances))


def test_preferences_see_no_shift_of_the_rewards_and_outcomes_do(setting):
    mdp, mu, *_ = setting
    assert excess_preference_loss(mdp, mu, mdp.rewards + 0.25, 2.0) == pytest.approx(0)
    assert excess_preference_loss(mdp, mu, mdp.rewards / 2, 2.0) > 0
    assert reward_loss(mdp, mu, mdp.rewards + 0.25) == pytest.approx((H / 4) ** 2)


def test_every_critic_has_a_fake_reward():
    for w, f, v in itertools.product([0, 0.3, 1], [0, 0.2, 1, 2.5], [0, 0.5, 3]):
        u = fake_reward(w, np.array([f], dtype=float), np.array([v], dtype=float))
        assert blended(w).combine(0, u, np.array([v])) == pytest.approx(f)


@pytest.mark.parametrize("horizon", [2, 4])
def test_the_drifting_critics_are_complete_and_nearly_realizable(horizon):
    family = drifting_critics(horizon)
    mdp, mu, policies, critics = (family[key] for key in ("mdp", "mu", "policies", "critics"))
    assert max(realizer(mdp, pi, critics)[1] for pi in policies) == Exact("1/4")
    assert incompleteness([mdp], mu, policies, critics) == 0
