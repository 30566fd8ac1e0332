"""Structured starts, then hill climbing on the relative excess.

Climbs at several shapes compete by successive halving, so most of a budget goes to the shapes on
which the claim comes closest to failing. Budgets count evaluations and never seconds.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case, Sizes
from verify.claims import SearchedClaim
from verify.claims.results import Effort
from verify.engine.examine import Examiner
from verify.engine.floats import ALARM

_BUDGETS: dict[Effort, int] = {"quick": 4_000, "standard": 20_000, "deep": 200_000}
_CLIMBS = 8
_STARTS = 4
"""Batches of starts for each climb."""


def budget_of(claim: SearchedClaim, effort: Effort, *, exactly: bool = False) -> int:
    settings = claim.settings
    factor = 1 / 25 if exactly or settings.exact_only else 30 if settings.batched else 1
    return max(1, round(_BUDGETS[effort] * factor * settings.budget))


@dataclass
class _Climb:
    elite: Case
    scores: Array


class Search:
    def __init__(
        self, examiner: Examiner, rng: np.random.Generator, sizes: Callable[[], Sizes] | None = None
    ) -> None:
        self.examiner, self.rng, self.space = examiner, rng, examiner.space
        self.width = 1 if examiner.exact_only else 128 if examiner.claim.settings.batched else 4
        self._sizes = sizes or self._ends_first()
        self._shun_ties = False
        self._limit = 0

    def _ends_first(self) -> Callable[[], Sizes]:
        ends = [self.space.largest(), self.space.smallest()]
        return lambda: ends.pop() if ends else self.space.sample_sizes(self.rng)

    @property
    def _finished(self) -> bool:
        return self.examiner.findings.witness is not None or self.examiner.spent >= self._limit

    def run(self, budget: int) -> None:
        self._limit = self.examiner.spent + budget
        while not self._finished:
            # A bound that is met trivially is a plateau: every other round walks away from ties.
            self._shun_ties = not self._shun_ties
            climbs = [self._start() for _ in range(_CLIMBS) if not self._finished]
            while climbs:
                for climb in climbs:
                    self._ascend(climb, generations=48 // len(climbs))
                climbs = sorted(climbs, key=lambda climb: -climb.scores[0])[: len(climbs) // 2]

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

    def _ascend(self, climb: _Climb, generations: int) -> None:
        for _ in range(generations):
            if self._finished:
                return
            parents = self.space.select(climb.elite, np.arange(self.width) % len(climb.scores))
            children = self.space.mutate(self.rng, parents)
            # Children come first, so that they win ties and the climb drifts across plateaus.
            scores = np.concatenate([self._score(children, self.width), climb.scores])
            best = self._best(self.space.join(children, climb.elite), scores)
            climb.elite, climb.scores = best.elite, best.scores
