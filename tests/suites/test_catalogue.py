"""Every searched claim as a Hypothesis property. Add `--hypothesis-profile deep` for more cases."""

import pytest

from verify.claims import SearchedClaim
from verify.engine.loading.discovery import catalogue
from verify.engine.running.properties import attack, check_property

SEARCHED = [c for claim in catalogue() for c in (claim, *claim.twins) if type(c) is SearchedClaim]


def claims_that(expect):
    return pytest.mark.parametrize(
        "claim", [c for c in SEARCHED if c.expect == expect], ids=lambda c: c.id
    )


@claims_that("stands")
def test_holds(claim):
    findings = check_property(claim)
    assert findings.cases > 0
    assert findings.doubt is None


@claims_that("refuted")
def test_is_violated(claim):
    assert attack(claim, then_search=True).witness is not None
