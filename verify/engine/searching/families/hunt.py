"""Climbing on log(lhs / rhs) over the families of one layout, at one small t."""

import functools
import itertools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case
from instances.domains.base import Rng
from verify.claims import SearchedClaim
from verify.engine.evaluating.batching import Batched, batched
from verify.engine.evaluating.floats import Scale, score_batch
from verify.engine.evaluating.metering import Cost, TooCostly, fits_in_memory, limited, metered
from verify.engine.searching.climbing import Climber, Objective
from verify.engine.searching.families.population import Population

FINE = Scale(damping=1e-3, floor=1e-13)
"""Along a family both sides may be tiny, and still mean something."""
_NUDGE, _NOISE = 1.00137, 0.02
"""A ratio that moves so much when t is nudged is rounding."""
_PRICE_OF_AN_ENTRY = 0.015
_GAIN = 0.05
_CHECKED = 16
_MOST_WORK = 30_000
"""For one case. A dearer one gets a larger t."""
_MOST_ENTRIES = 300_000
_OVERHEAD = 500
_WIDEST, _MOST_STARTS = 64, 2_048
_LARGEST_TRACED = 16
_TRACING_A_STEP = 180
_ON_TIDYING = 12_000
_FEW_ENTRIES = 200
"""With more, a batch gains too little to pay for a dear trace."""
_PROBES = 4
_METERED_CALLS = 16
"""One call in so many is metered, unless costs have been seen to vary."""


class Place(NamedTuple):
    """Where families are scored: at t, and with n for their growing sizes."""

    t: float
    n: int

    @classmethod
    def at(cls, n: int) -> "Place":
        return cls(1 / n, n)


class End(NamedTuple):
    """Where one climb ended."""

    population: Population
    family: Case
    place: Place
    score: float


