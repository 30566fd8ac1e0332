"""Writing a program's `sides(inputs)`: from the claim's source, its graph, or its arithmetic."""

import functools
import textwrap
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from instances.arithmetic import Array, lift
from instances.domains import Ball, Box, Case, Simplex, Space
from instances.domains.base import Table
from instances.domains.discrete import Picks, Whole
from instances.domains.text import write_numbers
from verify.claims import Comparison, SearchedClaim
from verify.claims.programs import IN_FLOATS, TAKES_PROPOSALS
from verify.engine.evaluating.certify import Violation
from verify.engine.evaluating.exact_copy import exact_version
from verify.engine.evaluating.tracing import Untraceable, trace
from verify.engine.graph.building import row, spread
from verify.engine.graph.nodes import input_node
from verify.engine.witness.standalone.prelude import provided
from verify.engine.witness.standalone.printing import lines_of
from verify.engine.witness.standalone.quoting import Quotation
from verify.engine.witness.standalone.steps import NoProgram
from verify.engine.witness.standalone.taping import Tape
from verify.engine.witness.standalone.translation import Arithmetic
from verify.engine.witness.watching import watching

_NEEDED = {
    "inputs", "exact", "np", "math", "Fraction", "max", "min", "abs", "bool", "round", "list",
}  # fmt: skip
"""The names that the body of `sides` relies on."""


def sides_at(comparison: Comparison, entry: tuple[int, ...]) -> list[Any]:
    """Return the two sides of a comparison at one entry."""
    sides = (np.asarray(side, dtype=object) for side in (comparison.lhs, comparison.rhs))
    return [side[entry] for side in np.broadcast_arrays(*sides)]


def _variable(name: str) -> str:
    return name.replace(".", "_") + "_" * (name in _NEEDED)


def _opening(space: Space, case: Case, *, as_received: bool = False) -> list[str]:
    """Unpack the inputs, and check that they lie in their domains.

    A discrete input is left as its table holds it, or else made what the claim receives.
    """
    lines = []
    for name in (*space.sizes, *space.tables):
        stored = np.shape(case[name])[: -1 if isinstance(space.tables.get(name), Picks) else None]
        # Nested lists cannot hold the shape of an empty table.
        shape = f".reshape{stored}" * (not np.size(case[name]))
        lines.append(f"{_variable(name)} = inputs[{name!r}]{shape}")
    lines += [f"assert {x.low} <= {_variable(name)} <= {x.high}" for name, x in space.sizes.items()]
    for name, table in space.tables.items():
        x, in_range = _variable(name), provided("in_range")
        if isinstance(table, Picks):
            options = write_numbers(table.listed(case[name].shape[-1]))
            rows = f"exact(1 * (np.asarray({x})[..., None] == exact({options})))"
            lines += [] if as_received else [f"{x} = {rows}"]
            lines.append(f"assert {provided('distributions')}({rows if as_received else x})")
        elif isinstance(table, Simplex):
            lines.append(f"assert {provided('distributions')}({x})")
        elif isinstance(table, Ball):
            lines.append(f"assert {in_range}(({x} * {x}).sum(axis=-1), 0, 1)")
        elif isinstance(table, Box):
            lines.append(f"assert {in_range}({x}, '{table.low}', '{table.high}')")
        if isinstance(table, Whole):
            lines.append(f"assert np.all({x} % 1 == 0)")
        if as_received and _is_whole(table, case[name]):
            lines.append(
                f"{x} = np.array({x}, int)" + ".item()" * (not np.ndim(table.wrap(case[name])))
            )
    return lines


def _is_whole(table: Table, fractions: Array) -> bool:
    return isinstance(table, Picks | Whole) and np.asarray(table.wrap(fractions)).dtype.kind == "i"


def _function(lines: list[str]) -> str:
    return "def sides(inputs):\n" + textwrap.indent("\n".join(lines), "    ")


