import re
from pathlib import Path

import pytest

from verify.engine.discovery import catalogue, find
from verify.engine.replay import replay
from verify.engine.runner import check, run
from verify.report.store import read_counterexample, read_run

REFERENCE = Path(__file__).parents[2] / "reports/reference"
CLAIMS = catalogue()


def test_every_standing_claim_has_a_twin_and_every_erratum_a_repair():
    ids = [claim.id for claim in CLAIMS]
    assert len(set(ids)) == len(ids)
    for claim in CLAIMS:
        assert claim.twins if claim.expect == "stands" else f"{claim.id}/repaired" in ids
        assert claim.about.statement
        for version in (claim, *claim.twins):
            assert re.fullmatch(r"(opac|ibe)(/[a-z0-9.-]+)+", version.id)
            assert version.summary


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_the_verdict_is_as_expected(claim):
    result = check(claim, "quick")
    assert result.as_expected, result.evidence


@pytest.mark.parametrize("claim_id", ["opac/lemma-13", "opac/lemma-24"])
def test_performance_difference_is_proved(claim_id):
    result = check(find(claim_id), "quick")
    assert result.verdict == "proved"
    assert "1 ≤ H ≤ 4, 1 ≤ S ≤ 3, 1 ≤ A ≤ 2" in result.evidence


def test_the_reference_report_is_of_this_catalogue():
    stored = read_run(REFERENCE)
    assert [r.id for r in stored.everything()] == [
        c.id for claim in CLAIMS for c in (claim, *claim.twins)
    ]
    assert all(result.as_expected for result in stored.everything())


def test_the_reference_counterexamples_replay():
    files = list((REFERENCE / "counterexamples").iterdir())
    assert files
    for stored in map(read_counterexample, files):
        assert replay(find(stored.id), stored.inputs)[0], stored.id


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_every_verdict_on_other_seeds(seed):
    results = run(CLAIMS, "quick", seed, jobs=2).everything()
    assert [(result.id, result.evidence) for result in results if not result.as_expected] == []
