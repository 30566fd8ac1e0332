"""Conclusions beyond `at_most` and `equal`: tails, expectations, minimax bounds and inductions."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np

from instances.arithmetic import Array, Value, is_float, to_float
from instances.arithmetic.tape import Symbolic, refuse
from instances.errors import InvalidInput, Undecided
from instances.games import Bracket
from instances.probability.trees import Process, as_array
from instances.tails import Datasets
from verify.claims.comparisons import Comparison, at_most, equal


@dataclass(frozen=True)
class RandomEvent:
    """A comparison with a leading axis of draws, and the chance with which it may fail."""

    comparison: Comparison
    allowed: Any


@dataclass(frozen=True)
class RandomMean:
    """A comparison of the means of its sides, and the range that a random side never leaves."""

    comparison: Comparison
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class _Attack:
    """The adversary's best strategy, which is worked out only if a witness shows it."""

    process: Process
    payoffs: Array

    def __str__(self) -> str:
        return self.process.attack(self.payoffs)


def _with_its_attack(stated: Comparison, over: Process, payoffs: Array) -> Comparison:
    return stated.showing(adversary=_Attack(over, payoffs)) if over.is_contested else stated


def fails_rarely(chance: Any, delta: Any) -> Comparison:
    """A failure whose probability was computed exactly has probability at most delta."""
    return replace(at_most(chance, delta), kind="high probability")


@overload
def with_probability(
    level: Any, comparison: Comparison, *, over: Datasets | Process
) -> Comparison: ...
@overload
def with_probability(level: Any, comparison: Comparison) -> RandomEvent: ...
def with_probability(
    level: Any, comparison: Comparison, *, over: Datasets | Process | None = None
) -> Any:
    """With at least this probability, the inequality holds in all its entries at once.

    Its first axis runs `over` every dataset or path or, in a `@sampled` claim, over the draws.
    Against an adversary it must hold for every strategy.
    """
    if comparison.relation != "<=":
        raise InvalidInput("with_probability takes at_most(lhs, rhs).")
    if over is None:
        return RandomEvent(comparison, 1 - level)
    if isinstance(over, Process):
        fails = as_array(comparison.lhs) > as_array(comparison.rhs)
        if isinstance(fails, Symbolic) and fails.is_for_proof:
            refuse("it has no rule for the chance of an event")
        if fails.shape[:1] != (len(over),):
            raise InvalidInput(f"The sides need a first axis of {len(over):,} paths or datasets.")
        payoffs = np.where(np.any(fails.reshape(len(over), -1), axis=1), 1, 0)
        stated = fails_rarely(over.greatest(payoffs), 1 - level).showing(**comparison.shown)
        return _with_its_attack(stated, over, payoffs)
    violated = np.asarray(comparison.lhs > comparison.rhs, dtype=bool)
    if violated.shape[:1] != over.counts.shape[:1]:
        raise InvalidInput(f"The sides need a first axis of {len(over.counts):,} datasets.")
    chance = over.chance(np.asarray(violated.reshape(len(violated), -1).any(axis=1)))
    return fails_rarely(chance, 1 - level).showing(**comparison.shown)


@overload
def in_expectation(comparison: Comparison, *, over: Datasets | Process) -> Comparison: ...
@overload
def in_expectation(
    comparison: Comparison, *, within: Sequence[Value] | None = None
) -> RandomMean: ...
def in_expectation(
    comparison: Comparison,
    *,
    over: Datasets | Process | None = None,
    within: Sequence[Value] | None = None,
) -> Comparison | RandomMean:
    """The comparison holds between the means of its sides, entry by entry.

    A random side has a first axis that runs `over` every dataset or path or, in a `@sampled` claim,
    over the draws. There, `within=(low, high)` is a range that no draw of a random side can leave.
    Without one, no number of draws refutes a mean. Either end may be infinite.

    The range may depend on the inputs, and a looser one takes more draws. `(0, np.inf)` is enough
    to refute a bound on a non-negative left side, if the function takes `draws` and the right side
    has no such axis. A draw outside the range is an error, and so is a range that changes with the
    draws.
    """
    if not isinstance(comparison, Comparison):
        raise InvalidInput("in_expectation takes one comparison, such as at_most(lhs, rhs).")
    if over is not None:
        return _expected(comparison, over)
    if comparison.relation != "<=":
        raise InvalidInput(
            "Draws cannot show that two means are equal or unequal: in_expectation takes at_most "
            "or at_least, unless it sums exactly `over` every dataset or path."
        )
    try:
        low, high = (
            (-math.inf, math.inf) if within is None else (float(to_float(x)) for x in within)
        )
    except (TypeError, ValueError):
        low = high = math.nan
    if not low <= high:
        raise InvalidInput(f"`within` is two numbers, the smaller first, and not {within!r:.60}.")
    return RandomMean(comparison, low, high)


def _expected(comparison: Comparison, over: Datasets | Process) -> Comparison:
    """Return the comparison of the exact expectations, under the adversary's worst strategy."""
    count = len(over) if isinstance(over, Process) else len(over.counts)
    lhs, rhs = sides = as_array(comparison.lhs), as_array(comparison.rhs)
    rank = max(lhs.ndim, rhs.ndim)
    left_varies, right_varies = (x.ndim == rank and x.shape[:1] == (count,) for x in sides)
    if not (left_varies or right_varies):
        raise InvalidInput(f"A side needs a first axis of {count:,} paths or datasets.")
    stated = replace(comparison, kind="expectation")
    if isinstance(over, Datasets) or not over.is_contested:
        left = over.expect(lhs) if left_varies else lhs
        return replace(stated, lhs=left, rhs=over.expect(rhs) if right_varies else rhs)
    if left_varies and right_varies:  # the worst strategy is the worst for their difference
        lhs, rhs, right_varies = lhs - rhs, as_array(0), False
    if comparison.relation == "==":
        values, fixed = (lhs, rhs) if left_varies else (rhs, lhs)
        ends = np.stack([over.greatest(values), -over.greatest(-values)])
        gaps = np.stack([values - fixed, fixed - values], axis=1)
        return _with_its_attack(replace(stated, lhs=ends, rhs=fixed), over, gaps)
    if left_varies:
        return _with_its_attack(replace(stated, lhs=over.greatest(lhs), rhs=rhs), over, lhs - rhs)
    return _with_its_attack(replace(stated, rhs=-over.greatest(-rhs)), over, lhs - rhs)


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

    The total is compared in the base, and after one step from `at`. That proves it for every
    horizon, by algebra or by polynomials at each shape, only if:

    - the step also holds from new symbols in place of `at`, so that it cannot rest on `step` or
      `claimed` reading those inputs directly;
    - the base and the step keep the state's shape, and stay in the range on which the step was
      shown. That range is all numbers if the step holds there, and otherwise that of `at`.
    """
    generalise, found = _listener.get() or (list, [])
    *start, first_total = base
    first = equal(first_total, claimed(*start))
    before = generalise(at)
    *after, total = step(*before, claimed(*before))
    found.append(Induction(start, before, after))
    second = equal(total, claimed(*after))
    return replace(first, kind="induction"), replace(second, kind="induction")
