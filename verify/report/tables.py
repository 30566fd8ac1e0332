"""The numbers of a witness or a measurement, laid out as tables."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.claims.results import Counterexample, DataTable, Growth, Result
from verify.report.witness import brief_number

_ROWS, _COLUMNS = 48, 16
_MOST_NUMBERS = 2_000
_DIGITS = 40


@dataclass(frozen=True)
class Table:
    """An array's last axis runs along each row, and its other indices head the row."""

    name: str
    rows: list[tuple[str, list[str]]]
    is_cut: bool


def _decimal(text: str) -> str | None:
    """Write a fraction as a decimal, marked if it is rounded; None for any other text."""
    with contextlib.suppress(ArithmeticError, ValueError):
        if re.fullmatch(r"-?\d+/\d+", text):
            digits = f"{float(Fraction(text)):.10g}"
            return digits if Fraction(digits) == Fraction(text) else f"≈{digits}"
    return None


def number(value: Any) -> str:
    """A short fraction as it is; a long one, or a ball, by its first digits."""
    if isinstance(value, list):
        return f"[{', '.join(map(number, value))}]"
    return (len(str(value)) > _DIGITS and _decimal(str(value))) or brief_number(value)


def scalars(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """List the values that are single numbers, as text."""
    return [(name, number(v)) for name, v in values.items() if not isinstance(v, list)]


def arrays(values: Mapping[str, Any]) -> list[Table]:
    """Lay out the values that are arrays."""
    return [_table(name, value) for name, value in values.items() if isinstance(value, list)]


def is_large(found: Counterexample) -> bool:
    """Say whether a witness is too large for a paragraph or a script on the page."""
    tables = (v for v in (*found.inputs.values(), *found.values.values()) if isinstance(v, list))
    numbers = sum(len(row) for table in tables for _, row in _rows(table))
    return numbers > _MOST_NUMBERS


def measured(result: Result) -> list[DataTable]:
    """Lay out the numbers behind a result's plots."""
    found = []
    if rate := result.rate:
        columns = [rate.variable, rate.measured, "95% from", "to", "declared level"]
        rows = zip(rate.points, rate.errors, rate.lows, rate.highs, rate.levels, strict=True)
        found.append(_floats("Measurements", columns, rows))
    for growth in result.constant.growths if result.constant else ():
        title = (
            f"Along the family “{growth.label}”" if growth.label else "On the worst instances found"
        )
        pairs = zip(growth.points, growth.needed, strict=True)
        found.append(_floats(title, [growth.variable, "constant needed"], pairs))
    return found


def along(growth: Growth) -> DataTable:
    """Lay out both sides of a bound along a family. Older results have their ratio alone."""
    has_sides = len(growth.sides) == len(growth.points)
    sides = growth.sides if has_sides else [()] * len(growth.points)
    columns = ["bounded side", "bound, without its constant"] * has_sides
    rows = zip(growth.points, sides, growth.needed, strict=True)
    columns = [growth.variable, *columns, "constant needed"]
    return _floats("", columns, ((x, *pair, needed) for x, pair, needed in rows))


def _floats(title: str, columns: list[str], rows: Iterable[Iterable[float]]) -> DataTable:
    return DataTable(title=title, columns=columns, rows=[[f"{x:.6g}" for x in row] for row in rows])


def _rows(value: list[Any], index: tuple[int, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    if value and all(isinstance(part, list) for part in value):
        for position, part in enumerate(value):
            yield from _rows(part, (*index, position))
    else:
        yield ", ".join(map(str, index)), value


def _table(name: str, value: list[Any]) -> Table:
    rows = list(itertools.islice(_rows(value), _ROWS + 1))
    is_cut = len(rows) > _ROWS or any(len(row) > _COLUMNS for _, row in rows)
    return Table(name, [(i, list(map(number, row[:_COLUMNS]))) for i, row in rows[:_ROWS]], is_cut)
