"""Conditional continuation: sigma_h(u, v) = u + 1{u > 0} v and g = 0."""

import numpy as np

from instances import CUMULATIVE, GAME_OVER
from instances.arithmetic import Array
from verify import Box, Size, at_least, claim, equal
from verify.claims import Comparison, about

from . import kappa_on_chain


def stop(r: Array) -> int:
    """H_stop, counted from 1."""
    return next((h for h, reward in enumerate(r, start=1) if reward <= 0), len(r))


@about(
    "opac/appendix-h/game-over",
    r"R(\tau) = \sum_{h=1}^{H_{\mathrm{stop}}} r_h,\quad"
    r" H_{\mathrm{stop}} = \min\{h : r_h \le 0\} \wedge H",
    reading="Rewards may be negative here, as they are in the paper's example.",
)
@claim(H=Size(1, 10), r=Box(-1, 1, "H"))
def game_over(r: Array) -> Comparison:
    """The recursion sums the rewards up to the first that is not positive."""
    return equal(GAME_OVER.outcome(r), sum(r[: stop(r)]))


@game_over.twin
def last_reward_discarded(r: Array) -> Comparison:
    """The reward that ends the game does not count."""
    return equal(GAME_OVER.outcome(r), sum(x for x in r[: stop(r)] if x > 0))


def two_sequences(rest: Array) -> Array:
    return np.array([[1, 1, -1, *rest], [1 / 10] * 10])


@about(
    "opac/appendix-h/game-over/collision",
    r"R(1, 1, -1, \star, \dots, \star) = R(0.1, \dots, 0.1) = 1",
)
@claim(rest=Box(-1, 1, 7))
def collision(rest: Array) -> Comparison:
    """An early catastrophe and steady progress give the same outcome at H = 10."""
    return equal(GAME_OVER.outcome(two_sequences(rest)), 1)


@collision.twin
def without_the_gate(rest: Array) -> Comparison:
    """The same for the plain sum."""
    return equal(CUMULATIVE.outcome(two_sequences(rest)), 1)


@about(
    "opac/appendix-h/game-over/not-lipschitz",
    r"\forall L\ \exists u > 0:\ |a(u) - a(0)| \ge 2L\,u",
    reading="So the objective lies outside Assumption 4. The witness is u = 1 / (2 L).",
)
@claim(L=Box(1, 10**6))
def not_lipschitz(L: Array) -> Comparison:
    """The gate beats every Lipschitz constant."""
    u = 1 / (2 * L)
    return at_least(abs(GAME_OVER.slope(0, u) - GAME_OVER.slope(0, 0 * u)), 2 * L * u)


@not_lipschitz.twin
def smoothed_gate(L: Array) -> Comparison:
    """The same for the steep ramp min(1, 1000 u)."""
    u = 1 / (2 * L)
    return at_least(np.minimum(1000 * u, 1), 2 * L * u)


@about(
    "opac/appendix-h/game-over/kappa",
    r"\kappa_\mu(\sigma) = 2^{H-1}",
    reading="Our figure for the paper's remark that the gate hides much, on the uniform chain.",
    ours=True,
)
@claim(H=Size(1, 5))
def game_over_kappa(H: int) -> Comparison:
    """A difference at the last step shows only if the game lasts that long."""
    kappa = kappa_on_chain(H, GAME_OVER)
    return equal(kappa.value, 2 ** (H - 1)).showing(pair=kappa.pair)


@game_over_kappa.twin
def linear_in_the_horizon(H: int) -> Comparison:
    """kappa grows as H, which is right for H = 1 and 2."""
    return equal(kappa_on_chain(H, GAME_OVER).value, H)
