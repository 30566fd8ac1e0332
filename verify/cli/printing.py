"""What `measure` and `learn` found, as text or as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from verify.applied.measuring import StateValue
from verify.applied.numbers import measured
from verify.applied.theorems import Assessment
from verify.constants.evaluation import Quantity
from verify.report.terminal import print_quantities, print_table

_MARKS = {True: "holds", False: "FAILS", None: "unknown"}
_NUMBERS = ("samples", "bound", "widest_gap", "samples_needed")
_SHOWN_PAIRS = 10
_SHOWN_VALUES = 2_000


def _print_json(quantities: Mapping[str, Quantity], **others: Any) -> None:
    content = {name: quantity.as_json() for name, quantity in quantities.items()} | others
    click.echo(json.dumps(content, indent=1, allow_nan=False))


def _theorem_as_json(theorem: Assessment) -> dict[str, Any]:
    fields = asdict(theorem)
    return fields | {x: measured(fields[x]).as_json() for x in _NUMBERS if fields[x] is not None}


def _conclusion(theorem: Assessment) -> str:
    if not theorem.applies:
        return "does not apply."
    needed, widest = theorem.samples_needed, theorem.widest_gap
    if needed is None:
        return f"its bound needs {theorem.needs}."
    useful = "trivial at every n" if needed == math.inf else f"trivial below n = {needed:.4g}"
    if theorem.bound is None:
        return f"its bound is {useful}."
    bound = f"at n = {theorem.samples:,} its bound is {theorem.bound:.4g}"
    if theorem.trivial:
        return f"{bound}, but no policy loses more than {widest:.4g}, so it is {useful}."
    return f"{bound}, where the worst policy loses {widest:.4g}."


def _remark(x: StateValue) -> str:
    return f"a gain of {x.gain.brief}" if x.gain else x.value.note


def _state_as_json(x: StateValue) -> dict[str, Any]:
    """Write a state's row. A total that oscillates is no value, so it has a key of its own."""
    fields = {"step": x.step, "state": x.state, "value": None, "actions": x.actions}
    if x.value.note:
        return fields | {"exact": None, "mean_total": x.value.as_json()}
    return fields | x.value.as_json() | ({"gain": x.gain.as_json()} if x.gain else {})


def _print_values(values: Sequence[StateValue]) -> None:
    first = int(values[0].step is None)
    last = 5 + any(map(_remark, values[:_SHOWN_VALUES]))
    rows = (
        [str(x.step), x.state, x.value.digits, x.value.brief, ", ".join(x.actions), _remark(x)]
        for x in values[:_SHOWN_VALUES]
    )
    click.echo()
    print_table(
        ["step", "state", "value", "exact", "optimal actions", ""][first:last],
        (row[first:last] for row in rows),
    )
    if values[_SHOWN_VALUES:]:
        click.echo("... and more; see --json.")


def print_measurements(
    quantities: Mapping[str, Quantity],
    theorems: Mapping[str, Assessment],
    values: Sequence[StateValue] = (),
    *,
    as_json: bool,
) -> None:
    """Print what `measure` found: the quantities, each state's value, and each theorem."""
    if as_json:
        listed = {name: _theorem_as_json(theorem) for name, theorem in theorems.items()}
        states = list(map(_state_as_json, values))
        others = {"theorems": listed, "values": states}
        return _print_json(quantities, **{name: x for name, x in others.items() if x})
    print_quantities(quantities)
    if values:
        _print_values(values)
    for name, theorem in theorems.items():
        click.echo(f"\n{name}: {_conclusion(theorem)}")
        rows = ([f"  {_MARKS[x.holds]}", x.statement, x.detail] for x in theorem.assumptions)
        print_table(["", "", ""], rows)
    if any(theorem.widest_gap is not None for theorem in theorems.values()):
        click.echo("\nHidden constants and logarithms are set to 1, so a bound is no guarantee.")
    return None


def print_lesson(
    quantities: Mapping[str, Quantity],
    unvisited: Sequence[tuple[int, str, str]],
    out: Path,
    *,
    as_json: bool,
) -> None:
    """Print what `learn` found, and where its policy is written."""
    if as_json:
        pairs = [dict(zip(("step", "state", "action"), pair, strict=True)) for pair in unvisited]
        return _print_json(quantities, unvisited=pairs, policy=str(out))
    print_quantities(quantities)
    if unvisited:
        click.echo("\nUnvisited, with steps from 0:")
        rows = ([str(h), state, action] for h, state, action in unvisited[:_SHOWN_PAIRS])
        print_table(["step", "state", "action"], rows)
        click.echo("... and more; see --json.\n" if unvisited[_SHOWN_PAIRS:] else "")
    return click.echo(f"Policy: {out}")
