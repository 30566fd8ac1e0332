"""Structured starts, then hill climbing on the relative excess.

Climbs at several shapes compete by successive halving, so most of a budget goes to the shapes on
which the claim comes closest to failing. Budgets count evaluations and never seconds. The
constants are tuned on benchmarks/search_margins.py.
"""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case, Sizes
from verify.engine.evaluating.excess import ALARM
from verify.engine.searching.budgets import width_of
from verify.engine.searching.climbing import Climb, Climber
from verify.engine.searching.examine import Examiner

_CLIMBS = 8
_STARTS = 4
"""Batches of starts for each climb."""
_PROGRESS = 0.9
"""A winner is given up when two stages leave this share of its gap."""


class Search:
    """The search for a violation of one claim. It can be paused, and taken up again."""

    def __init__(
        self,
        examiner: Examiner,
        rng: np.random.Generator,
        budget: int,
        sizes: Callable[[], Sizes] | None = None,
    ) -> None:
        self.examiner, self.rng, self.space = examiner, rng, examiner.space
        self._climber = Climber(
            self.space, self._score, rng, width_of(examiner.claim, exactly=examiner.exact_only)
        )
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
                climbs.append(self._climber.start(self._sizes(), _STARTS * self._climber.width))
                yield
            while len(climbs) > 1:
                for climb in climbs:
                    yield from self._ascend(climb, generations=48 // len(climbs))
                climbs = sorted(climbs, key=lambda climb: -climb.best)[: len(climbs) // 2]
            yield from self._finish(climbs[0])

    def _finish(self, climb: Climb) -> Iterator[None]:
        """The winner goes on for as long as it closes the gap that is left."""
        gaps = [np.inf, np.inf]
        while ALARM < -climb.best < _PROGRESS * gaps[-2]:
            gaps.append(-climb.best)
            yield from self._ascend(climb, generations=32)

    def _score(self, batch: Case, count: int) -> Array:
        scores = self.examiner.examine(batch, count)
        return np.where(abs(scores) <= ALARM, -1, scores) if self._shun_ties else scores

    def _ascend(self, climb: Climb, generations: int) -> Iterator[None]:
        for _ in range(generations):
            self._climber.step(climb)
            yield
