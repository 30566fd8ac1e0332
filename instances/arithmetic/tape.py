"""Where a listener hears of the functions that are more than arithmetic on their entries."""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec

Arguments = ParamSpec("Arguments")

LISTENER: ContextVar[Callable[..., Any] | None] = ContextVar("listener", default=None)
"""Called with a step's name, its function and its arguments, in place of the function."""


def step(name: str) -> Callable[[Callable[Arguments, Any]], Callable[Arguments, Any]]:
    def decorate(function: Callable[Arguments, Any]) -> Callable[Arguments, Any]:
        @functools.wraps(function)
        def heard(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
            listener = None if kwargs else LISTENER.get()
            return (
                function(*args, **kwargs) if listener is None else listener(name, function, *args)
            )

        return heard

    return decorate
