"""Following one family in floats to n = 4, 8, 16, ..., for as long as that is cheap and clean."""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.templates import Template
from verify.engine.evaluating.floats import score_batch
from verify.engine.evaluating.limits.routes import OnTemplate
from verify.engine.evaluating.metering import Cost, TooCostly, fits_in_memory, metered
from verify.engine.judging.growth.laws import FEWEST_RUNGS
from verify.engine.searching.families.hunt import FINE

_HIGHEST = 16
"""As a power of 2."""
_MOST_ENTRIES = 1_100_000
_FAR_ENOUGH = 256
"""From here on, a dear family whose increments halve is not followed further."""
_NOISE = 3e-5
_EXACT = Cost(work=1_500, largest=1_100)
"""What a rung may cost in floats, beyond the work of the first, to be computed exactly too."""
_EXACT_WORK = 1_500_000


class Rung(NamedTuple):
    """A family's lhs / rhs at t = 1/n, and what it cost to compute."""

    n: int
    ratio: float
    cost: Cost


def _ratio(claim: SearchedClaim, template: Template, t: float, n: int) -> float:
    with np.errstate(all="ignore"):
        batch = claim.space.map(lambda x: np.asarray(x)[None], template.at(t, n))
    return float(score_batch(claim, batch, 1, FINE, in_turn=True).ratio[0])


def _is_noisy(claim: SearchedClaim, template: Template, n: int, small: int) -> bool:
    """Say whether rounding shows in a second difference, where an entry is near its last bits.

    That depends on t, so it is asked at a small size if the family has a ratio there.
    """
    if not any(entry.c and n ** float(entry.k) > 1e4 for entry in template.entries()):
        return False
    for size in sorted({min(n, small), n}):
        low, ratio, high = (_ratio(claim, template, x / n, size) for x in (0.9993, 1, 1.0007))
        if ratio > 0 and abs(low + high - 2 * ratio) < _NOISE * ratio:
            return False
    return True


def _has_plainly_settled(rungs: list[Rung]) -> bool:
    if (
        len(rungs) < FEWEST_RUNGS
        or rungs[-1].n < _FAR_ENOUGH
        or rungs[-1].cost.work < 2 * rungs[0].cost.work
    ):
        return False
    rises = np.diff([rung.ratio for rung in rungs[-4:]])
    return bool((rises[1:] <= 0.6 * np.maximum(rises[:-1], 0)).all())


def ladder(claim: SearchedClaim, template: Template, most_work: float) -> list[Rung]:
    """Return the ratio at each power of 2 that has one, for as long as each costs so much."""
    least = max((claim.space.sizes[name].low for name in template.growing), default=8)
    rungs, reached = list[Rung](), list[tuple[int, int]]()
    for n in (2**k for k in range(2, _HIGHEST + 1) if 2**k >= least):
        entries = claim.space.entries(template.sizes_at(n))
        if entries > _MOST_ENTRIES or not fits_in_memory(reached, n, _MOST_ENTRIES):
            break
        try:
            with metered(most_work) as cost:
                ratio = _ratio(claim, template, 1 / n, n)
            with metered(4 * most_work):
                small = max(least, 32)
                is_clean = 0 < ratio < math.inf and not _is_noisy(claim, template, n, small)
        except TooCostly:
            break
        reached.append((n, cost.largest))
        if is_clean:
            rungs.append(Rung(n, ratio, cost))
        if (rungs and not is_clean) or 2 * cost.work > most_work or _has_plainly_settled(rungs):
            break
    return rungs


def needs_its_sizes(
    claim: SearchedClaim, template: Template, rungs: list[Rung], most_work: float
) -> bool:
    """Say whether the last rung is lower at the first one's sizes, with t as it is."""
    first, last = rungs[0], rungs[-1]
    with contextlib.suppress(TooCostly), metered(most_work):
        held = _ratio(claim, template, 1 / last.n, first.n)
        return not held > math.sqrt(first.ratio * last.ratio)
    return True


def exact_instance(route: OnTemplate, rungs: list[Rung]) -> tuple[Rung, float] | None:
    """Return the highest cheap rung that exact arithmetic decides, with the ratio that it finds."""
    most = _EXACT.work + (rungs[0].cost.work if rungs else 0)
    cheap = [x for x in rungs if x.cost.work <= most and x.cost.largest <= _EXACT.largest]
    for rung in reversed(cheap[-3:] or rungs[:1]):
        with contextlib.suppress(Undecided):
            return rung, route.ratio_at(rung.n, _EXACT_WORK)
    return None
