"""What a claim says: hypotheses, by `assume`, and a conclusion, by `at_most` or `equal`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two sides, compared entry by entry if they are arrays."""

    lhs: Any
    relation: Literal["<=", "=="]
    rhs: Any
    shown: Mapping[str, Any] = field(default_factory=dict)
    kind: Literal["high probability", "minimax", "induction"] | None = None

    def showing(self, **values: Any) -> Comparison:
        """Name intermediate values, which a counterexample then reports."""
        return replace(self, shown={**self.shown, **values})

    def __bool__(self) -> bool:
        raise TypeError("A comparison has no truth value: return it, or several in a tuple.")


Conclusion: TypeAlias = Comparison | Sequence[Comparison]


def at_most(lhs: Any, rhs: Any) -> Comparison:
    return Comparison(lhs, "<=", rhs)


def equal(lhs: Any, rhs: Any) -> Comparison:
    return Comparison(lhs, "==", rhs)


class Inadmissible(BaseException):
    """The case misses a hypothesis. Not an `Exception`, so that a claim cannot swallow it."""


_batch: ContextVar[Any] = ContextVar("admissible cases of the batch", default=None)


def assume(condition: Any) -> None:
    """State a hypothesis: cases that miss it are skipped. An array must hold in every entry."""
    admissible = _batch.get()
    holds = np.asarray(condition).astype(bool)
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
    parts = list(conclusion) if isinstance(conclusion, tuple | list) else [conclusion]
    if not parts or not all(isinstance(part, Comparison) for part in parts):
        kind = type(conclusion).__name__
        raise TypeError(f"A claim returns at_most(lhs, rhs) or equal(lhs, rhs), not this {kind}.")
    return parts
