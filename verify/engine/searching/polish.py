"""Making a case of fractions small and plain, by steps that keep some quality of it."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from instances.domains import Case, Space
from instances.domains.base import DENOMINATORS, complexity


class Polisher:
    """Holds the plainest case that `accepts` has allowed, in at most `attempts` tries."""

    def __init__(
        self, space: Space, case: Case, accepts: Callable[[Case], bool], attempts: int
    ) -> None:
        self.space, self.case, self._accepts, self._attempts = space, case, accepts, attempts

    def polish(self) -> Case:
        """Lower the sizes and round the tables until no step is accepted."""
        while True:
            before = self.case
            self.drop_indices()
            self._round_tables()
            self._simplify_cells()
            if self.case is before:
                return before

    def accept_first(self, candidates: Iterable[Case]) -> bool:
        """Move to the first candidate that is accepted, if there is one."""
        for case in candidates:
            if self._attempts <= 0:
                break
            self._attempts -= 1
            if self._accepts(case):
                self.case = case
                return True
        return False

    def reducible(self) -> list[str]:
        """The sizes that are above their least values."""
        return [name for name, size in self.space.sizes.items() if self.case[name] > size.low]

    def drop_indices(self) -> None:
        """Remove states, actions and steps for as long as that is accepted."""
        while self.accept_first(case for name in self.reducible() for case in self._smaller(name)):
            pass

    def _smaller(self, name: str) -> Iterator[Case]:
        size, tables = self.case[name], self.space.tables.values()
        if any(axis == name for table in tables for axis, _ in table.named_axes):
            for index in reversed(range(max(1, min(size, 20)))):
                yield self.space.without(self.case, name, index)
        else:  # a mere count, such as a number of samples, can fall by leaps
            room = int(size - self.space.sizes[name].low)
            for halvings in range(room.bit_length()):
                yield self.case | {name: size - (room >> halvings)}

    def _round_tables(self) -> None:
        tables = self.space.tables
        for names in [list(tables), *([name] for name in tables)]:
            self.accept_first(self._roundings([name for name in names if self.case[name].size]))

    def _roundings(self, names: list[str]) -> Iterator[Case]:
        def ugliness(case: Case) -> int:
            return max((complexity(case[name])[0] for name in names), default=0)

        for denominator in DENOMINATORS:
            grid = {n: self.space.tables[n].rounded(self.case[n], denominator) for n in names}
            if ugliness(grid) < ugliness(self.case):
                yield self.case | grid

    def _simplify_cells(self) -> None:
        for name, table in self.space.tables.items():
            shape = self.case[name].shape
            for index in np.ndindex(shape[: len(shape) - table.cell_rank]):
                self.accept_first(self._with_simpler_cell(name, index))

    def _with_simpler_cell(self, name: str, index: tuple[int, ...]) -> Iterator[Case]:
        cell = self.case[name][index]
        options = {tuple(np.ravel(x)): x for x in self.space.tables[name].simple_cells(cell)}
        for option in sorted(options.values(), key=complexity):
            if complexity(option) < complexity(cell):
                values = self.case[name].copy()
                values[index] = option
                yield self.case | {name: values}
