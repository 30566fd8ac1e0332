"""Naming a bound's constant, and proving the bound with an explicit one."""

import math
from fractions import Fraction

from verify.claims import SearchedClaim
from verify.claims.results import Effort
from verify.engine.evaluating.exact_copy import is_plain_numpy
from verify.engine.proving.outcome import Proof, showing_obstacles
from verify.engine.proving.points import misreading
from verify.engine.searching.examine import Examiner

_TRIES: dict[Effort, int] = {"quick": 2, "standard": 3, "deep": 3}


def simple_form(value: float) -> str | None:
    """Return a small fraction, or the root of one, that a value is within 0.2% of from below."""
    for power, denominator in ((1, 1), (1, 4), (2, 1), (1, 10), (2, 4)):
        near = Fraction(min(value, 1e6) ** power).limit_denominator(denominator)
        if 0 < near <= 32 and -1e-9 <= float(near) ** (1 / power) / value - 1 <= 2e-3:
            return str(near) if power == 1 else f"sqrt({near})"
    return None


def prove_with_a_constant(claim: SearchedClaim, effort: Effort, least: float) -> Proof:
    """Try the least constant if it is a simple fraction, and then ones with some room."""
    if not is_plain_numpy(claim):
        return Proof()
    from verify.engine.proving.derivation import Deriver  # only a standing claim needs it

    simple, roomy = simple_form(least) or "sqrt", Fraction(2) ** math.ceil(math.log2(least) + 0.5)
    constants = [] if "sqrt" in simple else [Fraction(simple)]
    for constant in [*constants, roomy, 8 * roomy][: _TRIES[effort]]:
        proof = showing_obstacles(Deriver(claim, effort, constant).for_all_sizes)()
        if proof.scope and (fault := misreading(Examiner(claim), proof.points)):
            return Proof(obstacle=f"a proof was found, but {fault}", crashed=True)
        if proof.scope or not (proof.obstacle or "").startswith("it could not show"):
            break
    return proof
