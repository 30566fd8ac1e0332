"""Who hears the steps of a copy: each literal's use, operator and call, with its arguments."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, Protocol


class Step(NamedTuple):
    """One operator or call, with its operands."""

    function: Callable[..., Any]
    args: Sequence[Any]
    kwargs: Mapping[str, Any]


class Listener(Protocol):
    """Whatever watches the steps of a copy."""

    def hear(self, step: Step, take: Callable[[], Any]) -> Any:
        """Take the step, and return its result."""


LISTENERS: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())
EMPTIED: ContextVar[set[Any]] = ContextVar("the caches that were emptied for these listeners")


@contextmanager
def listening(*listeners: Listener) -> Iterator[None]:
    """Inside, these listeners alone hear every step, even of a function that is cached."""
    tokens = LISTENERS.set(listeners), EMPTIED.set(set())
    try:
        yield
    finally:
        LISTENERS.reset(tokens[0])
        EMPTIED.reset(tokens[1])
