"""Which of the paper's objectives meet Assumption 4."""

from typing import Any

import numpy as np

from instances import ALL_SUCCESS, CUMULATIVE, GAME_OVER, affine
from instances.arithmetic import Array, Value
from instances.domains import Domain
from instances.families.blended import blended, clipped, fake_reward
from instances.processes.aggregations import AffineAggregation
from verify import Box, assume, at_most, claim, equal
from verify.claims import Comparison, Conclusion, about

FAKE = r"\forall f, v\ \exists \tilde r:\ \sigma(\tilde r, v) = f,\quad a(\tilde r) \in [0, 1]"
VALUES: dict[str, Domain] = {"f": Box(0, 1), "v": Box(0, 1), "u": Box(-3, 3), "other": Box(-3, 3)}


def contractive(sigma: AffineAggregation, u: Any) -> list[Comparison]:
    """Part 2."""
    return [at_most(0, sigma.slope(0, u)), at_most(sigma.slope(0, u), 1)]


def changes(sigma: AffineAggregation, u: Any, other: Any) -> Array:
    """How far a and b move between two rewards, which part 3 bounds."""
    return np.array(
        [abs(curve(0, u) - curve(0, other)) for curve in (sigma.slope, sigma.intercept)]
    )


@about(
    "opac/assumption-4/all-success",
    r"\sigma(u, v) = uv:\quad a(u) \in [0, 1],\quad L = 1,\quad"
    r" f \le v \implies \exists \tilde r \in [0, 1]:\ \sigma(\tilde r, v) = f",
    reading='Appendix H says that all-success "fits the generalized Bellman form". Parts 1 to 3 '
    "are read on rewards in [0, 1], and part 4 as a condition on the class of critics.",
    note="Part 4 excludes a critic that exceeds its own continuation. The paper does not say that "
    "every class meets it. Extending the aggregation beyond rewards of 1 lifts the restriction, "
    "and opac/theorem-6/without-chi needs no part 4.",
)
@claim(**VALUES)
def all_success(f: Array, v: Array, u: Array, other: Array) -> Conclusion:
    """All-success meets the assumption, for critics that do not exceed their continuation."""
    assume(f <= v)
    fake = clipped(f / v) if v > 0 else v
    u, other = clipped(u), clipped(other)
    return (
        equal(ALL_SUCCESS.combine(0, fake, v), f),
        *contractive(ALL_SUCCESS, u),
        at_most(changes(ALL_SUCCESS, u, other), abs(u - other)),
    )


@all_success.twin
def for_every_critic(f: Array, v: Array) -> Comparison:
    """Every critic in [0, 1] has a fake reward in [0, 1]; the nearest is tried."""
    nearest = clipped(f / v) if v > 0 else v
    return equal(ALL_SUCCESS.combine(0, nearest, v), f).showing(fake_reward=nearest)


@about(
    "opac/assumption-4/all-success/repaired",
    r"a(u) = \min(u, 1),\quad b(u) = \max(u - 1, 0) \quad\text{for } u \ge 0",
    reading="On rewards in [0, 1] this is still u v.",
    ours=True,
)
@claim(**VALUES)
def extended(f: Array, v: Array, u: Array, other: Array) -> Conclusion:
    """Extended beyond rewards of 1, all-success meets the whole assumption with L = 1."""
    sigma = blended(1)
    return (
        equal(sigma.combine(0, fake_reward(1, f, v), v), f),
        equal(sigma.combine(0, clipped(u), v), ALL_SUCCESS.combine(0, clipped(u), v)),
        *contractive(sigma, u),
        at_most(changes(sigma, u, other), abs(u - other)),
    )


@extended.twin
def the_product_everywhere(u: Array) -> Conclusion:
    """It is enough to allow rewards above 1 in u v."""
    return contractive(ALL_SUCCESS, abs(u))


@about(
    "opac/appendix-h/cumulative/assumption-4",
    FAKE + r",\quad L = 1",
    reading="The fake reward may leave [0, 1].",
)
@claim(**VALUES)
def cumulative(f: Array, v: Array, u: Array, other: Array) -> Conclusion:
    """The cumulative return meets the assumption with L = 1."""
    return (
        equal(CUMULATIVE.combine(0, f - v, v), f),
        *contractive(CUMULATIVE, u),
        at_most(changes(CUMULATIVE, u, other), abs(u - other)),
    )


@cumulative.twin
def with_a_proper_reward(f: Array, v: Array) -> Comparison:
    """The fake reward can be taken in [0, 1]."""
    return equal(CUMULATIVE.combine(0, clipped(f - v), v), f)


def ramp(width: Value) -> AffineAggregation:
    return affine(lambda h, u: clipped(u / width), GAME_OVER.intercept, 0)


@about(
    "opac/appendix-h/game-over/smoothed",
    r"a(u) = \min(1, \max(0, u/w)),\quad b(u) = u,\quad L = 1/w",
    reading="The paper says that a smoothed gate can meet the assumption; the ramp is our example.",
)
@claim(**VALUES, width=Box(0.01, 1))
def smoothed(f: Array, v: Array, u: Array, other: Array, width: Array) -> Conclusion:
    """A ramp in place of the gate meets the assumption, with L set by its steepness."""
    fake = f * width / (width + v) if f <= width + v else f - v
    return (
        equal(ramp(width).combine(0, fake, v), f),
        *contractive(ramp(width), u),
        at_most(changes(ramp(width), u, other), abs(u - other) / width),
    )


@smoothed.twin
def at_any_steepness(u: Array, other: Array, width: Array) -> Comparison:
    """L = 1 still serves, as for the cumulative return."""
    return at_most(changes(ramp(width), u, other), abs(u - other))
