"""Drawing a sampled claim's two sides, and telling its failures from rounding.

Draws are floats and have no exact copy. Where a side is a small difference of large numbers, its
own size says nothing of its rounding. So a failure must also be large beside the numbers that the
claim handles, and beside what nudging the inputs does to the same draw.
"""

import contextlib
import copy
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, to_float
from instances.domains import Box, Case
from verify.claims import SampledClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.kinds import RandomMean
from verify.engine.evaluating.excess import ALARM, NOTHING_TO_COMPARE

RESOLUTION = 2.0**-43
"""The share of the largest number in sight that rounding may reach: 512 units in its last place."""
NUDGE = 2.0**-41
"""Each entry of the inputs moves by up to this share of itself: 2,048 units in its last place."""
NUDGE_MARGIN = 8
_FEWEST_NUDGES, _MOST_NUDGES = 3, 48
"""Rounding takes few values, so several nudges may leave it as it was."""
_PLAIN = 2.0**30
"""A failure this many times the resolution needs only the fewest nudges."""
_MOSTLY = 0.98
_SEARCH_MARGIN = 16
_FAR_FROM_ONE = 10
"""In powers of 2."""
_REARRANGING = ("choice", "permutation", "permuted", "shuffle")


class AboutAMean(Exception):
    """The claim returned `in_expectation`, which shows only once a case meets its hypotheses."""


@dataclass(frozen=True)
class Draws:
    """How the two sides compared in each of several draws at one case."""

    excess: Array
    """(lhs - rhs) / (|lhs| + |rhs|) of each draw, at its worst entry that is not mere rounding."""
    ratio: Array
    allowed: float
    suspects: int
    """The draws that fail in floats, with those that rounding can explain."""

    @property
    def failures(self) -> int:
        return int((self.excess > ALARM).sum())

    @property
    def danger(self) -> float:
        """Standard deviations above the allowed chance; below it, how near the quantile came."""
        surplus = self.failures / len(self.excess) - self.allowed
        if surplus > 0:
            return surplus / math.sqrt(self.allowed)
        return min(float(np.quantile(self.excess, 1 - self.allowed, method="lower")), 0)


def draw(
    claim: SampledClaim,
    case: Case,
    rng: np.random.Generator,
    count: int,
    *,
    record: float | None = None,
) -> Draws:
    """Draw `count` datasets at a case of floats.

    Clearing their failures of rounding takes several more runs. A search that only proposes cases
    gives the `record` of danger to beat, and is spared those runs where they cannot matter. It is
    also held to a wider margin, so that it does not propose a case at the very edge of rounding.
    """
    stream = rng.spawn(1)[0]
    start = stream.bit_generator.state
    with np.errstate(all="ignore"):
        lhs, rhs, allowed = _sides(claim, case, stream, count)
        if np.isnan(lhs).any() or np.isnan(rhs).any():
            raise ArithmeticError("a side is NaN in some draw")
        if not 0 < allowed < 1:  # no number of draws confirms a certainty, or refutes a triviality
            raise Inadmissible
        largest = _magnitudes((case[name] for name in claim.space.tables), 1)
        margin = 1 if record is None else _SEARCH_MARGIN
        floor = margin * RESOLUTION * largest * min([1, *_units(claim).values()])
        found = _score(lhs, rhs, allowed, floor, floor)
        if not found.failures or (record is not None and found.danger <= record):
            return found
        stream.bit_generator.state = start
        rounding = _rounding(claim, case, Tape(stream.bit_generator), count, rng)
        return _score(lhs, rhs, allowed, floor, np.fmax(floor, margin * rounding))


def _sides(
    claim: SampledClaim, case: Case, rng: np.random.Generator, count: int
) -> tuple[Array, Array, float]:
    """The two sides, each (draws, entries), and the chance with which they may fail."""
    event = claim.draw(claim.space.map(np.copy, case), rng, count)
    if isinstance(event, RandomMean):
        raise AboutAMean
    lhs, rhs = np.broadcast_arrays(*map(to_float, (event.comparison.lhs, event.comparison.rhs)))
    if lhs.shape[:1] != (count,):
        raise TypeError(f"The sides need a first axis of `draws`, and have shape {lhs.shape}.")
    return lhs.reshape(count, -1), rhs.reshape(count, -1), float(to_float(event.allowed))


def _excess(lhs: Array, rhs: Array) -> Array:
    gap, size = lhs - rhs, abs(lhs) + abs(rhs)
    return np.where(lhs == rhs, 0, np.where(np.isinf(size), np.sign(gap), gap / size))


def _score(lhs: Array, rhs: Array, allowed: float, floor: Array, rounding: Array) -> Draws:
    """Set aside the entries whose sides are below `floor`, or that fail by at most `rounding`."""
    excess = _excess(lhs, rhs)
    fails = excess > ALARM
    blurred = np.where(fails, lhs - rhs <= rounding, abs(lhs) + abs(rhs) <= floor)
    ratio = np.where((rhs > 0) & ~blurred, lhs / rhs, -np.inf).max(axis=1)
    excess = np.where(blurred, NOTHING_TO_COMPARE, excess).max(axis=1)
    return Draws(excess, ratio, allowed, int(fails.any(axis=1).sum()))


