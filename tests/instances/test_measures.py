"""The coefficients and the worst test functions, against their definitions and known values."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import linalg

from instances import (
    ALL_SUCCESS,
    CUMULATIVE,
    GAME_OVER,
    MDP,
    InvalidInput,
    Mixture,
    Policy,
    bellman_inverse_coefficient,
    concentrability,
    exponential_utility,
    reward_process_coefficient,
    trajectory_law,
)
from instances.arithmetic import log
from instances.families.chain import chain, follow, indicator_chain, indicator_rewards
from instances.measures import change_of_measure


def random_setting(rng):
    mdp = MDP(rng.dirichlet(np.ones(2), (2, 2, 2)), rng.random((3, 2, 2)), [0.25, 0.75])
    return mdp, *(Policy(rng.dirichlet(np.ones(2), (3, 2))) for _ in range(2))


@pytest.mark.parametrize(
    ("sigma", "expected"),
    [
        (CUMULATIVE, [1, 1, 1]),
        (ALL_SUCCESS, [4, 12, 32]),
        (GAME_OVER, [2, 4, 8]),
        (exponential_utility(-math.log(2)), [64 / 9, 768 / 61, 8192 / 369]),
    ],
)
def test_kappa_on_the_uniform_chain(sigma, expected):
    found = [
        reward_process_coefficient(
            indicator_chain([0] * H), Policy.uniform(H, 1, 2), sigma, indicator_rewards(H)
        )
        for H in (2, 3, 4)
    ]
    assert [float(kappa) for kappa in found] == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("sigma", [CUMULATIVE, exponential_utility(-0.7)])
def test_kappa_is_infinite_where_rounding_would_hide_it(sigma):
    rewards = np.array([[0.1, 0.2], [0.0, 0.9], [0.3, 0.0]]).reshape(3, 2, 1, 1)
    kappa = reward_process_coefficient(chain([[0], [0]]), Policy.uniform(2, 1, 1), sigma, rewards)
    assert (kappa.value, kappa.pair) == (math.inf, (0, 2))


def test_rewards_that_differ_only_off_the_data_count_for_nothing():
    rewards = np.array([[[[1, 0]]], [[[1, 1]]]])
    assert reward_process_coefficient(chain([[0, 0]]), follow([0]), CUMULATIVE, rewards).value == 0


def test_the_reported_pair_attains_each_coefficient(rng):
    mdp, mu, pi = random_setting(rng)
    rewards, critics = rng.random((4, 3, 2, 2)), rng.random((2, 3, 2, 2))
    law, d = trajectory_law(mdp, mu), mdp.occupancy(mu)

    def ratios(i, j, c):
        distance = (d * (rewards[i] - rewards[j]) ** 2).sum()
        outcomes = law.along(rewards[i]).prod(axis=1) - law.along(rewards[j]).prod(axis=1)
        later = np.ones((3, 2, 2))
        later[:2] = np.einsum(
            "hsat,htb,htb->hsa", mdp.transitions, pi.probabilities[1:], critics[c, 1:]
        )
        return distance / law.mean(outcomes**2), distance / (
            d * ((rewards[i] - rewards[j]) * later) ** 2
        ).sum()

    best = np.max([ratios(i, j, c) for i in range(4) for j in range(i) for c in range(2)], axis=0)
    kappa = reward_process_coefficient(mdp, mu, ALL_SUCCESS, rewards)
    chi = bellman_inverse_coefficient(mdp, mu, ALL_SUCCESS, rewards, [pi], critics)
    assert [float(kappa), float(chi)] == pytest.approx(best)
    assert [ratios(*kappa.pair, 0)[0], ratios(*chi.pair, chi.critic)[1]] == pytest.approx(best)


def test_an_irrational_risk_gives_a_narrow_ball(balls):
    sigma = exponential_utility(-log(2))
    kappa = reward_process_coefficient(
        indicator_chain([0, 0]), Policy.uniform(2, 1, 2), sigma, indicator_rewards(2)
    )
    assert abs(kappa.value - Fraction(64, 9)) < Fraction(1, 10**60)


def test_a_class_of_the_wrong_shape_is_refused():
    with pytest.raises(InvalidInput, match="tables of shape"):
        reward_process_coefficient(chain([[0, 0]]), follow([0]), CUMULATIVE, [np.zeros((1, 2))])


def test_concentrability_is_the_greatest_ratio_and_infinite_off_the_data():
    mdp, uniform = indicator_chain([0, 0]), Policy.uniform(2, 1, 2)
    assert concentrability(mdp, follow([0, 1]), uniform) == 2
    assert concentrability(mdp, uniform, follow([0, 1])) == math.inf


def test_the_worst_test_functions_are_generalized_eigenvectors(rng):
    mdp, pi, first = random_setting(rng)
    mu = Mixture(
        [0.3, 0.7], Policy(np.stack([first.probabilities, random_setting(rng)[1].probabilities]))
    )
    law = trajectory_law(mdp, mu)
    x = law.along(np.eye(12).reshape(12, 3, 2, 2)).sum(axis=-1)
    second, d, e = (
        (x * law.probabilities) @ x.T,
        mdp.occupancy(pi).ravel(),
        mdp.occupancy(mu).ravel(),
    )
    assert change_of_measure.visit_moments(mdp, mu) == pytest.approx(second)
    for solve, target, spread in [
        (change_of_measure.worst_test_function, d, second),
        (change_of_measure.worst_centred_test_function, d - e, second - np.outer(e, e)),
    ]:
        g = solve(mdp, pi, mu).ravel()
        top = linalg.eigvalsh(np.outer(target, target), spread + 1e-10 * np.eye(12)).max()
        assert (g @ target) ** 2 / (g @ spread @ g) == pytest.approx(top, rel=1e-5)
        assert change_of_measure.second_moment_of_sum(mdp, mu, g.reshape(3, 2, 2)) == pytest.approx(
            g @ second @ g
        )


def test_known_witnesses_against_weaker_forms_of_lemma_7():
    def ratio(mdp, pi, mu, g):
        mean = change_of_measure.mean_of_sum(mdp, pi, g)
        return mean**2 / change_of_measure.second_moment_of_sum(mdp, mu, g)

    g = np.array([[[1, 0]], [[0.5, -0.5]]])
    assert ratio(indicator_chain([0, 0]), follow([0, 0]), Policy.uniform(2, 1, 2), g) == 3
    mdp, pi, mu = indicator_chain([0]), Policy.uniform(1, 1, 2), Policy([[[0.1, 0.9]]])
    assert ratio(mdp, pi, mu, np.array([[[9.0, 1.0]]])) == pytest.approx(25 / 9)
    assert concentrability(mdp, mu, pi) == pytest.approx(1.8)


@pytest.mark.parametrize("H", [1, 2, 5])
def test_the_best_constant_on_the_uniform_chain(H):
    mdp, pi, mu = indicator_chain([0] * H), follow([0] * H), Policy.uniform(H, 1, 2)
    g = change_of_measure.worst_test_function(mdp, pi, mu)
    assert (
        change_of_measure.mean_of_sum(mdp, pi, g) ** 2
        / change_of_measure.second_moment_of_sum(mdp, mu, g)
        == H + 1
    )
