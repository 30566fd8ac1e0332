"""The experiments behind Theorem 1's rates are what their readings say."""

import math

import numpy as np
import pytest

from algorithms import LinearClass, opac
from algorithms.empirical import empirical_model
from instances import Policy
from verify.catalogue.opac.theorem_1 import GAPS, approximation, exact_data
from verify.catalogue.opac.theorem_1.as_printed import ring_with_a_decoy


@pytest.mark.parametrize("gap", [GAPS[0], GAPS[6]])
def test_the_ring_is_random_and_its_decoy_leaves_the_optimum_covered(gap):
    mdp, mu, C = ring_with_a_decoy(16_000, gap)
    assert 2 < C <= 4 / (1 - 3 / 16_000) ** 3  # 4 without the decoy
    assert mdp.transitions[:, :, :2].max() < 1
    assert 0 <= mdp.rewards.min() <= mdp.rewards.max() <= 1
    assert 16_000 * mdp.occupancy(mu)[..., 2].sum(axis=1) == pytest.approx(3)


def test_exact_data_have_no_sampling_error():
    mdp, mu = approximation.model(4.0**-7, GAPS[-1]).mdp, approximation.BEHAVIOUR
    data = exact_data(mdp, mu)
    seen = empirical_model(data.log)
    assert np.array_equal(seen.visits, mdp.occupancy(mu))
    assert np.array_equal(seen.kernel[1], mdp.transitions[1])
    assert data.outcomes @ data.log.counts / data.log.size == mdp.value(mu)


def test_the_misspecified_class_loses_what_it_could_have_avoided():
    """The misled learner does worse than a coin, and the same class does well on even data."""
    eps = 4.0**-4
    gap = math.sqrt(eps) / 4
    model = approximation.model(eps, gap)
    even = exact_data(model.mdp, Policy([approximation.EVEN] * 3))
    unmisled = opac(even, classes=LinearClass(model.features), beta=1e5, eta=1e-4, iterations=200)
    assert approximation.loss_in_the_class(model.mdp, approximation.learned(eps, gap)) > 0.99 * gap
    assert approximation.loss_in_the_class(model.mdp, unmisled.policy) < 0.01 * gap
