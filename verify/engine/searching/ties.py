"""Cases at and beside ties, where a strict bound or a program's optimum can fail unseen."""

from collections.abc import Iterator

import numpy as np

from instances.arithmetic import aligned
from instances.domains import Case
from instances.domains.base import DENOMINATORS
from verify.claims import SearchedClaim
from verify.engine.evaluating.certify import exact_space, rationalise
from verify.engine.evaluating.excess import ALARM, SKIPPED
from verify.engine.evaluating.floats import score_batch

NUDGES = 16
_DEGENERATE_PAIRS = 8


def nudged(claim: SearchedClaim, case: Case, rng: np.random.Generator) -> list[Case]:
    """Return cases of floats near this one that raise an alarm, the loudest first."""
    space = claim.space
    others = space.sample(rng, space.sizes_of(case), NUDGES)
    shares = 10.0 ** -rng.uniform(2, 6, NUDGES)
    near = others | {
        name: table.confined(
            case[name] + aligned(shares, others[name]) * (others[name] - case[name])
        )
        for name, table in space.tables.items()
    }
    excess = np.nan_to_num(score_batch(claim, near, NUDGES).excess, nan=SKIPPED)
    return [space.select(near, index) for index in np.argsort(-excess) if excess[index] > ALARM]


def degenerate(claim: SearchedClaim) -> Iterator[Case]:
    """Yield the smallest cases in whole numbers and halves, whose programs have many optima."""
    rng, space = np.random.default_rng(0), claim.space
    for denominator in (1, 2) * _DEGENERATE_PAIRS:
        case = space.select(space.sample(rng, space.smallest(), 1), 0)
        yield _rounded(claim, rationalise(claim, case), denominator)


def roundings(claim: SearchedClaim, case: Case) -> Iterator[Case]:
    """Yield the plain fractions near a case of floats."""
    fractions = rationalise(claim, case)
    yield from (_rounded(claim, fractions, denominator) for denominator in DENOMINATORS[:9])


def _rounded(claim: SearchedClaim, case: Case, denominator: int) -> Case:
    tables = exact_space(claim).tables
    return case | {name: table.rounded(case[name], denominator) for name, table in tables.items()}
