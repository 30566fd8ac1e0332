"""Running a rate's trials, and keeping track of what is known about their errors."""

import gc
import os
import random
import sys
from types import FrameType
from typing import NamedTuple

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from verify.claims.rates import Design, Trial

Cell = tuple[int, int]
"""The indices of a point and of an instance."""

_ROUNDING = 1e-9
"""An error may leave its range by this share of the largest error, as `best - value` does."""
_SPREAD_MARGIN = 3
"""A sample's standard deviation may exceed the true one, but seldom by this factor."""


class Sample(NamedTuple):
    """The errors of one cell, and the ends between which any other would lie."""

    errors: Array
    low: float
    high: float


class Trials:
    """The errors drawn so far in each cell. Each trial has a random stream of its own."""

    def __init__(self, trial: Trial, design: Design, rng: np.random.Generator) -> None:
        self.trial, self.design, self._rng = trial, design, rng
        self.shape = len(design.points), len(design.instances)
        self.errors: dict[Cell, Array] = {(i, j): np.empty(0) for i, j in np.ndindex(self.shape)}
        self._left_rng_alone = set(self.errors)
        self._draws_elsewhere: bool | None = None

    @property
    def counts(self) -> Array:
        """(points, instances)."""
        return np.reshape([len(errors) for errors in self.errors.values()], self.shape)

    @property
    def means(self) -> Array:
        """(points, instances)."""
        return np.reshape([errors.mean() for errors in self.errors.values()], self.shape)

    def run(self, repeats: Array | int) -> None:
        """Add so many trials to every cell, or to each as an array of (points, instances) says."""
        for cell in self.errors:
            streams = self._rng.spawn(int(np.broadcast_to(repeats, self.shape)[cell]))
            drawn = np.array([self._run_one(cell, stream) for stream in streams], dtype=float)
            if not np.isfinite(drawn).all():
                raise ArithmeticError(f"the error is not finite at {self._place(cell)}")
            self.errors[cell] = np.concatenate([self.errors[cell], drawn])

    def _arguments(self, cell: Cell) -> tuple[object, object]:
        return self.design.points[cell[0]], self.design.instances[cell[1]]

    def _place(self, cell: Cell) -> str:
        x, instance = self._arguments(cell)
        named = "" if instance is None else f" on the instance {instance_text(instance)}"
        return f"{self.design.variable} = {x}{named}"

    def _run_one(self, cell: Cell, stream: np.random.Generator) -> float:
        before = _state(stream.bit_generator) if cell in self._left_rng_alone else None
        error = self.trial(*self._arguments(cell), stream)
        if before is not None and before != _state(stream.bit_generator):
            self._left_rng_alone.remove(cell)
        return error

    @property
    def _slack(self) -> float:
        return _ROUNDING * max(float(abs(errors).max()) for errors in self.errors.values())

    @property
    def is_signed(self) -> bool:
        """Whether a trial of undeclared range has shown that its errors can be negative."""
        least = min(errors.min() for errors in self.errors.values())
        return self.design.error_range is None and bool(least < -self._slack)

    def require_range(self) -> None:
        """Raise `InvalidInput` if an error lies outside the declared range."""
        if self.design.error_range is None:
            return
        slack = self._slack
        for cell, errors in self.errors.items():
            low, high = self.design.range_at(*self._arguments(cell))
            for error in errors[(errors < low - slack) | (errors > high + slack)][:1]:
                raise InvalidInput(
                    f"The error is {error:.6g} at {self._place(cell)}, outside its declared "
                    f"error_range ({low:.6g}, {high:.6g})."
                )

    def exceeds_spread(self) -> str | None:
        """The place, if any, where the errors plainly vary more than was declared."""
        if self.design.spread is None:
            return None
        allowed = (_SPREAD_MARGIN * self.design.spread + _ROUNDING) * abs(self.means.max(axis=1))
        wide = (cell for cell, errors in self.errors.items() if errors.std() > allowed[cell[0]])
        return next(map(self._place, wide), None)

    def deterministic(self) -> set[Cell]:
        """The cells in which the trial draws no random number, so that one run gives its mean."""
        cells = self._left_rng_alone
        if any(np.ptp(self.errors[cell]) for cell in cells):
            return set()
        if cells and self._draws_elsewhere is None:
            self._draws_elsewhere = self._draws_from_another_source(cells)
        return set() if self._draws_elsewhere else set(cells)

    def _draws_from_another_source(self, cells: set[Cell]) -> bool:
        """Run the trial once more in each cell, and see whether any other generator moves.

        Equal errors prove nothing: a trial with a generator of its own may have a rare outcome.
        NumPy's generators show in their states. Python's, and the system's seed for a new one,
        show as calls.
        """
        stream, asked = np.random.default_rng(0), False
        sources = [x for x in gc.get_objects() if issubclass(type(x), np.random.BitGenerator)]

        def watch(_frame: FrameType, event: str, called: object) -> None:
            nonlocal asked
            if event == "c_call":
                owner = getattr(called, "__self__", None)
                asked |= called is os.urandom or isinstance(owner, random.Random)

        before, profiler = list(map(_state, sources)), sys.getprofile()
        sys.setprofile(watch)
        try:
            for cell in sorted(cells):
                self.trial(*self._arguments(cell), stream)
        finally:
            sys.setprofile(profiler)
        return asked or before != list(map(_state, sources))

    def samples(self) -> list[list[Sample]]:
        """For each point, the sample of each instance."""
        deterministic, signed = self.deterministic(), self.is_signed

        def sample(cell: Cell) -> Sample:
            errors = self.errors[cell]
            if cell in deterministic:
                return Sample(errors, errors[0], errors[0])
            ends = (-np.inf, np.inf) if signed else self.design.range_at(*self._arguments(cell))
            return Sample(errors.clip(*ends), *ends)

        return [[sample((i, j)) for j in range(self.shape[1])] for i in range(self.shape[0])]


def _state(source: np.random.BitGenerator) -> str:
    """Text that changes whenever the generator draws a number or spawns another."""
    return str((source.state, getattr(source.seed_seq, "n_children_spawned", 0)))


def levels_of(design: Design) -> Array:
    """Return the declared level at each point. Raises `InvalidInput` if one is not finite."""
    levels = np.array([design.level(x) for x in design.points], dtype=float)
    for x, level in zip(design.points, levels, strict=True):
        if not np.isfinite(level):
            raise InvalidInput(f"The level is {level} at {design.variable} = {x}, and not finite.")
    return levels


def instance_text(instance: object) -> str:
    """A short name for one of a rate's instances, the same in every run."""
    if isinstance(instance, float):
        return f"{instance:.6g}"
    text = " ".join(str(getattr(instance, "__name__", instance)).split())
    return type(instance).__name__ if " at 0x" in text else text[:77] + "..." * (len(text) > 77)
