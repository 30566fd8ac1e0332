"""Whole runs of the learners from outcomes and preferences, and of their baselines."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import softmax

from algorithms import (
    FiniteClass,
    LinearClass,
    behaviour_cloning,
    exponential_weights,
    generalized_opac,
    opac,
    plug_in_planning,
    preference_opac,
    sigma_regression,
    uniform_policy,
)
from algorithms.empirical import empirical_model
from algorithms.outcome.losses import Step, squared_loss
from algorithms.outcome.opac import default_preference_beta
from algorithms.outcome.specification import ConvexStep
from instances import (
    ALL_SUCCESS,
    CUMULATIVE,
    MAXIMUM,
    MDP,
    InvalidInput,
    Log,
    OutcomeData,
    Policy,
    sample_outcomes,
    sample_preferences,
    sample_process,
)
from instances.families.chain import chain
from verify.constants import btl

FAST = {"eta": 0.05, "iterations": 150}


def one_hot(shape):
    return LinearClass(
        np.tile(np.eye(shape[1] * shape[2]).reshape(*shape[1:], -1), (shape[0], 1, 1, 1))
    )


def grid(mdp):
    levels = np.linspace(0, mdp.horizon, 7)
    critics = [
        np.full(mdp.shape[1:], low) + (high - low) * np.eye(mdp.shape[2])[0]
        for low in levels
        for high in levels
    ]
    return FiniteClass([critics] * mdp.horizon, [1 - mdp.rewards, mdp.rewards])


def outcomes(mdp, n, rng, sigma=CUMULATIVE):
    return sample_outcomes(mdp, Policy.uniform(*mdp.shape), n, rng, sigma=sigma)


def compared(mdp, n, rng):
    return sample_preferences(mdp, Policy.uniform(*mdp.shape), n, rng, gamma=1)


LEARNERS = {
    "tabular": lambda m, n, rng, **k: opac(outcomes(m, n, rng), **k),
    "linear": lambda m, n, rng, **k: opac(outcomes(m, n, rng), classes=one_hot(m.shape), **k),
    "finite": lambda m, n, rng, **k: opac(outcomes(m, n, rng), classes=grid(m), **k),
    "process": lambda m, n, rng, **k: opac(
        sample_process(m, Policy.uniform(*m.shape), n, rng), **k
    ),
    "preferences": lambda m, n, rng, **k: preference_opac(compared(m, n, rng), 1, **k),
    "linear preferences": lambda m, n, rng, **k: preference_opac(
        compared(m, n, rng), 1, classes=one_hot(m.shape), **k
    ),
    "finite preferences": lambda m, n, rng, **k: preference_opac(
        compared(m, n, rng), 1, classes=grid(m), **k
    ),
    "enumerated": lambda m, n, rng, **k: generalized_opac(
        outcomes(m, n, rng, ALL_SUCCESS), ALL_SUCCESS, classes=grid(m).rewards, **k
    ),
    "finite generalized": lambda m, n, rng, **k: generalized_opac(
        outcomes(m, n, rng, ALL_SUCCESS), ALL_SUCCESS, classes=grid(m), **k
    ),
    "local": lambda m, n, rng, **k: generalized_opac(
        outcomes(m, n, rng, ALL_SUCCESS), ALL_SUCCESS, **k
    ),
}


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learner_finds_the_best_actions(name, rng):
    mdp = chain([[0.2, 0.9], [0.9, 0.2]])
    learned = LEARNERS[name](mdp, 10**6, rng, **FAST)
    assert mdp.optimal_value() - mdp.value(learned.policy) < 0.02
    assert learned.is_global == (name != "local")
    assert (learned.fallbacks, learned.fit_outside_class) == (0, 0)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 3, 1), (3, 2, 2)])
def test_one_sample_with_the_papers_defaults(name, shape, rng):
    H, S, A = shape
    mdp = MDP(rng.dirichlet(np.ones(S), (H - 1, S, A)), rng.random(shape))
    assert LEARNERS[name](mdp, 1, rng).policy.components.probabilities == pytest.approx(
        np.full((1, *shape), 1 / A)
    )
    longer = LEARNERS[name](mdp, 1, rng, iterations=5).policy
    assert longer.components.probabilities.shape == (5, *shape)
    assert 0 <= mdp.value(longer) <= H


def test_opac_is_eq_4_and_5_with_the_papers_parameters(rng):
    mdp = MDP(rng.dirichlet(np.ones(2), (1, 2, 2)), rng.uniform(0.3, 0.7, (2, 2, 2)), [0.5, 0.5])
    data, n = sample_process(mdp, Policy.uniform(2, 2, 2), 30, rng), 30
    oracle = ConvexStep(
        Step(empirical_model(data.log), squared_loss(data), 2 * math.sqrt(3 * n) / 2)
    )
    iterates, pi = opac(data).policy.components.probabilities, np.full((2, 2, 2), 0.5)
    assert len(iterates) == n
    for iterate in iterates:
        assert iterate == pytest.approx(pi, abs=1e-5)
        pi = softmax(
            np.log(pi) + oracle.solve(pi)[0] / (2 * math.sqrt(n / (8 * math.log(2)))), axis=-1
        )


@pytest.mark.parametrize("gamma", ["0.0001", "1", "8"])
def test_the_default_preference_beta_uses_the_derived_constants(gamma):
    alpha, c = (
        btl.values(Fraction(gamma), 3)[name].value.approximate() for name in ("alpha_C", "c_C")
    )
    assert default_preference_beta(100, 3, 2, float(gamma)) == pytest.approx(
        math.sqrt(2 * (9 + 6 / (4 * alpha)) * 100 / (27 + c))
    )


def test_a_fit_that_leaves_the_linear_class_is_reported():
    log = Log([[0, 0], [1, 1]], [[0, 0], [0, 0]], (2, 2, 1))
    features = np.array([[[[1.0]], [[0.4]]], [[[1.0]], [[1.0]]]])
    learned = opac(OutcomeData(log, [2, 2]), classes=LinearClass(features), beta=100, iterations=2)
    assert learned.fit_outside_class > 0


def test_exponential_weights_meets_lemma_8(rng):
    critics = 3 * rng.random((400, 2, 3))
    policies = exponential_weights(critics, value_range=3)
    assert policies[7] == pytest.approx(
        softmax(critics[:7].sum(axis=0) / (3 * math.sqrt(50 / math.log(3))), axis=-1)
    )
    regret = critics.sum(axis=0).max(axis=-1) - (policies * critics).sum(axis=(0, 2))
    assert regret.max() <= 3 * math.sqrt(200 * math.log(3))
    assert exponential_weights([[1000, 0], [0, 2000], [0, 0]], eta=1)[2].tolist() == [0, 1]


def test_regression_over_a_finite_class_and_over_all_tables(rng):
    mdp = chain([[0.3, 0.9], [1.0, 0.5]])
    data = outcomes(mdp, 10**8, rng, ALL_SUCCESS)
    rewards = [0.99 * mdp.rewards, mdp.rewards, 1 - mdp.rewards]
    assert sigma_regression(data, ALL_SUCCESS, rewards).index == 1
    local = sigma_regression(data, ALL_SUCCESS)
    assert local.index is None
    assert np.outer(*local.reward) == pytest.approx(np.outer(*mdp.rewards), abs=1e-3)


def test_the_tabular_baselines(rng):
    log = Log([[0, 0], [0, 0]], [[0, 1], [1, 1]], (2, 2, 2), [3, 1])
    assert behaviour_cloning(log).probabilities.tolist() == [
        [[0.75, 0.25], [0.5, 0.5]],
        [[0, 1], [0.5, 0.5]],
    ]
    assert (uniform_policy(log).probabilities == 0.5).all()
    mdp = MDP(rng.dirichlet(np.ones(3), (2, 3, 2)), rng.random((3, 3, 2)))
    for data in (
        outcomes(mdp, 10**8, rng),
        sample_process(mdp, Policy.uniform(3, 3, 2), 10**8, rng),
    ):
        assert mdp.value(plug_in_planning(data)) == pytest.approx(mdp.optimal_value())
    assert plug_in_planning(outcomes(mdp, 1, rng)).probabilities.shape == (3, 3, 2)


def test_repeated_rows_count_as_one_row_with_a_count(rng):
    data = outcomes(chain([[0.2, 0.9], [0.6, 0.2]]), 40, rng)
    rows = np.repeat(np.arange(len(data.outcomes)), data.log.counts)
    raw = OutcomeData(
        Log(data.log.states[rows], data.log.actions[rows], (2, 1, 2)), data.outcomes[rows]
    )
    assert opac(raw).policy.components.probabilities == pytest.approx(
        opac(data).policy.components.probabilities, abs=1e-7
    )


@pytest.mark.parametrize(
    ("learn", "message"),
    [
        (lambda data: opac(data, beta=0), "beta must be a positive number"),
        (lambda data: opac(data, iterations=10**9), "give `iterations` from 1 to"),
        (lambda data: opac(data.log), "takes OutcomeData or ProcessData"),
        (lambda data: opac(data, classes=LinearClass(np.ones((1, 1, 2)))), "shape"),
        (lambda data: opac(data, classes=FiniteClass([[[[0, 0]]]], [])), "one or more tables"),
        (lambda data: generalized_opac(data, MAXIMUM), "affine"),
        (lambda data: generalized_opac(data, CUMULATIVE, classes=[[[[-1, 0]]]]), "negative"),
    ],
)
def test_bad_arguments_are_named(learn, message, rng):
    with pytest.raises(InvalidInput, match=message):
        learn(outcomes(chain([[0.2, 0.9]]), 10, rng))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_a_hundred_million_trajectories_fit_in_a_gigabyte():
    code = """
import numpy as np
from algorithms import opac
from instances import *
rng = np.random.default_rng(0)
mdp = MDP(rng.dirichlet(np.ones(3), (3, 3, 2)), rng.random((4, 3, 2)))
data = sample_outcomes(mdp, Policy.uniform(4, 3, 2), 10**8, rng)
learned = opac(data, eta=0.25, iterations=10**5)
print(mdp.optimal_value() - mdp.value(learned.policy))
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    error, kilobytes = map(float, subprocess.check_output([sys.executable, "-c", code]).split())
    assert error < 1e-3
    assert kilobytes < 10**6
