"""The search for a violation: a portfolio of strategies that share one budget.

Each strategy is a generator that yields after a little work, and the one that is furthest behind
its share goes next. Budgets count evaluations and never seconds. The constants are tuned on
benchmarks/search_bounds.py, and never on benchmarks/hard.

- Climbs (40%) go uphill from deterministic, sparse and flat rows, corners, ties and points near an
  end, at several shapes. In batches they are also pulled towards a hypothesis that they miss.
- SLSQP (25%) has the hypotheses as constraints. It needs batches, an inequality, and at most 130
  entries.
- Tied tables (22%) repeat along an axis or differ only at its ends, as chains and locks do.
- Corners (7%) are all tried at the shapes that have few, and drawn at random at others.
- Growing (6%) takes the best case at one size to the next.

A strategy that does not apply leaves its share to the others.
"""

import itertools
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from instances.arithmetic import Array, aligned
from instances.domains import Case, Sizes
from verify.engine.evaluating.batching import Batched, batched
from verify.engine.evaluating.excess import ALARM
from verify.engine.searching.budgets import price_of, width_of
from verify.engine.searching.climbing import Climb, Climber
from verify.engine.searching.corners import Corners
from verify.engine.searching.examine import Examiner
from verify.engine.searching.local import MOST_VARIABLES, Ascent, Coordinates
from verify.engine.searching.tying import Tying, long_axes

Steps: TypeAlias = Iterator[None]

_CLIMBS = 8
_STARTS = 4
"""Batches of starts for each climb."""
_PROGRESS = 0.9
"""A winner is given up when two stages leave this share of its gap."""
_HEAD_START = 56
"""Generations for plain climbs alone: most false claims fall to them at once."""
_IDLE = 6
"""A tied climb is given up after so many generations without a gain."""
_MOST_SHAPES = 2_000


@dataclass
class _Strategy:
    steps: Steps
    share: float
    spent: float = 0


