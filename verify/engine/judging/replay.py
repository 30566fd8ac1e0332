"""Judging stored inputs again. The stored sides are not trusted, or even read."""

from collections.abc import Collection, Mapping
from typing import Any

from instances.errors import InvalidInput
from verify.claims import Claim, OpenConstantClaim, SearchedClaim
from verify.claims.sides import Sides
from verify.engine.evaluating.certify import Outcome, Status, Witness, certify, exact_space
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
        from verify.engine.judging.open_constant import beyond_any_constant

        outcome = beyond_any_constant(outcome) or Outcome(Status.HOLDS)
    if outcome.violations:
        found = record(claim, Witness(case, outcome))
        lhs, rhs = (side.text for side in Sides(found.lhs, found.rhs).printed())
        return True, f"certified again: {lhs} {found.relation} {rhs} is false."
    if outcome.status is Status.INADMISSIBLE:
        return False, "not certified: these inputs miss a hypothesis."
    return False, f"not certified: {outcome.reason or 'the claim holds at these inputs'}."
