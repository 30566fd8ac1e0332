"""Proof by shape: an identity holds for all inputs of a shape if its two polynomials agree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from instances.arithmetic import Polynomial, Ring, lift
from instances.domains import Sizes
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.engine.exact_copy import exact_version

_MAX_SHAPES = 2_000
_MAX_SYMBOLS = 2_000
_WORK = 5_000_000
"""Products of terms, over all shapes; ten times as many where a proof was asked for."""


@dataclass(frozen=True)
class Proof:
    scope: str | None = None
    """The shapes, if the identity is proved for all of them."""
    counter_shape: Sizes | None = None
    """A shape at which the polynomials differ."""
    obstacle: str | None = None


def prove(claim: SearchedClaim) -> Proof:
    limits, space = claim.settings.prove_up_to, claim.space
    if (
        space.count_shapes() > _MAX_SHAPES
        or space.entries(space.largest() | dict(limits or {})) > _MAX_SYMBOLS
    ):
        return Proof(obstacle="the domain is too large")
    work, proved = _WORK * (10 if limits else 1), 0
    for sizes in space.shapes(limits):
        # The spare symbols stand for the values of arbitrary functions.
        ring = Ring(2 * space.entries(sizes), work=work)
        try:
            if not _agree(exact_version(claim), ring, sizes):
                return Proof(counter_shape=sizes, obstacle=f"the polynomials differ at {sizes}")
            proved += 1
        except Inadmissible:  # symbols cannot be compared, so this hypothesis is on the sizes
            continue
        except Exception as error:
            return Proof(obstacle=str(error))
        work = ring.work_left
    scope = (
        f"every input of each shape with {ranges(claim, limits)}" if space.sizes else "every input"
    )
    return Proof(scope=scope) if proved else Proof(obstacle="no shape is admissible")


def _agree(claim: SearchedClaim, ring: Ring, sizes: Sizes) -> bool:
    differences = []
    for comparison in claim.compare(claim.space.symbols(ring, sizes)):
        if comparison.relation != "==":
            raise Undecided("the conclusion is not an identity at every shape")
        lhs, rhs = (lift(np.asarray(side)) for side in (comparison.lhs, comparison.rhs))
        differences += list(np.ravel(lhs - rhs))
    return all(x.is_zero() if isinstance(x, Polynomial) else not x for x in differences)


def ranges(claim: SearchedClaim, limits: Mapping[str, int] | None = None) -> str:
    highs = claim.space.largest() | dict(limits or {})
    return ", ".join(
        f"{size.low} ≤ {name} ≤ {highs[name]}" for name, size in claim.space.sizes.items()
    )
