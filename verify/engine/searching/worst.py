"""The witness that violates a claim by the most, beside the simplest one."""

import math

import numpy as np

from instances.arithmetic import Array, to_float
from instances.domains import Case
from verify.claims import SearchedClaim
from verify.engine.evaluating.certify import Witness, certify, rationalise
from verify.engine.evaluating.excess import excess_of
from verify.engine.evaluating.floats import Scale, score_batch
from verify.engine.searching.adversary import best_cases
from verify.engine.searching.budgets import budget_of, width_of
from verify.engine.searching.climbing import Climber
from verify.engine.searching.shrink import simplify

_DAMPING = 1e-4
_KEPT = 0.98
"""The share of its severity that the worst witness keeps while it is made plain."""


def _severity(witness: Witness) -> float:
    """Half the logarithm of the ratio of the sides; between equal ratios, the larger gap."""
    with np.errstate(all="ignore"):
        excess = max(
            float(excess_of(to_float(v.lhs), to_float(v.rhs), v.comparison.relation, _DAMPING))
            for v in witness.outcome.violations
        )
    return math.atanh(min(max(excess, 0), 1 - 1e-15))


def worst_witness(
    claim: SearchedClaim, simplest: Witness, rng: np.random.Generator
) -> Witness | None:
    """Return a witness that fails by clearly more than the simplest, if a search finds one."""
    space, budget = claim.space, budget_of(claim, "quick")
    if claim.settings.exact_only or not space.tables:
        cases = _sampled(claim, rng, min(budget, 100))
    else:

        def score(batch: Case, count: int) -> Array:
            return score_batch(claim, batch, count, Scale(_DAMPING)).excess

        climber = Climber(space, score, rng, width := width_of(claim))
        climb = climber.start_at(space.map(to_float, simplest.case))
        cases = [climber.leader(climber.ascend(climb, min(200, budget // (2 * width))))]
        cases += best_cases(space, score, rng, budget=budget // 2, width=width)
    found = (Witness(case, certify(claim, case)) for case in (rationalise(claim, c) for c in cases))
    worst = max((w for w in found if w.outcome.violations), key=_severity, default=simplest)
    floor = _KEPT * _severity(worst)
    if floor <= _severity(simplest):
        return None
    return simplify(claim, worst, lambda witness: _severity(witness) >= floor)


def _sampled(claim: SearchedClaim, rng: np.random.Generator, count: int) -> list[Case]:
    space = claim.space
    if not space.tables:  # each exact case can be costly, and sizes mostly matter at their ends
        drawn = [space.largest(), *(space.sample_sizes(rng) for _ in range(count // 10))]
        return list({tuple(sizes.items()): sizes for sizes in drawn}.values())
    return [space.select(space.sample(rng, space.sample_sizes(rng), 1), 0) for _ in range(count)]
