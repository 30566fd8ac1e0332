"""The laws and regrets of the chains behind Theorems 2 and 5, as sums over every sample."""

import numpy as np

from instances import MDP, Policy, trajectory_law
from instances.arithmetic import Array
from instances.families.chain import bit_strings, follow
from instances.processes.aggregations import Aggregation

RISK = r"\inf_{\hat\pi}\sup_\theta \mathbb{E}[J_\theta(\pi_\theta^\star) - J_\theta(\hat\pi)] \ge "


def sample_law(mdp: MDP, sigma: Aggregation) -> Array:
    """One uniform action string and its two-valued label: (2^H, 2), failure first."""
    law = trajectory_law(mdp, Policy.uniform(*mdp.shape))
    rewards = law.along(mdp.rewards)
    success = sigma.outcome(rewards) / sigma.outcome(0 * rewards + 1)
    return law.probabilities[:, None] * np.stack([1 - success, success], axis=1)


def regrets(family: list[MDP], sigma: Aggregation) -> Array:
    """(members, action strings). Randomising over strings never lowers a Bayes risk."""
    policies = [follow(theta) for theta in bit_strings(family[0].horizon)]
    return np.array(
        [[m.optimal_value(sigma) - m.value(pi, sigma) for pi in policies] for m in family]
    )
