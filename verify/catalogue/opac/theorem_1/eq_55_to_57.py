"""Appendix C.3: the bounds on the terms of Eq 53 that need no data."""

import numpy as np

from instances import MDP, Policy, expect
from instances.arithmetic import Array, largest
from instances.domains import Domain
from instances.experience.losses import bellman_loss
from instances.measures.change_of_measure import second_moment_of_sum
from verify import Box, Simplex, Size, at_most, claim, equal, example, have, settings
from verify.claims import Comparison, about

from ..change_of_measure import finite_concentrability
from ..lemma_15 import terms
from ..proof_steps import (
    advantages_carry_the_shift,
    excess_of,
    product_by_squares,
)
from ..setting import BETAS, LEARNED, finite_ratio, for_a_twin, scaled

LONGER: dict[str, Domain] = LEARNED | {"H": Size(1, 5), "beta": BETAS}
RARE_ARMS = example(
    H=5,
    S=1,
    A=2,
    beta=1000,
    r=[[["1/2", 0]]] * 5,
    f=[[[0, 0]]] * 5,
    **{
        "mdp.transitions": [[[[1], [1]]]] * 4,
        "mdp.rewards": [[[1, 0]]] * 5,
        "mu.probabilities": [[["1/500", "499/500"]]] * 5,
        "pi.probabilities": [[[1, 0]]] * 5,
        "learned.probabilities": [[[0, 1]]] * 5,
    },
)
"""Both errors lie on a rare arm at each step. It needs half of H C / beta, for each of them."""


@about(
    "opac/eq-55/per-step",
    r"\mathbb{E}_{d_h^\pi}[g] \le \frac{C_{sa}(\pi)}{\beta}"
    r" + \frac\beta4\mathbb{E}_{d_h^\mu}[g^2]",
)
@settings(batched=True)
@claim(X=Size(1, 4), own=Simplex("X"), logged=Simplex("X"), g=Box(-3, 3, "X"), beta=BETAS)
def per_step(own: Array, logged: Array, g: Array, beta: Array) -> Comparison:
    """A change of measure, then the inequality of the means."""
    density = finite_ratio(own, logged)
    have(at_most(density * g, scaled(1 / beta, density**2) + scaled(beta / 4, g**2)))
    C = largest(density, -1)
    return at_most((own * g).sum(axis=-1), C / beta + beta / 4 * (logged * g**2).sum(axis=-1))


@per_step.twin
def a_fifth(own: Array, logged: Array, g: Array, beta: Array) -> Comparison:
    """beta / 5 is enough."""
    C = largest(finite_ratio(own, logged), -1)
    return at_most((own * g).sum(axis=-1), C / beta + beta / 5 * (logged * g**2).sum(axis=-1))


@about(
    "opac/eq-55",
    r"(\mathrm I) \le \frac{H(C_{sa}(\pi)+1)}{\beta} + \frac\beta2 \mathcal L_\mu^{BE}",
    uses=["opac/eq-55/per-step"],
)
@RARE_ARMS
@settings(batched=True)
@claim(**LONGER)
def eq_55(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, beta: Array, H: int
) -> Comparison:
    """The Bellman term, by a change of measure."""
    C, loss = finite_concentrability(mdp, pi, mu), bellman_loss(mdp.with_rewards(r), mu, learned, f)
    residual = mdp.with_rewards(r).backup(learned, f) - f
    product_by_squares(excess_of(mdp, pi, mu, C), residual, beta)
    return at_most(terms(mdp, mu, pi, learned, r, f).bellman, H * (C + 1) / beta + beta / 2 * loss)


@eq_55.twin
def without_coverage(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, beta: Array, H: int
) -> Comparison:
    """C is taken to be 1."""
    finite_concentrability(mdp, pi, mu)
    loss = bellman_loss(mdp.with_rewards(r), mu, learned, f)
    return at_most(terms(mdp, mu, pi, learned, r, f).bellman, 2 * H / beta + beta / 2 * loss)


def bound_the_reward_term(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, C: Array, beta: Array
) -> Array:
    """State the steps that bound the reward term, and return the excess of the density ratio."""
    excess = excess_of(mdp, pi, mu, C)
    advantage = advantages_carry_the_shift(mdp, pi, mu, mdp.rewards - r, excess)
    term, loss = reward_term(mdp, mu, pi, r), reward_loss(mdp, mu, r)
    product_by_squares(excess, advantage, beta)
    have(equal(term, expect(mdp.occupancy(mu), excess * advantage)))
    have(at_most(term, mdp.horizon * (C - 1) / (2 * beta) + beta / 2 * loss))
    return excess


def bound_both_terms(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, C: Array, beta: Array
) -> None:
    residual = mdp.with_rewards(r).backup(learned, f) - f
    product_by_squares(bound_the_reward_term(mdp, mu, pi, r, C, beta), residual, beta)


