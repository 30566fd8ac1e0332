"""The catalogue on other seeds: its rates at standard effort, and its other claims at two."""

import pytest
from joblib import cpu_count

from verify.claims import RateClaim
from verify.engine.loading.discovery import catalogue
from verify.engine.running.schedule import run

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("seed", range(5), ids="seed{}".format)]


def checked(seed, effort, *, rates):
    claims = [claim for claim in catalogue() if isinstance(claim, RateClaim) == rates]
    results = run(claims, effort, seed, jobs=cpu_count())
    assert [(r.id, r.evidence) for r in results.everything() if not r.as_expected] == []
    return results.claims


def test_rates(seed):
    in_n = [r.rate for r in checked(seed, "standard", rates=True) if r.id.endswith("/rate-n")]
    assert all(rate.high - rate.low < 0.15 for rate in in_n)


@pytest.mark.parametrize("effort", ["quick", "standard"])
def test_claims(seed, effort):
    assert checked(seed, effort, rates=False)
