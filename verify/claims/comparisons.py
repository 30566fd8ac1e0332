"""What a claim says: hypotheses, by `assume`, and a conclusion, by `at_most` or `equal`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from instances.arithmetic.tape import Symbolic
from verify.claims.mutation import is_waived

Relation: TypeAlias = Literal["<=", "<", "=="]

OBSERVER: ContextVar[Callable[..., None] | None] = ContextVar("observer", default=None)
"""Told of each hypothesis and conclusion, while a witness is being described."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two sides, compared entry by entry if they are arrays."""

    lhs: Any
    relation: Relation
    rhs: Any
    shown: Mapping[str, Any] = field(default_factory=dict)
    kind: Literal["high probability", "expectation", "minimax", "induction"] | None = None

    def showing(self, **values: Any) -> Comparison:
        """Name intermediate values, which a counterexample then reports."""
        return replace(self, shown={**self.shown, **values})

    def __bool__(self) -> bool:
        raise TypeError("A comparison has no truth value: return it, or several in a tuple.")


Conclusion: TypeAlias = Comparison | Iterable[Comparison]


def _concluding(lhs: Any, relation: Relation, rhs: Any) -> Comparison:
    if observer := OBSERVER.get():
        observer(assumed=False)
    return Comparison(lhs, relation, rhs)


def at_most(lhs: Any, rhs: Any) -> Comparison:
    """State that lhs <= rhs, in every entry."""
    return _concluding(lhs, "<=", rhs)


def less_than(lhs: Any, rhs: Any) -> Comparison:
    """State that lhs < rhs, in every entry."""
    return _concluding(lhs, "<", rhs)


def equal(lhs: Any, rhs: Any) -> Comparison:
    """State that lhs == rhs, in every entry."""
    return _concluding(lhs, "==", rhs)


def at_least(value: Any, bound: Any) -> Comparison:
    """State that value >= bound. It is `at_most(bound, value)`, so the bound is the left side."""
    return at_most(bound, value)


def greater_than(value: Any, bound: Any) -> Comparison:
    """State that value > bound. It is `less_than(bound, value)`."""
    return less_than(bound, value)


class Inadmissible(BaseException):
    """The case misses a hypothesis. Not an `Exception`, so that a claim cannot swallow it."""


_batch: ContextVar[Any] = ContextVar("admissible cases of the batch", default=None)


def assume(condition: Any) -> None:
    """State a hypothesis: cases that miss it are skipped. An array must hold in every entry."""
    if isinstance(condition, Comparison):
        raise TypeError("A hypothesis is a plain condition, as in assume(x <= y).")
    if is_waived():
        return
    if observer := OBSERVER.get():
        observer(assumed=True)
    if isinstance(condition, Symbolic):
        condition.assumed()
        return
    admissible = _batch.get()
    entries = list(condition) if isinstance(condition, Iterator) else condition
    holds = np.asarray(entries).astype(bool)
    if admissible is not None and holds.ndim:
        admissible &= holds.reshape(len(admissible), -1).all(axis=1)
    elif not holds.all():
        raise Inadmissible


@contextmanager
def batch_of(count: int) -> Iterator[Any]:
    """Inside, `assume` clears entries of the yielded mask rather than stop the whole batch."""
    admissible = np.ones(count, dtype=bool)
    token = _batch.set(admissible)
    try:
        yield admissible
    finally:
        _batch.reset(token)


def comparisons_in(conclusion: Any) -> list[Comparison]:
    """List the comparisons in what a claim returned, and raise `TypeError` at anything else."""
    if isinstance(conclusion, Comparison):
        return [conclusion]
    if isinstance(conclusion, Symbolic):
        return conclusion.comparisons()
    if isinstance(conclusion, tuple | list | Iterator | dict):
        parts = conclusion.values() if isinstance(conclusion, dict) else conclusion
        return [comparison for part in parts for comparison in comparisons_in(part)]
    mistake = f"not this {type(conclusion).__name__}"
    if isinstance(conclusion, bool | np.bool_ | np.ndarray):
        mistake += (
            ": `lhs <= rhs` hides the sides, which the search needs. For `all(...)`, return a list "
            "of comparisons; for a condition that has no sides, equal(int(condition), 1)"
        )
    elif conclusion is None:
        mistake = "and this one returned nothing; to skip a case, write assume(...)"
    raise TypeError(f"A claim returns at_most(lhs, rhs) or equal(lhs, rhs), {mistake}.")
