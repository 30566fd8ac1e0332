"""Judging stored inputs again. The stored sides are not trusted, or even read."""

import contextlib
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from instances.errors import InvalidInput, Undecided
from instances.limits import MAX_INPUT_ENTRIES
from verify.claims import Claim, OpenConstantClaim, SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.on_constants import power_of
from verify.claims.results import Divergence
from verify.claims.sides import Sides
from verify.engine.evaluating.certify import Outcome, Status, Witness, certify, exact_space
from verify.engine.evaluating.exact_copy import is_plain_numpy
from verify.engine.evaluating.fixed_mdp import fixing
from verify.engine.witness.recording import record

if TYPE_CHECKING:
    from verify.engine.evaluating.limits.divergence import Route

_MOST_WORK = 5_000_000


def replay(
    claim: Claim, inputs: Mapping[str, Any], fixed: Collection[str] = ()
) -> tuple[bool, str]:
    """Whether the inputs violate the claim, and a sentence that says so."""
    if not isinstance(claim, SearchedClaim):
        raise InvalidInput(f"{claim.id} is judged by statistics, and has no exact counterexample.")
    with fixing(claim, {name: inputs[name] for name in fixed if name in inputs}):
        return _judged(claim, inputs)


def _judged(claim: SearchedClaim, inputs: Mapping[str, Any]) -> tuple[bool, str]:
    case = exact_space(claim).read(inputs)
    outcome = certify(claim, case)
    if isinstance(claim, OpenConstantClaim) and outcome.violations:
        from verify.engine.judging.growth.declared import beyond_any_constant

        outcome = beyond_any_constant(outcome) or Outcome(Status.HOLDS)
    if outcome.violations:
        found = record(claim, Witness(case, outcome))
        lhs, rhs = (side.text for side in Sides(found.lhs, found.rhs).printed())
        return True, f"certified again: {lhs} {found.relation} {rhs} is false."
    if outcome.status is Status.INADMISSIBLE:
        return False, "not certified: these inputs miss a hypothesis."
    return False, f"not certified: {outcome.reason or 'the claim holds at these inputs'}."


def replay_family(claim: Claim, family: Divergence) -> tuple[bool, str]:
    """Whether the ratio is proved to diverge along a family, and a sentence that says so."""
    from verify.engine.evaluating.limits.divergence import limit_along

    route = _route(claim, family)
    try:
        limit = limit_along(route)
    except Inadmissible:
        return False, "not certified: the family misses a hypothesis."
    except Undecided as error:
        return False, f"not certified: {error}.{_on_the_instance(route, family)}"
    if limit.guard is not None:
        return (
            False,
            f"not certified: it depends on the {float(limit.guard):.3g} in the claim's code.",
        )
    if not limit.refutes:
        return False, "not certified: lhs / rhs is bounded along the family."
    law = power_of("1/t", *limit.leading.order)
    return True, f"certified again: lhs / rhs grows as {limit.leading.coefficient:.4g} times {law}."


def _route(claim: Claim, family: Divergence) -> "Route":
    from verify.engine.evaluating.limits.routes import OnAuthorsFamily, OnTemplate

    if not isinstance(claim, SearchedClaim):
        raise InvalidInput(f"{claim.id} is judged by statistics, and has no diverging family.")
    if family.template is not None:
        return OnTemplate(claim, family.template)
    labels = [each.label for each in claim.families] if isinstance(claim, OpenConstantClaim) else []
    if family.along is None or family.along not in labels:
        raise InvalidInput(f"{claim.id} has no family called {family.along!r}.")
    assert isinstance(claim, OpenConstantClaim)
    position = family.position if labels[family.position :][:1] == [family.along] else None
    return OnAuthorsFamily(claim, labels.index(family.along) if position is None else position)


def _on_the_instance(route: "Route", family: Divergence) -> str:
    """Compute again the one instance behind a growth that was only observed."""
    from verify.engine.evaluating.limits.routes import OnTemplate

    if isinstance(route, OnTemplate) and family.instance is not None:
        n = family.instance[0]
        if n >= 4 and route.claim.space.entries(route.template.sizes_at(n)) <= MAX_INPUT_ENTRIES:
            with contextlib.suppress(Undecided):
                return f" At t = 1/{n:,}, the constant must be {route.ratio_at(n, _MOST_WORK):.4g}."
    return ""


def replay_proof(claim: Claim, certificate: object) -> tuple[bool, str]:
    """Whether the checker accepts a certificate for the claim, and a sentence that says so."""
    from verify.engine.proving.covering import Derivation, check_again

    try:
        derivation = Derivation.model_validate(certificate)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, ("proof", "certificate", *first["loc"][:8])))
        raise InvalidInput(f"it holds no certificate ({where}: {first['msg']}).") from None
    if not isinstance(claim, SearchedClaim) or not is_plain_numpy(claim):
        return False, "not accepted: the claim is of another kind than the proof."
    try:
        return True, f"the checker accepts the proof again, for {check_again(claim, derivation)}."
    except (Undecided, OverflowError) as error:
        return False, f"not accepted: {error}."
