"""The experiments behind the rates of Theorem 4.1 are what their readings say."""

import numpy as np
import pytest

from algorithms import value_iteration
from instances import Policy, sample_transitions
from instances.families.branching import scarce_arm
from instances.families.tilted import TiltedToy
from instances.measures.coverage import coverage_parameter
from verify.catalogue.ibe import theorem_4_1_rate_eps as in_eps
from verify.catalogue.ibe import theorem_4_1_rate_n as in_n
from verify.catalogue.ibe.assumptions import admitted


@pytest.mark.parametrize("gap", [in_n.GAPS[0], in_n.GAPS[-1]])
def test_the_scarce_arm_meets_the_papers_assumptions_and_misleads_a_regression(gap, rng):
    n, safe = in_n.SIZES[0], Policy.deterministic(np.zeros((2, 3), dtype=int), 2)
    model, design = scarce_arm(gap, n)
    assert admitted(model) == pytest.approx((0, in_n.B))
    assert design.sum() == n
    assert model.mdp.value(safe) == pytest.approx(model.mdp.optimal_value())
    assert coverage_parameter(model, safe, design / n) <= in_n.COVERAGE
    greedy = value_iteration(sample_transitions(model, design, rng))
    assert greedy.probabilities[1, :2, 1].tolist() == [0, 1]


def test_the_expected_counts_lose_what_a_sample_loses(rng):
    toy = TiltedToy(2, 1 / 4, 1 / 64)
    drawn = sample_transitions(toy.members[0], toy.design(in_eps.SAMPLES), rng)
    assert in_eps.expected_data(toy).counts[0] == pytest.approx(drawn.counts[0], rel=1e-4)
    assert in_eps.actor_loss(2, 1 / 4, 1 / 64, 1 / 8) == pytest.approx(
        toy.worst_loss(in_eps.with_noise(drawn, 1 / 8)), rel=0.05
    )
