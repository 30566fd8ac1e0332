"""The all-success outcome: sigma_h(u, v) = u v and g = 1."""

import math
from typing import Any

import numpy as np

from instances import (
    ALL_SUCCESS,
    CUMULATIVE,
    MDP,
    MDPs,
    Policies,
    Policy,
    bellman_inverse_coefficient,
    reward_process_coefficient,
)
from instances.arithmetic import Array, smallest
from instances.families.chain import follow, indicator_chain
from verify import Box, Size, assume, at_least, at_most, claim, equal, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants import all_success
from verify.constants.evaluation import evaluate, typeset

from . import REWARD_CLASS, SMALL, chi_on_chain, kappa_on_chain
from .cumulative import backup_difference

CRITICS = Box(0, 1, "H", "S", "A")


@about(
    "opac/appendix-h/all-success",
    r"\kappa_\mu(\sigma) \ge H\,2^{H-1}",
    reading="On the class of Theorem 5 the printed lower bound is the value.",
    note="The text calls the construction a binary tree; in Appendix E.2 it is a chain.",
    formulas=typeset(all_success.formulas, "kappa"),
)
@claim(H=Size(1, 5))
def all_success_kappa(H: int) -> Conclusion:
    """On the chain, the all-success outcome has an exponential kappa."""
    kappa = kappa_on_chain(H, ALL_SUCCESS)
    return (
        equal(kappa.value, H * 2 ** (H - 1)).showing(pair=kappa.pair),
        equal(kappa.value, evaluate(all_success.formulas()["kappa"], H=H)),
    )


@all_success_kappa.twin
def neighbours_are_worst(H: int) -> Comparison:
    """The supremum is taken to be at rewards one bit apart."""
    kappa = kappa_on_chain(H, ALL_SUCCESS)
    return equal(kappa.value, 2 ** (H - 1)).showing(pair=kappa.pair)


def pair_ratio(H: int, k: int) -> Any:
    assume(k <= H)
    first, second = indicator_chain([0] * H), indicator_chain([1] * k + [0] * (H - k))
    mu = Policy.uniform(H, 1, 2)
    return reward_process_coefficient(first, mu, ALL_SUCCESS, [first.rewards, second.rewards]).value


@about(
    "opac/appendix-h/all-success/pair",
    r"\frac{\sum_h \mathbb{E}_\mu[(r_{\theta,h} - r_{\theta',h})^2]}"
    r"{\mathbb{E}_\mu[(R(\tau;r_\theta) - R(\tau;r_{\theta'}))^2]} = k\,2^{H-1}",
)
@claim(H=Size(1, 8), k=Size(1, 8))
def all_success_pair(H: int, k: int) -> Comparison:
    """The ratio in Definition 1, for two rewards k bits apart."""
    return equal(pair_ratio(H, k), k * 2 ** (H - 1))


@all_success_pair.twin
def one_string_differs(H: int, k: int) -> Comparison:
    """The outcomes are taken to differ on one action string, not two."""
    return equal(pair_ratio(H, k), k * 2**H)


@about(
    "opac/appendix-h/all-success/backup",
    r"(\mathcal{T}_r^\pi f)_h - (\mathcal{T}_{r'}^\pi f)_h"
    r" = (r_h - r'_h)\,\mathbb{E}_{s'}[f_{h+1}(s',\pi)]",
)
@settings(batched=True)
@claim(mdp=MDPs(), pi=Policies(), f=CRITICS, other=Box(0, 1, "H", "S", "A"))
def all_success_backup(mdp: MDP, pi: Policy, f: Array, other: Array) -> Comparison:
    """A difference of rewards is multiplied by the value of continuing."""
    scaled = (mdp.rewards - other) * mdp.continuation(pi, f, ALL_SUCCESS)
    return equal(backup_difference(mdp, pi, f, other, ALL_SUCCESS), scaled)


@all_success_backup.twin
def nothing_after_the_end(mdp: MDP, pi: Policy, f: Array, other: Array) -> Comparison:
    """The value after the last step is 0, as for the cumulative return, and not g = 1."""
    scaled = (mdp.rewards - other) * mdp.continuation(pi, f, CUMULATIVE)
    return equal(backup_difference(mdp, pi, f, other, ALL_SUCCESS), scaled)


def chi_and_least_value(
    mdp: MDP, mu: Policy, pi: Policy, f: Array, rewards: Array
) -> tuple[Array, Array]:
    least = smallest(mdp.continuation(pi, f, ALL_SUCCESS))
    assume(least > 0)
    return bellman_inverse_coefficient(mdp, mu, ALL_SUCCESS, rewards, [pi], [f]).value, least