def reward_loss(mdp: MDP, mu: Policy, r: Array) -> Array:
    """L^RM by dynamic programming, since five steps have too many trajectories to list quickly."""
    return second_moment_of_sum(mdp, mu, mdp.rewards - r)


def reward_term(mdp: MDP, mu: Policy, pi: Policy, r: Array) -> Array:
    return expect(mdp.occupancy(pi) - mdp.occupancy(mu), mdp.rewards - r)


@about(
    "opac/eq-56",
    r"(\mathrm{IV}) \le \frac{H C_{sa}(\pi)+1}{\beta} + \frac\beta2 \mathcal L_\mu^{RM}",
    uses=["opac/lemma-7"],
)
@RARE_ARMS
@settings(batched=True)
@claim(**LONGER)
def eq_56(mdp: MDP, mu: Policy, pi: Policy, r: Array, beta: Array, H: int) -> Comparison:
    """The reward term, by the change of trajectory measure."""
    C, loss = finite_concentrability(mdp, pi, mu), reward_loss(mdp, mu, r)
    bound_the_reward_term(mdp, mu, pi, r, C, beta)
    return at_most(reward_term(mdp, mu, pi, r), (H * C + 1) / beta + beta / 2 * loss)


@eq_56.twin
def square_root_of_coverage(
    mdp: MDP, mu: Policy, pi: Policy, r: Array, beta: Array, H: int
) -> Comparison:
    """The root of C is left unsquared."""
    C, loss = finite_concentrability(mdp, pi, mu), reward_loss(mdp, mu, r)
    return at_most(reward_term(mdp, mu, pi, r), (H * np.sqrt(C) + 1) / beta + beta / 2 * loss)


def terms_and_losses(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array
) -> tuple[Array, Array, Array]:
    """(I) + (IV), the sum of the two losses, and C. Term (III) is on both sides of Eq 57."""
    C, parts = finite_concentrability(mdp, pi, mu), terms(mdp, mu, pi, learned, r, f)
    losses = bellman_loss(mdp.with_rewards(r), mu, learned, f) + reward_loss(mdp, mu, r)
    return parts.bellman + parts.reward, losses, C


@about(
    "opac/eq-57",
    r"(\mathrm I) + (\mathrm{IV}) \le \frac{2H(C_{sa}(\pi)+1)}{\beta}"
    r" + \frac\beta2\left(\mathcal L_\mu^{BE} + \mathcal L_\mu^{RM}\right)",
    reading="Term (III) stands on both sides, and is left out.",
    uses=["opac/eq-55", "opac/eq-56"],
)
@RARE_ARMS
@settings(batched=True)
@claim(**LONGER)
def eq_57(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, beta: Array, H: int
) -> Comparison:
    """The Bellman and reward terms together."""
    total, losses, C = terms_and_losses(mdp, mu, pi, learned, r, f)
    bound_both_terms(mdp, mu, pi, learned, r, f, C, beta)
    return at_most(total, 2 * H * (C + 1) / beta + beta / 2 * losses)


@eq_57.twin
def without_the_reward_loss(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, beta: Array, H: int
) -> Comparison:
    """Only the Bellman loss is paid for."""
    total, losses, C = terms_and_losses(mdp, mu, pi, learned, r, f)
    return at_most(total, 2 * H * (C + 1) / beta + beta / 2 * (losses - reward_loss(mdp, mu, r)))


@for_a_twin(RARE_ARMS)
@eq_57.twin
def without_horizon(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, beta: Array
) -> Comparison:
    """The factor H is dropped."""
    total, losses, C = terms_and_losses(mdp, mu, pi, learned, r, f)
    return at_most(total, 2 * (C + 1) / beta + beta / 2 * losses)


@about(
    "opac/eq-57/sharp",
    r"(\mathrm I) + (\mathrm{IV}) \le \frac{H(C_{sa}(\pi)-1)}{\beta}"
    r" + \frac\beta2\left(\mathcal L_\mu^{BE} + \mathcal L_\mu^{RM}\right)",
    reading="Both terms are differences between pi and mu, so chi^2 <= C - 1 bounds them.",
    uses=["opac/lemma-18/sharp"],
    ours=True,
)
@RARE_ARMS
@settings(batched=True)
@claim(**LONGER)
def eq_57_sharp(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, beta: Array, H: int
) -> Comparison:
    """Eq 57 holds with C - 1 in place of 2 (C + 1)."""
    total, losses, C = terms_and_losses(mdp, mu, pi, learned, r, f)
    bound_both_terms(mdp, mu, pi, learned, r, f, C, beta)
    return at_most(total, H * (C - 1) / beta + beta / 2 * losses)


@RARE_ARMS
@eq_57_sharp.twin
def half_again(
    mdp: MDP, mu: Policy, pi: Policy, learned: Policy, r: Array, f: Array, beta: Array, H: int
) -> Comparison:
    """Half of that is enough."""
    total, losses, C = terms_and_losses(mdp, mu, pi, learned, r, f)
    return at_most(total, H * (C - 1) / (2 * beta) + beta / 2 * losses)
