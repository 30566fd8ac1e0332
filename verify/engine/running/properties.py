"""Searched claims as Hypothesis properties, over the same domains."""

import json
from typing import Any

import hypothesis
from hypothesis import Phase

from instances.domains import Case
from verify.claims import SearchedClaim
from verify.claims.sides import Sides
from verify.engine.running.runner import generator_for
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.examine import Examiner, Findings
from verify.engine.searching.search import Search
from verify.engine.searching.shrink import shrink
from verify.engine.witness.recording import record

_LEAST_SHARE = 0.25


class Violated(AssertionError):
    """The claim fails in exact arithmetic. The message holds the shrunk instance."""


def attack(claim: SearchedClaim, *, then_search: bool = False, **overrides: Any) -> Findings:
    """Try the claim under the current Hypothesis profile, with any settings overridden.

    A claim with a small budget takes a share of the profile's examples. With `then_search`, the
    engine's search goes on where they find nothing, as they seldom reach a tie or a tiny leak.
    """
    examiner = Examiner(claim)
    findings = examiner.findings
    share = min(1, max(_LEAST_SHARE, claim.settings.budget))
    overrides.setdefault("max_examples", max(1, round(share * hypothesis.settings().max_examples)))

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
    if then_search:
        Search(examiner, generator_for(claim.id, 0), budget_of(claim, "standard")).run()
    return findings


def check_property(claim: SearchedClaim, **options: Any) -> Findings:
    """`attack` as a test. Only a certified violation or an exception fails it; rounding cannot."""
    findings = attack(claim, **options)
    if findings.witness is not None:
        found = record(claim, shrink(claim, findings.witness, generator_for(claim.id, 0)))
        lines = [f"  {name} = {json.dumps(value)}" for name, value in found.inputs.items()]
        lhs, rhs = Sides(found.lhs, found.rhs).printed()
        heading = f"{claim.id}: {lhs} {found.relation} {rhs} is false at"
        raise Violated("\n".join([heading, *lines]))
    return findings
