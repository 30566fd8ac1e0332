"""Each tuned step against cvxpy, and cvxpy against the paper's equations written out row by row."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms import FiniteClass, LinearClass
from algorithms.empirical import empirical_model
from algorithms.outcome.candidates import candidates, ceilings_for
from algorithms.outcome.enumeration import EnumeratingSolver
from algorithms.outcome.finite import FiniteSolver
from algorithms.outcome.local import LocalSolver
from algorithms.outcome.losses import Step, preference_loss, squared_loss
from algorithms.outcome.opac import solver_for
from algorithms.outcome.regression import outcome_losses
from algorithms.outcome.specification import ConvexStep, GeneralizedStep
from instances import (
    ALL_SUCCESS,
    CUMULATIVE,
    MDPs,
    OutcomeData,
    Policies,
    ProcessData,
    exponential_utility,
    sample_outcomes,
    sample_preferences,
    sample_process,
)
from instances.domains import Size, Space

SPACE = Space({"H": Size(1, 4), "mdp": MDPs(), "mu": Policies(), "pi": Policies()})
SIZES = st.sampled_from([1, 2, 10, 300, 10**5])
SIGMAS = st.sampled_from([CUMULATIVE, ALL_SUCCESS, exponential_utility(-1)])
GAMMA = 2.0
pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")


def setting(case):
    mdp, mu, pi = SPACE.arguments(case, ["mdp", "mu", "pi"]).values()
    return mdp, mu, pi.probabilities, np.random.default_rng(len(repr(case)))


def step_of(feedback, mdp, mu, n, rng, pessimism=1):
    if feedback == "preferences":
        data = sample_preferences(mdp, mu, n, rng, gamma=GAMMA)
        log, loss = data.trajectories(), preference_loss(data, GAMMA)
    else:
        data = {"outcomes": sample_outcomes, "process": sample_process}[feedback](mdp, mu, n, rng)
        log, loss = data.log, squared_loss(data)
    return data, log, Step(empirical_model(log), loss, rng.uniform(0.3, 3) * n**0.5, pessimism)


def reward_loss(data, r, sigma=CUMULATIVE):
    """Eq 3c, 9 and 15c."""
    if isinstance(data, OutcomeData):
        return np.average(
            (data.outcomes - sigma.outcome(data.log.along(r))) ** 2, weights=data.log.counts
        )
    if isinstance(data, ProcessData):
        return np.average(
            ((data.rewards - data.log.along(r)) ** 2).sum(axis=1), weights=data.log.counts
        )
    first, second = (np.exp(GAMMA * log.along(r).sum(axis=1)) for log in (data.first, data.second))
    likelihood = data.wins * np.log(first / (first + second)) + (
        data.first.counts - data.wins
    ) * np.log(second / (first + second))
    return -likelihood.sum() / data.first.size


def by_the_paper(
    data, log, pi, f, r, beta, pessimism=1, sigma=CUMULATIVE, features=None, layers=None
):
    """Eq 4, 10 and 16. The inner minimum is over `layers`, the span of `features`, or all
    tables."""
    H, S, A = log.shape
    features = (
        np.tile(np.eye(S * A).reshape(S, A, -1), (H, 1, 1, 1)) if features is None else features
    )
    shares, values, W, total = (
        log.counts / log.size,
        (pi * f).sum(axis=-1),
        1,
        beta * reward_loss(data, r, sigma),
    )
    for h, (s, a) in enumerate(zip(log.states.T, log.actions.T, strict=True)):
        total += pessimism * shares @ (W * (values[h, s] - f[h, s, a]))
        W = W * sigma.slope(h, r[h, s, a])
        y = sigma.combine(
            h, r[h, s, a], values[h + 1, log.states[:, h + 1]] if h < H - 1 else sigma.terminal
        )
        root, phi = np.sqrt(shares), features[h, s, a]
        rivals = (
            layers[h][:, s, a]
            if layers
            else [phi @ np.linalg.lstsq(root[:, None] * phi, root * y)[0]]
        )
        total += beta * (
            shares @ (f[h, s, a] - y) ** 2 - min(shares @ (g - y) ** 2 for g in rivals)
        )
    return total


@pytest.mark.parametrize("feedback", ["outcomes", "process", "preferences"])
@pytest.mark.parametrize("linear", [False, True])
@settings(max_examples=40)
@given(SPACE.strategy(), SIZES, st.sampled_from([1, 1, 0, -1]))
def test_a_convex_step_is_optimal(feedback, linear, case, n, pessimism):
    mdp, mu, pi, rng = setting(case)
    data, log, step = step_of(feedback, mdp, mu, n, rng, pessimism)
    features = rng.integers(0, 3, (*mdp.shape, 3)) / 2 if linear else None
    solver = solver_for(log, step, LinearClass(features) if linear else None)
    oracle = ConvexStep(step, solver.bases if linear else None)
    offsets = []
    for policy in (pi, mu.probabilities):  # the second is warm-started
        found, expected = solver.solve(policy), oracle.solve(policy, solver="CLARABEL")
        ours, theirs = (
            by_the_paper(data, log, policy, f, r, step.beta, pessimism, features=features)
            for f, r in ((found.critic, found.reward), expected)
        )
        assert ours == pytest.approx(theirs, abs=1e-6 * (1 + step.beta))
        assert -1e-12 < found.gap < 1e-6
        assert np.all((found.critic > -1e-8) & (found.critic < step.ceilings + 1e-8))
        assert np.all((found.reward > -1e-8) & (found.reward < 1 + 1e-8))
        offsets.append(theirs - oracle.problem.value)
    assert offsets[0] == pytest.approx(offsets[1], abs=1e-6 * (1 + step.beta))


@pytest.mark.parametrize("linear", [False, True])
def test_an_uncertified_step_goes_to_the_cone_solver(rng, linear, monkeypatch):
    mdp, mu, pi, _ = setting(SPACE.select(SPACE.sample(rng, SPACE.largest(), 1), 0))
    _, log, step = step_of("outcomes", mdp, mu, 100, rng)
    classes = LinearClass(rng.random((*mdp.shape, 2))) if linear else None
    tuned = solver_for(log, step, classes).solve(pi)
    monkeypatch.setattr("algorithms.outcome.losses.tolerance", lambda *_: -1)
    monkeypatch.setattr("algorithms.outcome.program.tolerance", lambda *_: -1)
    solver = solver_for(log, step, classes)
    fallen = solver.solve(pi)
    assert step.loss(fallen.reward.ravel()) == pytest.approx(
        step.loss(tuned.reward.ravel()), abs=1e-5
    )
    learned = solver.learn(3, 1)
    assert learned.fallbacks == 4
    assert 0 <= learned.gap < 1e-6


def generalized_setting(case, n, sigma, members):
    mdp, mu, pi, rng = setting(case)
    data = sample_outcomes(mdp, mu, n, rng, sigma=sigma)
    rewards = np.clip(mdp.rewards + rng.normal(0, 0.3, (members, *mdp.shape)), 0, 1)
    tables = candidates(data.log, sigma, rewards, outcome_losses(data, sigma, rewards))
    return data, pi, rewards, tables, rng.uniform(0.3, 3) * n**0.25, rng


@settings(max_examples=40)
@given(SPACE.strategy(), SIZES, SIGMAS, st.sampled_from([1, 1, -1]))
def test_pruned_enumeration_finds_the_best_reward(case, n, sigma, pessimism):
    data, pi, rewards, members, beta, _ = generalized_setting(case, n, sigma, 5)
    model, ceilings = empirical_model(data.log), ceilings_for(sigma, rewards)
    found = EnumeratingSolver(model, ceilings, rewards, members, beta, pessimism).solve(pi)
    objectives = []
    for r, *stage in zip(rewards, *members[:3], strict=True):
        f = GeneralizedStep(model, ceilings, stage, beta, pessimism).solve(pi)
        objectives.append(by_the_paper(data, data.log, pi, f, r, beta, pessimism, sigma))
    ours = by_the_paper(data, data.log, pi, found.critic, found.reward, beta, pessimism, sigma)
    assert ours == pytest.approx(min(objectives), abs=1e-6)
    assert found.gap < 1e-6


def test_enumeration_falls_back_too(rng):
    case = SPACE.select(SPACE.sample(rng, SPACE.largest(), 1), 0)
    data, pi, rewards, members, beta, _ = generalized_setting(case, 50, ALL_SUCCESS, 3)
    tuned, broken = (
        EnumeratingSolver(
            empirical_model(data.log), ceilings_for(ALL_SUCCESS, rewards), rewards, members, beta, 1
        )
        for _ in range(2)
    )
    broken.program = broken.program._replace(tolerance=-1.0)
    assert broken.solve(pi).reward == pytest.approx(tuned.solve(pi).reward)
    assert (tuned.fallbacks, broken.fallbacks) == (0, 1)


@settings(max_examples=25)
@given(SPACE.strategy(), SIZES, SIGMAS)
def test_a_finite_class_against_brute_force(case, n, sigma):
    data, pi, rewards, members, beta, rng = generalized_setting(case, n, sigma, 2)
    H, S, A = data.log.shape
    layers = FiniteClass([2 * rng.random((2 + h % 2, S, A)) for h in range(H)], rewards).layers(
        (H, S, A)
    )
    found = FiniteSolver(empirical_model(data.log), layers, rewards, members, beta, 1).solve(pi)

    def objective(f, r):
        return by_the_paper(data, data.log, pi, np.array(f), r, beta, 1, sigma, layers=layers)

    least = min(objective(f, r) for f in itertools.product(*layers) for r in rewards)
    assert objective(found.critic, found.reward) == pytest.approx(least, abs=1e-9)


@settings(max_examples=20)
@given(SPACE.strategy(), SIGMAS)
def test_the_local_method_descends_on_the_papers_objective(case, sigma):
    data, pi, _, _, beta, rng = generalized_setting(case, 300, sigma, 1)
    ceilings = ceilings_for(sigma, np.array([np.zeros(pi.shape), np.ones(pi.shape)]))
    solver = LocalSolver(data, sigma, ceilings, beta, 1)
    r, direction = rng.uniform(0.1, 0.9, pi.size), rng.normal(size=pi.size)
    above, below = (solver.profile(r + x * direction, pi)[0] for x in (1e-5, -1e-5))
    assert solver.profile(r, pi)[1] @ direction == pytest.approx((above - below) / 2e-5, abs=1e-3)
    before = solver.profile(solver.reward.ravel(), pi)[0]
    found = solver.solve(pi)
    after = by_the_paper(data, data.log, pi, found.critic, found.reward, beta, 1, sigma)
    assert after == pytest.approx(solver.profile(found.reward.ravel(), pi)[0], abs=1e-8)
    assert after <= before + 1e-9