@about("opac/appendix-h/all-success/chi-bound", r"\chi_\mu(\sigma) \le v_{\min}^{-2}")
@settings(exact_only=True)
@claim(**SMALL, **REWARD_CLASS, mdp=MDPs(), mu=Policies(), pi=Policies(), f=CRITICS)
def chi_bound(mdp: MDP, mu: Policy, pi: Policy, f: Array, rewards: Array) -> Comparison:
    """A floor on the value of continuing bounds chi."""
    chi, least = chi_and_least_value(mdp, mu, pi, f, rewards)
    return at_most(chi, 1 / least**2)


@chi_bound.twin
def without_the_square(mdp: MDP, mu: Policy, pi: Policy, f: Array, rewards: Array) -> Comparison:
    """The floor is not squared."""
    chi, least = chi_and_least_value(mdp, mu, pi, f, rewards)
    return at_most(chi, 1 / least)


@about(
    "opac/appendix-h/all-success/chi",
    r"\chi_\mu(\sigma) = p_0^{-2(H-1)},\quad p_0 = \tfrac12",
    reading="The paper says that chi can scale as p_0^(-2H). This is the chain with the uniform "
    "policy and its Q-functions as critics.",
)
@claim(H=Size(1, 4))
def all_success_chi(H: int) -> Comparison:
    """On the chain, chi is exponential too."""
    return equal(chi_on_chain(H, ALL_SUCCESS, Policy.uniform(H, 1, 2)), 4 ** (H - 1))


@all_success_chi.twin
def first_power(H: int) -> Comparison:
    """chi is the inverse of the chance of completing the chain, not its square."""
    return equal(chi_on_chain(H, ALL_SUCCESS, Policy.uniform(H, 1, 2)), 2 ** (H - 1))


@about("opac/appendix-h/all-success/chi-infinite", r"\chi_\mu(\sigma) = \infty")
@claim(H=Size(2, 4))
def infinite_chi(H: int) -> Comparison:
    """A deterministic policy has no chance of continuing under some critic, so chi is infinite."""
    return equal(chi_on_chain(H, ALL_SUCCESS, follow([0] * H)), math.inf)


@infinite_chi.twin
def for_a_policy_that_explores(H: int) -> Comparison:
    """The same for a policy that takes the other action once in a hundred."""
    nearly = Policy((98 * follow([0] * H).probabilities + 1) / 100)
    return equal(chi_on_chain(H, ALL_SUCCESS, nearly), math.inf)


def chances_of_completing(pi: Policy, H: int) -> tuple[Array, Array]:
    """For theta = 0: the value of continuing after each step, and the least chance p_0."""
    mdp = indicator_chain([0] * H)
    later = mdp.continuation(pi, mdp.q_values(pi, ALL_SUCCESS), ALL_SUCCESS)
    return later[:, 0, 0], smallest(pi.probabilities[:, 0, 0])


@about(
    "opac/appendix-h/all-success/continuation",
    r"\mathbb{E}_{s'}[Q_{h+1}^\pi(s',\pi)] \ge p_0^{H-h}",
    reading="The paper says that it may scale so; there is equality when each chance is p_0.",
)
@claim(H=Size(1, 6), S=Size(1, 1), A=Size(2, 2), pi=Policies())
def continuation(pi: Policy, H: int) -> Comparison:
    """The value of continuing is the chance of completing the remaining steps."""
    later, least = chances_of_completing(pi, H)
    return at_least(later, least ** np.arange(H - 1, -1, -1))


@continuation.twin
def at_least_one_step(pi: Policy, H: int) -> Comparison:
    """It is at least p_0, however many steps remain."""
    later, least = chances_of_completing(pi, H)
    return at_least(later, least)


@about("opac/appendix-h/all-success/product", r"R(\tau;r) = \prod_h r_h(s_h,a_h)")
@settings(batched=True)
@claim(H=Size(1, 8), r=Box(0, 1, "H"))
def product(r: Array) -> Comparison:
    """The recursion with sigma(u, v) = u v and g = 1 multiplies the rewards."""
    return equal(ALL_SUCCESS.outcome(r), r.prod(axis=-1))


@product.twin
def least_reward(r: Array) -> Comparison:
    """It returns the least reward, as it does when they are 0 or 1."""
    return equal(ALL_SUCCESS.outcome(r), smallest(r, -1))
