"""Sampled datasets against their laws, and the refusal of bad ones."""

import numpy as np
import pytest

from instances import (
    MDP,
    InvalidInput,
    Log,
    OutcomeData,
    Policy,
    sample_outcomes,
    sample_preferences,
)


def test_a_hundred_million_trajectories_match_their_law(rng):
    mdp = MDP(rng.dirichlet(np.ones(2), (2, 2, 2)), rng.random((3, 2, 2)))
    mu = Policy(rng.dirichlet(np.ones(2), (3, 2)))
    data = sample_outcomes(mdp, mu, 10**8, rng)
    shares = data.log.counts / 10**8
    assert (data.log.size, len(shares)) == (10**8, 32)
    visits = data.log.along(np.eye(12).reshape(12, 3, 2, 2)).sum(axis=-1) @ shares
    assert visits == pytest.approx(mdp.occupancy(mu).ravel(), abs=3e-4)
    assert shares @ data.outcomes == pytest.approx(mdp.value(mu), abs=1e-3)


def test_preferences_follow_the_btl_model_between_independent_trajectories(rng):
    mdp = MDP([], [[[0.2, 0.7]]])
    data = sample_preferences(mdp, Policy([[[0.25, 0.75]]]), 10**8, rng, gamma=2)
    assert data.first.counts / 10**8 == pytest.approx([1 / 16, 3 / 16, 3 / 16, 9 / 16], abs=3e-4)
    assert data.wins / data.first.counts == pytest.approx(1 / (1 + np.exp([0, 1, -1, 0])), abs=1e-3)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Log([[0, 2]], [[0, 0]], (2, 2, 1)), r"states\[0, 1\] is not between 0 and 1"),
        (lambda: Log([[0]], [[0]], (2, 2, 1)), "shape"),
        (lambda: Log([[0]], [[0]], (1, 1, 1), [0]), "not all be zero"),
        (lambda: OutcomeData(Log([[0]], [[0]], (1, 1, 1)), [np.nan]), "finite outcomes"),
    ],
)
def test_bad_logs_are_refused(build, message):
    with pytest.raises(InvalidInput, match=message):
        build()
