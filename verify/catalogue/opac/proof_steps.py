"""The steps that the proofs of several statements share. Each is searched and proved where used."""

import numpy as np

from instances import MDP, Policy, expect
from instances.arithmetic import Array, ratio
from instances.measures.change_of_measure import second_moment_of_sum
from instances.processes.aggregations import CUMULATIVE, AffineAggregation
from verify import at_most, equal, have

from .setting import at_start, scaled, sup


def excess_of(mdp: MDP, pi: Policy, mu: Policy, C: Array) -> Array:
    """d^pi / d^mu - 1, whose second moments under mu sum to at most H (C - 1)."""
    logged = mdp.occupancy(mu)
    excess: Array = ratio(mdp.occupancy(pi), logged) - 1
    have(at_most(expect(logged, excess**2), mdp.horizon * (C - 1)))
    return excess


def advantages_carry_the_shift(mdp: MDP, pi: Policy, mu: Policy, g: Array, excess: Array) -> Array:
    """Return mu's advantages for the reward g: they give the shift, and fit inside the variance."""
    scored, logged = mdp.with_rewards(g), mdp.occupancy(mu)
    Q = scored.q_values(mu)
    V = mu.mean(Q)[..., None]
    advantage, following, mean = Q - V, mdp.continuation(mu, V + 0 * Q), scored.value(mu)
    later_square = mdp.continuation(mu, V**2 + 0 * Q)
    have(equal(scored.value(pi) - mean, expect(logged, excess * advantage)))
    have(equal(g * (2 * Q - g), Q**2 - following**2))
    have(at_most(following**2, later_square))
    have(equal(expect(logged, later_square), expect(logged, V**2 + 0 * Q) - mean**2))
    have(equal(expect(logged, advantage**2), expect(logged, Q**2 - V**2)))
    have(at_most(expect(logged, advantage**2), second_moment_of_sum(mdp, mu, g) - mean**2))
    return advantage


def shift_by_cauchy_schwarz(mdp: MDP, pi: Policy, mu: Policy, g: Array, C: Array) -> None:
    """The shift in the mean, squared, is at most H (C - 1) times the variance."""
    scored, logged, room = mdp.with_rewards(g), mdp.occupancy(mu), mdp.horizon * (C - 1)
    excess = excess_of(mdp, pi, mu, C)
    advantage = advantages_carry_the_shift(mdp, pi, mu, g, excess)
    mean, target = scored.value(mu), scored.value(pi)
    second_moment, shift = second_moment_of_sum(mdp, mu, g), expect(logged, excess * advantage)
    breadth, spread = expect(logged, excess**2), expect(logged, advantage**2)
    have(at_most(0, room))
    have(at_most(shift**2, breadth * spread))
    have(at_most(shift**2, room * (second_moment - mean**2)))
    have(at_most(2 * scaled(mean, excess) * advantage, scaled(mean**2, excess**2) + advantage**2))
    have(at_most(2 * mean * shift, breadth * mean**2 + spread))
    have(at_most(target**2, (1 + room) * second_moment))


def product_by_squares(excess: Array, g: Array, beta: Array) -> None:
    """The inequality of the means, pair by pair."""
    have(at_most(excess * g, scaled(1 / (2 * beta), excess**2) + scaled(beta / 2, g**2)))


def loss_gap_telescopes(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, sigma: AffineAggregation = CUMULATIVE
) -> None:
    """The gap in policy loss is the error at the start, less the residuals along mu."""
    error, residual = f - mdp.q_values(pi, sigma), f - mdp.backup(pi, f, sigma)
    weights, worst = mdp.weighted_occupancy(mu, sigma), sup(residual)
    to_go = (mdp.horizon - np.arange(mdp.horizon))[:, None, None]
    gap = expect(weights, pi.mean(error)[..., None] - error)
    have(equal(error, residual + mdp.slopes(sigma) * mdp.continuation(pi, error)))
    have(at_most(abs(error), scaled(worst, to_go + 0 * f)))
    have(at_most(weights.sum(axis=(-2, -1)), 1))
    have(equal(gap, at_start(mdp, pi, error) - expect(weights, residual)))
