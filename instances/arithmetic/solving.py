"""What solvers did during one exact evaluation, and which of several optima they are to return."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Solving:
    """The record of one evaluation's solvers."""

    choice: int | None = None
    """With a number, a program that has many optima returns one: an inner one for 0, and else a
    vertex. With None it returns numbers that stand for them all."""
    calls: int = 0
    """Floats answer these only to a solver's tolerance, so that they cannot vouch for them."""
    read_an_optimum: bool = False
    is_coarse: bool = False
    """Some value is enclosed only as narrowly as a solver in floats could place it."""


_current: ContextVar[Solving | None] = ContextVar("the evaluation's solvers", default=None)


@contextmanager
def solving(choice: int | None = None) -> Iterator[Solving]:
    """Inside, solvers report to the record that is yielded."""
    token = _current.set(record := Solving(choice))
    try:
        yield record
    finally:
        _current.reset(token)


def solvers() -> Solving:
    """Return the record of the evaluation in progress, or else one that no one reads."""
    return _current.get() or Solving()
