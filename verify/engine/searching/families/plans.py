"""Which layouts are searched, in which order, and at what t."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from instances.domains import Box, Size
from verify.claims.templates import Layout, Pattern
from verify.engine.evaluating.certify import exact_space
from verify.engine.evaluating.metering import fits_in_memory
from verify.engine.evaluating.tracing import Untraceable, trace
from verify.engine.searching.families.hunt import End, Hunter, Place
from verify.engine.searching.families.menus import (
    ON_CURVES,
    ON_NUMBERS,
    ON_TABLES,
    Powers,
    menu_at_the_limit,
    menu_for,
)
from verify.engine.searching.families.population import Population

_SMALL_T = (1e-4, 1e-4, 1e-3, 1e-4, 1e-5, 1e-2)
"""Taken in turn. A larger t has less rounding, and a smaller one outgrows larger constants."""
_TOWARDS_THE_USUAL_SIZE = (4, 6, 8, 12, 16)
FREE_SIZE = 4096
"""For a size that is only a number, and costs nothing."""
_FURTHEST = Place.at(2**32)
"""Any further, and a side as small as n^(-5/4) would be lost below the floor of a ratio."""
_PATTERNS: tuple[Pattern, ...] = ("parity", "halves", "ends")
"""Each has the level families among its own."""
_BANDED: dict[Pattern, float] = {"constant": 0, "parity": 0.5, "halves": 0.3, "ends": 0.8}
_ON_A_PLAN, _ON_A_CURVE, _ON_A_TEMPLATE = 2_000, 90_000, 400_000


class Planner:
    """Starts one climb after another, for as long as it is asked."""

    def __init__(self, hunter: Hunter) -> None:
        self._hunter, self._rng, self._space = hunter, hunter.rng, exact_space(hunter.claim)
        self._openings = hunter.claim.openings(self._space)

    def _small(self, size: Size) -> int:
        """Draw a small size. One state or action seldom shows anything."""
        if self._rng.random() < 0.08:
            return min(size.sample(self._rng), size.low + 8)
        chances = (0.6, 0.35, 0.05) if size.low > 1 else (0.3, 0.55, 0.15)
        return min(size.low + int(self._rng.choice(3, p=chances)), size.high)

    def _layout(self, growing: Sequence[str], pattern: Pattern, *, is_first: bool) -> Layout:
        is_first = is_first or (self._hunter.spares_shapes and self._rng.random() < 0.85)
        fixed = {
            name: min(max(size.low, 2), size.high) if is_first else self._small(size)
            for name, size in self._space.sizes.items()
            if name not in growing
        }
        return Layout(sizes=fixed, growing=list(growing), pattern=pattern)

    def _population(
        self, layout: Layout, powers: Powers, pinned: tuple[str, bool] | None, *, is_opened: bool
    ) -> Population:
        """`pinned` names a Box, and says whether it is its upper end that it tends to."""
        below, above = (self._openings.below, self._openings.above) if is_opened else ({}, {})
        tables = self._space.tables
        menus = {
            x: menu_for(table, below.get(x), above.get(x), powers) for x, table in tables.items()
        }
        if pinned is not None and isinstance(box := tables[pinned[0]], Box):
            name, upwards = pinned
            menus[name] = menu_at_the_limit(
                box, (above if upwards else below)[name], upwards=upwards
            )
        return Population(self._space, layout, menus)

    def curves(self, work: float) -> Iterator[End]:
        """Climb at fixed shapes: thrice to each opened end, for once that all are left closed."""
        hunter, limit = self._hunter, self._hunter.work + work
        ends = [(x, True) for x in self._openings.above]
        ends += [(x, False) for x in self._openings.below]
        pins = itertools.cycle([*ends, *ends, None, *ends])
        for turn, pinned in enumerate(pins if self._space.tables else ()):
            if hunter.work >= limit:
                return
            layout = self._layout((), "constant", is_first=turn == 0)
            population = self._population(layout, ON_CURVES, pinned, is_opened=pinned is not None)
            places = (Place(t, 0) for t in (_SMALL_T[turn % len(_SMALL_T)], 1e-2, 1 / 16))
            if place := next((x for x in places if hunter.cost(population, x)), None):
                earlier = Place(8 * place.t, 0) if turn % 5 == 4 else None
                yield hunter.climb(population, place, _ON_A_CURVE, earlier=earlier)
            hunter.work += _ON_A_PLAN

    def _directions(self) -> list[tuple[str, ...]]:
        """List the sets of sizes that grow: each alone, and then several."""
        names = self._openings.sizes
        pairs = list(itertools.combinations(names, 2)) if len(names) == 3 else []
        return [(name,) for name in names] + [tuple(names)] * (len(names) > 1) + pairs

    def sizes(self, work: float) -> list[End]:
        """Climb with every pattern in every direction, and then as often again in the best ones."""
        hunter, limit, ends = self._hunter, self._hunter.work + work, list[End]()
        plans = list(itertools.product(_PATTERNS, self._directions()))
        share = min(work / (1.6 * len(plans) or 1), _ON_A_TEMPLATE)
        for turn, (pattern, growing) in enumerate(itertools.cycle(plans)):
            if hunter.work >= limit:
                break
            ends += self._climb_in(growing, pattern, share, is_first=turn < len(plans))
            if turn >= len(plans) - 1 and ends:
                leaders = sorted(ends, key=lambda end: -end.score)
                end = leaders[min(self._rng.geometric(0.4), len(leaders)) - 1]
                start = end.family if self._rng.random() < 0.5 else None
                ends.append(hunter.climb(end.population, end.place, share, start=start))
        return ends

    def level(self, growing: Sequence[str], work: float) -> list[End]:
        """Climb over the families that are the same all along their growing axes."""
        limit, ends = self._hunter.work + work, list[End]()
        while self._hunter.work < limit:
            ends += self._climb_in(growing, "constant", work / 2, is_first=not ends)
        return ends

    def _climb_in(
        self, growing: Sequence[str], pattern: Pattern, work: float, *, is_first: bool
    ) -> list[End]:
        self._hunter.work += _ON_A_PLAN
        layout = self._layout(growing, pattern, is_first=is_first)
        axes = [table.axes for table in self._space.tables.values()]
        layout.banded = bool(self._rng.random() < _BANDED[pattern])
        layout.banded &= any(map(layout.band, axes))
        has_tables = any(map(layout.growing_axes, axes))
        layout.pattern, powers = (pattern, ON_TABLES) if has_tables else ("constant", ON_NUMBERS)
        is_opened = is_first or self._rng.random() < 0.8
        population = self._population(layout, powers, None, is_opened=is_opened)
        if (n := self._size_to_search_at(population)) is None:
            return []
        counts_growth = not is_first and self._rng.random() < 0.5 and n // 2 >= self._least(growing)
        earlier = Place.at(n // 2) if counts_growth and not self._hunter.spares_shapes else None
        end = self._hunter.climb(population, Place.at(n), work, earlier=earlier)
        if earlier is not None:  # score it again without its rise, as the other ends are
            end = self._hunter.climb(population, end.place, 0, start=end.family)
        return [end]

    def polished(self, end: End, work: float) -> End:
        """Climb on from a family at a larger size, where t and its root are further apart."""
        n, population = end.place.n, end.population
        far = n * n if n == FREE_SIZE else 4 * n
        is_cheap = self._space.entries(population.layout.sizes_at(far)) <= 20_000
        if n not in (_TOWARDS_THE_USUAL_SIZE[-1], FREE_SIZE) or len(self._hunter.further(end)) < 4:
            return end
        place = Place.at(far if is_cheap else 2 * n)
        end = self._hunter.rescaled(end, place, work)
        found = self._hunter.climb(population, place, work / 2, start=end.family)
        end = end._replace(family=found.family) if found.score > -np.inf else end
        # Only further out still does a small power outgrow what a better coefficient gains.
        is_free = n == FREE_SIZE and is_cheap and self._has_no_long_integers(population.layout)
        is_free = is_free and self._hunter.cost(population, _FURTHEST) is not None
        return self._hunter.rescaled(end, _FURTHEST, work) if is_free else end

    def _has_no_long_integers(self, layout: Layout) -> bool:
        """Say whether it traces with its sizes open: 2**n does not, and no meter could stop it."""
        try:
            trace(self._hunter.claim, dict(layout.sizes))
        except Untraceable:
            return False
        return True

    def _least(self, growing: Sequence[str]) -> int:
        return max(4, *(self._space.sizes[name].low for name in growing))

    def _size_to_search_at(self, population: Population) -> int | None:
        """Go up in small steps, since the cost may be exponential in the size."""
        least, reached = self._least(population.layout.growing), list[tuple[int, int]]()
        steps = [n for n in _TOWARDS_THE_USUAL_SIZE if n >= least]
        works = []
        for n in steps if len(steps) > 1 else (least, 2 * least):
            is_safe = fits_in_memory(reached, n)
            if not (is_safe and (cost := self._hunter.cost(population, Place.at(n)))):
                return reached[-1][0] if reached else None
            reached.append((n, cost.largest))
            works.append(cost.work)
        is_free = reached[0][1] == reached[-1][1] and np.ptp(works) < 3
        grows = any(population.layout.growing_axes(x.axes) for x in self._space.tables.values())
        far = max(FREE_SIZE, n)
        return far if is_free and not grows and self._hunter.cost(population, Place.at(far)) else n
