"""What a run of a claim costs, counted in lines and entries so that no budget rests on a clock.

A family takes a claim far beyond its declared ranges, where a loop over the horizon or to a
tolerance may never end.
"""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

_ENTRIES_TO_A_LINE = 400
_NOT_FOLLOWED = ("instances.arithmetic", "verify.engine", "fractions", "numbers", "abc", "weakref")
"""Their calls are counted, and not their lines. A weakref's callback would swallow a stop."""


class TooCostly(BaseException):
    """The run passed its limit. Not an `Exception`, so that a claim cannot swallow it."""


@dataclass
class Cost:
    """What a metered block has used so far."""

    work: float = 0
    """Lines, calls and entries; very roughly, microseconds."""
    largest: int = 0
    """The entries of the largest array that a function held as it returned."""


@contextmanager
def hooked(on_call: Callable[[FrameType, str, Any], Any]) -> Iterator[None]:
    """Report this thread's calls to a hook, and then give a debugger or coverage its own back."""
    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(before)


@contextmanager
def metered(limit: float) -> Iterator[Cost]:
    """Count the cost of the block, and raise `TooCostly` in it once its work passes the limit."""
    cost, importing = Cost(), 0

    def count(frame: FrameType, event: str, returned: object) -> Any:
        cost.work += 1
        if event == "return":
            held = (returned, *frame.f_locals.values())
            size = max((x.size for x in held if type(x) is np.ndarray), default=0)
            cost.work, cost.largest = cost.work + size / _ENTRIES_TO_A_LINE, max(cost.largest, size)
        if cost.work > limit:
            raise TooCostly
        return count

    def enter(frame: FrameType, event: str, _: object) -> Any:
        nonlocal importing
        module = frame.f_globals.get("__name__") or ""
        if importing or module.startswith("importlib"):  # it happens once, so it must not count
            importing += 1
            frame.f_trace_lines = False
            return imported
        cost.work += 0.5
        return None if module.startswith(_NOT_FOLLOWED) else count

    def imported(frame: FrameType, event: str, _: object) -> Any:
        nonlocal importing
        importing -= event == "return"
        return imported

    with hooked(enter):
        yield cost


@contextmanager
def limited(lines: float) -> Iterator[None]:
    """Raise `TooCostly` once a claim's own code has run so many lines. Cheaper than the meter."""
    passed_over, loading = (*_NOT_FOLLOWED, "numpy", "scipy", "sympy"), False

    def count(*_: object) -> Any:
        nonlocal lines
        if (lines := lines - 1) < 0:
            raise TooCostly
        return count

    def enter(frame: FrameType, *_: object) -> Any:
        nonlocal loading
        if loading:
            return None
        module = frame.f_globals.get("__name__") or ""
        if module.startswith(("importlib", "numba")):  # cut short, numba stays broken for good
            loading, frame.f_trace_lines = True, False
            return loaded
        return None if module.startswith(passed_over) else count

    def loaded(_frame: FrameType, event: str, _: object) -> Any:
        nonlocal loading
        loading = event != "return"
        return loaded

    with hooked(enter):
        yield


def fits_in_memory(reached: Sequence[tuple[int, int]], n: int, limit: int = 300_000) -> bool:
    """Say whether the largest array is safe at size n, given it at the sizes before.

    If it grows as a power it must stay within the limit, and if exponentially, 30 times that.
    """
    if len(reached) < 2:
        return True
    (earlier, less), (last, entries) = reached[-2:]
    growth = math.log(max(entries, 1) / max(less, 1))
    as_a_power = growth * math.log(n / last) / math.log(last / earlier)
    exponentially = growth * (n - last) / (last - earlier)
    return max(as_a_power, exponentially - math.log(30)) <= math.log(limit / max(entries, 1))
