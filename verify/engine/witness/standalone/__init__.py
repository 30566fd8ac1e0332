"""A program that computes a witness's two sides from its inputs, without rlverify.

It is the claim's own source where that runs on fractions, or else its graph, or else a tape of its
arithmetic, or else its source in floats. The whole script is run before its program is kept.

A graph or a tape repeats whatever the exact copy did, mistakes included, and NumPy treats an array
of fractions much as it treats the copy's. So a claim gets a script only as far as its own code,
run in floats, bears the certified sides out.

Irrational numbers have at least 80 digits. A witness that rests on an enclosed fixed point or
convex program gets no script.
"""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

import numpy as np

from instances.arithmetic import DEFAULT_BITS, Array, to_float
from instances.errors import Undecided
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.results import Counterexample
from verify.claims.sides import Sides
from verify.engine.evaluating.certify import Witness
from verify.engine.evaluating.exact_copy import is_plain_numpy
from verify.engine.evaluating.floats import quietly
from verify.engine.witness.standalone.prelude import with_prelude
from verify.engine.witness.standalone.steps import NoProgram
from verify.engine.witness.standalone.translation import Arithmetic
from verify.engine.witness.standalone.trial import confirm
from verify.engine.witness.standalone.writing import (
    from_arithmetic,
    from_graph,
    from_source,
    sides_at,
)

__all__ = ["with_program"]

_DIGITS = 80
_NUDGES = 16
_NUDGE = 1e-15


class _Floats(Enum):
    AGREE = auto()
    UNSTEADY = auto()
    """They overflow or miss a hypothesis, or their last bits explain the difference."""
    DIFFER = auto()


def with_program(claim: SearchedClaim, witness: Witness, found: Counterexample) -> Counterexample:
    """Add to a counterexample a program whose script has confirmed it, or else the reason."""
    violation, bits = witness.outcome.violations[0], witness.outcome.bits
    is_delicate = bits > DEFAULT_BITS or Sides(found.lhs, found.rhs).digits > _DIGITS // 2
    digits = math.ceil(bits * math.log10(2)) + _DIGITS // 2 if is_delicate else _DIGITS
    try:
        routes = _routes(claim, witness)
    except NoProgram as refusal:
        return found.model_copy(update={"no_program": str(refusal)})
    obstacles = {}
    for means, write in routes:
        try:
            candidate = found.model_copy(update={"program": with_prelude(write(), digits)})
            confirm(claim.id, candidate, violation)
        except NoProgram as obstacle:
            obstacles[means] = str(obstacle)
        except (Exception, Inadmissible) as error:
            obstacles[means] = f"it stops with {type(error).__name__}"
        else:
            return candidate
    reasons = (f"{means}, {why}" if len(obstacles) > 1 else why for means, why in obstacles.items())
    return found.model_copy(update={"no_program": "; ".join(reasons)})


def _routes(claim: SearchedClaim, witness: Witness) -> Sequence[tuple[str, Callable[[], str]]]:
    """The ways to write a program, the most readable first, each with the means that it uses."""
    place = claim, witness.case, witness.outcome.violations[0]
    traced = [("on fractions", partial(from_arithmetic, *place))]
    if claim.space.tables:
        traced.insert(0, ("on fractions", partial(from_graph, *place)))
    else:  # all of its arithmetic may be on small constants
        traced.append(("on fractions", partial(from_arithmetic, *place, folding=False)))
    if not is_plain_numpy(claim):  # it is written for exact numbers, so there is no copy
        return traced
    floats = _in_floats(claim, witness)
    if floats is _Floats.DIFFER:
        raise NoProgram(
            "in floats its own code gives other sides here, so a script could only repeat "
            "rlverify's reading of it"
        )
    return [
        ("on fractions", partial(from_source, *place, Arithmetic.FRACTIONS)),
        ("on fractions", partial(from_source, *place, Arithmetic.FRACTIONS_THROUGHOUT)),
        *(traced if floats is _Floats.AGREE else []),
        ("in floats", partial(from_source, *place, Arithmetic.FLOATS)),
    ]


def _in_floats(claim: SearchedClaim, witness: Witness) -> _Floats:
    """Compare the certified sides with the user's own code, at the witness and a few bits away."""
    violation, rng = witness.outcome.violations[0], np.random.default_rng(0)
    certified = np.array([to_float(violation.lhs), to_float(violation.rhs)])
    finite = np.where(np.isfinite(certified), certified, 0)
    tolerance = max(1e-6 * abs(finite[0] - finite[1]), 1e-13 * max(1, *abs(finite)))

    def nudged(size: float, table: Array) -> Array:
        return np.asarray(to_float(table) * (1 + size * rng.uniform(-1, 1, np.shape(table))))

    runs = []
    with quietly():
        for size in (0, *[_NUDGE] * _NUDGES):
            try:
                parts = claim.compare(claim.space.map(partial(nudged, size), witness.case))
                sides = to_float(np.array(sides_at(parts[violation.part], violation.entry)))
            except Undecided:  # it calls for exact numbers itself; each of its steps was audited
                return _Floats.AGREE
            except (Exception, Inadmissible):  # a tie in a hypothesis, or a near-singular matrix
                continue
            if np.allclose(sides, certified, rtol=0, atol=tolerance):
                return _Floats.AGREE
            runs.append(sides)
        if not runs:
            return _Floats.UNSTEADY
        distance, spread = abs(runs - certified).min(axis=0), np.ptp(runs, axis=0)
        differs = np.isfinite(distance) & (distance > tolerance + 10 * spread)
    return _Floats.DIFFER if differs.any() else _Floats.UNSTEADY
