"""What a domain is: sizes, tables of numbers shaped by sizes, and objects built from tables."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

import numpy as np

from instances.arithmetic import Array, Ring
from instances.domains.roles import Role, checked
from instances.errors import InvalidInput

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Axis: TypeAlias = str | int
Shape: TypeAlias = tuple[int, ...]
Rng: TypeAlias = np.random.Generator

DENOMINATORS = (1, 2, 3, 4, 5, 10, 20, 100, 10**3, 10**4, 10**6, 10**9, 10**12)
"""The ladder on which witnesses are rounded, simplest first."""
_SHARES = np.array([0, 0, 0, 0.3, 1])
_UNIT_ENTRIES = 10_000
"""How many entries the unit vectors that are offered for one row may have in all."""


@dataclass(frozen=True)
class Size:
    """An integer from `low` to `high`, both included. Shapes refer to it by name."""

    low: int
    high: int

    def __post_init__(self) -> None:
        whole = all(isinstance(x, int | np.integer) for x in (self.low, self.high))
        if not whole or self.low > self.high:
            raise InvalidInput(f"{self} needs two integers, the smaller first.")

    def sample(self, rng: Rng) -> int:
        """Draw a size, favouring the ends: small cases are easy to climb, and large ones roomy."""
        end = rng.choice([self.low, self.high, min(self.low + 1, self.high)])
        return int(end if rng.random() < 0.5 else rng.integers(self.low, self.high + 1))

    def __str__(self) -> str:
        return f"Size({self.low}, {self.high})"


def read_axis(axis: Axis) -> tuple[str | None, int]:
    """The size that an axis names and the offset from it: "H-1" is ("H", -1)."""
    if isinstance(axis, int | np.integer) and axis >= 0:
        return None, int(axis)
    match = re.fullmatch(r"([^\W\d]\w*)([+-]\d+)?", str(axis).replace(" ", ""))
    if match is None:
        raise InvalidInput(f"{axis!r} is no axis: give a whole number or a size like 'S' or 'H-1'.")
    return match[1], int(match[2] or 0)


class Table(ABC):
    """An array of numbers. Floats carry a leading batch axis; fractions are one case."""

    axes: tuple[Axis, ...]
    cell_rank: int
    """How many trailing axes must change together: 0 for entries, 1 for rows."""

    def __init__(self, axes: tuple[Axis, ...], role: Role | None = None) -> None:
        self.axes, self.role = axes, checked(role)
        self.named_axes = [read_axis(axis) for axis in axes]
        self.sizes: dict[str, Size] = {}
        """Defaults that the claim may override."""

    def sized(self, defaults: Mapping[str, Size]) -> Self:
        self.sizes = {name: defaults[name] for name, _ in self.named_axes if name}
        return self

    def shape(self, sizes: Mapping[str, Any]) -> Shape:
        return tuple(offset + (sizes[name] if name else 0) for name, offset in self.named_axes)

    @abstractmethod
    def sample(self, rng: Rng, shape: Shape) -> Array:
        """Structured starts. `shape` includes the batch axis."""

    @abstractmethod
    def mutate(self, rng: Rng, batch: Array) -> Array:
        """A neighbour of each case."""

    def confined(self, batch: Array) -> Array:
        """Members close to floats that may have left the domain."""
        return batch

    @abstractmethod
    def strategy(self, shape: Shape) -> SearchStrategy[Array]: ...

    @abstractmethod
    def symbols(self, ring: Ring, shape: Shape) -> Any:
        """The general member, with as many symbols as it has degrees of freedom."""

    @abstractmethod
    def rationalise(self, floats: Array) -> Array:
        """Fractions next to the floats that lie in the domain exactly."""

    @abstractmethod
    def check(self, name: str, fractions: Array) -> None:
        """Raise `InvalidInput`, naming the place, unless the fractions lie in the domain."""

    @abstractmethod
    def rounded(self, fractions: Array, denominator: int) -> Array:
        """The nearest member on a grid."""

    @abstractmethod
    def simple_cells(self, cell: Any) -> Iterator[Any]:
        """Plain values that an entry or row may take."""

    def without(self, fractions: Array, axis: int, index: int) -> Array:
        return np.delete(fractions, index, axis)

    def wrap(self, values: Any) -> Any:
        """What the claim receives."""
        return values[()]

    def _call(self, *leading: object, name: str | None = None) -> str:
        arguments = ", ".join([*map(str, leading), *map(repr, self.axes)])
        return f"{name or type(self).__name__}({arguments})"


@dataclass(frozen=True)
class Composite:
    """An object built from named parts. Its sizes are defaults that the claim may override."""

    build: Callable[..., Any]
    parts: Mapping[str, Table | Composite]
    sizes: Mapping[str, Size] = field(default_factory=dict)
    shown: tuple[str, ...] = ()
    """Attributes of the object that are none of its parts, and that a witness must show."""


Domain: TypeAlias = Size | Table | Composite


def complexity(cell: Any) -> tuple[int, ...]:
    """Orders entries and rows from simple to ugly; of two vertices, the first is simpler."""
    entries: list[Fraction] = list(np.ravel(cell))
    return (
        max(x.denominator for x in entries),
        sum(abs(x.numerator) for x in entries),
        sum(x < 0 for x in entries),
        sum(position for position, x in enumerate(entries) if x),
    )


def unit_vectors(row: Array) -> Iterator[Array]:
    """Yield the unit vectors, in fractions, that may replace a row.

    All of them would take memory quadratic in a long row, which gets the first, and those of its
    largest entries.
    """
    largest = np.argsort(-np.abs(row.astype(float)), kind="stable")
    for index in sorted({0, *largest[: max(1, _UNIT_ENTRIES // len(row))]}):
        vector = np.full(len(row), Fraction(0), dtype=object)
        vector[index] = Fraction(1)
        yield vector


def pick(rng: Rng, options: Array, shape: Shape) -> Array:
    """Draw from the options evenly. `rng.choice` takes five times as long on small arrays."""
    return cast(Array, options[(len(options) * rng.random(shape)).astype(int)])


def log_uniform(rng: Rng, decades: float, shape: int | Shape) -> Array:
    """Draw numbers up to 1 whose logarithms are uniform over so many decades."""
    return 10.0 ** (-decades * rng.random(shape))


def some_cells(rng: Rng, count: int, cells: int) -> Array:
    """A (count, cells) mask: mostly one cell of each case, sometimes several, sometimes all."""
    if cells == 1:
        return np.ones((count, 1), dtype=bool)
    mask = rng.random((count, cells)) < pick(rng, _SHARES, (count, 1))
    mask[np.arange(count), rng.integers(cells, size=count)] = True
    return mask
