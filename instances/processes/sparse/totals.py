"""The total reward of an MDP that has neither a horizon nor a discount.

A policy's total is the limit of its expected total over n steps, so idling for ever earns 0.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from instances.arithmetic import Array, Exact, is_float
from instances.errors import InvalidInput
from instances.processes.sparse import components, planning
from instances.processes.sparse.enclosures import enclose_long_run
from instances.processes.sparse.long_run import Between, LongRun, solve_long_run
from instances.processes.sparse.model import Layer, SparseMDP, Steps
from instances.processes.sparse.systems import TooCostly


@dataclass(frozen=True)
class Total:
    """A total reward without a discount, with the gain that says whether it is finite."""

    value: Exact | float
    """A fraction, a ball, or an infinity with the sign of the gain."""
    gain: Exact
    """The long-run reward per step."""
    oscillates: bool
    """Whether a finite value is only the long-run mean of a total that swings about it."""


class _Share(NamedTuple):
    """Some states of a solved layer, with their chances of being the first."""

    solved: LongRun
    states: Array
    chances: Array


@contextlib.contextmanager
def _within_limits(mdp: SparseMDP) -> Iterator[None]:
    try:
        yield
    except TooCostly:
        raise InvalidInput(
            f"{mdp.source} is too large to solve exactly, and intervals do not settle its total: "
            "a cycle's rewards may cancel, or an episode may last too long for floats. "
            "Give --horizon H, or a discount below 1."
        ) from None


def _solved(layer: Layer, wanted: Array) -> LongRun:
    with contextlib.suppress(TooCostly):
        return solve_long_run(layer)
    return enclose_long_run(layer, wanted)


def _from_start(layer: Layer, start: Array) -> tuple[Layer, _Share]:
    """Solve the part of a layer that can be reached, and return that part too."""
    reached = np.isfinite(components.hops_from(components.graph_of(layer), start != 0))
    part, states = components.part_of(layer, reached[layer.states])
    first = np.flatnonzero(start[states] != 0)
    return part, _Share(_solved(part, first), first, start[states[first]])


def _mean(shares: Sequence[_Share], bounds: Sequence[Between]) -> Exact:
    low, high = (
        sum((x.chances * y[end][x.states]).sum() for x, y in zip(shares, bounds, strict=True))
        for end in (0, 1)
    )
    return planning.enclosed((low + high) / 2, (high - low) / 2)


def _total(shares: Sequence[_Share]) -> Total:
    gain = _mean(shares, [x.solved.gains for x in shares])
    signs = np.concatenate([x.solved.signs[x.states] for x in shares])
    if gain.is_rational or not gain.ball.contains(0):
        sign = gain.sign()
    elif (signs >= 0).all() or (signs <= 0).all():
        sign = int(np.sign(signs.sum()))
    else:
        raise TooCostly
    if sign:
        return Total(sign * math.inf, gain, oscillates=False)
    if signs.any() and not all(x.solved.is_exact for x in shares):
        raise TooCostly
    oscillates = any(x.solved.oscillates[x.states].any() for x in shares)
    return Total(_mean(shares, [x.solved.totals for x in shares]), gain, oscillates)


def optimal_total(mdp: SparseMDP) -> tuple[Total, bool]:
    """Return the greatest total from the start, and whether a policy that ends may attain it."""
    with _within_limits(mdp):
        part, share = _from_start(mdp.layer(0), mdp.start)
        ends = components.sure_to_reach(part, components.terminal_states(part), share.solved.best)
        return _total([share]), bool(ends[share.states].all())


def policy_total(mdp: SparseMDP, mixture: Sequence[Steps]) -> Total:
    """Return the total from the start of a uniform mixture of policies."""
    with _within_limits(mdp):
        solved = (_from_start(_chain(mdp.layer(0), x[0]), mdp.start)[1] for x in mixture)
        return _total([x._replace(chances=x.chances / len(mixture)) for x in solved])


def _chain(layer: Layer, policy: Array) -> Layer:
    """Return the layer whose one action in each state is to follow the policy."""
    policy = layer.shares(planning.fractions_of(policy)) if is_float(policy) else policy
    kept = (policy != 0)[layer.owners]
    pairs = layer.owners[kept]
    return components.layer_of(
        np.arange(layer.shape[0]),
        layer.by_state(np.add, policy * layer.rewards),
        layer.states[pairs],
        layer.targets[kept],
        policy[pairs] * layer.chances[kept],
    )


def state_totals(mdp: SparseMDP) -> tuple[list[Total], LongRun]:
    """Return the greatest total from each state, and the solution that they are from."""
    states, sure = np.arange(len(mdp.states)), np.ones(1, dtype=int).astype(object)
    with _within_limits(mdp):
        solved = _solved(mdp.layer(0), states)
        return [_total([_Share(solved, x, sure)]) for x in states[:, None]], solved


def optimal_value(mdp: SparseMDP, *, exactly: bool = True) -> Exact:
    """The greatest expected return from the start. Without `exactly`, it may be a quicker ball.

    With neither a horizon nor a discount, a total that is infinite or oscillates is refused.
    """
    if not mdp.is_endless:
        return planning.optimal_value(mdp, exactly=exactly)
    total, _ = optimal_total(mdp)
    if isinstance(total.value, float):
        raise InvalidInput(f"The total of {mdp.source} is infinite, with a gain of {total.gain}.")
    if total.oscillates:
        raise InvalidInput(f"The total of {mdp.source} oscillates about {total.value}.")
    return total.value
