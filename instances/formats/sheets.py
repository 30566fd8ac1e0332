"""Tables of text, from CSV as spreadsheets save it or from records.

A column keeps each distinct text once, so that a million rows cost few conversions.
"""

import csv
import io
import itertools
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats import cells
from instances.formats.foreign import refuse_foreign
from instances.formats.vocabulary import USUAL, Vocabulary, advice, suggested_end, tidy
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

_SEPARATORS = ",;\t| "
_HEADINGS = ("state", "action", "next_state", "probability", "reward", "episode", "step")
_LINES_ABOVE_HEADER = 50
_MOST_SPELLINGS_OF_FLAGS = 12
ENDS = ("terminated", "truncated", "done", "not_done")


class Column:
    def __init__(self) -> None:
        self.texts: dict[str, int] = defaultdict(itertools.count().__next__)
        self._codes = array("i")

    def extend(self, texts: Iterable[str]) -> None:
        self._codes.extend(map(self.texts.__getitem__, texts))

    @classmethod
    def of(cls, values: Array) -> "Column":
        """Return an array's entries as text. A row of several is one name."""
        column, rows = cls(), values.reshape(len(values), -1)
        if rows.shape[1] == 1:
            distinct, codes = np.unique(rows, return_inverse=True)
            texts = list(map(str, distinct))
        else:
            distinct, codes = np.unique(rows, axis=0, return_inverse=True)
            texts = [str(tuple(row)) for row in distinct.tolist()]
        column.texts = {text: k for k, text in enumerate(texts)}
        column._codes.frombytes(codes.astype(np.intc).tobytes())
        return column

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
    spare: Mapping[str, Column] = field(default_factory=dict)
    """Unknown columns that may be flags."""
    unknown: Collection[str] = ()
    """The headings of all unknown columns."""
    header: Collection[str] = ()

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

    @property
    def payment(self) -> str | None:
        """The column that says what a step earns."""
        return next((name for name in ("reward", "cost") if name in self), None)

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        """Whether each row terminates, and whether it is cut off. `done` covers both."""
        done, truncated = self.flags("done"), self.flags("truncated")
        if "not_done" in self:
            done = done | ~self.flags("not_done")
        terminated = self.flags("terminated") if "terminated" in self else done & ~truncated
        return terminated, truncated | (done & ~terminated)

    def refuse_unknown_ends(self, *, by_any_name: bool) -> None:
        """Raise if an unknown column of flags may mark ends that no known one does.

        Its name must suggest that or, with `by_any_name` and no known end flags, its values must:
        it is true of some states and false of the others.
        """
        over = np.logical_or(*self.ends) | self.flags("is_last")
        unmarked = by_any_name and not any(name in self for name in ENDS)
        for heading, column in self.spare.items():
            try:
                flags = np.array([cells.flag(text) for text in column.texts])[column.codes]
            except InvalidInput:
                continue
            if (ours := suggested_end(heading)) == "not_done":
                flags = ~flags & ~np.roll(over, -1)  # RLDS has it on the row before the final state
            elif ours is None and unmarked and not flags.all():
                keys = [self.columns[x].codes for x in ("next_state", "state") if x in self]
                by_state = any(not np.isin(key[flags], key[~flags]).any() for key in keys)
                ours = "terminated" if by_state or "next_state" not in self else None
            if ours and (flags & ~over).any():
                cause = f"{heading!r:.40} looks like an end flag; {advice(heading, ours)}"
                raise InvalidInput(f"{self.source}: {cause}.")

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


def _line_ends(content: bytes, end: int | None = None) -> int:
    return max(content.count(mark, 0, end) for mark in b"\n\r")


def _check_lines(file: Path, content: bytes, most_rows: int) -> None:
    check_limit(file, _line_ends(content) - 1, "rows", most_rows)
    start = 0
    while (end := start + MAX_LINE_BYTES) < len(content):
        if not (start := 1 + max(content.rfind(mark, start, end + 1) for mark in b"\n\r")):
            where = f"{file}, row {_line_ends(content, end) + 1}"
            raise InvalidInput(f"{where} is longer than the limit of {MAX_LINE_BYTES // MIB} MiB.")


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.strip(" \r\n")], delimiter=separator, skipinitialspace=True), [])


