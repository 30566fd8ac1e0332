"""Appendix H, with a module for each objective. Its coefficients are taken over finite classes."""

from typing import Any

from instances import Policy, bellman_inverse_coefficient, reward_process_coefficient
from instances.domains import Domain
from instances.families.chain import indicator_chain, indicator_rewards
from instances.measures.coefficients import Coefficient
from instances.processes.aggregations import Aggregation
from verify import Box, Size

SMALL = {"H": Size(1, 3), "S": Size(1, 2), "A": Size(1, 2)}
REWARD_CLASS: dict[str, Domain] = {"N": Size(2, 3), "rewards": Box(0, 1, "N", "H", "S", "A")}


def kappa_on_chain(H: int, sigma: Aggregation) -> Coefficient:
    """For uniform actions and the class of rewards 1{a = theta_h}."""
    mdp = indicator_chain([0] * H)
    return reward_process_coefficient(mdp, Policy.uniform(H, 1, 2), sigma, indicator_rewards(H))


def chi_on_chain(H: int, sigma: Aggregation, pi: Policy) -> Any:
    """For the same class, the one policy pi, and its Q-functions as critics."""
    mdp, rewards = indicator_chain([0] * H), indicator_rewards(H)
    critics = [mdp.with_rewards(r).q_values(pi, sigma) for r in rewards]
    mu = Policy.uniform(H, 1, 2)
    return bellman_inverse_coefficient(mdp, mu, sigma, rewards, [pi], critics).value
