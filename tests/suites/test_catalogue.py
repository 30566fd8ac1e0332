"""Every searched claim as a Hypothesis property. Add `--hypothesis-profile deep` for more cases."""

import pytest

from verify.claims import SearchedClaim
from verify.engine.judging.searched import judge_briefly
from verify.engine.loading.discovery import catalogue
from verify.engine.running.properties import hypothesis_test, require_no_violation
from verify.engine.running.runner import generator_for

SEARCHED = [c for claim in catalogue() for c in (claim, *claim.twins) if type(c) is SearchedClaim]


def claims_that(expect):
    return pytest.mark.parametrize(
        "claim", [c for c in SEARCHED if c.expect == expect], ids=lambda c: c.id
    )


@claims_that("stands")
@hypothesis_test
def test_holds(claim, attack, request):
    findings = attack()
    require_no_violation(claim, findings)
    assert findings.cases > 0
    assert findings.doubt is None


@claims_that("refuted")
@hypothesis_test
def test_is_violated(claim, attack, request):
    """Hypothesis seldom reaches a tie or a tiny leak, so a run's own procedure takes over."""
    alone = attack().witness is not None
    request.node.user_properties.append(("twin" if claim.parent else "erratum", alone))
    if not alone:
        assert judge_briefly(claim, "standard", generator_for(claim.id, 0)).verdict == "refuted"
