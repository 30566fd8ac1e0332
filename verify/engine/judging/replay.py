"""Judging stored inputs again. The stored sides are not trusted, or even read."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

from instances.errors import InvalidInput, Undecided
from verify.claims import Claim, OpenConstantClaim, SearchedClaim
from verify.claims.sides import Sides
from verify.engine.evaluating.certify import Outcome, Status, Witness, certify, exact_space
from verify.engine.evaluating.exact_copy import is_plain_numpy
from verify.engine.evaluating.fixed_mdp import fixing
from verify.engine.witness.recording import record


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
