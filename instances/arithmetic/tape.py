"""Where the arithmetic meets whatever follows a claim as it runs: a tracer, or a listener."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn, ParamSpec, TypeVar, cast

import numpy as np

from instances.errors import Undecided

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

LISTENER: ContextVar[Callable[..., object] | None] = ContextVar("listener", default=None)
"""Called with a step's name, its function and its arguments, in place of the function."""

_refusals = ContextVar[list[Undecided] | None]("what symbols were asked and refused", default=None)


class Symbolic:
    """An array that stands for an expression, and has no entries to look at."""

    __slots__ = ()

    def operation(self, name: str, *operands: object) -> Symbolic:
        """Return the named operation of the table on the operands, of which this is one."""
        raise NotImplementedError

    @property
    def is_for_proof(self) -> bool:
        return False

    def as_real(self) -> Symbolic:
        """Return it as an array of reals."""
        raise NotImplementedError

    def assumed(self) -> None:
        """Take it as a hypothesis that all its entries are true."""
        raise NotImplementedError

    def comparisons(self) -> list[Any]:
        """Return the comparisons that it stands for, as what a claim returned."""
        raise TypeError(
            "A claim returns at_most(lhs, rhs) or equal(lhs, rhs), and not a truth value."
        )


def traceable(
    name: str,
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Make a function the named operation of the table when an argument is `Symbolic`."""

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        @functools.wraps(function)
        def either(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
            for x in args:
                if isinstance(x, Symbolic) and not kwargs:
                    return cast(Returned, x.operation(name, *args))
            return function(*args, **kwargs)

        return either

    return decorate


def whole_in_proofs(
    name: str,
) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Make a function the named operation in a trace for a proof. Other traces look inside it."""

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        whole = traceable(name)(function)

        @functools.wraps(function)
        def either(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
            for_proof = any(isinstance(x, Symbolic) and x.is_for_proof for x in args)
            return (whole if for_proof else function)(*args, **kwargs)

        return either

    return decorate


def step(name: str) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """Mark a function as the named operation: a listener hears of it, and it is `traceable`."""

    def decorate(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        either = traceable(name)(function)

        @functools.wraps(function)
        def heard(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
            if kwargs or (listener := LISTENER.get()) is None:
                return either(*args, **kwargs)
            return cast(Returned, listener(name, function, *args))

        return heard

    return decorate


def fails(condition: Any) -> bool:
    """Say whether a check of the library's fails in some entry. A proof must show that it holds."""
    if isinstance(condition, Symbolic):
        condition.operation("checked", condition)
        return False
    return not np.all(condition)


def refuse(reason: str) -> NoReturn:
    """Stop a run on symbols. Inside `refusals_standing`, catching the error does not resume it."""
    error = Undecided(reason)
    if (refusals := _refusals.get()) is not None:
        refusals.append(error)
    raise error


@contextmanager
def refusals_standing() -> Iterator[None]:
    """Raise the block's first refusal at its end, even if it was caught or became another error."""
    refusals: list[Undecided] = []
    token = _refusals.set(refusals)
    try:
        yield
    finally:
        _refusals.reset(token)
        if refusals:
            raise refusals[0]