class Search:
    """The search for a violation of one claim. It can be paused, and taken up again."""

    def __init__(
        self,
        examiner: Examiner,
        rng: np.random.Generator,
        budget: int,
        sizes: Callable[[], Sizes] | None = None,
    ) -> None:
        """With `sizes`, only the shapes that it draws are searched."""
        self.examiner, self.rng, self.space = examiner, rng, examiner.space
        self._width = width_of(examiner.claim, exactly=examiner.exact_only)
        self._climber = Climber(self.space, self._score, rng, self._width)
        self._sizes, self._is_confined = sizes or self._ends_first(), sizes is not None
        self._shun_ties = False
        self._began, self._budget = examiner.spent, budget
        self._starts = min(_STARTS * self._width, max(budget // 4, _STARTS * _STARTS))
        """A small budget must not all go on the first shape."""
        self._leaders: dict[tuple[int, ...], tuple[float, Case]] = {}
        """The best case that a climb has reached at each shape."""
        head_start = min(budget / 4, _HEAD_START * self._width)
        self._strategies = [_Strategy(self._races(), 0.4, -head_start)]
        if self.space.tables and not examiner.exact_only:
            others = (self._ascents(), 0.25), (self._tied(), 0.22), (self._corners(), 0.07)
            self._strategies += itertools.starmap(_Strategy, (*others, (self._grown(), 0.06)))

    def _ends_first(self) -> Callable[[], Sizes]:
        ends = [self.space.largest(), self.space.smallest()]
        return lambda: ends.pop() if ends else self.space.sample_sizes(self.rng)

    def _roomy_sizes(self) -> Sizes:
        """Draw a shape for a strategy that needs room: often the largest."""
        if self._is_confined:
            return self._sizes()
        drawn, share = self.space.sample_sizes(self.rng), self.rng.choice([1, 1, 0.5, 0])
        return drawn | {x: k for x, k in self.space.largest().items() if self.rng.random() < share}

    def run(self, share: float = 1) -> None:
        """Go on until there is a witness, or this share of the budget is spent."""
        examiner, limit = self.examiner, self._began + share * self._budget
        while examiner.findings.witness is None and (before := examiner.spent) < limit:
            strategy = min(self._strategies, key=lambda each: each.spent / each.share)
            if next(strategy.steps, self) is self:
                self._strategies.remove(strategy)
            strategy.spent += max(examiner.spent - before, self._width)

    def _score(self, batch: Case, count: int) -> Array:
        scores = self.examiner.examine(batch, count)
        return np.where(abs(scores) <= ALARM, -1, scores) if self._shun_ties else scores

    def _note(self, score: float, case: Case) -> None:
        key = tuple(self.space.sizes_of(case).values())
        if score > self._leaders.get(key, (-np.inf,))[0]:
            self._leaders[key] = score, case

    def _races(self) -> Steps:
        """Climb at several shapes, which compete by successive halving."""
        while True:
            # A bound that is met trivially is a plateau: every other round walks away from ties.
            self._shun_ties = not self._shun_ties
            climbs = []
            for _ in range(_CLIMBS):
                climbs.append(self._climber.start(self._sizes(), self._starts))
                self._note(climbs[-1].best, self._climber.leader(climbs[-1]))
                yield
            while len(climbs) > 1:
                for climb in climbs:
                    yield from self._ascend(climb, generations=48 // len(climbs))
                climbs = sorted(climbs, key=lambda climb: -climb.best)[: len(climbs) // 2]
            yield from self._finish(climbs[0])

    def _finish(self, climb: Climb) -> Steps:
        """The winner goes on for as long as it closes the gap that is left."""
        gaps = [np.inf, np.inf]
        while ALARM < -climb.best < _PROGRESS * gaps[-2]:
            gaps.append(-climb.best)
            yield from self._ascend(climb, generations=32)
        # On a count that meets its bound, only drifting along the plateau can go further.
        if abs(climb.best) <= ALARM and self.examiner.counts:
            yield from self._ascend(climb, generations=_CLIMBS * 1024 // self._width)

    def _ascend(self, climb: Climb, generations: int) -> Steps:
        for _ in range(generations):
            self._climber.step(climb)
            yield
        self._note(climb.best, self._climber.leader(climb))

    def _a_leader(self) -> Case:
        ranked = sorted(self._leaders.values(), key=lambda pair: -pair[0])
        return ranked[min(self.rng.geometric(0.5), len(ranked)) - 1][1]

    def _inner_start(self) -> Case:
        """Draw a case with few ties or zeros, at which a gradient means something."""
        batch = self.space.sample(self.rng, self._roomy_sizes(), _STARTS)
        weights = self.rng.dirichlet([self.rng.choice([0.2, 1])] * _STARTS)
        return self.space.map(lambda x: (aligned(weights, x) * x).sum(axis=0), batch)

    def _ascents(self) -> Steps:
        """Run the local optimiser from fresh starts, and from where the climbs have come to."""
        examiner, claim, misses = self.examiner, self.examiner.claim, 0
        while isinstance(batched(claim), Batched) and misses < 2 * _CLIMBS:
            is_polish = self._leaders and self.rng.random() < 0.25
            start = self._a_leader() if is_polish else self._inner_start()
            coordinates = Coordinates(self.space, start)
            fits = 0 < coordinates.count <= MOST_VARIABLES
            program = batched(claim, self.space.sizes_of(start)) if fits else None
            conclusions = program.conclusions if isinstance(program, Batched) else ()
            parts = [k for k, each in enumerate(conclusions) if each.relation != "=="]
            misses = 0 if parts else misses + 1
            if parts and isinstance(program, Batched):
                ascent = Ascent(program, self.rng.choice(parts), coordinates)
                price = price_of(claim)
                end = ascent.run(most_work=self._budget * price / 4)
                examiner.spent += round(ascent.work / price)
                self._note(float(examiner.examine(end, 1)[0]), self.space.select(end, 0))
                yield

    def _tied(self) -> Steps:
        """Climb over tables that repeat along an axis; free the best of them afterwards."""
        best = -np.inf
        while long_axes(self.space, self.space.largest()):
            sizes = self._roomy_sizes()
            if long_axes(self.space, sizes):
                tying = Tying(self.space, sizes, self.rng)
                score, leader = yield from self._climb_tied(tying)
                self._note(score, leader)
                if score > best:
                    best = score
                    yield from self._ascend(self._climber.start_at(leader), _IDLE)
            yield

    def _climb_tied(self, tying: Tying) -> Generator[None, None, tuple[float, Case]]:
        def score(small: Case, count: int) -> Array:
            return self._score(tying.spread(small), count)

        climber = Climber(tying.space, score, self.rng, self._width)
        climb = climber.start({}, _STARTS * self._width)
        mark, idle = climb.best, 0
        while idle < (_IDLE if self._width > _STARTS else 5 * _IDLE):
            yield
            climber.step(climb)
            gains = climb.best > mark + (1 - _PROGRESS) * min(abs(mark), 0.1)
            mark, idle = (climb.best, 0) if gains else (mark, idle + 1)
        return climb.best, self.space.select(tying.spread(climb.elite), 0)

    def _corners(self) -> Steps:
        """Try every deterministic instance of the shapes that have few, and then some of others."""
        shapes = () if self._is_confined else itertools.islice(self.space.shapes(), _MOST_SHAPES)
        listed = sorted(shapes, key=self.space.entries)[: 4 * _CLIMBS]
        room = 0.04 * self._budget
        for corners in sorted((Corners(self.space, x) for x in listed), key=lambda x: x.count):
            if (room := room - max(corners.count, self._width)) < 0:
                break
            for batch, count in corners.batches(_STARTS * self._width):
                self.examiner.examine(batch, count)
                yield
            self.examiner.findings.exhausted.append(corners.sizes)
        while (corners := Corners(self.space, self._sizes())).exist:
            self.examiner.examine(corners.drawn(self.rng, count := _STARTS * self._width), count)
            yield

    def _grown(self) -> Steps:
        """Take a leader to the next size, with a state or step repeated, and climb from there."""
        sizes = self.space.sizes
        while not self._is_confined and any(x.low < x.high for x in sizes.values()):
            case = self._a_leader() if self._leaders else self._inner_start()
            if names := [x for x in sizes if case[x] < sizes[x].high]:
                name = names[self.rng.integers(len(names))]
                length = min(sizes[name].high, case[name] + 1 + case[name] // 4)
                starts = (self.space.resized(self.rng, case, name, length) for _ in range(_STARTS))
                climb = max(map(self._climber.start_at, starts), key=lambda each: each.best)
                yield from self._ascend(climb, _IDLE)
            yield
