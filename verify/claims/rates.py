"""Claims about how a learner's worst error scales."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, overload

import numpy as np

from instances.errors import InvalidInput
from verify.claims.base import Claim

Trial = Callable[[Any, Any, np.random.Generator], float]
"""One run of the learner: from (x, instance, rng) to its error."""
Curve = Callable[[Any], float]
ErrorRange = tuple[float, float] | Callable[[Any, Any], tuple[float, float]]
"""The least and greatest error that a trial can return, or a function of (x, instance) to them."""

BAND = 0.2
"""The farthest from its exponent that a supported slope can lie."""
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
    error_range: ErrorRange | None = None
    spread: float | None = None

    def __post_init__(self) -> None:
        if self.spread is not None and not (
            isinstance(self.spread, Real) and 0 <= self.spread < math.inf
        ):
            raise InvalidInput(f"spread is a finite number that is not negative: {self.spread!r}.")
        if not callable(self.error_range):
            self.range_at(self.points[0], None)

    def range_at(self, x: Any, instance: Any) -> tuple[float, float]:
        """The ends between which a trial's error lies. Unless declared, it is not negative."""
        if self.error_range is None:
            return 0, math.inf
        ends = self.error_range(x, instance) if callable(self.error_range) else self.error_range
        if np.shape(ends) != (2,) or not all(isinstance(end, Real) for end in ends):
            raise InvalidInput(f"error_range is a pair of numbers, such as (0, 1), not {ends!r}.")
        if not ends[0] <= ends[1]:
            raise InvalidInput(f"error_range has its smaller end first, and {ends!r} does not.")
        return float(ends[0]), float(ends[1])

    @property
    def band(self) -> tuple[float, float]:
        """The slopes that support the claim. They leave out 1/3 and 2/3 if it says 1/2."""
        return self._within(min(max(abs(self.slope) / 5, 0.05), BAND))

    @property
    def outer_band(self) -> tuple[float, float]:
        """The slopes that never refute it, so that a logarithm or a small term has room."""
        return self._within(min(max(0.3 * abs(self.slope), 0.15), BAND))

    def _within(self, distance: float) -> tuple[float, float]:
        return -np.inf if self.one_sided else self.slope - distance, self.slope + distance


@dataclass(eq=False)
class RateClaim(Claim):
    """A claim whose function is one trial of a learner, repeated as its design says."""

    design: Design
    diagnostics: list[tuple[Trial, Design]] = field(default_factory=list)

    @overload
    def twin(self, control: Trial) -> RateClaim: ...
    @overload
    def twin(
        self, *, error_range: ErrorRange | None = None, spread: float | None = None
    ) -> Callable[[Trial], RateClaim]: ...
    def twin(
        self,
        control: Trial | None = None,
        *,
        error_range: ErrorRange | None = None,
        spread: float | None = None,
    ) -> RateClaim | Callable[[Trial], RateClaim]:
        """Declare a control: a learner that the same experiment must refute.

        It has the claim's `error_range` and `spread`, unless it is given its own.
        """
        design = replace(
            self.design,
            # Most controls fail at once; the engine adds repeats for those that do not.
            repeats=min(self.design.repeats, max(FEWEST_REPEATS, self.design.repeats // 4)),
            error_range=self.design.error_range if error_range is None else error_range,
            spread=self.design.spread if spread is None else spread,
        )

        def attach(trial: Trial) -> RateClaim:
            twin = RateClaim(trial, design, parent=self)
            self.twins.append(twin)
            return twin

        return attach if control is None else attach(control)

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
    error_range: ErrorRange | None = None,
    spread: float | None = None,
) -> Callable[[Trial], RateClaim]:
    """Declare that the worst mean error over `instances` scales as `variable ** slope`.

    The error must also stay below `level`. With `one_sided`, a smaller slope stands too.
    `references` are curves to draw beside the measurements, and `measured` names their axis.
    Without `quick`, quick effort leaves the claim out unless its id is given.

    A refutation rests on what is known of the trials. `error_range` holds every error that a trial
    can return, (0, inf) unless it is given. `spread` bounds a trial's standard deviation, as a
    multiple of the worst mean error at its point. With neither, a wrong slope whose errors stay
    under the level can seldom be refuted.

    The trials that a refutation takes grow with the ratio of the range to the mean, or with the
    square of `spread`. A control that is too fast stays under the level, so give it a range of its
    own: `@some_rate.twin(error_range=lambda n, _: (0, 1 / n))`.

    An error outside a declared range is an error of the claim, and errors that plainly exceed
    `spread` leave it inconclusive. With no range declared, one negative error withdraws the
    default. Before a claim is refuted on that default, it runs to 3,000 trials or 16 times its
    first round, whichever is less, in search of one. A rarer one is missed.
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
        error_range,
        spread,
    )
    return lambda trial: RateClaim(trial, design).declare()
