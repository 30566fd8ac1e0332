"""The steps of a proof that a claim's author states, with `have`."""

import copy
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from verify.claims.comparisons import Comparison, Conclusion, comparisons_in

STEP = "/step/"
"""What stands between a claim's id and a place, in the id of one of its steps."""
Listener: TypeAlias = Callable[[str, Comparison], None]
"""Told of each step, after its place: the file's name and the line, as in "lemmas.py:14"."""

_listener = ContextVar[Listener | None]("who hears of steps", default=None)


def have(step: Conclusion) -> None:
    """State a step of the proof, such as `have(at_most(a, b))`.

    It is searched for a counterexample, proved, and then used. The claim itself says no more and
    no less for it.

    It may stand in a helper or a loop. A step that is not proved is not used, and a false one is
    refuted under the id `ID/step/FILE:LINE`. Each step, up to 12, adds the prover's whole budget
    again.
    """
    if not isinstance(step, Comparison | tuple | list) and not hasattr(type(step), "comparisons"):
        raise TypeError("A step is a comparison, as in have(at_most(a, b)).")
    if listener := _listener.get():
        for each in comparisons_in(step):  # copied, as the claim may write to them later
            listener(_place(), replace(each, lhs=copy.copy(each.lhs), rhs=copy.copy(each.rhs)))


@contextmanager
def hearing_steps(listener: Listener) -> Iterator[None]:
    """Tell the listener of each step that is stated inside the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def _place() -> str:
    frame = inspect.currentframe()
    while frame and str(frame.f_globals.get("__name__")).startswith((__name__, "verify.engine")):
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}" if frame else ""
