"""Tables of text, from CSV as spreadsheets save it or from records.

A column keeps each distinct text once, so that a million rows cost few conversions.
"""

import csv
import difflib
import io
import itertools
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats import cells
from instances.limits import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_DISTINCT_CELLS,
    MAX_LINE_BYTES,
    MAX_ROWS,
    MAX_STATES,
    MIB,
    check_limit,
    read_bytes,
)

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_UNNAMED = re.compile(r"unnamed:_[\d.]+")
"""What pandas calls an index that it wrote and read back."""
_SYNONYMS = {
    "nextstate": "next_state",
    "prob": "probability",
    "done": "terminated",
    "terminal": "terminated",
    "is_terminal": "terminated",
    "timeout": "truncated",
    "timestep": "step",
    "time_step": "step",
    "episode_id": "episode",
    "trajectory": "episode",
    "trajectory_id": "episode",
    "label": "outcome",
    "pair_id": "pair",
}


class Column:
    def __init__(self) -> None:
        self.texts: dict[str, int] = defaultdict(itertools.count().__next__)
        self._codes = array("i")

    def extend(self, texts: Iterable[str]) -> None:
        self._codes.extend(map(self.texts.__getitem__, texts))

    @property
    def codes(self) -> Array:
        return np.frombuffer(self._codes, dtype=np.intc)


@dataclass(frozen=True, eq=False)
class Sheet:
    source: str
    columns: Mapping[str, Column]
    place: Callable[[int], str]
    """Where a row is in the source."""
    typed: bool = False
    """Whether two spellings of a name are more likely a slip than two things."""
    notices: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.columns["state"].codes)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def error(self, row: Any, cause: str) -> InvalidInput:
        return InvalidInput(f"{self.source}, {self.place(int(row))}: {cause}.")

    def refuse_any(self, wrong: Array, cause: str | Callable[[int], str]) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            raise self.error(row, cause if isinstance(cause, str) else cause(row))

    def _distinct(self, column: str, read: Callable[[str], Any]) -> list[Any]:
        values: list[Any] = []
        try:
            for text in self.columns[column].texts:
                values.append(read(text))
        except InvalidInput as error:
            row = np.argmax(self.columns[column].codes == len(values))
            raise self.error(row, f"{column} {error}") from None
        return values

    def read(self, column: str, read: Callable[[str], Any], dtype: Any = object) -> Array:
        distinct = self._distinct(column, read)
        return np.fromiter(distinct, dtype, len(distinct))[self.columns[column].codes]

    def flags(self, column: str) -> Array:
        return self.read(column, cells.flag, bool) if column in self else np.zeros(len(self), bool)

    def steps(self) -> Array:
        """From 0, whether the source counts from 0 or from 1."""
        steps = self.read("step", cells.whole, int)
        if steps.min() > 1:
            raise self.error(steps.argmin(), f"steps count from 0 or 1, not from {steps.min()}")
        return steps - steps.min()

    def names(
        self, column: str, known: Sequence[str] = (), *, blanks: bool = False
    ) -> tuple[list[str], Array]:
        """The known names and then the new ones, with each row's index; -1 for a blank."""
        distinct = self._distinct(column, cells.name_or_blank if blanks else cells.name)
        new = [name for name in dict.fromkeys([*known, *distinct]) if name][len(known) :]
        if all(name.isascii() and name.isdigit() for name in new):
            new.sort(key=lambda digits: (len(digits), digits))
        index = {name: k for k, name in enumerate([*known, *new])}
        codes = np.array([index.get(name, -1) for name in distinct])[self.columns[column].codes]
        spellings = {cells.likeness(name): name for name in known} if self.typed and new else {}
        for name in new if self.typed else ():
            if (other := spellings.setdefault(cells.likeness(name), name)) != name:
                cause = f"{column} is {name!r} here and {other!r} elsewhere"
                advice = "spell them alike, or rename one if they differ"
                raise self.error(np.argmax(codes == index[name]), f"{cause}; {advice}")
        return list(index), codes


def sheet_of(source: str, records: Sequence[Mapping[str, str]], places: Sequence[str]) -> Sheet:
    """A field that only some records have is blank in the others."""
    if not records:
        raise InvalidInput(f"{source} is empty.")
    columns = {key: Column() for key in dict.fromkeys(itertools.chain.from_iterable(records))}
    for key, column in columns.items():
        column.extend(record.get(key, "") for record in records)
    return Sheet(source, columns, places.__getitem__)


def _heading(cell: str) -> str:
    word = re.sub(r"[\s_-]+", "_", cells.likeness(cell).strip())
    return "" if _UNNAMED.fullmatch(word) else _SYNONYMS.get(word, word)


