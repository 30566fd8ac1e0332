"""The deterministic instances of one shape: each row at a vertex, and each entry at an end."""

import math
from collections.abc import Iterator

import numpy as np

from instances.arithmetic import Array
from instances.domains import Ball, Box, Case, Simplex, Sizes, Space
from instances.domains.base import Rng, Shape, Table

_WIDEST = 500
"""A longer row has too many vertices to list."""


def _choices(table: Table, shape: Shape) -> Array | None:
    """Return what one cell of a table may be."""
    if isinstance(table, Simplex | Ball):
        units = np.eye(shape[-1]) if shape[-1] <= _WIDEST else None
        return units if units is None or isinstance(table, Simplex) else np.vstack([units, -units])
    return np.unique([float(table.low), float(table.high)]) if isinstance(table, Box) else None


class Corners:
    """All the deterministic instances of one shape, numbered with a digit for each cell."""

    def __init__(self, space: Space, sizes: Sizes) -> None:
        self.sizes = sizes
        shapes = {name: table.shape(sizes) for name, table in space.tables.items()}
        found = {name: _choices(table, shapes[name]) for name, table in space.tables.items()}
        self._choices = {name: x for name, x in found.items() if x is not None}
        self._cells = {x: shapes[x][: len(shapes[x]) - space.tables[x].cell_rank] for x in found}
        self.exist = len(self._choices) == len(found)
        bits = sum(math.prod(self._cells[x]) * math.log2(len(y)) for x, y in self._choices.items())
        self.count = round(2**bits) if self.exist and bits < 40 else math.inf

    def drawn(self, rng: Rng, count: int) -> Case:
        return self.sizes | {
            name: choices[rng.integers(len(choices), size=(count, *self._cells[name]))]
            for name, choices in self._choices.items()
        }

    def batches(self, width: int) -> Iterator[tuple[Case, int]]:
        """Yield all of them, and the length of each batch."""
        for first in range(0, int(self.count), width):
            numbers = np.arange(first, min(first + width, int(self.count)))
            batch: Case = dict(self.sizes)
            for name, choices in self._choices.items():
                places = len(choices) ** np.arange(cells := math.prod(self._cells[name]))
                digits = numbers[:, None] // places % len(choices)
                batch[name] = choices[digits.reshape(len(numbers), *self._cells[name])]
                numbers = numbers // len(choices) ** cells
            yield batch, len(numbers)
