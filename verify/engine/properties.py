"""Searched claims as Hypothesis properties, over the same domains."""

import json
from typing import Any

import hypothesis
from hypothesis import Phase

from instances.domains import Case
from verify.claims import SearchedClaim
from verify.engine.examine import Examiner, Findings
from verify.engine.runner import generator_for
from verify.engine.shrink import shrink


class Violated(AssertionError):
    """The claim fails in exact arithmetic. The message holds the shrunk instance."""


def check_property(claim: SearchedClaim, **overrides: Any) -> Findings:
    """Test the claim under the current Hypothesis profile, with any settings overridden.

    Only a certified violation or an exception fails it, so rounding cannot.
    """
    examiner = Examiner(claim)
    findings = examiner.findings

    # Shrinking is ours, since Hypothesis's would simplify floats and not fractions.
    @hypothesis.settings(
        phases=[Phase.generate, Phase.target], report_multiple_bugs=False, **overrides
    )
    @hypothesis.given(claim.space.strategy())
    def holds(case: Case) -> None:
        excess = examiner.examine_one(case)
        hypothesis.target(max(excess, -2), label="relative excess")
        assert findings.witness is None
        assert findings.failure is None, findings.failure

    try:
        holds()
    except AssertionError:
        if findings.witness is None:
            raise
        found = shrink(claim, findings.witness, generator_for(claim.id, 0)).record(claim)
        lines = [f"  {name} = {json.dumps(value)}" for name, value in found.inputs.items()]
        heading = f"{claim.id}: {found.lhs} {found.relation} {found.rhs} is false at"
        raise Violated("\n".join([heading, *lines])) from None
    return findings
