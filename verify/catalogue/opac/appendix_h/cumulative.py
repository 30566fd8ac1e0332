"""The cumulative return: sigma_h(u, v) = u + v and g = 0."""

import math
from typing import Any

import numpy as np

from instances import (
    ALL_SUCCESS,
    CUMULATIVE,
    GAME_OVER,
    MDP,
    MDPs,
    Policies,
    Policy,
    bellman_inverse_coefficient,
    expect,
    reward_process_coefficient,
)
from instances.arithmetic import Array
from instances.families.chain import indicator_chain
from instances.processes.aggregations import Aggregation
from verify import Box, Size, assume, claim, equal, settings
from verify.claims import Comparison, about

from . import REWARD_CLASS, SMALL, kappa_on_chain


def backup_difference(mdp: MDP, pi: Policy, f: Array, other: Array, sigma: Aggregation) -> Array:
    return mdp.backup(pi, f, sigma) - mdp.with_rewards(other).backup(pi, f, sigma)


@about(
    "opac/appendix-h/cumulative",
    r"(\mathcal{T}_r^\pi f)_h - (\mathcal{T}_{r'}^\pi f)_h = r_h - r'_h",
)
@settings(batched=True)
@claim(mdp=MDPs(), pi=Policies(), f=Box(0, 5, "H", "S", "A"), other=Box(0, 1, "H", "S", "A"))
def cumulative(mdp: MDP, pi: Policy, f: Array, other: Array) -> Comparison:
    """Under the cumulative return, a difference of rewards passes through the backup unchanged."""
    return equal(backup_difference(mdp, pi, f, other, CUMULATIVE), mdp.rewards - other)


@cumulative.twin
def for_game_over(mdp: MDP, pi: Policy, f: Array, other: Array) -> Comparison:
    """The same for game-over, which differs only where a reward is zero."""
    return equal(backup_difference(mdp, pi, f, other, GAME_OVER), mdp.rewards - other)


def chi(mdp: MDP, mu: Policy, pi: Policy, f: Array, rewards: Array, sigma: Aggregation) -> Any:
    assume(expect(mdp.occupancy(mu), (rewards[0] - rewards[1]) ** 2) > 0)
    return bellman_inverse_coefficient(mdp, mu, sigma, rewards, [pi], [f]).value


@about(
    "opac/appendix-h/cumulative/chi",
    r"\chi_\mu(\sigma) = 1",
    reading="Two rewards of the class differ somewhere that mu visits; else each ratio is 0/0.",
)
@settings(exact_only=True)
@claim(
    **SMALL, **REWARD_CLASS, mdp=MDPs(), mu=Policies(), pi=Policies(), f=Box(0, 3, "H", "S", "A")
)
def cumulative_chi(mdp: MDP, mu: Policy, pi: Policy, f: Array, rewards: Array) -> Comparison:
    """The cumulative return has chi = 1 for every class."""
    return equal(chi(mdp, mu, pi, f, rewards, CUMULATIVE), 1)


@cumulative_chi.twin
def for_all_success(mdp: MDP, mu: Policy, pi: Policy, f: Array, rewards: Array) -> Comparison:
    """The same for the all-success outcome."""
    return equal(chi(mdp, mu, pi, f, rewards, ALL_SUCCESS), 1)


@about(
    "opac/appendix-h/cumulative/kappa",
    r"\kappa_\mu(\sigma) = 1",
    reading="On the uniform chain with rewards 1{a = theta_h}. In general the paper says only that "
    "its bound behaves as if kappa were 1.",
)
@claim(H=Size(1, 5))
def cumulative_kappa(H: int) -> Comparison:
    """On the chain, the cumulative return hides no difference of rewards."""
    return equal(kappa_on_chain(H, CUMULATIVE).value, 1)


@cumulative_kappa.twin
def with_a_stop(H: int) -> Comparison:
    """The same when a reward of zero stops the sum."""
    return equal(kappa_on_chain(H, GAME_OVER).value, 1)


def kappa_of_shifts(H: int, weights: Array) -> Any:
    """For the class whose member h pays `weights[h]` at step h, whatever the action."""
    rewards = (np.eye(H, dtype=int) * weights)[:, :, None, None].repeat(2, axis=-1)
    mdp, mu = indicator_chain([0] * H), Policy.uniform(H, 1, 2)
    return reward_process_coefficient(mdp, mu, CUMULATIVE, rewards).value


@about(
    "opac/appendix-h/cumulative/kappa-tabular",
    r"\kappa_\mu(\sigma) = \infty",
    reading="Our observation, and no erratum: Theorem 1 does not go through kappa.",
    ours=True,
)
@claim(H=Size(2, 6))
def tabular_kappa(H: int) -> Comparison:
    """A class that can move a reward between steps, as the tabular one can, has infinite kappa."""
    return equal(kappa_of_shifts(H, np.ones(H, dtype=int)), math.inf)


@tabular_kappa.twin
def unequal_rewards(H: int) -> Comparison:
    """The same when the reward changes as it moves."""
    return equal(kappa_of_shifts(H, 1 / np.arange(1, H + 1)), math.inf)


@about("opac/appendix-h/cumulative/sum", r"J(\pi) = \mathbb{E}_\pi\left[\sum_h r_h\right]")
@settings(batched=True)
@claim(**SMALL, mdp=MDPs(), pi=Policies())
def standard_return(mdp: MDP, pi: Policy) -> Comparison:
    """With a(u) = 1, b(u) = u and g = 0, the generalized value is the standard one."""
    return equal(mdp.value(pi, CUMULATIVE), expect(mdp.occupancy(pi), mdp.rewards))


@standard_return.twin
def with_a_gate(mdp: MDP, pi: Policy) -> Comparison:
    """The same for game-over."""
    return equal(mdp.value(pi, GAME_OVER), expect(mdp.occupancy(pi), mdp.rewards))