def _find_header(
    file: Path, lines: Sequence[str], vocabulary: Vocabulary
) -> tuple[int, str, list[str]]:
    """Return its line, the rows' separator and its cells.

    It is the line with the most names that we know, among those with a state and an action.
    """
    keys, candidates = ("state", "action", "next_state"), []
    for (number, line), separator in itertools.product(enumerate(lines, 1), _SEPARATORS):
        row = _split(line.removeprefix("#"), separator)
        known = [vocabulary.meaning(cell, _HEADINGS) for cell in row[:MAX_COLUMNS]]
        if len(set(keys) & set(known)) > 1:
            candidates.append((separator != " ", len(set(known) - {None}), -number, separator, row))
    if not candidates:
        raise InvalidInput(
            f"{file} has no header row that names the columns state and action; add one, or give "
            "--rename THEIRS=state,THEIRS=action."
        )
    *_, above, separator, row = max(candidates)
    check_limit(file, len(row), "columns", MAX_COLUMNS)
    if lines[-above - 1].startswith("#"):  # np.savetxt writes its header as it was typed
        below = next((line for line in lines[-above:] if line.strip()), "")
        fitting = (x for x in separator + _SEPARATORS if len(_split(below, x)) == len(row))
        separator = next(fitting, separator)
    return -above, separator, row


def _select(
    file: Path,
    header: list[str],
    required: Collection[str],
    optional: Collection[str] | None,
    vocabulary: Vocabulary,
) -> tuple[dict[str, int], dict[str, int]]:
    """Return the positions of the wanted columns, by our names, and of the unknown ones."""
    wanted = [*required, *(("step",) if optional is None else optional)]
    found, others = vocabulary.match(file, header, wanted)
    for name in required:
        if name not in found and not (name == "reward" and "cost" in found):
            hint = f"if it has another name, give --rename THEIRS={name}"
            logged = any(vocabulary.meaning(x, ("episode", "outcome")) for x in header)
            if logged and "probability" in set(required) - set(found):
                hint = "it looks like a log, and an MDP is needed here"
            raise InvalidInput(f"{file} has no column {name}; {hint}.")
    unknown = {tidy(header[k]): k for k in others}
    if optional is not None:
        vocabulary.refuse_misspelt(file, list(unknown), set(wanted) - set(found))
        return found, unknown
    ((name, count),) = Counter([*found, *(tidy(header[k]) for k in others)]).most_common(1)
    if count > 1:
        raise InvalidInput(f"{file} has two columns for {name}.")
    return found | unknown, {}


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
    file: Path,
    required: Collection[str],
    optional: Collection[str] | None,
    limit: int = MAX_ROWS,
    vocabulary: Vocabulary = USUAL,
) -> Sheet:
    """Read a CSV file's columns, by our names. With `optional` None, every column is kept."""
    refuse_foreign(file)
    content = read_bytes(file)
    _check_lines(file, content, limit)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    stream = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    lines, above, reader = array("i"), 0, None
    try:
        top = list(itertools.islice(stream, _LINES_ABOVE_HEADER))
        above, separator, header = _find_header(file, top, vocabulary)
        check_limit(file, content.count(separator.encode()), "cells", MAX_CELLS)
        positions, unknown = _select(file, header, required, optional, vocabulary)
        columns, spare = ({name: Column() for name in names} for names in (positions, unknown))
        below = itertools.chain(top[above:], stream)
        reader = csv.reader(below, delimiter=separator, skipinitialspace=True, strict=True)
        rows = _data_rows(reader, header, lines)
        while chunk := list(itertools.islice(rows, 500)):
            for kept, places in ((columns, positions), (spare, unknown)):
                for name, column in kept.items():
                    column.extend(map(itemgetter(places[name]), chunk))
            spare = {k: x for k, x in spare.items() if len(x.texts) <= _MOST_SPELLINGS_OF_FLAGS}
            _check_variety(file, columns)
    except UnicodeError as error:
        raise InvalidInput(f"{file} is not UTF-8 text; save it as CSV UTF-8.") from error
    except csv.Error as error:
        where = f"{file}, row {above + reader.line_num}" if reader else file
        raise InvalidInput(f"{where}: {error}.") from error
    if not lines:
        raise InvalidInput(f"{file} has a header but no rows.")
    notices = [f"{file}: ignored the columns {', '.join(map(repr, unknown))}."] if unknown else []

    def place(row: int) -> str:
        return f"row {above + lines[row]}"

    return Sheet(str(file), columns, place, True, notices, spare, unknown, list(map(tidy, header)))
