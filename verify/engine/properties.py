"""Searched claims as Hypothesis properties, over the same domains."""

import json
from collections.abc import Callable

import hypothesis
import numpy as np
from hypothesis import strategies

from instances.domains import Case
from verify.claims import SearchedClaim
from verify.engine.examine import Examiner
from verify.engine.runner import generator_for
from verify.engine.shrink import shrink


class Violated(AssertionError):
    """The claim fails in exact arithmetic. The message holds the shrunk instance."""


def as_property(claim: SearchedClaim) -> Callable[[], None]:
    """A Hypothesis test that fails only on a certified violation, or if the claim raises."""
    examiner = Examiner(claim)

    # Shrinking is ours, since Hypothesis's would simplify floats, not fractions.
    @hypothesis.settings(phases=["generate", "target"], report_multiple_bugs=False)
    @hypothesis.given(claim.space.strategy(), strategies.integers(0, 2**32))
    def holds(case: Case, seed: int) -> None:
        findings = examiner.findings
        if findings.witness is None and findings.failure is None:
            excess = examiner.examine(claim.space.map(lambda x: np.asarray(x)[None], case), 1)[0]
            hypothesis.target(max(float(excess), -2), label="relative excess")
        if findings.witness is not None:
            raise Violated(message())
        assert findings.failure is None, findings.failure

    def message() -> str:
        witness = examiner.findings.witness
        assert witness is not None
        found = shrink(claim, witness, generator_for(claim.id, 0)).record(claim)
        lines = [f"  {name} = {json.dumps(value)}" for name, value in found.inputs.items()]
        return "\n".join([f"{claim.id}: {found.lhs} {found.relation} {found.rhs} is false at", *lines])

    return holds