@dataclass
class Hunter:
    """Climbs for one claim, which share an account of work, in the meter's units."""

    claim: SearchedClaim
    rng: Rng
    allowance: float
    """About how much work there will be in all."""
    work: float = 0
    cases: int = 0
    hopeless: list[End] = field(default_factory=list)
    """A few families whose right side seemed not to be positive, where the left was."""
    _costs: dict[object, Cost | None] = field(default_factory=dict)
    _traced: set[object] = field(default_factory=set)
    _calls: int = 0
    _varies: bool = False

    def cost(self, population: Population, place: Place) -> Cost | None:
        """Return what one case costs by the claim's own function, or None if that is too much."""
        if (key := _key(population, place)) not in self._costs:
            batch = population.sample(self.rng, {}, _PROBES)
            work = self.work
            # The first run fills caches that another claim may have filled already.
            for _ in range(2):
                if self._costs.get(key, True):
                    self._costs[key], self.work = Cost(), work
                    with np.errstate(all="ignore"):
                        self._in_turn(population, batch, _PROBES, place, is_metered=True)
        return self._costs[key]

    def _ratios(
        self, population: Population, batch: Case, count: int, place: Place, *, in_turn: bool
    ) -> Array:
        cases = population.cases(batch, *place)
        scores = score_batch(self.claim, cases, count, FINE, in_turn=in_turn)
        hopeless = np.flatnonzero((scores.ratio == -math.inf) & (scores.excess > 0.9))
        if len(hopeless) and len(self.hopeless) < _PROBES:
            self.hopeless.append(End(population, population.select(batch, hopeless[0]), place, 0))
        return scores.ratio

    def _in_turn(
        self, population: Population, batch: Case, count: int, place: Place, *, is_metered: bool
    ) -> Array:
        """Return the ratios by the claim's own function, and keep its cost up to date."""
        if (known := self._costs[key := _key(population, place)]) is None:
            return np.zeros(count)
        try:
            with (metered if is_metered else limited)(_MOST_WORK * min(count, 32)) as cost:
                ratios = self._ratios(population, batch, count, place, in_turn=True)
        except TooCostly:
            self._costs[key], ratios = None, np.zeros(count)
        if cost is None:
            return ratios
        self._varies |= cost.work / count > max(3 * known.work, 2_000)
        known.work = max(known.work, cost.work / count)
        known.largest = known.largest or cost.largest
        self.work += cost.work
        return ratios

    @functools.cached_property
    def _price_of_a_trace(self) -> float:
        program = batched(self.claim.scaled[0] if self.claim.scaled else self.claim)
        return _TRACING_A_STEP * program.length if isinstance(program, Batched) else math.inf

    @property
    def _is_worth_tracing(self) -> bool:
        return 8 * self._price_of_a_trace < self.allowance

    @property
    def spares_shapes(self) -> bool:
        """Whether each new shape costs a trace that is no small part of all the work."""
        return self._is_worth_tracing and 40 * self._price_of_a_trace > self.allowance

    def _price_of_a_batch(self, population: Population, place: Place, count: int) -> float:
        """Return the work of so many cases through the graph; infinity if there is none."""
        sizes = population.layout.sizes_at(place.n)
        is_traced = self._is_worth_tracing and place.n <= _LARGEST_TRACED
        is_traced &= not self.spares_shapes or self.claim.space.entries(sizes) <= _FEW_ENTRIES
        program = batched(self.claim, sizes) if is_traced else None
        if not isinstance(program, Batched):
            return math.inf
        if (key := tuple(sizes.items())) not in self._traced:
            self._traced.add(key)
            self.work += 5_000 + _TRACING_A_STEP * program.length
        return 100 + program.length * (4 + count / 60) + program.entries * count / 180

    def _prices(self, population: Population, place: Place, count: int) -> tuple[float, float]:
        """Return the work of so many cases in turn, and that of them as a batch."""
        if (cost := self.cost(population, place)) is None:
            return _MOST_WORK, math.inf
        return count * (20 + cost.work / 2), self._price_of_a_batch(population, place, count)

    def log_ratios(self, population: Population, batch: Case, count: int, place: Place) -> Array:
        """Return log(lhs / rhs) for each family; minus infinity where it has none."""
        in_turn, together = self._prices(population, place, count)
        self.work += _OVERHEAD + min(in_turn, together)
        with np.errstate(all="ignore"):
            if count > 1 and together < in_turn:
                ratios = self._ratios(population, batch, count, place, in_turn=False)
            else:
                self._calls += 1
                is_metered = self._varies or self._calls % _METERED_CALLS == 0
                ratios = self._in_turn(population, batch, count, place, is_metered=is_metered)
            self.cases += int((ratios > -math.inf).sum())
            return np.where((ratios > 0) & (ratios < math.inf), np.log(ratios), -math.inf)

    def _widest(self, population: Population, place: Place, work: float) -> int:
        """Return how many cases, as a power of 2, can be scored for this much work."""
        entries = self.claim.space.entries(population.layout.sizes_at(place.n))
        counts = (2**k for k in range(10, 2, -1) if entries * 2**k <= _MOST_ENTRIES)
        return next((x for x in counts if min(self._prices(population, place, x)) <= work), 4)

    def further(self, end: End) -> list[float]:
        """Return a family's log ratios from half the size that was searched to four times it."""
        population, logs, reached = end.population, list[float](), list[tuple[int, int]]()
        batch = population.map(lambda x: np.asarray(x)[None], end.family)
        for n in (end.place.n // 2, end.place.n, 2 * end.place.n, 4 * end.place.n):
            entries = self.claim.space.entries(population.layout.sizes_at(n))
            if entries > _MOST_ENTRIES or not fits_in_memory(reached, n):
                break
            try:
                with np.errstate(all="ignore"), metered(_MOST_WORK) as cost:
                    cases = population.cases(batch, *Place.at(n))
                    (ratio,) = score_batch(self.claim, cases, 1, FINE, in_turn=True).ratio
            except TooCostly:
                break
            reached.append((n, cost.largest))
            logs += [math.log(ratio)] if 0 < ratio < math.inf else []
        return logs

    def _objective(self, population: Population, place: Place, earlier: Place | None) -> Objective:
        best = -math.inf

        def objective(batch: Case, count: int) -> Array:
            nonlocal best
            scores = logs = self.log_ratios(population, batch, count, place)
            if earlier is not None:
                rise = logs - self.log_ratios(population, batch, count, earlier)
                steepest = 2 * math.log(earlier.t / place.t)
                scores = logs + 2 * np.clip(np.nan_to_num(rise, posinf=0), 0, steepest)
            scores = scores - _PRICE_OF_AN_ENTRY * population.ugliness(batch)
            leaders = np.argsort(-scores)[: int((scores > best + _GAIN).sum())]
            if len(checked := leaders[:_CHECKED]):
                chosen, nudged = population.select(batch, checked), Place(place.t * _NUDGE, place.n)
                again = self.log_ratios(population, chosen, len(checked), nudged)
                scores[checked[~(abs(again - logs[checked]) < _NOISE)]] = -math.inf
                scores[leaders[_CHECKED:]] = -math.inf
                best = max(best, scores.max())
            return scores

        return objective

    def climb(
        self,
        population: Population,
        place: Place,
        work: float,
        *,
        earlier: Place | None = None,
        start: Case | None = None,
    ) -> End:
        """Climb until the gains stop or this much work is done, of which a third is on starts.

        With an `earlier` place, the rise since there counts too: a large constant has none.
        """
        alone, together = self._prices(population, place, 8)
        limit = self.work + work  # after any trace, which is no part of this climb
        # The steps of a graph cost as much for a few cases as for many.
        width = self._widest(population, place, 1.5 * together if together < 2 * alone else 0)
        width = min(width, _WIDEST)
        climber = Climber(population, self._objective(population, place, earlier), self.rng, width)
        with np.errstate(all="ignore"):
            if start is not None:
                climb = climber.start_at(start)
            elif not population.tables:
                climb = climber.start({}, 1)
            else:
                count = self._widest(population, place, work / 3)
                price = min(self._prices(population, place, count))
                repeats = min(work / 3 / price, _MOST_STARTS / count)
                starts = [climber.start({}, count) for _ in range(max(1, round(repeats)))]
                climb = max(starts, key=lambda each: each.best)
            mark, idle = climb.best, 0
            while population.tables and idle < 10 + 200 // width and self.work < limit:
                climber.step(climb)
                mark, idle = (climb.best, 0) if climb.best > mark + _GAIN else (mark, idle + 1)
        return End(population, climber.leader(climb), place, climb.best)

    def _of_each(self, end: End, families: list[Case]) -> Array:
        batch = {name: np.stack([each[name] for each in families]) for name in end.family}
        return self.log_ratios(end.population, batch, len(families), end.place)

    def rescaled(self, end: End, place: Place, work: float) -> End:
        """Change how fast one entry moves at a time, for as long as that gains at another place."""
        limit, there = self.work + work, end._replace(place=place)
        while self.work < limit:
            families = [there.family, *end.population.rescaled(there.family)]
            logs = self._of_each(there, families[: self._widest(end.population, place, work / 2)])
            if not logs.max() > logs[0] + _GAIN:
                break
            there = there._replace(family=families[logs.argmax()])
        return end._replace(family=there.family)

    def plainer(self, end: End, loss: float) -> list[End]:
        """List plainer families whose log ratio is at most `loss` less, the plainest first.

        They differ from it in one entry, or in many of those entries at once.
        """
        singles = end.population.plainer(end.family)
        most = self._widest(end.population, end.place, _ON_TIDYING)
        singles = [singles[k] for k in sorted(self.rng.permutation(len(singles))[:most])]
        own, *logs = self._of_each(end, [end.family, *singles])
        singles = [
            singles[k] for k in np.argsort(logs, kind="stable")[::-1] if logs[k] > own - loss
        ]
        counts = sorted({len(singles) >> k for k in range(4)} - {0, 1}, reverse=True)
        merged = [_merged(end.family, singles[:count]) for count in counts]
        kept = self._of_each(end, merged) > own - loss if merged else []
        return [end._replace(family=x) for x in (*itertools.compress(merged, kept), *singles)]


def _merged(family: Case, changed: list[Case]) -> Case:
    """Return a family with all these changes made; of two in one entry, the earlier."""
    merged = dict(family)
    for other in reversed(changed):
        merged = {x: np.where(other[x] != family[x], other[x], merged[x]) for x in family}
    return merged


def _key(population: Population, place: Place) -> object:
    return round(math.log2(place.t)), *population.layout.sizes_at(place.n).items()
