"""Domains with finitely many members: integers, choices and partitions.

The search blends cases, and a proof ranges over a convex set. So each of these tables is held as
points of a box or of a simplex, and `wrap` takes *every* such point to a member. Whatever route
runs a claim, the claim sees members alone.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from numbers import Integral, Real
from typing import TYPE_CHECKING, cast

import numpy as np

from instances.arithmetic import (
    Array,
    Entries,
    Exact,
    as_written,
    entrywise,
    is_float,
    lift,
    to_float,
)
from instances.arithmetic.tape import Symbolic
from instances.domains.base import (
    Axis,
    Composite,
    Rng,
    Shape,
    Table,
    log_uniform,
    read_axis,
    some_cells,
    unit_vectors,
)
from instances.domains.box import Box
from instances.domains.simplex import Simplex
from instances.domains.text import read_number, read_numbers, write_numbers
from instances.errors import InvalidInput, Undecided, place

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_LARGEST_END = 10**12
_MOST_OPTIONS = 1_000
_HALF = Fraction(1, 2)
_SAME = 1e-12
"""Options that are this close, for their size, cannot be told apart once they are written."""


def _as_integers(whole: Array) -> Array | int:
    """Return an array of NumPy's integers, or Python's own for one number, as a size is."""
    if isinstance(whole, Symbolic):
        return whole
    return np.asarray(whole, dtype=int) if np.ndim(whole) else int(whole)


class Whole(Box):
    """Integers between two fixed ends. A real number stands for the nearest one."""

    def sample(self, rng: Rng, shape: Shape) -> Array:
        even = rng.integers(int(self.low), int(self.high) + 1, shape)
        is_even = rng.random((shape[0], *[1] * (len(shape) - 1))) < 0.5
        return self.confined(np.where(is_even, even, super().sample(rng, shape)))

    def mutate(self, rng: Rng, batch: Array) -> Array:
        if rng.random() < 0.4:
            return self.confined(super().mutate(rng, batch))
        values, width = batch.reshape(len(batch), -1), max(self._high - self._low, 1)
        length = np.round(width * log_uniform(rng, math.log10(2 * width), values.shape))
        step = np.maximum(length, 1) * np.sign(rng.random(values.shape) - 0.5)
        return self.confined(values + step * some_cells(rng, *values.shape)).reshape(batch.shape)

    def confined(self, batch: Array) -> Array:
        return super().confined(np.floor(batch + 0.5))

    def strategy(self, shape: Shape) -> SearchStrategy[Array]:
        from hypothesis import strategies
        from hypothesis.extra.numpy import arrays

        entries = strategies.integers(int(self.low), int(self.high)).map(float)
        return arrays(float, shape, elements=entries)

    def rationalise(self, floats: Array) -> Array:
        return super().rationalise(self.confined(floats))

    def check(self, name: str, fractions: Array) -> None:
        super().check(name, fractions)
        for index, x in np.ndenumerate(fractions):
            if x != math.floor(x):
                raise InvalidInput(f"{place(name, index)} is {x}, which is no integer.")

    def simple_cells(self, cell: Fraction) -> Iterator[Fraction]:
        plainest = self._clip(Fraction(0))
        room = int(cell - plainest)
        yield from (self._clip(Fraction(x)) for x in (0, 1, -1, -cell))
        yield from (cell - math.trunc(room / 2**k) for k in range(1, room.bit_length()))

    def wrap(self, values: Array) -> Array | int:
        if isinstance(values, Symbolic):
            return cast(Array, values.operation("nearest integers", values))
        if is_float(values):
            return _as_integers(self.confined(values))
        return _as_integers(entrywise(lambda x: math.floor(x + _HALF), values))

    def given(self, name: str, entries: Entries) -> Array | int:
        """Return integers that were typed, as the claim receives them, or raise `InvalidInput`."""
        fractions = read_numbers(name, entries, np.shape(cast(Array, entries)))
        self.check(name, fractions)
        return self.wrap(fractions)

    def __str__(self) -> str:
        return self._call(self.low, self.high, name="Integers")


class Picks(Simplex):
    """One option for each entry, held as a row with a 1 in that option's place.

    The number of options can then be a size. Any other row stands for its first greatest entry.
    """

    @abstractmethod
    def _members(self, places: Array) -> Array:
        """Return what the claim receives for the options in these places."""

    def _places(self, name: str, members: Array, count: int) -> Array:
        """Return the places of members that were typed or stored, among so many options."""
        options, places = to_float(self.listed(count)), np.zeros(members.shape, dtype=int)
        for index, x in np.ndenumerate(members):
            found = np.flatnonzero(np.isclose(options, to_float(x), rtol=_SAME, atol=0))
            if not found.size:
                raise InvalidInput(f"{place(name, index)} is {x}, which is outside {self}.")
            places[index] = found[0]
        return places

    def listed(self, count: int) -> Array:
        """Return so many options in their order, as they are stored."""
        return self._members(np.arange(count))

    def sample(self, rng: Rng, shape: Shape) -> Array:
        """Draw each table's entries evenly, or mostly alike."""
        tables = (shape[0], *[1] * (len(shape) - 2))
        share = np.minimum(2 * rng.random(tables), 1)
        usual, own = (rng.integers(shape[-1], size=x) for x in (tables, shape[:-1]))
        return _rows(np.where(rng.random(shape[:-1]) < share, own, usual), shape[-1])

    def mutate(self, rng: Rng, batch: Array) -> Array:
        places, count = batch.argmax(axis=-1).reshape(len(batch), -1), batch.shape[-1]
        moved = (places + rng.integers(1, max(count, 2), places.shape)) % count
        if rng.random() < 0.25:
            moved = rng.permuted(places, axis=1) if places.shape[1] > 1 else moved
        chosen = np.where(some_cells(rng, *places.shape), moved, places)
        return _rows(chosen.reshape(batch.shape[:-1]), count)

    def confined(self, batch: Array) -> Array:
        return _rows(batch.argmax(axis=-1), batch.shape[-1])

    def strategy(self, shape: Shape) -> SearchStrategy[Array]:
        from hypothesis import strategies
        from hypothesis.extra.numpy import arrays

        places = arrays(int, shape[:-1], elements=strategies.integers(0, shape[-1] - 1))
        return places.map(lambda x: _rows(x, shape[-1]))

    def rationalise(self, floats: Array) -> Array:
        return entrywise(Fraction, self.confined(floats))

    def check(self, name: str, fractions: Array) -> None:
        super().check(name, fractions)
        if any(x not in (0, 1) for x in fractions.flat):
            raise InvalidInput(f"{name} is a blend of members of {self}, and not one of them.")

    def rounded(self, fractions: Array, denominator: int) -> Array:
        return fractions

    def simple_cells(self, cell: Array) -> Iterator[Array]:
        return unit_vectors(cell)

    def without(self, fractions: Array, axis: int, index: int) -> Array:
        return self.rationalise(np.delete(fractions, index, axis))

    def read(self, name: str, entries: object, shape: Shape) -> Array:
        places = self._places(name, read_numbers(name, entries, shape[:-1]), shape[-1])
        return self.rationalise(_rows(places, shape[-1]))

    def given(self, name: str, entries: Array, sizes: Mapping[str, object]) -> Array | int:
        """Return members that were typed, as the claim receives them, or raise `InvalidInput`.

        They may also come as rows, which is how a family is exported.
        """
        if np.ndim(entries) == len(self.axes):
            return self.wrap(entries)
        size, offset = self.named_axes[-1]
        count = offset + (int(read_number(size, sizes.get(size))) if size else 0)
        return self.wrap(lift(self.read(name, entries, (*np.shape(entries), count))))

    def write(self, fractions: Array) -> object:
        return write_numbers(self._members(np.argmax(fractions, axis=-1)))

    def wrap(self, values: Array) -> Array | int:
        return _as_integers(self._members(np.argmax(values, axis=-1)))


