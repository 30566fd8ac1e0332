"""Appendix D.2: the bounds on the terms of Eq 53 that need no data, under preferences."""

from typing import Any

from instances import MDP, Policy, expect
from instances.arithmetic import Array, Value
from instances.experience.losses import (
    bellman_loss,
    excess_preference_loss,
)
from instances.measures.change_of_measure import second_moment_of_sum
from verify import Box, Size, at_most, claim, example, settings
from verify.claims import Comparison, Conclusion, about

from ..change_of_measure import finite_concentrability
from ..lemma_15 import terms
from ..setting import BETAS, LEARNED, UNIT, curvature
from ..theorem_1.eq_55_to_57 import reward_term

RARE_ARMS = example(
    H=3,
    S=1,
    A=2,
    beta=1000,
    gamma="2/5",
    r=[[[0, 0]]] * 3,
    f=[[[0, 0]]] * 3,
    **{
        "mdp.transitions": [[[[1], [1]]]] * 2,
        "mdp.rewards": [[[1, 0]]] * 3,
        "mu.probabilities": [[["1/40", "39/40"]]] * 3,
        "pi.probabilities": [[[1, 0]]] * 3,
        "learned.probabilities": [[[0, 1]]] * 3,
    },
)
"""The reward errs on a rare arm at each step, which needs both H and C."""


def variance_of_error(mdp: MDP, mu: Policy, r: Array) -> Any:
    """Var_mu(R(r) - R*), by dynamic programming."""
    g = r - mdp.rewards
    return second_moment_of_sum(mdp, mu, g) - expect(mdp.occupancy(mu), g) ** 2


@about(
    "opac/eq-67",
    r"|(\mathrm{IV})|^2 \le H C_{sa}(\pi)\mathrm{Var}_\mu(\bar g),\quad |(\mathrm{IV})| \le"
    r" \frac{H C_{sa}(\pi)}{4\alpha_C\beta}"
    r" + \frac\beta2\left(\mathcal L_\mu^{Pref}(r) - \mathcal L_\mu^{Pref}(r^\star)\right)",
    uses=["opac/lemma-16", "opac/lemma-18"],
)
@RARE_ARMS
@settings(batched=True)
@claim(**LEARNED, beta=BETAS, gamma=Box(0.1, 3))
def eq_67(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, beta: Array, gamma: Array, H: int
) -> Conclusion:
    """The reward term under preferences, which fix rewards only up to a shift."""
    C, term = finite_concentrability(mdp, pi, mu), abs(reward_term(mdp, mu, pi, r))
    excess = excess_preference_loss(mdp, mu, r, gamma)
    return (
        at_most(term**2, H * C * variance_of_error(mdp, mu, r)),
        at_most(term**2, H * C * excess / (2 * curvature(gamma, H))),
        at_most(term, H * C / (4 * curvature(gamma, H) * beta) + beta / 2 * excess),
    )


@eq_67.twin
def without_curvature(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, beta: Array, gamma: Array, H: int
) -> Comparison:
    """alpha_C is taken to be 1."""
    C, excess = finite_concentrability(mdp, pi, mu), excess_preference_loss(mdp, mu, r, gamma)
    return at_most(abs(reward_term(mdp, mu, pi, r)), H * C / (4 * beta) + beta / 2 * excess)


def under_preferences(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, gamma: Value
) -> tuple[Array, Array, Array]:
    """(I) + (IV), the sum of the Bellman loss and the excess preference loss, and C."""
    C, parts = finite_concentrability(mdp, pi, mu), terms(mdp, mu, pi, learned, r, f)
    bellman = bellman_loss(mdp.with_rewards(r), mu, learned, f)
    losses = bellman + excess_preference_loss(mdp, mu, r, gamma)
    return parts.bellman + parts.reward, losses, C


@about(
    "opac/eq-68",
    r"(\mathrm I) + (\mathrm{IV}) \le \frac{H(C_{sa}(\pi)+1)}{\beta}"
    r" + \frac{H C_{sa}(\pi)}{4\alpha_C\beta} + \frac\beta2\left(\mathcal L_\mu^{BE}"
    r" + \mathcal L_\mu^{Pref}(r) - \mathcal L_\mu^{Pref}(r^\star)\right)",
    reading="Term (III) stands on both sides, and is left out.",
    uses=["opac/eq-55", "opac/eq-67"],
)
@RARE_ARMS
@settings(batched=True)
@claim(**LEARNED, beta=BETAS, gamma=Box(0.1, 3))
def eq_68(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    beta: Array,
    gamma: Array,
    H: int,
) -> Comparison:
    """The Bellman and reward terms together, under preferences."""
    total, losses, C = under_preferences(mdp, mu, pi, learned, r, f, gamma)
    alpha = curvature(gamma, H)
    return at_most(total, H * (C + 1) / beta + H * C / (4 * alpha * beta) + beta / 2 * losses)


@eq_68.twin(H=Size(1, 1), S=Size(1, 1), f=UNIT)
def as_for_outcomes(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    beta: Array,
    gamma: Array,
    H: int,
) -> Comparison:
    """The constant of Eq 57 serves, with no alpha_C; on a bandit."""
    total, losses, C = under_preferences(mdp, mu, pi, learned, r, f, gamma)
    return at_most(total, 2 * H * (C + 1) / beta + beta / 2 * losses)
