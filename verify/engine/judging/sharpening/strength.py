"""Whether a mutant says more than its statement somewhere, on a sample of cases."""

import contextlib
from collections.abc import Iterator
from enum import Enum, auto
from typing import TypeAlias

import numpy as np

from instances.arithmetic import Array, lift, precision, to_float
from instances.domains import Case
from verify.claims import OpenConstantClaim, SampledClaim, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.over_domains import DomainClaim
from verify.engine.evaluating.certify import rationalise
from verify.engine.evaluating.exact_copy import exact_version

Sides: TypeAlias = tuple[Array, Array, Array]
"""Over all of a claim's entries: the left sides, the right sides, and which are of an identity."""

_DRAWS = 50
_ROUNDING = 1e-6
"""The root of a difference that cancels is as large as 1e-8."""


class Strength(Enum):
    """Where a mutant says more than its statement."""

    NONE = auto()
    MIXED = auto()
    """Stronger than the statement at some cases, and weaker at others."""
    EVERYWHERE = auto()
    """Stronger at some, and weaker at none."""


def some_cases(claim: DomainClaim, rng: np.random.Generator, count: int) -> Iterator[Case]:
    """Yield up to so many random cases of floats, every third at the largest shape."""
    space, seen = claim.space, set[tuple[int, ...]]()
    for turn in range(count):
        sizes = space.largest() if turn % 3 == 0 else space.sample_sizes(rng)
        if space.tables or tuple(sizes.values()) not in seen:  # sizes alone make one case
            yield space.select(space.sample(rng, sizes, 1), 0)
        seen.add(tuple(sizes.values()))


def sides_at(claim: DomainClaim, case: Case) -> Sides:
    """Return a claim's sides in floats. A sampled claim gets the same draws each time."""
    with np.errstate(all="ignore"), precision():
        if isinstance(claim, SampledClaim):
            event = claim.draw(claim.space.map(np.copy, case), np.random.default_rng(0), _DRAWS)
            comparisons = [event.comparison]
        elif isinstance(claim, SearchedClaim) and claim.settings.exact_only:
            exact = claim.space.map(lift, rationalise(claim, case))
            comparisons = exact_version(claim).compare(exact)
        else:
            assert isinstance(claim, SearchedClaim)
            comparisons = claim.compare(claim.space.map(np.copy, case))
        parts = [
            np.broadcast_arrays(to_float(x.lhs), to_float(x.rhs), x.relation == "==")
            for x in comparisons
        ]
    left, right, is_identity = (np.concatenate([x[k] for x in parts], axis=None) for k in range(3))
    return left, right, is_identity


class Sample:
    """Cases at which a statement is defined, with its sides there."""

    def __init__(self, claim: DomainClaim, rng: np.random.Generator, count: int) -> None:
        self._is_open = isinstance(claim, OpenConstantClaim)
        self._points: list[tuple[Case, Sides]] = []
        for case in some_cases(claim, rng, 20 * count):
            with contextlib.suppress(Exception, Inadmissible):
                self._points.append((case, sides_at(claim, case)))
            if len(self._points) == count:
                break
        self._drawn = sum(sides[0].size for _, sides in self._points)
        """How many entries are of random cases. The examples' follow, and keep their own scale."""
        for inputs in claim.examples if isinstance(claim, SearchedClaim) else ():
            with contextlib.suppress(Exception, Inadmissible):
                case = claim.space.map(to_float, claim.space.read(inputs))
                self._points.append((case, sides_at(claim, case)))
        self._seen: set[bytes] = set()

    def strength(self, mutant: DomainClaim) -> Strength:
        """Compare a mutant with the statement. One that repeats an earlier one has none."""
        try:
            news = [sides_at(mutant, case) for case, _ in self._points]
        except (Exception, Inadmissible):
            return Strength.NONE
        olds = [sides for _, sides in self._points]
        # A dropped term may have given the bound its shape.
        if not olds or any(x[0].shape != y[0].shape for x, y in zip(olds, news, strict=True)):
            return Strength.NONE
        left, right, is_identity = map(np.concatenate, zip(*olds, strict=True))
        new_left, new_right, _ = map(np.concatenate, zip(*news, strict=True))
        size = abs(left) + abs(right)
        usual = np.quantile(size[np.isfinite(size)], 0.75) if np.isfinite(size).any() else 0
        floor = np.where(np.arange(size.size) < self._drawn, usual, 0)
        gain = np.nan_to_num(((new_left - new_right) - (left - right)) / (size + floor))
        gain = np.clip(np.where(is_identity, abs(gain), gain), -1e6, 1e6)
        share = new_right / right * np.where(left, left / new_left, 1)
        share = share[np.isfinite(share)]
        is_a_constant = self._is_open and (not share.size or np.ptp(share) < _ROUNDING)
        key = (gain.round(8) + 0.0).tobytes()
        if gain.max() <= _ROUNDING or is_a_constant or key in self._seen:
            return Strength.NONE
        self._seen.add(key)
        return Strength.MIXED if gain.min() < -_ROUNDING else Strength.EVERYWHERE
