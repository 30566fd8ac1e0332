"""What the texts of the rates of Theorems 3, 5, 6 and 31 say of their instances."""

import numpy as np
import pytest

from instances import ALL_SUCCESS, Policy, reward_process_coefficient
from instances.families.chain import chain
from verify.catalogue.opac import rate_trials, theorem_5_rates, theorem_6_rates
from verify.catalogue.opac.rate_trials import HALFWAY, coin, decoy_ring


@pytest.mark.parametrize("gap", theorem_6_rates.RING_GAPS)
def test_the_ring_is_random_and_covered_and_its_reward_is_in_the_class(gap):
    mdp, rewards = decoy_ring(gap), rate_trials.ring_rewards(theorem_6_rates.RING_GAPS)
    assert (mdp.transitions[:, :, :2] > 0).all()
    C = 2 * (1 + gap) / (1 - 4 / 256) ** 2  # at the richest state
    assert rate_trials.ring_coverage(256, gap, HALFWAY) == pytest.approx(C)
    assert any(np.array_equal(r, mdp.rewards) for r in rewards)
    assert rewards.min() >= 0
    assert rewards.max() <= 1


def test_only_the_rivals_make_the_decoy_the_best_last_action():
    true, rivals = np.split(rate_trials.ring_rewards((1 / 2, 1 / 4))[:, -1].argmax(axis=-1), 2)
    assert (true < 2).all()
    assert (rivals == 2).all()


def test_the_halfway_aggregation_has_the_stated_range_and_chi():
    assert HALFWAY.outcome(np.ones(2)) == theorem_6_rates.V_MAX
    u, v = np.meshgrid(np.linspace(-2, 3, 21), np.linspace(0, theorem_6_rates.V_MAX, 7))
    compression = (np.diff(u) / np.diff(HALFWAY.combine(0, u, v))) ** 2
    assert compression.max() == pytest.approx(theorem_6_rates.CHI)


def test_a_decoy_at_the_last_step_leaves_kappa_at_four():
    chains, rewards = theorem_6_rates.decoy_family()
    mu = Policy([[[1 / 2, 1 / 2, 0]]] * 2 + [[[7 / 16, 7 / 16, 1 / 8]]])
    assert reward_process_coefficient(chains[0], mu, ALL_SUCCESS, rewards).value == 4


def test_the_exponential_control_succeeds_once_in_1_6_to_the_horizon(rng):
    mdp = chain(theorem_6_rates.random_strings(16, 1 / 4, rng)[0, :, 0])
    assert mdp.value(coin(16), ALL_SUCCESS) == pytest.approx(1.6**-16)


@pytest.mark.parametrize(("lucky", "enough"), [(0, 64), (4, 64), (0, 2**20)])
def test_the_search_for_samples_ignores_one_lucky_run_and_gives_up(lucky, enough, rng):
    def learner(mdp, rewards, n, rng):
        knows = n >= enough or lucky <= n < 2 * lucky
        return Policy(mdp.rewards) if knows else coin(3)

    needed = theorem_5_rates.samples_needed(theorem_5_rates.family(8), rng, learner)
    assert min(enough, theorem_5_rates.MOST_SAMPLES) <= needed < 2 * enough
    assert needed <= theorem_5_rates.MOST_SAMPLES
