"""Proof by enumeration: a domain of sizes alone, each case of which held exactly."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from instances.arithmetic import lift, precision
from instances.arithmetic.undefined import Undefined
from instances.domains import Sizes
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.evaluating.exact_copy import exact_version, is_plain_numpy
from verify.engine.proving.outcome import Proof, ranges, showing_obstacles


class Decided(NamedTuple):
    """A case that met the hypotheses, and the precision that judging it took."""

    sizes: Sizes
    bits: int


def cases_in_words(claim: SearchedClaim, admissible: int) -> str:
    """Say which cases of a domain of sizes were evaluated."""
    if not claim.space.sizes:
        return "its one case"
    return f"all {admissible:,} admissible cases with {ranges(claim.space)}"


@showing_obstacles
def prove_by_enumeration(claim: SearchedClaim, admissible: Sequence[Decided]) -> Proof:
    """The proof from cases that held, unless one did so only as NumPy goes on past a pole."""
    for sizes, bits in admissible if is_plain_numpy(claim) else ():
        if not _is_defined(claim, sizes, bits):
            where = ", ".join(f"{name} = {size}" for name, size in sizes.items()) or "its one case"
            return Proof(obstacle=f"it divides by zero or takes log 0 at {where}")
    scope = ranges(claim.space) or "its one case"
    if len(admissible) < claim.space.count_shapes():
        scope += ", where its hypotheses hold"
    return Proof(scope)


def _is_defined(claim: SearchedClaim, sizes: Sizes, bits: int) -> bool:
    try:
        with precision(bits):
            comparisons = exact_version(claim).compare(dict(sizes))
            sides = [x for c in comparisons for side in (c.lhs, c.rhs) for x in _entries(side)]
        if any(isinstance(x, Undefined) for x in sides):
            return False
        if any(isinstance(x, float) and math.isinf(x) for x in sides):
            with np.errstate(all="ignore", divide="raise"):  # log 0, as against a written inf
                claim.compare(dict(sizes))
    except (ArithmeticError, ValueError, Inadmissible):
        return False
    return True


def _entries(side: object) -> list[object]:
    return list(np.ravel(lift(np.asarray(side))))