def _rows(places: Array, count: int) -> Array:
    return cast(Array, (np.asarray(places)[..., None] == np.arange(count)).astype(float))


class _UpToASize(Picks):
    def __init__(self, low: int, high: str, shape: tuple[Axis, ...]) -> None:
        size, offset = read_axis(high)
        super().__init__(*shape, f"{size}{offset - low + 1:+}".removesuffix("+0"))
        self._ends = low, high

    def _members(self, places: Array) -> Array:
        return places + self._ends[0] if self._ends[0] else places

    def __str__(self) -> str:
        return f"Integers({', '.join(map(repr, (*self._ends, *self.axes[:-1])))})"


def Integers(low: int, high: int | str, *shape: Axis) -> Table:
    """Integers from `low` to `high`, both included. With no shape, one integer.

    `high` may name a size: `Integers(0, "A-1", "S")` is an action for each state.
    """
    names_a_size = isinstance(high, str) and read_axis(high)[0] is not None
    for end in (low,) if names_a_size else (low, high):
        if not isinstance(end, Integral) or abs(int(end)) > _LARGEST_END:
            raise InvalidInput(
                "The ends of Integers are whole numbers of at most 1e12, or for the upper one "
                f"a size such as 'A-1'; {end!r} is neither."
            )
    if isinstance(high, str):
        return _UpToASize(int(low), high, shape)
    if low > high:
        raise InvalidInput(f"Integers({low}, {high}) is empty: give the smaller end first.")
    return Whole(low, high, *shape)


