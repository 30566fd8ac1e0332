"""A program that computes a witness's two sides from its inputs, without rlverify.

It is the claim's own source where that runs on fractions, or else a trace of its arithmetic, or
else its source in floats. Each is run before it is kept, and must give the certified sides.
"""

import contextlib
import functools
import io
import textwrap
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from instances.arithmetic import Exact, lift, to_float
from instances.domains import Ball, Box, Case, Simplex, Space
from verify.claims import Comparison, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.programs import IN_FLOATS, PROGRAM_HEADER
from verify.engine.exact_copy import exact_version, is_plain_numpy
from verify.engine.standalone.prelude import PRELUDE, with_prelude
from verify.engine.standalone.quoting import quoted
from verify.engine.standalone.tracing import Trace
from verify.engine.watching import watching

_MOST_LINES = 400
_AGREEMENT = Fraction(1, 10**40)
_FLOAT_AGREEMENT = 1e-4
"""Each as a share of the gap between the sides."""


def program_for(
    claim: SearchedClaim, case: Case, part: int, entry: tuple[int, ...], certified: list[Any]
) -> str | None:
    """Defines `sides(inputs)`, for one entry of one of the claim's comparisons."""
    version = exact_version(claim)
    in_floats = functools.partial(_from_source, floats=True)
    routes: list[Callable[..., Iterator[str]]] = [_from_source, _from_trace, in_floats]
    for write in routes if is_plain_numpy(claim) else [_from_trace]:
        with contextlib.suppress(Exception, Inadmissible):
            for program in write(version, case, part, entry):
                if program.count("\n") <= _MOST_LINES and _gives(program, case, certified):
                    return program
    return None


def _sides(comparison: Comparison, entry: tuple[int, ...]) -> list[Any]:
    sides = (np.asarray(side, dtype=object) for side in (comparison.lhs, comparison.rhs))
    return [side[entry] for side in np.broadcast_arrays(*sides)]


def _variable(name: str) -> str:
    return name.replace(".", "_")


def _opening(space: Space) -> list[str]:
    """Unpacks the inputs, and checks that they lie in their domains."""
    lines = [f"{_variable(name)} = inputs[{name!r}]" for name in (*space.sizes, *space.tables)]
    lines += [f"assert {size.low} <= {name} <= {size.high}" for name, size in space.sizes.items()]
    for name, table in space.tables.items():
        x = _variable(name)
        if isinstance(table, Simplex):
            lines.append(f"assert distributions({x})")
        elif isinstance(table, Ball):
            lines.append(f"assert in_range(({x} * {x}).sum(axis=-1), 0, 1)")
        elif isinstance(table, Box):
            lines.append(f"assert in_range({x}, '{table.low}', '{table.high}')")
    return lines


def _function(lines: list[str]) -> str:
    return "def sides(inputs):\n" + textwrap.indent("\n".join(lines), "    ")


def _from_source(
    claim: SearchedClaim, case: Case, part: int, entry: tuple[int, ...], *, floats: bool = False
) -> Iterator[str]:
    if not set(claim.inputs) <= {*claim.space.sizes, *claim.space.tables}:
        return
    source, own = quoted(claim, floats=floats)
    opening = _opening(claim.space)
    if floats:
        tables = [name for name in claim.inputs if name in claim.space.tables]
        opening += [IN_FLOATS, *(f"{name} = np.array({name}, float)[()]" for name in tables)]
    call = f"{claim.function.__name__}({', '.join(f'{name}={name}' for name in claim.inputs)})"
    for pair in (call, f"list({call})[{part}]"):  # it returns one comparison, or several
        chosen = f"[side[{', '.join(map(str, entry))}] for side in np.broadcast_arrays(*{pair})]"
        body = _function([*opening, f"return {chosen if entry else pair}"])
        yield with_prelude(f"{source}\n\n\n{body}", own)


def _from_trace(
    claim: SearchedClaim, case: Case, part: int, entry: tuple[int, ...]
) -> Iterator[str]:
    trace, taken = Trace(), {*map(_variable, case), *PRELUDE, "max", "min", "abs", "exact", "np"}
    numbers = case | {
        name: trace.inputs(_variable(name), case[name]) for name in claim.space.tables
    }
    with watching(claim.function) as watcher, trace.listening():
        comparison = claim.compare(numbers)[part]
    named = {name: x for name, x in watcher.values(comparison).items() if name not in taken}
    steps = trace.lines(_sides(comparison, entry), named)
    note = "# The claim's arithmetic at these inputs. Each assertion is a hypothesis or a branch."
    yield with_prelude(_function([*_opening(claim.space), note, *steps]))


def _gives(program: str, case: Case, certified: list[Any]) -> bool:
    scope: dict[str, Any] = {}
    inputs = {name: x if isinstance(x, int) else x.copy()[()] for name, x in case.items()}
    try:
        with contextlib.redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
            exec(f"{PROGRAM_HEADER}\n{program}", scope)
            computed = list(scope["sides"](inputs))
        if IN_FLOATS in program:
            lhs, rhs = map(to_float, certified)
            slack = _FLOAT_AGREEMENT * abs(lhs - rhs)
            return bool(slack) and np.allclose(computed, [lhs, rhs], rtol=0, atol=min(slack, 1))
        if any(isinstance(x, float) for x in certified):
            return all(x == y or _near(x, y, 1) for x, y in zip(computed, certified, strict=True))
        gap = abs(lift(certified[0]) - lift(certified[1]))
        return all(_near(x, y, gap) for x, y in zip(computed, certified, strict=True))
    except Exception:
        return False


def _near(computed: Any, certified: Any, gap: Any) -> bool:
    """A float raises here, since the program must not round."""
    return bool(abs(Exact(computed) - certified) <= gap * _AGREEMENT)
