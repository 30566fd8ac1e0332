"""The numbers of a witness or a measurement, laid out as tables."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from verify.claims.results import Counterexample, DataTable, Result

_ROWS, _COLUMNS = 48, 16
_MOST_NUMBERS = 2_000
_DIGITS = 24
_BALL = re.compile(r"\[(-?\d+\.?\d*(?:e[+-]?\d+)?)? ?\+/- \S+\]")


@dataclass(frozen=True)
class Table:
    """An array's last axis runs along each row, and its other indices head the row."""

    name: str
    rows: list[tuple[str, list[str]]]
    is_cut: bool


def number(value: object) -> str:
    """Exact, or a ball's first digits."""
    ball = _BALL.fullmatch(str(value))
    return f"≈{float(ball[1] or 0):.10g}" if ball else str(value)


def side(text: str) -> str:
    """With its decimal value, where that is easier to compare."""
    with contextlib.suppress(ArithmeticError, ValueError):
        if re.fullmatch(r"-?\d+/\d+", text) and len(text) > 4:
            digits = f"{float(Fraction(text)):.8g}"
            decimal = digits if Fraction(digits) == Fraction(text) else f"≈{digits}"
            return f"{text} ({decimal})" if len(text) <= _DIGITS else decimal
    return number(text)


def scalars(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(name, number(v)) for name, v in values.items() if not isinstance(v, list)]


def arrays(values: Mapping[str, Any]) -> list[Table]:
    return [_table(name, value) for name, value in values.items() if isinstance(value, list)]


def is_large(found: Counterexample) -> bool:
    """Too large for a paragraph or a script on the page."""
    tables = (v for v in (*found.inputs.values(), *found.values.values()) if isinstance(v, list))
    return sum(len(row) for table in tables for _, row in _rows(table)) > _MOST_NUMBERS


def measured(result: Result) -> list[DataTable]:
    """The numbers behind its plots."""
    found = []
    if rate := result.rate:
        columns = [rate.variable, rate.measured, "95% from", "to", "declared level"]
        rows = zip(rate.points, rate.errors, rate.lows, rate.highs, rate.levels, strict=True)
        found.append(_floats("Measurements", columns, rows))
    for growth in result.constant.growths if result.constant else ():
        title = f"Along the family “{growth.label}”" if growth.label else "On the worst instances"
        pairs = zip(growth.points, growth.needed, strict=True)
        found.append(_floats(title, [growth.variable, "constant needed"], pairs))
    return found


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
