"""The provers, strongest first. A claim that the search leaves standing goes to each in turn.

To add one, write a function from a `Standing` claim to a `Proof` and list it in `PROVERS`. It
returns None if claims of that sort are not its business, and otherwise a proof or an obstacle.
Raising `Undecided` is an obstacle too; any other exception is a crash, which the result shows.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from verify.claims import SearchedClaim
from verify.claims.results import Effort
from verify.engine.evaluating.exact_copy import is_plain_numpy
from verify.engine.evaluating.fixed_mdp import Fixed
from verify.engine.proving.enumeration import Decided, prove_by_enumeration
from verify.engine.proving.outcome import Proof, showing_obstacles
from verify.engine.proving.shapes import prove

if TYPE_CHECKING:
    from verify.engine.proving.derivation import Deriver


@dataclass(frozen=True)
class Standing:
    """A claim of which no case has failed, and what its exact evaluations showed."""

    claim: SearchedClaim
    effort: Effort
    relations: frozenset[str]
    """Those of its comparisons: "<=", "<" or "=="."""
    every_case: Sequence[Decided] | None = None
    """The admissible cases, if the domain is of sizes alone and all of it was evaluated."""
    enclosed: bool = False
    """Some case held only as far as 100 bits can tell."""
    inductive: bool = False
    """An enumerated case ran `by_induction`. Such steps need not add up to a recursion."""

    @functools.cached_property
    def deriver(self) -> "Deriver | None":
        """None if the claim's own code is not traced, or if a user's MDP fixes its inputs."""
        from verify.engine.proving.derivation import Deriver  # only a standing claim needs it

        is_fixed = any(isinstance(table, Fixed) for table in self.claim.space.tables.values())
        is_traced = is_plain_numpy(self.claim) and not (is_fixed or self.inductive)
        return Deriver(self.claim, self.effort) if is_traced else None


Prover = Callable[[Standing], Proof | None]


def _by_algebra(standing: Standing) -> Proof | None:
    if not (standing.claim.settings.algebraic or standing.inductive):
        return None
    from verify.engine.proving.algebra import prove_by_algebra  # sympy is slow to import

    return prove_by_algebra(standing.claim)


def _with_open_sizes(standing: Standing) -> Proof | None:
    is_enumerated = standing.every_case is not None and not standing.enclosed
    if standing.deriver is None or (is_enumerated and not standing.claim.space.sizes):
        return None
    if is_enumerated or standing.claim.settings.algebraic:  # a proof for fewer would add nothing
        return standing.deriver.for_all_sizes()
    return standing.deriver.with_open_sizes()


def _shape_by_shape(standing: Standing) -> Proof | None:
    if standing.deriver is None or standing.claim.settings.algebraic:
        return None
    return standing.deriver.by_shape()


def _by_shapes(standing: Standing) -> Proof | None:
    settings = standing.claim.settings
    if standing.every_case is not None or settings.exact_only or settings.algebraic:
        return None
    if standing.relations != {"=="}:
        return None
    sizes, limits = standing.claim.space.sizes, settings.prove_up_to or {}
    partial = any(limits.get(name, size.high) < size.high for name, size in sizes.items())
    return replace(prove(standing.claim), partial=partial)


def _by_enumeration(standing: Standing) -> Proof | None:
    if standing.every_case is None or standing.enclosed or standing.inductive:
        return None
    return prove_by_enumeration(standing.claim, standing.every_case)


PROVERS: list[tuple[str, Prover]] = [
    ("algebra", _by_algebra),
    ("derivation", _with_open_sizes),
    ("shapes", _by_shapes),
    ("enumeration", _by_enumeration),
    ("derivation", _shape_by_shape),
]
"""Each with its method: a noun that can follow "the proof by", stored as `proof.method`."""


def attempts(standing: Standing) -> Iterator[tuple[str, Proof]]:
    """Yield the method and the attempt of each prover that takes the claim on, as it is asked."""
    for method, prover in PROVERS:
        if (proof := showing_obstacles(prover)(standing)) is not None:
            yield method, proof
