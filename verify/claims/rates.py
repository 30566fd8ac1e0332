"""Claims about how a learner's worst error scales."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from instances.errors import InvalidInput
from verify.claims.base import Claim

Trial = Callable[[Any, Any, np.random.Generator], float]
"""One run of the learner: from (x, instance, rng) to its error."""
Curve = Callable[[Any], float]

BAND = 0.2
FEWEST_REPEATS = 10
"""Below this, the bootstrap's standard error is too unreliable to decide anything."""


@dataclass(frozen=True)
class Design:
    """Everything that is fixed before a seed is drawn."""

    variable: str
    points: Sequence[Any]
    instances: Sequence[Any]
    slope: float
    level: Curve
    repeats: int
    one_sided: bool
    references: Mapping[str, Curve]
    measured: str
    quick: bool

    @property
    def band(self) -> tuple[float, float]:
        return -np.inf if self.one_sided else self.slope - BAND, self.slope + BAND


@dataclass(eq=False)
class RateClaim(Claim):
    design: Design
    diagnostics: list[tuple[Trial, Design]] = field(default_factory=list)

    def twin(self, control: Trial) -> RateClaim:
        """Declare a control: a learner that the same experiment must refute."""
        # Most controls fail at once; the engine adds repeats for those that do not.
        repeats = min(self.design.repeats, max(FEWEST_REPEATS, self.design.repeats // 4))
        twin = RateClaim(control, replace(self.design, repeats=repeats), parent=self)
        self.twins.append(twin)
        return twin

    def diagnostic(self, *, repeats: int, points: Sequence[Any] = ()) -> Callable[[Trial], Trial]:
        """Declare a run that is plotted beside the claim and decides nothing."""

        def attach(trial: Trial) -> Trial:
            self.diagnostics.append(
                (trial, replace(self.design, repeats=repeats, points=points or self.design.points))
            )
            return trial

        return attach


def rate(
    variable: str,
    points: Sequence[Any],
    *,
    slope: float,
    level: Curve,
    instances: Sequence[Any] = (None,),
    repeats: int = 40,
    one_sided: bool = False,
    references: Mapping[str, Curve] | None = None,
    measured: str = "worst mean error",
    quick: bool = True,
) -> Callable[[Trial], RateClaim]:
    """Declare that the worst mean error over `instances` scales as `variable ** slope`.

    The error must also stay below `level`. With `one_sided`, a smaller slope stands too.
    `references` are curves to draw beside the measurements, and `measured` names their axis.
    Without `quick`, quick effort leaves the claim out unless its id is given.
    """
    if len(set(points)) < 3 or min(points) <= 0:
        raise InvalidInput(f"A slope needs at least three positive values of {variable}.")
    if not len(instances) or repeats < 1:
        raise InvalidInput("A rate needs at least one instance and one repeat.")
    design = Design(
        variable,
        points,
        instances,
        slope,
        level,
        repeats,
        one_sided,
        references or {},
        measured,
        quick,
    )
    return lambda trial: RateClaim(trial, design).declare()
