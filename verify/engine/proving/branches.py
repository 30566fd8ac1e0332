"""Holding a run on symbols to the branches that the user's own code takes in floats.

Symbols refuse a branch on their value, but code can also ask for their type, in more ways than
could be listed, or catch an error that floats would not raise. So both runs are traced, and must
make the same calls, meet the same errors and decide each condition alike.
"""

import dis
import functools
import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

from instances.arithmetic import lift, precision, to_float
from instances.domains import Case
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.opaque import runs_opaquely
from verify.engine.evaluating.exact_copy import exact_version, is_plain_numpy
from verify.engine.loading.marks import is_rewritten, line_of


class _Turn(NamedTuple):
    file: str
    line: int
    what: str


Path = Counter[_Turn]
_OF_THE_REWRITING = ("at_edge", "begun", "changing")
"""The conditions that the exact copy adds to loops."""


@functools.lru_cache(maxsize=1024)
def _forks(code: CodeType, file: str) -> dict[int, _Turn]:
    """For the instruction after each conditional jump, which jump of which line that is."""
    forks: dict[int, _Turn] = {}
    earlier = Counter[int]()
    last_name: object = None
    for jump, following in itertools.pairwise(dis.get_instructions(code)):
        last_name = jump.argval if jump.opname.startswith("LOAD_") else last_name
        is_fork = "JUMP" in jump.opname and "_IF_" in jump.opname
        if is_fork and jump.positions and last_name not in _OF_THE_REWRITING:
            line = jump.positions.lineno or code.co_firstlineno
            earlier[line] += 1
            forks[following.offset] = _Turn(file, line, f"condition {earlier[line]}")
    return forks


@contextmanager
def _tracing(is_followed: Callable[[FrameType], bool]) -> Iterator[Path]:
    path = Path()

    def enter(frame: FrameType, _event: str, _argument: object) -> Any:
        if not is_followed(frame):
            return None
        code, file = frame.f_code, frame.f_code.co_filename
        forks = _forks(code, file)
        # Not counted, since np.vectorize calls a function once more to learn its type.
        path[_Turn(file, code.co_firstlineno, "call")] = 1

        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "opcode" and frame.f_lasti in forks:
                path[forks[frame.f_lasti]] += 1
            elif event == "exception" and argument[0] not in (StopIteration, GeneratorExit):
                path[_Turn(file, frame.f_lineno, "error")] += 1
            return follow

        frame.f_trace, frame.f_trace_lines, frame.f_trace_opcodes = follow, False, True
        return follow

    previous = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 reports none unless asked beforehand
    sys.settrace(enter)
    try:
        yield path
    finally:
        sys.settrace(previous)


def _run(claim: SearchedClaim, case: Case) -> bool:
    """Run a claim for its path alone, which records any error. Say whether it ran to its end."""
    with np.errstate(all="ignore"), precision(), suppress(Exception, Inadmissible):
        claim.compare(case)
        return True
    return False


@contextmanager
def branching_as_floats(
    claim: SearchedClaim, case: Case, *, counting: bool = True
) -> Iterator[None]:
    """Raise `Undecided` unless the exact copy, run in the block, goes the way of floats at a case.

    An `@opaque` function chooses its arithmetic on purpose, and is let be. Without `counting`, as
    for a loop that is traced once, it does not matter how often a branch is taken.
    """
    if not is_plain_numpy(claim):
        yield
        return
    # A first call fills caches, which later calls pass by.
    _run(claim, claim.space.map(to_float, case))
    _run(exact_version(claim), claim.space.map(lift, case))
    with _tracing(lambda frame: is_rewritten(frame.f_globals)) as in_symbols:
        yield
    files = {turn.file for turn in in_symbols}
    floats = claim.space.map(to_float, case)
    with _tracing(lambda at: at.f_code.co_filename in files and not runs_opaquely(at)) as in_floats:
        has_ended = _run(claim, floats)
    if not counting:  # symbols go on past a hypothesis that this case misses
        in_floats = Path({x for x in in_floats if has_ended or x.what != "error"})
        in_symbols = Path({x for x in in_symbols if has_ended or x in in_floats})
    if parted := (in_floats - in_symbols) or (in_symbols - in_floats):
        turn = next(iter(parted))
        raise Undecided(f"symbols and floats take different branches ({line_of(*turn[:2])})")
