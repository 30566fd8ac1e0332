"""The constant that a bound needs inside its declared domain, where no instance need be a family's.

It finds a right side that is not positive, and shows when the families have missed something.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from instances.arithmetic import Array
from instances.domains import Case
from verify.claims import SearchedClaim
from verify.claims.results import Effort, Growth
from verify.engine.evaluating.certify import Outcome, Witness, certify, rationalise
from verify.engine.evaluating.floats import runs_in_batches, score_batch
from verify.engine.judging.growth.rows import exponent
from verify.engine.searching.adversary import best_cases
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.shrink import simplify

_POINTS = 4
_RESIZINGS = 8


class Best(NamedTuple):
    """The greatest certified lhs / rhs that a search found, and its case."""

    ratio: float
    case: Case


class Adversary:
    """Climbs on lhs / rhs in the domain, and keeps any case that no constant would cover."""

    def __init__(self, claim: SearchedClaim, effort: Effort, rng: np.random.Generator) -> None:
        self.claim, self.rng, self.cases = claim, rng, 0
        self.obstacle = ""
        self._witness: Witness | None = None
        self._budget = budget_of(claim, effort) // 4

    def _score(self, batch: Case, count: int) -> Array:
        excess = score_batch(self.claim, batch, count).excess
        self.cases += int((excess > -np.inf).sum())
        for index in np.flatnonzero(np.isnan(excess))[:1]:
            self._certify(self.claim.space.select(batch, index))
        return excess  # it grows with the ratio, and is 1 where the right side is not positive

    def _certify(self, case: Case) -> Outcome:
        fractions = rationalise(self.claim, case)
        outcome = certify(self.claim, fractions)
        self.obstacle = outcome.reason or self.obstacle
        if hopeless := beyond_any_constant(outcome):
            found = filter(None, (self._witness, Witness(fractions, hopeless)))
            self._witness = min(found, key=lambda witness: self.claim.space.entries(witness.case))
        return outcome

    def needed(
        self, share: float = 1, fixed: Mapping[str, int] | None = None, starts: Sequence[Case] = ()
    ) -> Best | None:
        """Return the greatest certified ratio."""
        width, budget = 64 if runs_in_batches(self.claim) else 4, round(share * self._budget)
        space, score = self.claim.space, self._score
        cases = best_cases(
            space, score, self.rng, budget=budget, width=width, fixed=fixed, starts=starts
        )
        ratios = ((self._certify(case).tightness, case) for case in cases[:3])
        return _greatest(Best(ratio, case) for ratio, case in ratios if ratio is not None)

    def try_nearest(self, case: Case) -> None:
        """Judge the case of the domain that is nearest to one of floats, if its sizes fit."""
        if all(x.low <= case[name] <= x.high for name, x in self.claim.space.sizes.items()):
            self._certify(case)

    def rows(self, champion: Best) -> Iterator[Growth]:
        """Go up through each open size and down again, each search starting from its neighbour's.

        Otherwise a search that was unlucky at one point would pass for growth, or hide it.
        """
        for name in self.claim.openings().sizes:
            size = self.claim.space.sizes[name]
            points = np.geomspace(max(size.low, 1), max(size.high, 1), _POINTS).round()
            found: dict[int, Best | None] = dict.fromkeys(map(int, points))
            neighbour = None
            for x in (*found, *reversed(found)):
                known = [best.case for best in (champion, neighbour, found[x]) if best]
                starts = [moved for case in known for moved in self._moved(case, name, x)]
                latest = self.needed(1 / 8, {name: x}, starts)
                neighbour = found[x] = _greatest((latest, found[x]))
            kept = {float(x): best.ratio for x, best in found.items() if best}
            if len(kept) > 1:
                sizes, needed = list(kept), list(kept.values())
                slope = exponent(sizes, needed)
                yield Growth(variable=name, points=sizes, needed=needed, exponent=slope)

    def _moved(self, case: Case, name: str, value: int) -> list[Case]:
        if case[name] == value:
            return [case]
        return [self.claim.space.resized(self.rng, case, name, value) for _ in range(_RESIZINGS)]

    def witness(self) -> Witness | None:
        """Return a small and plain case that is beyond any constant, if one was met."""
        if self._witness is None:
            return None
        plain = simplify(self.claim, self._witness, lambda x: bool(beyond_any_constant(x.outcome)))
        return Witness(plain.case, beyond_any_constant(plain.outcome) or plain.outcome)


def _greatest(found: Iterable[Best | None]) -> Best | None:
    return max(filter(None, found), key=lambda best: best.ratio, default=None)


def beyond_any_constant(outcome: Outcome) -> Outcome | None:
    """Return the violations that no positive constant repairs."""
    hopeless = [v for v in outcome.violations if v.rhs <= 0 <= v.lhs or v.lhs == math.inf]
    return Outcome(outcome.status, violations=hopeless) if hopeless else None
