"""The maximum reward: sigma_h(u, v) = max(u, v)."""

import math
from typing import Any

import numpy as np

from instances import MAXIMUM, MDP, MDPs, Policies, Policy, expect, reward_process_coefficient
from instances.arithmetic import Array, Value, largest
from verify import Box, Size, assume, claim, equal, settings
from verify.claims import Comparison, about

from . import REWARD_CLASS, SMALL


def kappa_with_last_reward(mdp: MDP, mu: Policy, rewards: Array, last: Value) -> Any:
    assume(rewards[:, :-1] < 1)
    rewards[:, -1] = 0 * rewards[:, -1] + last
    assume(expect(mdp.occupancy(mu), (rewards[0] - rewards[1]) ** 2) > 0)
    return reward_process_coefficient(mdp, mu, MAXIMUM, rewards).value


@about(
    "opac/appendix-h/max-reward",
    r"r_H = 1,\ r_h < 1 \text{ for } h < H \implies \kappa_\mu(\sigma) = \infty",
    reading="Two rewards of the class differ somewhere that mu visits, as the paper requires.",
    note="In this example every policy has the value 1. It shows that the rewards cannot be "
    "recovered, not that a good policy is hard to find.",
)
@settings(exact_only=True, budget=2)
@claim(**SMALL | {"H": Size(2, 3)}, **REWARD_CLASS, mdp=MDPs(), mu=Policies())
def max_reward(mdp: MDP, mu: Policy, rewards: Array) -> Comparison:
    """A last reward of 1 hides all earlier ones."""
    return equal(kappa_with_last_reward(mdp, mu, rewards, 1), math.inf)


@max_reward.twin(last=Box(0.9, 1))
def last_reward_nearly_one(mdp: MDP, mu: Policy, rewards: Array, last: Array) -> Comparison:
    """A last reward of at least 0.9 is enough."""
    return equal(kappa_with_last_reward(mdp, mu, rewards, last), math.inf)


@about(
    "opac/appendix-h/max-reward/recursion",
    r"R^{\max}(\tau;r) = \max_h r_h",
    reading="The paper gives no terminal constant; it is read as minus infinity.",
)
@claim(H=Size(1, 8), r=Box(-1, 1, "H"))
def recursion(r: Array) -> Comparison:
    """The recursion returns the greatest reward."""
    return equal(MAXIMUM.outcome(r), sorted(r)[-1])


@recursion.twin
def greatest_partial_sum(r: Array) -> Comparison:
    """It returns the highest point of the running total."""
    return equal(MAXIMUM.outcome(r), largest(r.cumsum()))


def jensen_gap(u: Any) -> Any:
    """E sigma(u, V) - sigma(u, E V), for a fair coin V."""
    zero = 0 * u
    mean = (MAXIMUM.combine(0, u, zero) + MAXIMUM.combine(0, u, zero + 1)) / 2
    return mean - MAXIMUM.combine(0, u, (zero + 1) / 2)


@about(
    "opac/appendix-h/max-reward/not-affine",
    r"\mathbb{E}\max\{u, V\} - \max\{u, \mathbb{E}V\} = \tfrac12\min\{u, 1-u\},\quad"
    r" V \sim \mathrm{Bern}(\tfrac12)",
    reading="The paper says that the recursion is not affine in v; the size of the gap is ours.",
)
@claim(u=Box(0, 1))
def not_affine(u: Array) -> Comparison:
    """Expectations do not pass through the maximum, so Appendix F does not apply."""
    return equal(jensen_gap(u), np.minimum(u, 1 - u) / 2)


@not_affine.twin
def bellman_recursion_holds(u: Array) -> Comparison:
    """They do pass through."""
    return equal(jensen_gap(u), 0)