class _Numbers(Picks):
    def __init__(self, options: list[Real], shape: tuple[Axis, ...]) -> None:
        super().__init__(*shape, len(options))
        self._options, self._are_whole = options, all(isinstance(x, Integral) for x in options)
        self._floats = to_float(np.array(options, dtype=object))
        ranked = np.sort(self._floats)
        if np.isclose(ranked[1:], ranked[:-1], rtol=2 * _SAME, atol=0).any():
            raise InvalidInput(f"{self} lists one number twice.")

    def _members(self, places: Array) -> Array:
        """Return the options as they are stored: as typed, or else to 14 digits."""
        short = [_typed(x) or Fraction(f"{x:.14g}") for x in self._floats]
        return np.asarray(np.array(short, dtype=object)[places])

    def wrap(self, values: Array) -> Array | int:
        places = np.argmax(values, axis=-1)
        if self._are_whole:
            options = np.array(self._options, dtype=int)
        else:
            options = self._floats if is_float(values) else entrywise(_exact, self._options)
        if isinstance(places, Symbolic):
            return cast(Array, places.operation("array", options))[cast(Array, places)]
        return _as_integers(options[places]) if self._are_whole else cast(Array, options[places])

    def __str__(self) -> str:
        options = ", ".join(f"{x:.12g}" for x in self._floats)
        return f"Choice({', '.join([f'[{options}]', *map(repr, self.axes[:-1])])})"


def _typed(number: float) -> Fraction | None:
    """Return the fraction that a float was typed as, or None if it has been rounded."""
    fraction = as_written(number)
    return fraction if float(f"{number:.10g}") == number or fraction.denominator < 10**6 else None


def _exact(option: Real) -> Exact:
    if isinstance(option, float | np.floating) and _typed(option) is None:
        raise Undecided(f"the option {option!r} has been rounded; compute it inside the claim")
    return option if isinstance(option, Exact) else Exact(as_written(option))


def _is_a_number(x: object) -> bool:
    is_real = isinstance(x, Real | Exact) and not isinstance(x, bool)
    return is_real and math.isfinite(to_float(np.array(x, dtype=object)))


def Choice(options: Iterable[object], *shape: Axis) -> Table | Composite:
    """One of the options, or an array of them: `Choice([-1, 1], "n")` is n signs.

    `Choice([False, True], "S")` is a set of states, as a mask. Other options that are not all
    finite numbers, such as names or functions, take no shape. A witness then gives the `position`
    of the one that was chosen, from 0.
    """
    if not isinstance(options, list | tuple | range | np.ndarray):
        raise InvalidInput(f"Choice takes a list, as in Choice([-1, 1]), and not {options!r:.40}.")
    if not 0 < len(options) <= _MOST_OPTIONS:
        raise InvalidInput(f"Choice takes 1 to {_MOST_OPTIONS:,} options, not {len(options):,}.")
    listed = list(options)
    if all(map(_is_a_number, listed)):
        return _Numbers(cast(list[Real], listed), shape)
    if shape and all(isinstance(x, bool | np.bool_) for x in listed):
        flags = Whole(int(all(listed)), int(any(listed)), *shape)
        return Composite(lambda is_true: is_true == 1, {"is_true": flags})
    if shape:
        raise InvalidInput(
            "A Choice with a shape takes options that are finite numbers, or False and True. "
            "For others, choose their positions with Integers."
        )
    return Composite(lambda position: listed[position], {"position": Whole(0, len(listed) - 1)})


class Partitions(Picks):
    """A partition of so many items, as the block of each: `Partitions("S")` aggregates states.

    Blocks are numbered from 0 in the order of their first items, so none is empty, and there are
    `labels.max() + 1` of them. `blocks` is the most that there may be.
    """

    def __init__(self, items: Axis, *, blocks: Axis | None = None) -> None:
        super().__init__(items, items if blocks is None else blocks)

    def _members(self, places: Array) -> Array:
        if not places.shape[-1]:
            return places
        first = np.argmax(places[..., :, None] == places[..., None, :], axis=-1)
        items = np.arange(places.shape[-1])
        opened_earlier = (first == items)[..., None, :] & (items < first[..., None])
        return cast(Array, opened_earlier.sum(axis=-1))

    def listed(self, count: int) -> Array:
        return np.arange(count)

    def __str__(self) -> str:
        items, blocks = self.axes
        return f"Partitions({items!r}{'' if blocks == items else f', blocks={blocks!r}'})"
