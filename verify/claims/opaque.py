"""Keeping a function out of the exact copy."""

import inspect
from collections.abc import Callable
from types import FrameType
from typing import TypeVar, cast

from instances.errors import InvalidInput

Function = TypeVar("Function", bound=Callable[..., object])

OPAQUE = "__rlverify_opaque__"
"""The mark on such a function, and the variable in which its module lists them."""
ORIGINALS = "__rlverify_originals__"
"""The variable in which a module's copy finds that list."""


def opaque(function: Function) -> Function:
    """Run this function, and all that it calls, as it is written and never rewritten.

    It is given floats in the search and exact numbers when a case is judged, so it is written over
    `instances.arithmetic`, as rlverify's own functions are. Use it for a helper that calls a solver
    or a learner. Directly above a claim's `def`, it holds for the claim and its twins.

    A float that it returns leaves the case undecided once it meets an exact number. An opaque claim
    is not checked against NumPy.
    """
    if not inspect.isfunction(function) or "<locals>" in function.__qualname__:
        raise InvalidInput(
            "@opaque goes directly above the `def` of a top-level function or method."
        )
    key, variables = (function.__qualname__, function.__code__.co_firstlineno), function.__globals__
    if original := variables.get(ORIGINALS, {}).get(key):
        return cast(Function, original)
    setattr(function, OPAQUE, True)
    variables.setdefault(OPAQUE, {})[key] = function
    return function


def is_opaque(function: object) -> bool:
    """Say whether a function, or the method or cache around it, was marked."""
    return getattr(function, OPAQUE, None) is True


def runs_opaquely(frame: FrameType | None) -> bool:
    """Say whether a frame is that of a marked function, or of one that it called."""
    while frame is not None:
        code = frame.f_code
        if (code.co_qualname, code.co_firstlineno) in frame.f_globals.get(OPAQUE, ()):
            return True
        frame = frame.f_back
    return False
