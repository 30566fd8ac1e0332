"""Structured starts, then hill climbing on the relative excess.

Climbs at several shapes compete by successive halving, so most of a budget goes to the shapes on
which the claim comes closest to failing. Budgets count evaluations and never seconds. The
constants are tuned on benchmarks/search_margins.py.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case, Sizes
from verify.engine.evaluating.floats import ALARM, runs_in_batches
from verify.engine.searching.examine import Examiner

_CLIMBS = 8
_STARTS = 4
"""Batches of starts for each climb."""
_EXTRAPOLATING = 0.2
"""The share of generations that continue the climb's last steps, rather than take random ones."""
_PROGRESS = 0.9
"""A winner is given up when two stages leave this share of its gap."""


@dataclass
class _Climb:
    elite: Case
    scores: Array
    trail: list[Case] = field(default_factory=list)
    """The leaders that were overtaken, latest last."""


class Search:
    def __init__(
        self,
        examiner: Examiner,
        rng: np.random.Generator,
        budget: int,
        sizes: Callable[[], Sizes] | None = None,
    ) -> None:
        self.examiner, self.rng, self.space = examiner, rng, examiner.space
        self.width = 1 if examiner.exact_only else 128 if runs_in_batches(examiner.claim) else 4
        self._sizes = sizes or self._ends_first()
        self._shun_ties = False
        self._began, self._budget, self._steps = examiner.spent, budget, self._rounds()

    def _ends_first(self) -> Callable[[], Sizes]:
        ends = [self.space.largest(), self.space.smallest()]
        return lambda: ends.pop() if ends else self.space.sample_sizes(self.rng)

    def run(self, share: float = 1) -> None:
        """Go on until there is a witness, or this share of the budget is spent."""
        limit = self._began + share * self._budget
        while self.examiner.findings.witness is None and self.examiner.spent < limit:
            next(self._steps)

    def _rounds(self) -> Generator[None, None, None]:
        while True:
            # A bound that is met trivially is a plateau: every other round walks away from ties.
            self._shun_ties = not self._shun_ties
            climbs = []
            for _ in range(_CLIMBS):
                climbs.append(self._start())
                yield
            while len(climbs) > 1:
                for climb in climbs:
                    yield from self._ascend(climb, generations=48 // len(climbs))
                climbs = sorted(climbs, key=lambda climb: -climb.scores[0])[: len(climbs) // 2]
            yield from self._finish(climbs[0])

    def _finish(self, climb: _Climb) -> Iterator[None]:
        """The winner goes on for as long as it closes the gap that is left."""
        gaps = [np.inf, np.inf]
        while ALARM < -climb.scores[0] < _PROGRESS * gaps[-2]:
            gaps.append(-climb.scores[0])
            yield from self._ascend(climb, generations=32)

    def _score(self, batch: Case, count: int) -> Array:
        scores = self.examiner.examine(batch, count)
        return np.where(abs(scores) <= ALARM, -1, scores) if self._shun_ties else scores

    def _best(self, batch: Case, scores: Array) -> _Climb:
        order = np.argsort(-scores, kind="stable")[: max(1, self.width // 8)]
        return _Climb(self.space.select(batch, order), scores[order])

    def _start(self) -> _Climb:
        count = _STARTS * self.width
        batch = self.space.sample(self.rng, self._sizes(), count)
        return self._best(batch, self._score(batch, count))

    def _ascend(self, climb: _Climb, generations: int) -> Iterator[None]:
        for _ in range(generations):
            parents = self.space.select(climb.elite, np.arange(self.width) % len(climb.scores))
            if climb.trail and self.rng.random() < _EXTRAPOLATING:
                back = min(self.rng.geometric(0.3), len(climb.trail))
                children = self.space.extrapolate(self.rng, climb.trail[-back], parents)
            else:
                children = self.space.mutate(self.rng, parents)
            # Children come first, so that they win ties and the climb drifts across plateaus.
            scores = np.concatenate([self._score(children, self.width), climb.scores])
            best = self._best(self.space.join(children, climb.elite), scores)
            if best.scores[0] > climb.scores[0] and self.space.tables:
                climb.trail.append(self.space.select(climb.elite, [0]))
            climb.elite, climb.scores = best.elite, best.scores
            yield
