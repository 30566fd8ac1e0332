"""Lemma 16, and the two steps of its proof."""

import functools
from typing import Any

import numpy as np
import sympy

from instances import MDP, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array, logistic
from instances.domains import Domain
from instances.experience.losses import excess_preference_loss, reward_loss
from verify import Box, Size, at_least, claim, equal, opaque, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants.evaluation import Formula, evaluate

from .setting import SMALL, UNIT, curvature
from .theorem_3.eq_67_to_68 import variance_of_error

GAMMAS = Box(0.05, 3)
PAIRS: dict[str, Domain] = {**SMALL, "mdp": MDPs(), "mu": Policies(), "r": UNIT, "gamma": GAMMAS}


def over_pairs(mdp: MDP, mu: Policy, values: Array) -> Any:
    chances = trajectory_law(mdp, mu).probabilities
    return (chances[..., :, None] * chances[..., None, :] * values).sum(axis=(-2, -1))


@about(
    "opac/lemma-16",
    r"\mathcal L_\mu^{Pref}(r) - \mathcal L_\mu^{Pref}(r^\star) \ge \alpha_C\,"
    r"\mathbb{E}_{\mu\otimes\mu}[(\Delta_r - \Delta^\star)^2]"
    r" = 2\alpha_C \mathrm{Var}_\mu(R(\cdot;r) - R^\star)",
    uses=["opac/eq-66", "opac/lemma-16/pointwise"],
)
@settings(batched=True)
@claim(**PAIRS)
def lemma_16(mdp: MDP, mu: Policy, r: Array, gamma: Array, H: int) -> Conclusion:
    """A small excess log loss leaves the returns right up to a shift."""
    error = trajectory_law(mdp, mu).along(r - mdp.rewards).sum(axis=-1)
    spread = over_pairs(mdp, mu, (error[..., :, None] - error[..., None, :]) ** 2)
    return (
        at_least(excess_preference_loss(mdp, mu, r, gamma), curvature(gamma, H) * spread),
        equal(spread, 2 * variance_of_error(mdp, mu, r)),
    )


@lemma_16.twin
def second_moment(mdp: MDP, mu: Policy, r: Array, gamma: Array, H: int) -> Comparison:
    """The second moment stands in for the variance."""
    excess = excess_preference_loss(mdp, mu, r, gamma)
    return at_least(excess, 2 * curvature(gamma, H) * reward_loss(mdp, mu, r))


def log_risk(gamma: Any, truth: Any, w: Any) -> Any:
    p = logistic(gamma * truth)
    return -p * np.log(logistic(gamma * w)) - (1 - p) * np.log(logistic(-gamma * w))


@about(
    "opac/lemma-16/pointwise",
    r"\phi(d_r) - \phi(d_\star) \ge \alpha_C\,(d_r - d_\star)^2 \quad\text{on } [-H, H]",
    uses=["opac/eq-66", "opac/lemma-16/derivatives"],
)
@settings(batched=True)
@claim(H=Size(1, 5), gamma=GAMMAS, s=Box(-1, 1), t=Box(-1, 1))
def strong_convexity(H: int, gamma: Array, s: Array, t: Array) -> Comparison:
    """For one pair, the log risk is strongly convex on the range of returns."""
    excess = log_risk(gamma, H * s, H * t) - log_risk(gamma, H * s, H * s)
    return at_least(excess, curvature(gamma, H) * (H * t - H * s) ** 2)


@strong_convexity.twin
def curvature_at_zero(H: int, gamma: Array, s: Array, t: Array) -> Comparison:
    """The curvature is taken at equal returns, where it is greatest."""
    excess = log_risk(gamma, H * s, H * t) - log_risk(gamma, H * s, H * s)
    return at_least(excess, gamma**2 / 8 * (H * t - H * s) ** 2)


@functools.cache
@opaque
def log_risk_derivative(order: int) -> Formula:
    gamma, p, w = sympy.symbols("gamma p w", real=True)
    link = sympy.exp(gamma * w) / (1 + sympy.exp(gamma * w))
    return sympy.diff(-p * sympy.log(link) - (1 - p) * sympy.log(1 - link), w, order)


def derivatives_and_link(gamma: Any, p: Any, w: Any) -> tuple[Any, Any, Any]:
    first, second = (evaluate(log_risk_derivative(k), gamma=gamma, p=p, w=w) for k in (1, 2))
    return first, second, logistic(gamma * w)


@about(
    "opac/lemma-16/derivatives",
    r"\phi'(w) = \gamma(s_\gamma(w) - p_\star),\quad"
    r" \phi''(w) = \gamma^2 s_\gamma(w)(1 - s_\gamma(w))",
    reading="sympy differentiates the definition.",
)
@settings(exact_only=True, budget=0.25)
@claim(gamma=GAMMAS, p=Box(0, 1), w=Box(-5, 5))
def derivatives(gamma: Array, p: Array, w: Array) -> Conclusion:
    """The slope and curvature of the log risk."""
    first, second, s = derivatives_and_link(gamma, p, w)
    return equal(first, gamma * (s - p)), equal(second, gamma**2 * s * (1 - s))


@derivatives.twin
def chain_rule_once(gamma: Array, p: Array, w: Array) -> Comparison:
    """The curvature has one factor gamma."""
    _, second, s = derivatives_and_link(gamma, p, w)
    return equal(second, gamma * s * (1 - s))
