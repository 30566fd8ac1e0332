"""Many families of one layout at once, each as its entries' places in their menus."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from instances.arithmetic import Array, entrywise
from instances.domains import Case, Simplex, Sizes, Space
from instances.domains.base import Rng, Shape
from instances.domains.discrete import Picks
from verify.claims.templates import BANDS, Layout, Listing, Template, scaled
from verify.engine.evaluating.limits.routes import scaling_of
from verify.engine.searching.families.menus import Menu

_PURE = 0.5
"""The share of starts in which every table is pure, as the hardest instances often are."""
_MOVES = (*["redraw"] * 3, *["near"] * 3, "copy", "partner", *["vertex"] * 3)


class Population:
    """What a `Climber` needs of a space, for families. A batch has a leading axis of them."""

    def __init__(self, space: Space, layout: Layout, menus: Mapping[str, Menu]) -> None:
        self.layout, self.menus, self.tables = layout, menus, space.tables
        self._shapes = {name: layout.listed_shape(x.axes) for name, x in self.tables.items()}
        counts = {name: math.prod(shape) for name, shape in self._shapes.items()}
        self._movable = [x for x in counts if counts[x] and len(menus[x].entries) > 1]
        weights = np.cumsum([math.sqrt(counts[name]) for name in self._movable])
        self._totals = weights[:-1] / weights[-1] if self._movable else weights
        self._partners = {
            name: [
                other
                for other in self._movable
                if other != name and self._shapes[other] == self._shapes[name]
                if menus[other].entries == menus[name].entries
            ]
            for name in self._movable
        }
        self._expander = functools.cache(
            lambda name, n: layout.expander(
                self.tables[name].axes, scaling_of(self.tables[name]), n
            )
        )

    def map(self, function: Callable[[Array], Any], case: Case) -> Case:
        return {name: np.asarray(function(case[name])) for name in self.tables}

    def select(self, batch: Case, index: Any) -> Case:
        return self.map(lambda places: places[index], batch)

    def join(self, first: Case, second: Case) -> Case:
        return {name: np.concatenate([first[name], second[name]]) for name in self.tables}

    def sample(self, rng: Rng, sizes: Sizes, count: int) -> Case:
        is_pure = rng.random(count) < (_PURE if self.layout.growing else _PURE / 2)
        batch = {x: self._drawn(rng, x, (count, *y), is_pure) for x, y in self._shapes.items()}
        for name, partners in self._partners.items():
            # Perturbation bounds are tight where two inputs of one kind nearly agree.
            before = self._movable[: self._movable.index(name)]
            if earlier := [x for x in partners if x in before]:
                is_copy = _cases(rng, count, 0.5, self._shapes[name])
                copied = np.where(is_copy, batch[earlier[0]], batch[name])
                batch[name] = self._moved(rng, batch | {name: copied}, name)
        return self._with_weight(rng, batch)

    def _with_weight(self, rng: Rng, batch: Case) -> Case:
        """Put a weight of 1 somewhere in each row of a simplex that has none."""
        for name, places in batch.items():
            if isinstance(self.tables[name], Simplex) and places.size:
                empty = ~self.menus[name].values(0.5)[places].any(axis=-1, keepdims=True)
                if empty.any():
                    column = np.arange(places.shape[-1]) == rng.integers(places.shape[-1])
                    batch[name] = np.where(empty & column, self.menus[name].place(1), places)
        return batch

    def _drawn(self, rng: Rng, name: str, shape: Shape, is_pure: Array) -> Array:
        """Draw tables, some of them level along some axes, and most of a simplex's at vertices.

        A pure one has only the ends of its range, or only vertices.
        """
        menu, is_pure = self.menus[name], is_pure.reshape(-1, *[1] * (len(shape) - 1))
        places = menu.draw(rng, shape)
        if not places.size:
            return places
        if isinstance(self.tables[name], Simplex):
            at_vertices = _cases(rng, shape[0], 0.5, shape[1:]) | is_pure
            places = np.where(at_vertices, self._vertices(rng, name, shape, is_pure), places)
        elif len(shape) > 1 and menu.shape[0] > 1:
            places = np.where(is_pure, menu.place(1) * rng.integers(2, size=shape), places)
        for axis in range(1, len(shape) - self.tables[name].cell_rank):
            chance = 0.35 if axis - 1 in self.layout.growing_axes(self.tables[name].axes) else 0.15
            level = _cases(rng, shape[0], chance, shape[1:])
            places = np.where(level, places.take([0], axis), places)
        return places

    def _vertices(self, rng: Rng, name: str, shape: Shape, is_pure: Array | bool = False) -> Array:
        """Return rows with a weight of 1 in one place, and some with a second weight."""
        menu, columns, rows = self.menus[name], np.arange(shape[-1]), (*shape[:-1], 1)
        is_walk = self.layout.band(self.tables[name].axes)[1:] == [len(shape) - 2]
        first = shape[-1] - len(BANDS) if is_walk and rng.random() < 0.8 else 0
        main, second = (columns == rng.integers(first, shape[-1], size=rows) for _ in range(2))
        weights = np.where(rng.random(rows) < 0.7, menu.near(rng, np.zeros(rows, int)), 0)
        has_second = second & (rng.random(rows) < 0.4) & np.logical_not(is_pure)
        return np.where(main, menu.place(1), np.where(has_second, weights, 0))

    def mutate(self, rng: Rng, batch: Case) -> Case:
        changed = dict(batch)
        for _ in range(rng.geometric(0.55) if self._movable else 0):
            name = self._movable[np.searchsorted(self._totals, rng.random())]
            old, changed[name] = changed[name], self._moved(rng, changed, name)
            if self._partners[name] and rng.random() < 0.4:  # like tables move together
                other = self._partners[name][rng.integers(len(self._partners[name]))]
                changed[other] = np.where(changed[name] != old, changed[name], changed[other])
        return self._with_weight(rng, changed)

    def extrapolate(self, rng: Rng, earlier: Case, batch: Case) -> Case:
        """Mutate the batch, since a menu has no direction in which to go on."""
        return self.mutate(rng, batch)

    def _moved(self, rng: Rng, batch: Case, name: str) -> Array:
        old: Array = batch[name]
        menu, move = self.menus[name], _MOVES[rng.integers(len(_MOVES))]
        count, shape = len(old), old.shape[1:]
        is_simplex = isinstance(self.tables[name], Simplex)
        if move == "vertex" and is_simplex:
            new = self._vertices(rng, name, (count, *[1] * (len(shape) - 1), shape[-1]))
            return np.where(_stroke(rng, count, shape[:-1])[..., None], new, old)
        if move == "partner" and self._partners[name]:
            other: Array = batch[self._partners[name][rng.integers(len(self._partners[name]))]]
            return np.where(_stroke(rng, count, shape, whole=0.7), other, old)
        if move == "copy" and shape:
            axis = int(rng.integers(1, old.ndim))
            new = old.take(rng.permutation(old.shape[axis]), axis)
            return np.where(_stroke(rng, count, shape, whole=0.5), new, old)
        single = (count, *[1] * len(shape))
        new = menu.near(rng, old) if move == "near" else menu.draw(rng, single)
        return np.where(_stroke(rng, count, shape), new, old)

    def cases(self, batch: Case, t: float, n: int) -> Case:
        """Return the batch's cases in floats, at t and with n for the growing sizes."""
        cases: Case = self.layout.sizes_at(n)
        for name, table in self.tables.items():
            values = self.menus[name].values(t)[batch[name]]
            if self.layout.growing_axes(table.axes):
                cases[name] = self._expander(name, n)(values.reshape(len(values), -1))
            else:
                cases[name] = scaled(values, scaling_of(table))
        return cases

    def ugliness(self, batch: Case) -> Array | int:
        """Return, for each family, about how many of its entries move."""
        each = (self.menus[name].ugliness[places] for name, places in batch.items())
        return sum(x.reshape(len(x), -1).sum(axis=1) for x in each)

    def plainer(self, case: Case) -> list[Case]:
        """List the families that differ from one in a single entry, which is plainer."""
        found = []
        for name in self._movable:
            menu = self.menus[name]
            for index, place in np.ndenumerate(case[name]):
                anchor, step, power = np.unravel_index(place, menu.shape)
                others = (0, 0, 0), (1, 0, 0), (anchor, 0, 0), (anchor, step, 0), (anchor, 1, power)
                for other in np.ravel_multi_index(tuple(np.transpose(others)), menu.shape, "clip"):
                    if menu.ugliness[other] < menu.ugliness[place]:
                        found.append(case | {name: np.array(case[name])})
                        found[-1][name][index] = other
        return found

    def rescaled(self, case: Case) -> list[Case]:
        """List the families in which one entry has another step or power; the scalars' first."""
        found = []
        for name in sorted(self._movable, key=lambda x: case[x].size):
            menu = self.menus[name]
            for index, place in np.ndenumerate(case[name]):
                first = menu.place(int(np.unravel_index(place, menu.shape)[0]))
                others = {menu.entries[x]: x for x in range(first, first + menu.place(1))}
                for other in others.values() if menu.moves[place] or not index else ():
                    found.append(case | {name: np.array(case[name])})
                    found[-1][name][index] = other
        return found

    def template(self, case: Case) -> Template:
        """Return one family in the form in which it is judged and stored."""

        def listing(name: str) -> Listing:
            texts = entrywise(lambda place: str(self.menus[name].entries[place]), case[name])
            entries, table = np.asarray(texts, dtype=object).tolist(), self.tables[name]
            picks = str(table) if isinstance(table, Picks) else None
            return Listing(axes=table.axes, scaling=scaling_of(table), entries=entries, picks=picks)

        return Template(**dict(self.layout), tables={name: listing(name) for name in self.tables})


def _cases(rng: Rng, count: int, chance: float, shape: Shape) -> Array:
    """Return a mask that takes whole tables of this shape."""
    return rng.random((count, *[1] * len(shape))) < chance


def _stroke(rng: Rng, count: int, shape: Shape, whole: float = 0.25) -> Array:
    """Return a mask that takes, along each axis, one position or all of them."""
    mask = np.ones((count, *[1] * len(shape)), dtype=bool)
    for positions in np.indices(shape, sparse=True):
        chosen = positions == rng.integers(positions.size, size=(count, *[1] * len(shape)))
        mask = mask & (chosen | _cases(rng, count, whole, shape))
    return mask
