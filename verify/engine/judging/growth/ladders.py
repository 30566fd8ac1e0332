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
from verify.engine.searching.families.hunt import FINE

_HIGHEST = 16
"""As a power of 2."""
_MOST_ENTRIES = 1_100_000
_NOISE = 3e-5
_EXACT = Cost(work=2_500, largest=4_500)
"""What a rung may cost in floats, to be computed exactly too."""
_EXACT_WORK = 1_500_000


class Rung(NamedTuple):
    n: int
    ratio: float
    cost: Cost


def _ratio(claim: SearchedClaim, template: Template, t: float, n: int) -> float:
    with np.errstate(all="ignore"):
        batch = claim.space.map(lambda x: np.asarray(x)[None], template.at(t, n))
    return float(score_batch(claim, batch, 1, FINE, in_turn=True).ratio[0])


def _is_noisy(claim: SearchedClaim, template: Template, n: int, ratio: float) -> bool:
    """Say whether rounding shows in a second difference, where an entry is near its last bits."""
    if not any(entry.c and float(entry.k) * math.log2(n) > 12 for entry in template.entries()):
        return False
    around = sum(_ratio(claim, template, (1 + step) / n, n) for step in (-7e-4, 7e-4))
    return not abs(around - 2 * ratio) < _NOISE * ratio


def ladder(claim: SearchedClaim, template: Template, most_work: float) -> list[Rung]:
    """Return the ratio at each power of 2 that costs at most so much, from the first that has one."""
    least = max((claim.space.sizes[name].low for name in template.growing), default=8)
    rungs, reached = list[Rung](), list[tuple[int, int]]()
    for n in (2**k for k in range(2, _HIGHEST + 1) if 2**k >= least):
        entries = claim.space.entries(template.sizes_at(n))
        if entries > _MOST_ENTRIES or not fits_in_memory(reached, n, _MOST_ENTRIES):
            break
        try:
            with metered(most_work) as cost:
                ratio = _ratio(claim, template, 1 / n, n)
            with metered(3 * most_work):
                is_clean = 0 < ratio < math.inf and not _is_noisy(claim, template, n, ratio)
        except TooCostly:
            break
        reached.append((n, cost.largest))
        if is_clean:
            rungs.append(Rung(n, ratio, cost))
        if (rungs and not is_clean) or 2 * cost.work > most_work:
            break
    return rungs


def needs_its_sizes(claim: SearchedClaim, template: Template, rungs: list[Rung], most_work: float) -> bool:
    """Say whether the last rung is lower at the first one's sizes, with t as it is."""
    first, last = rungs[0], rungs[-1]
    with contextlib.suppress(TooCostly), metered(most_work):
        held = _ratio(claim, template, 1 / last.n, first.n)
        return not held > math.sqrt(first.ratio * last.ratio)
    return True


def exact_instance(route: OnTemplate, rungs: list[Rung]) -> tuple[Rung, float] | None:
    """Return the highest cheap rung that exact arithmetic decides, with the ratio that it finds."""
    cheap = [x for x in rungs if x.cost.work <= _EXACT.work and x.cost.largest <= _EXACT.largest]
    # At a power of 4, the root of t is rational.
    for rung in sorted(cheap[-3:] or rungs[:1], key=lambda x: (x.n.bit_length() % 2, x.n))[::-1]:
        with contextlib.suppress(Undecided):
            return rung, route.ratio_at(rung.n, _EXACT_WORK)
    return None
