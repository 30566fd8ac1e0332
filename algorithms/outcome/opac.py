"""OPAC: pessimistic evaluation (Eq 4, or Eq 10 for preferences) and exponential weights, in turn.

Defaults are the paper's rules, with its hidden constants and logarithms set to 1: K = n, Lemma 8's
eta, and the beta that minimises the theorem's bound. That beta needs the comparator's
concentrability, which defaults to the number of actions.
"""

import math

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_expit

from algorithms.empirical import empirical_model
from algorithms.hedge import default_temperature
from algorithms.iterates import Learned, check_positive
from algorithms.outcome.candidates import candidates
from algorithms.outcome.classes import FiniteClass, LinearClass, tables
from algorithms.outcome.finite import FiniteSolver
from algorithms.outcome.linear import LinearSolver
from algorithms.outcome.losses import (
    PreferenceLoss,
    SquaredLoss,
    Step,
    preference_loss,
    squared_loss,
)
from algorithms.outcome.program import check_size
from algorithms.outcome.solver import Solver
from algorithms.outcome.tabular import TabularSolver
from instances import CUMULATIVE, InvalidInput
from instances.experience.datasets import Log, OutcomeData, PreferenceData, ProcessData


def default_beta(n: int, horizon: int, concentrability: float) -> float:
    """Return the beta of Appendix C.5, with epsilon = H^3 / n."""
    return 2 * math.sqrt((concentrability + 1) * n) / horizon


def default_preference_beta(n: int, horizon: int, concentrability: float, gamma: float) -> float:
    """Return the beta of Appendix D.2, with the slack (H^3 + c_C) / n."""
    H, C, width = horizon, concentrability, gamma * horizon
    if width > 600:
        raise InvalidInput(f"The paper's beta overflows at gamma H = {width:g}; give beta.")

    def moment_ratio(logit: float) -> float:
        log_p = log_expit([logit, -logit])
        logs = log_p - log_expit([-width, width])
        return float(np.exp(log_p) @ logs**2 / (np.exp(log_p) @ logs))

    b = (
        2
        if width < 1e-3
        else -minimize_scalar(lambda x: -moment_ratio(x), bounds=(0, min(width, 20))).fun
    )
    alpha, c = gamma**2 / (8 * math.cosh(width / 2) ** 2), 2 * b + 8 * width / 3
    return math.sqrt(2 * (H * (C + 1) + H * C / (4 * alpha)) * n / (H**3 + c))


def opac(
    data: OutcomeData | ProcessData,
    *,
    classes: LinearClass | FiniteClass | None = None,
    beta: float | None = None,
    eta: float | None = None,
    iterations: int | None = None,
    concentrability: float | None = None,
    pessimism: float = 1,
) -> Learned:
    """Learn from the outcomes of trajectories or, for comparison, from each step's reward.

    The classes are tabular by default. `pessimism` multiplies the first term of Eq 4.
    """
    if not isinstance(data, OutcomeData | ProcessData):
        raise InvalidInput(f"opac takes OutcomeData or ProcessData, not {type(data).__name__}.")
    log, n = data.log, data.log.size
    C = _concentrability(log, concentrability)
    beta = default_beta(n, log.shape[0], C) if beta is None else beta
    return _learn(
        log,
        squared_loss(data),
        classes,
        beta,
        eta,
        n if iterations is None else iterations,
        pessimism,
    )


def preference_opac(
    data: PreferenceData,
    gamma: float,
    *,
    classes: LinearClass | FiniteClass | None = None,
    beta: float | None = None,
    eta: float | None = None,
    iterations: int | None = None,
    concentrability: float | None = None,
    pessimism: float = 1,
) -> Learned:
    """Learn from comparisons under the Bradley-Terry-Luce model of Eq 7, with a known gamma."""
    check_positive(gamma=gamma)
    log, n = data.trajectories(), data.first.size
    C = _concentrability(log, concentrability)
    beta = default_preference_beta(n, log.shape[0], C, gamma) if beta is None else beta
    return _learn(
        log,
        preference_loss(data, gamma),
        classes,
        beta,
        eta,
        n if iterations is None else iterations,
        pessimism,
    )


def _concentrability(log: Log, given: float | None) -> float:
    check_size(log.shape)
    C = log.shape[2] if given is None else given
    check_positive(concentrability=C)
    return C


def _learn(
    log: Log,
    loss: SquaredLoss | PreferenceLoss,
    classes: LinearClass | FiniteClass | None,
    beta: float,
    eta: float | None,
    iterations: int,
    pessimism: float,
) -> Learned:
    H, _, A = log.shape
    eta = default_temperature(H, iterations, A) if eta is None else eta
    check_positive(beta=beta, eta=eta)
    step = Step(empirical_model(log), loss, beta, pessimism)
    return solver_for(log, step, classes).learn(iterations, eta)


def solver_for(log: Log, step: Step, classes: LinearClass | FiniteClass | None) -> Solver:
    """Return the solver of the step for these classes. None is the tabular ones."""
    if classes is None:
        return TabularSolver(step)
    if isinstance(classes, LinearClass):
        return LinearSolver(step, classes)
    rewards = tables("The class of rewards", classes.rewards, log.shape)
    members = candidates(log, CUMULATIVE, rewards, step.loss(rewards.reshape(len(rewards), -1)))
    return FiniteSolver(
        step.model, classes.layers(log.shape), rewards, members, step.beta, step.pessimism
    )