def _line_ends(content: bytes, end: int | None = None) -> int:
    return max(content.count(mark, 0, end) for mark in b"\n\r")


def _check_lines(file: Path, content: bytes, most_rows: int) -> None:
    check_limit(file, _line_ends(content) - 1, "rows", most_rows)
    start = 0
    while (end := start + MAX_LINE_BYTES) < len(content):
        if not (start := 1 + max(content.rfind(mark, start, end + 1) for mark in b"\n\r")):
            where = f"{file}, row {_line_ends(content, end) + 1}"
            raise InvalidInput(f"{where} is longer than the limit of {MAX_LINE_BYTES // MIB} MiB.")


def _find_header(file: Path, stream: io.TextIOBase) -> tuple[int, str, list[str]]:
    """Its line, separator and cells: the first line that names a state and an action."""
    for number, line in enumerate(itertools.islice(stream, _LINES_ABOVE_HEADER), 1):
        for separator in _SEPARATORS:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len({"state", "action", "next_state"} & set(map(_heading, row[:MAX_COLUMNS]))) > 1:
                check_limit(file, len(row), "columns", MAX_COLUMNS)
                return number, separator, row
    raise InvalidInput(f"{file} has no header row that names the columns state and action.")


def _select(
    file: Path, header: list[str], required: Collection[str], optional: Collection[str] | None
) -> tuple[dict[str, int], list[str]]:
    """The position of each wanted column, and the names of the others."""
    headings = list(map(_heading, header))
    wanted = [*required, *(filter(None, headings) if optional is None else optional)]
    if missing := [name for name in required if name not in headings]:
        hint = ""
        if "probability" in missing and {"episode", "outcome"} & set(headings):
            hint = "; it looks like a log, and an MDP is needed here"
        raise InvalidInput(f"{file} has no column {missing[0]}{hint}.")
    if twice := [name for name in wanted if headings.count(name) > 1]:
        raise InvalidInput(f"{file} has two columns for {twice[0]}.")
    ignored = [name for name in headings if name and name not in wanted]
    for name in ignored:
        if close := difflib.get_close_matches(name, set(wanted) - set(headings), cutoff=0.8):
            raise InvalidInput(f"{file} has a column {name!r}; call it {close[0]} or remove it.")
    return {name: k for k, name in enumerate(headings) if name in wanted}, ignored


def _data_rows(reader: Any, header: list[str], lines: "array[int]") -> Iterator[list[str]]:
    width = max(k for k, cell in enumerate(header) if cell.strip()) + 1
    for row in reader:
        if not "".join(row).strip() or row == header:
            continue
        if len(row) != width:
            if len(row) < width and row[0].startswith(("#", "```")):
                continue
            if len(row) < width or "".join(row[width:]).strip():
                raise csv.Error(f"it has {len(row)} cells, but the header has {width}")
        lines.append(reader.line_num)
        yield row


def _check_variety(file: Path, columns: Mapping[str, Column]) -> None:
    """While reading, since distinct texts are what takes time and memory."""
    check_limit(file, len(columns["state"].texts), "or more states", MAX_STATES)
    distinct = sum(len(column.texts) for column in columns.values())
    check_limit(file, distinct, "or more distinct cells", MAX_DISTINCT_CELLS)


def read_sheet(
    file: Path, required: Collection[str], optional: Collection[str] | None, limit: int = MAX_ROWS
) -> Sheet:
    """With `optional` None, every column is kept."""
    content = read_bytes(file)
    _check_lines(file, content, limit)
    stream = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    lines, above, reader = array("i"), 0, None
    try:
        above, separator, header = _find_header(file, stream)
        check_limit(file, content.count(separator.encode()), "cells", MAX_CELLS)
        positions, ignored = _select(file, header, required, optional)
        columns = {name: Column() for name in positions}
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
        rows = _data_rows(reader, header, lines)
        while chunk := list(itertools.islice(rows, 500)):
            for name, position in positions.items():
                columns[name].extend([row[position] for row in chunk])
            _check_variety(file, columns)
    except UnicodeError as error:
        raise InvalidInput(f"{file} is not UTF-8 text; save it as CSV UTF-8.") from error
    except csv.Error as error:
        where = f"{file}, row {above + reader.line_num}" if reader else file
        raise InvalidInput(f"{where}: {error}.") from error
    if not lines:
        raise InvalidInput(f"{file} has a header but no rows.")
    notices = [f"{file}: ignored the columns {', '.join(map(repr, ignored))}."] if ignored else []
    return Sheet(str(file), columns, lambda row: f"row {above + lines[row]}", True, notices)
