"""Tables of text with our names for their columns, whatever file they came from.

A column keeps each distinct text once, so that a million rows cost few conversions.
"""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats import cells
from instances.formats.vocabulary import advice, suggested_end

ENDS = ("terminated", "truncated", "done", "not_done")


class Column:
    """A column of text, as its distinct texts and the code of each row."""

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
    """Columns by our names, with what is needed to say where a fault is."""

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
        """Return each row's step from 0, whether the source counts from 0 or from 1."""
        steps = self.read("step", cells.whole, int)
        if steps.min() > 1:
            raise self.error(steps.argmin(), f"steps count from 0 or 1, not from {steps.min()}")
        return cast(Array, steps - steps.min())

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
                remedy = "spell them alike, or rename one if they differ"
                raise self.error(np.argmax(codes == index[name]), f"{cause}; {remedy}")
        return list(index), codes


def sheet_of(source: str, records: Sequence[Mapping[str, str]], places: Sequence[str]) -> Sheet:
    """Make a sheet of records. A field that only some of them have is blank in the others."""
    if not records:
        raise InvalidInput(f"{source} is empty.")
    columns = {key: Column() for key in dict.fromkeys(itertools.chain.from_iterable(records))}
    for key, column in columns.items():
        column.extend(record.get(key, "") for record in records)
    return Sheet(source, columns, places.__getitem__)