def _units(claim: SampledClaim) -> dict[str, float]:
    """For each input whose declared size is far from 1, the power of 2 next to that size."""
    boxes = {name: box for name, box in claim.space.tables.items() if isinstance(box, Box)}
    sizes = {name: max(-box.low, box.high) for name, box in boxes.items()}
    powers = {name: math.frexp(size)[1] for name, size in sizes.items()}
    return {name: 2.0**power for name, power in powers.items() if abs(power) >= _FAR_FROM_ONE}


def _rounding(
    claim: SampledClaim, case: Case, tape: "Tape", count: int, rng: np.random.Generator
) -> Array:
    """(draws, entries): how much of lhs - rhs rounding can explain, in the tape's next draws."""
    with numbers_of(claim, count) as magnitudes:
        lhs, rhs, _ = _sides(claim, case, tape, count)
    gap, excess, resolution = lhs - rhs, _excess(lhs, rhs), RESOLUTION * magnitudes[0]

    def rerun(factors: Mapping[str, Array | float]) -> tuple[Array, Array]:
        moved = case | {name: np.asarray(case[name] * x) for name, x in factors.items()}
        with contextlib.suppress(Exception, Inadmissible):  # it may have left the domain
            return _sides(claim, moved, tape.rewound(), count)[:2]
        return lhs * np.nan, rhs * np.nan

    rounding = resolution
    if units := _units(claim):  # a failure that is plain in the inputs' own units is no rounding
        with numbers_of(claim, count) as rescaled:
            left, right = rerun({name: 1 / unit for name, unit in units.items()})
        alike = abs(_excess(left, right) - excess) < ALARM
        rounding = np.where(alike & (left - right > RESOLUTION * rescaled[0]), 0, resolution)
    for done in range(_MOST_NUDGES if claim.space.tables else 0):
        fails = (excess > ALARM) & (rounding < gap)
        plain = fails & (gap > _PLAIN * resolution)
        if done >= _FEWEST_NUDGES and plain.any(axis=1).sum() >= _MOSTLY * fails.any(axis=1).sum():
            return np.where(plain, rounding, np.inf)  # the few others are not worth clearing
        nudge = NUDGE if done % 3 == 2 else -NUDGE  # mostly down, where a probability stays one
        tables = claim.space.tables
        left, right = rerun({name: 1 + nudge * rng.random(case[name].shape) for name in tables})
        rounding = np.fmax(rounding, NUDGE_MARGIN * abs(left - right - gap))
    return cast(Array, rounding)


class Tape(np.random.Generator):
    """A generator that, once rewound, gives the same draws whatever their parameters now are.

    The same seed is not enough: a binomial takes another route once p passes 1/2 by a hair.
    """

    def __init__(self, source: np.random.BitGenerator) -> None:
        super().__init__(source)
        self._plain, self._start = np.random.Generator(source), source.state
        self._recorded: list[tuple[Any, Any]] = []
        self._replayed: Iterator[tuple[Any, Any]] | None = None

    def rewound(self) -> "Tape":
        self._replayed, self._plain.bit_generator.state = iter(self._recorded), self._start
        return self

    def drawn(self) -> list[Any]:
        """List what each call has returned."""
        return [value for value, _ in self._recorded]

    def __getattribute__(self, name: str) -> Any:
        if name.startswith("_") or name in ("rewound", "drawn", "bit_generator"):
            return super().__getattribute__(name)
        sampler = getattr(self._plain, name)
        if name in _REARRANGING:  # these hand back the inputs, which must be the nudged ones
            return sampler

        def taped(*args: Any, **options: Any) -> Any:
            if self._replayed is not None:
                drawn, self.bit_generator.state = next(self._replayed)
                return copy.deepcopy(drawn)
            drawn = sampler(*args, **options)
            self._recorded.append((copy.deepcopy(drawn), self.bit_generator.state))
            return drawn

        return taped


@contextlib.contextmanager
def numbers_of(claim: SampledClaim, count: int) -> Iterator[list[Array]]:
    """Gather the magnitudes of the constants and variables in the functions of the claim's file."""
    module, magnitudes = claim.function.__globals__, [np.ones((count, 1))]

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "return" and frame.f_globals is module:
            code = frame.f_code
            constants = [*code.co_consts, *(module.get(name) for name in code.co_names)]
            whole = [float(x) for x in constants if type(x) is int and abs(x) < 1e300]
            found = _magnitudes([*whole, *constants, *frame.f_locals.values()], count)
            magnitudes[0] = np.maximum(magnitudes[0], found)

    profiler = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield magnitudes
    finally:
        sys.setprofile(profiler)


def _magnitudes(values: Iterable[object], count: int) -> Array:
    """(count, 1): the largest finite float among the values, and at least 1, for each draw."""
    largest = np.ones((count, 1))
    for value in values:
        if isinstance(value, float | np.floating | np.ndarray):
            array = np.asarray(value)
            if array.dtype.kind == "f" and array.size:
                rows = abs(array).reshape(count if array.shape[:1] == (count,) else 1, -1)
                coarseness = np.finfo(array.dtype).eps / np.finfo(float).eps
                finite = np.where(np.isfinite(rows), rows, 0).max(axis=1, keepdims=True)
                largest = np.maximum(largest, coarseness * finite.astype(float))
    return largest