def from_source(
    claim: SearchedClaim, case: Case, violation: Violation, arithmetic: Arithmetic
) -> str:
    """Quote the user's own function, and call it."""
    space = exact_version(claim).space
    if objects := [name for name in claim.inputs if name not in case]:
        raise NoProgram(f"its input `{objects[0]}` is one of rlverify's objects")
    assert isinstance(claim.function, FunctionType)
    quoted = Quotation(claim.function, arithmetic, taken=map(_variable, case))
    opening = _opening(space, case, as_received=True)
    if arithmetic is Arithmetic.FLOATS:
        names = (name for name in claim.inputs if name in space.tables)
        tables = [_variable(x) for x in names if not _is_whole(space.tables[x], case[x])]
        opening += [IN_FLOATS, *(f"{x} = np.array({x}, float)[()]" for x in tables)]
    call = f"{quoted.name}({', '.join(f'{name}={_variable(name)}' for name in claim.inputs)})"
    index = ", ".join(map(str, violation.entry))
    pair = _path_to(claim, case, violation.part).format(call)
    chosen = f"[side[{index}] for side in np.broadcast_arrays(*{pair})]" if index else pair
    return f"{quoted.source}\n\n\n{_function([*opening, f'return {chosen}'])}"


def _path_to(claim: SearchedClaim, case: Case, part: int) -> str:
    """Write a template that picks one comparison out of whatever the claim returns."""

    def paths(conclusion: Any, template: str) -> Iterator[str]:
        if isinstance(conclusion, Comparison):
            yield template
            return
        if isinstance(conclusion, dict):
            conclusion, template = conclusion.values(), f"{template}.values()"
        listed = template if isinstance(conclusion, tuple | list) else f"list({template})"
        for position, inner in enumerate(conclusion):
            yield from paths(inner, f"{listed}[{position}]")

    version = exact_version(claim)
    arguments = version.space.arguments(version.space.map(lift, case), version.inputs)
    return list(paths(version.function(**arguments), "{}"))[part]


def from_graph(claim: SearchedClaim, case: Case, violation: Violation) -> str:
    """Write out the claim's graph at the witness's sizes, an array at a time."""
    space = exact_version(claim).space
    try:
        graph = trace(claim, space.sizes_of(case))
    except Untraceable as refusal:
        raise NoProgram(str(refusal)) from None
    statement = graph.conclusions[violation.part]
    shape = np.broadcast_shapes(statement.left.shape, statement.right.shape)
    sides = [
        functools.reduce(row, violation.entry, spread(side, shape)) if side.shape else side
        for side in (statement.left, statement.right)
    ]
    taken = {*map(_variable, case), *_NEEDED}
    last = {
        name: node for node, name in graph.names.items() if name not in taken and name[0] != "_"
    }
    names = {node: name for name, node in last.items()}
    names |= {input_node(name, np.shape(case[name])): _variable(name) for name in space.tables}
    note = "# What the claim computes at these sizes. Each assertion is a hypothesis."
    sizes = [f"assert {_variable(name)} == {case[name]}" for name in space.sizes]
    return _function([*_opening(space, case), note, *sizes, *lines_of(graph, sides, names)])


def from_arithmetic(
    claim: SearchedClaim, case: Case, violation: Violation, *, folding: bool = True
) -> str:
    """Write out the arithmetic that a claim with no graph does at one case, a number at a time."""
    version, tape = exact_version(claim), Tape(folding=folding)
    tables = {name: tape.inputs(_variable(name), case[name]) for name in version.space.tables}
    with watching(version.function) as watcher, tape.listening():
        comparison = version.compare(case | tables)[violation.part]
    taken = {*map(_variable, case), *_NEEDED}
    named = {name: x for name, x in watcher.values(comparison, case).items() if name not in taken}
    steps = tape.lines(sides_at(comparison, violation.entry), named)
    note = "# The claim's arithmetic at these inputs. Each assertion is a hypothesis or a branch."
    sizes = [f"assert {_variable(name)} == {case[name]}" for name in version.space.sizes]
    notes = [note, *[TAKES_PROPOSALS] * tape.takes_proposals]
    return _function([*_opening(version.space, case), *notes, *sizes, *steps])
