"""Conclusions beyond `at_most` and `equal`: tails, minimax bounds and inductions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np

from instances.arithmetic import is_float, to_float
from instances.errors import InvalidInput, Undecided
from instances.games import Bracket
from instances.tails import Datasets
from verify.claims.comparisons import Comparison, at_most, equal


@dataclass(frozen=True)
class RandomEvent:
    """A comparison with a leading axis of draws, and the chance with which it may fail."""

    comparison: Comparison
    allowed: Any


def fails_rarely(chance: Any, delta: Any) -> Comparison:
    """A failure whose probability was computed exactly has probability at most delta."""
    return replace(at_most(chance, delta), kind="high probability")


@overload
def with_probability(level: Any, comparison: Comparison, *, over: Datasets) -> Comparison: ...
@overload
def with_probability(level: Any, comparison: Comparison) -> RandomEvent: ...
def with_probability(level: Any, comparison: Comparison, *, over: Datasets | None = None) -> Any:
    """With at least this probability, the inequality holds in all its entries at once.

    Its first axis runs `over` every dataset or, in a `@sampled` claim, over the draws.
    """
    if comparison.relation != "<=":
        raise InvalidInput("with_probability takes at_most(lhs, rhs).")
    if over is None:
        return RandomEvent(comparison, 1 - level)
    violated = np.asarray(comparison.lhs > comparison.rhs, dtype=bool)
    if violated.shape[:1] != over.counts.shape[:1]:
        raise InvalidInput(f"The sides need a first axis of {len(over.counts):,} datasets.")
    chance = over.chance(np.asarray(violated.reshape(len(violated), -1).any(axis=1)))
    return fails_rarely(chance, 1 - level).showing(**comparison.shown)


def minimax_at_least(value: Bracket, bound: Any) -> Comparison:
    """A lower bound on a game's value. Inside the bracket it is neither confirmed nor refuted."""
    if is_float(bound) or is_float(value.low):
        low, high, level = map(to_float, (value.low, value.high, bound))
        # Inside the bracket floats raise an alarm, which exact arithmetic then leaves undecided.
        return replace(at_most(level, low if low < level <= high else high), kind="minimax")
    if value.low < bound <= value.high:
        raise Undecided("the bound lies inside the bracket around the game's value")
    shown = {"bound": bound, "value at least": value.low, "value at most": value.high}
    return replace(at_most(bound, value.high), kind="minimax", shown=shown)


@dataclass(frozen=True)
class Induction:
    """The states of one call of `by_induction`."""

    start: Sequence[Any]
    before: Sequence[Any]
    """The state from which the step was taken."""
    after: Sequence[Any]


Generalise = Callable[[Sequence[Any]], Sequence[Any]]
_listener = ContextVar[tuple[Generalise, list[Induction]] | None]("inductions", default=None)


@contextmanager
def inductions(generalise: Generalise = list) -> Iterator[list[Induction]]:
    """List the inductions inside the block, each of which steps from `generalise(at)`."""
    found: list[Induction] = []
    token = _listener.set((generalise, found))
    try:
        yield found
    finally:
        _listener.reset(token)


def by_induction(
    claimed: Callable[..., Any],
    *,
    base: Sequence[Any],
    step: Callable[..., Sequence[Any]],
    at: Sequence[Any],
) -> tuple[Comparison, Comparison]:
    """A recursion carries a state and a total, and the total is always `claimed(*state)`.

    `base` is the first state followed by its total, and `step` takes and returns the same. `at` is
    an arbitrary state: distinct inputs of the claim.
    """
    generalise, found = _listener.get() or (list, [])
    *start, first_total = base
    first = equal(first_total, claimed(*start))
    before = generalise(at)
    *after, total = step(*before, claimed(*before))
    found.append(Induction(start, before, after))
    second = equal(total, claimed(*after))
    return replace(first, kind="induction"), replace(second, kind="induction")
