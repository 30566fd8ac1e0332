"""What every claim of the catalogue must have, and that the reference report is of these claims."""

import graphlib
import re
from pathlib import Path

import numpy as np
import pytest

from verify.claims import RateClaim
from verify.engine.judging.replay import replay
from verify.engine.loading.discovery import catalogue, find, left_for_standard_effort
from verify.engine.running.runner import check
from verify.report.store import read_counterexample, read_run

REFERENCE = Path(__file__).parents[2] / "reports/reference"
CLAIMS = catalogue()
SLOW_RATES = left_for_standard_effort(CLAIMS, [])


def test_every_standing_claim_has_a_twin_and_every_erratum_a_repair():
    ids = [claim.id for claim in CLAIMS]
    assert len(set(ids)) == len(ids)
    for claim in CLAIMS:
        assert claim.twins if claim.expect == "stands" else f"{claim.id}/repaired" in ids
        assert claim.about.statement
        for version in (claim, *claim.twins):
            assert re.fullmatch(r"(opac|ibe|textbook|literature)(/[a-z0-9.-]+)+", version.id)
            assert version.summary


def test_every_erratum_says_what_follows_from_it():
    assert all(claim.about.consequence for claim in CLAIMS if claim.expect == "refuted")


def test_proofs_use_only_claims_of_the_catalogue_and_never_themselves():
    uses = {claim.id: claim.about.uses for claim in CLAIMS}
    assert set(graphlib.TopologicalSorter(uses).static_order()) == set(uses)


@pytest.mark.parametrize("claim", SLOW_RATES, ids=lambda claim: claim.id)
def test_a_slow_rate_runs_and_starts_below_its_level(claim, rng):
    x, instance = claim.design.points[0], claim.design.instances[-1]
    assert np.median([claim(x, instance, rng) for _ in range(5)]) < claim.design.level(x)
    for trial in (*claim.twins, *(trial for trial, _ in claim.diagnostics)):
        assert trial(x, instance, rng) > -1e-9


def test_quick_effort_has_one_rate_for_each_of_three_theorems():
    quick = [c.id for c in CLAIMS if isinstance(c, RateClaim) and c not in SLOW_RATES]
    assert [name.split("/")[1] for name in quick] == [f"theorem-{k}" for k in (4.1, 1, 3)]


@pytest.mark.parametrize("claim_id", ["opac/lemma-13", "opac/lemma-24"])
def test_performance_difference_is_proved(claim_id):
    result = check(find(claim_id), "quick")
    assert result.verdict == "proved"
    assert (result.scope, result.proof.all_sizes) == ("all H, S, A ≥ 1", True)


def test_the_reference_report_is_of_this_catalogue():
    stored = read_run(REFERENCE)
    assert [r.id for r in stored.everything()] == [
        c.id for claim in CLAIMS for c in (claim, *claim.twins)
    ]
    assert all(result.as_expected for result in stored.everything())


@pytest.mark.parametrize("step", [10, pytest.param(1, marks=pytest.mark.slow)])
def test_the_reference_counterexamples_replay(step):
    files = sorted((REFERENCE / "counterexamples").iterdir())[::step]
    assert files
    for stored in map(read_counterexample, files):
        assert replay(find(stored.id), stored.inputs)[0], stored.id
