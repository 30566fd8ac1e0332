"""Sheets from CSV files, as spreadsheets and programs save them.

A file is named .csv, .tsv or .txt. It is UTF-8, with or without a byte order mark, and with any
line ends. Its separator is a comma, semicolon, tab, bar or space. The header may be in any order
and letter case, below up to 49 lines of title, and after the # of `np.savetxt`. `cells` says how
numbers, names, flags and blanks may be written.
"""

import csv
import io
import itertools
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from instances.errors import InvalidInput
from instances.formats.foreign import refuse_foreign
from instances.formats.sheets import Column, Sheet
from instances.formats.vocabulary import USUAL, Vocabulary, tidy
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
    """Refuse too many distinct texts, which are what takes time and memory, while reading."""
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
