"""A deep search as independent searches of standard size, which workers can share.

The parts are the same for any number of workers, and the first that settles the claim decides.
"""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace

from verify.claims import Claim, SearchedClaim
from verify.claims.evidence import worded
from verify.claims.results import Effort, Reason, Result, Verdict
from verify.engine.searching.budgets import parts_of_a_deep_search

_MOST_SHARES = 100


def _shares(claim: SearchedClaim) -> int:
    """How many times over the parts are run: a larger budget gives more, not longer ones."""
    return min(math.ceil(claim.settings.budget), _MOST_SHARES)


def count_parts(claim: Claim, effort: Effort) -> int:
    """How many independent searches the claim gets. The first alone has its provers."""
    if effort != "deep" or type(claim) is not SearchedClaim or not claim.space.tables:
        return 1
    return _shares(claim) * parts_of_a_deep_search()


def part_of(claim: Claim, effort: Effort) -> tuple[Claim, Effort]:
    """The claim with one part's share of its budget, and the effort of that part."""
    if count_parts(claim, effort) == 1:
        return claim, effort
    assert isinstance(claim, SearchedClaim)
    share = copy.copy(claim)
    share.settings = replace(claim.settings, budget=claim.settings.budget / _shares(claim))
    return share, "standard"


def settles(result: Result) -> bool:
    """Whether the parts after this one no longer matter."""
    if result.proof is not None:
        return result.proof.whole_domain
    return result.verdict in (Verdict.REFUTED, Verdict.ERROR)


def merged(parts: Mapping[int, Result], count: int) -> Result | None:
    """The claim's result, or None while a part that matters is missing."""
    done: list[Result] = []
    while len(done) < count and not (done and settles(done[-1])):
        if len(done) not in parts:
            return None
        done.append(parts[len(done)])
    result = min(done, key=_weight).model_copy(deep=True)
    for field in ("cases", "skipped", "dismissed"):
        setattr(result, field, sum(getattr(part, field) for part in done))
    result.seconds = round(sum(part.seconds for part in done), 3)
    if result.verdict.stands:
        ratios = [part.tightness for part in done if part.tightness is not None]
        result.tightness = max(ratios, default=None)
    return worded(result, parts=len(done) if result.verdict is Verdict.INCONCLUSIVE else 1)


def _weight(part: Result) -> int:
    """Rank a part; the lowest gives the verdict.

    A doubt in any part is a doubt about the claim, but a part that found too few cases is none.
    """
    if part.verdict is Verdict.INCONCLUSIVE:
        return 3 if part.reason is Reason.TOO_FEW_CASES else 1
    return 2 if part.verdict.stands else 0
