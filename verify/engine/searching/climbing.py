"""The one optimiser: an elitist random climb, on any score of a batch of cases.

The search for a violation, the adversary of a tail or a constant, the worst witness and the
widening of a witness's margin differ only in their scores, their starts and when they stop.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case, Sizes
from instances.domains.base import Rng

Objective: TypeAlias = Callable[[Case, int], Array]
"""From a batch and its length to the score of each case. NaN or minus infinity rules one out."""

_EXTRAPOLATING = 0.2
"""The share of generations that continue the climb's last steps, rather than take random ones."""


class Terrain(Protocol):
    """What is climbed over: a claim's `Space`, or the families of one layout."""

    @property
    def tables(self) -> Mapping[str, object]: ...
    def map(self, function: Callable[[Array], Any], case: Case) -> Case: ...
    def select(self, batch: Case, index: Any) -> Case: ...
    def join(self, first: Case, second: Case) -> Case: ...
    def sample(self, rng: Rng, sizes: Sizes, count: int) -> Case: ...
    def mutate(self, rng: Rng, batch: Case) -> Case: ...
    def extrapolate(self, rng: Rng, earlier: Case, batch: Case) -> Case: ...


@dataclass
class Climb:
    """The best cases so far at one shape, best first."""

    elite: Case
    scores: Array
    trail: list[Case] = field(default_factory=list)
    """The leaders that were overtaken, latest last, each as a batch of one."""

    @property
    def best(self) -> float:
        return float(self.scores[0])


@dataclass(frozen=True)
class Climber:
    """Starts climbs on one objective, and takes them on a generation at a time."""

    space: Terrain
    objective: Objective
    rng: np.random.Generator
    width: int
    """The cases of one generation. An eighth as many are kept as the next one's parents."""

    def start(self, sizes: Sizes, count: int) -> Climb:
        """Begin a climb from the best of so many structured samples."""
        batch = self.space.sample(self.rng, sizes, count)
        return self._best(batch, self._scores(batch, count))

    def start_at(self, case: Case) -> Climb:
        """Begin a climb from one case of floats."""
        batch = self.space.map(lambda x: np.asarray(x)[None], case)
        return self._best(batch, self._scores(batch, 1))

    def leader(self, climb: Climb) -> Case:
        return self.space.select(climb.elite, 0)

    def step(self, climb: Climb) -> None:
        """Take the climb one generation further."""
        space, rng = self.space, self.rng
        parents = space.select(climb.elite, np.arange(self.width) % len(climb.scores))
        if climb.trail and rng.random() < _EXTRAPOLATING:
            back = min(rng.geometric(0.3), len(climb.trail))
            children = space.extrapolate(rng, climb.trail[-back], parents)
        else:
            children = space.mutate(rng, parents)
        # Children come first, so that they win ties and the climb drifts across plateaus.
        scores = np.concatenate([self._scores(children, self.width), climb.scores])
        best = self._best(space.join(children, climb.elite), scores)
        if best.best > climb.best and space.tables:
            climb.trail.append(space.select(climb.elite, [0]))
        climb.elite, climb.scores = best.elite, best.scores

    def ascend(self, climb: Climb, generations: int, enough: float = np.inf) -> Climb:
        """Take so many generations, or stop at a score that is `enough`; return the same climb."""
        for _ in range(generations if self.space.tables else 0):
            if climb.best >= enough:
                break
            self.step(climb)
        return climb

    def _scores(self, batch: Case, count: int) -> Array:
        return np.fmax(self.objective(batch, count), -np.inf)

    def _best(self, batch: Case, scores: Array) -> Climb:
        order = np.argsort(-scores, kind="stable")[: max(1, self.width // 8)]
        return Climb(self.space.select(batch, order), scores[order])
