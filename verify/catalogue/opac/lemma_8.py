"""Lemma 8: exponential weights against any sequence of critics."""

from typing import Any

import numpy as np

from instances import MDP, MDPs, Policies, Policy, expect
from instances.arithmetic import Array, Value, aligned, largest, softmax
from instances.domains import Domain
from verify import Box, Size, at_most, claim, settings
from verify.claims import Comparison, about

from .setting import scaled

ROUNDS: dict[str, Domain] = {"K": Size(1, 12), "A": Size(2, 4), "V": Box(0.1, 3)}
ONE_STATE: dict[str, Domain] = {**ROUNDS, "gains": Box(0, 1, "K", "A"), "eta": Box(0.05, 20)}
EVERY_STATE: dict[str, Domain] = {
    **ROUNDS,
    "H": Size(1, 2),
    "S": Size(1, 2),
    "mdp": MDPs(),
    "pi": Policies(),
    "critics": Box(0, 1, "H", "S", "K", "A"),
}


def tuned_eta(V: Value, K: int, A: int) -> Any:
    return V * np.sqrt(K / (8 * np.log(A)))


def regret_bound(V: Value, H: int, K: int, A: int) -> Any:
    """Eq 20."""
    return H * V * np.sqrt(np.log(A) / (2 * K))


def earned(g: Array, eta: Value) -> Any:
    """The sum over k of E_(q_k)[g_k] under Eq 19, from gains (..., K, A)."""
    q = softmax((np.cumsum(g, axis=-2) - g) / aligned(eta, g))
    return (q * g).sum(axis=(-2, -1))


def total_regret(occupancy: Array, f: Array, eta: Value) -> Array:
    """The sum over k of Reg_k, from critics (H, S, K, A)."""
    return expect(occupancy, f.sum(axis=-2) - earned(f, eta)[..., None])


@about(
    "opac/lemma-8",
    r"\frac1K \sum_{k=1}^K \mathrm{Reg}_k(\pi) \le H V_{\max}\sqrt{\frac{\log|\mathcal A|}{2K}}",
    reading="With at least two actions, since eta is undefined for one.",
    uses=["opac/eq-23", "opac/eq-23/tuning"],
)
@settings(batched=True)
@claim(**EVERY_STATE)
def lemma_8(mdp: MDP, pi: Policy, critics: Array, V: Array, H: int, K: int, A: int) -> Comparison:
    """No regret: the actor competes with any policy, whatever the critics."""
    regret = total_regret(mdp.occupancy(pi), scaled(V, critics), tuned_eta(V, K, A))
    return at_most(regret / K, H * V * np.sqrt(np.log(A) / (2 * K)))


@lemma_8.twin
def three_for_two(
    mdp: MDP, pi: Policy, critics: Array, V: Array, H: int, K: int, A: int
) -> Comparison:
    """3 K stands under the root in place of 2 K."""
    regret = total_regret(mdp.occupancy(pi), scaled(V, critics), tuned_eta(V, K, A))
    return at_most(regret / K, H * V * np.sqrt(np.log(A) / (3 * K)))


def log_weight(g: Array, eta: Value, A: int) -> Any:
    """log W_(K+1)."""
    return np.log(np.exp(g.sum(axis=-2) / aligned(eta, g[..., 0, :])).sum(axis=-1) / A)


@about(
    "opac/eq-21",
    r"\log W_{K+1} \le \frac1\eta \sum_k \mathbb{E}_{a\sim q_k}[g_k(a)]"
    r" + \frac{V_{\max}^2 K}{8\eta^2}",
)
@settings(batched=True)
@claim(**ONE_STATE)
def eq_21(gains: Array, V: Array, eta: Array, K: int, A: int) -> Comparison:
    """Hoeffding's lemma bounds the total weight."""
    g = scaled(V, gains)
    return at_most(log_weight(g, eta, A), earned(g, eta) / eta + V**2 * K / (8 * eta**2))


@eq_21.twin
def a_ninth(gains: Array, V: Array, eta: Array, K: int, A: int) -> Comparison:
    """Hoeffding's 1/8 is 1/9."""
    g = scaled(V, gains)
    return at_most(log_weight(g, eta, A), earned(g, eta) / eta + V**2 * K / (9 * eta**2))


def best_action_regret(g: Array, eta: Value) -> Any:
    return largest(g.sum(axis=-2), -1) - earned(g, eta)


@about(
    "opac/eq-22",
    r"\sum_k \left(\mathbb{E}_{p}[g_k] - \mathbb{E}_{q_k}[g_k]\right)"
    r" \le \eta\log|\mathcal A| + \frac{V_{\max}^2 K}{8\eta}",
    reading="Against the best p, which is one action.",
    uses=["opac/eq-21"],
)
@settings(batched=True)
@claim(**ONE_STATE)
def eq_22(gains: Array, V: Array, eta: Array, K: int, A: int) -> Comparison:
    """The regret at one state, for any eta."""
    bound = eta * np.log(A) + V**2 * K / (8 * eta)
    return at_most(best_action_regret(scaled(V, gains), eta), bound)


@eq_22.twin
def two_actions(gains: Array, V: Array, eta: Array, K: int) -> Comparison:
    """log 2 serves for any number of actions."""
    bound = eta * np.log(2) + V**2 * K / (8 * eta)
    return at_most(best_action_regret(scaled(V, gains), eta), bound)


@about(
    "opac/eq-23",
    r"\sum_k \mathrm{Reg}_k(\pi) \le H\left(\eta\log|\mathcal A|"
    r" + \frac{V_{\max}^2 K}{8\eta}\right)",
    uses=["opac/eq-22"],
)
@settings(batched=True)
@claim(**EVERY_STATE, eta=Box(0.05, 20))
def eq_23(
    mdp: MDP, pi: Policy, critics: Array, V: Array, eta: Array, H: int, K: int, A: int
) -> Comparison:
    """The regret over all states and steps, for any eta."""
    regret = total_regret(mdp.occupancy(pi), scaled(V, critics), eta)
    return at_most(regret, H * (eta * np.log(A) + V**2 * K / (8 * eta)))


@eq_23.twin
def without_horizon(
    mdp: MDP, pi: Policy, critics: Array, V: Array, eta: Array, K: int, A: int
) -> Comparison:
    """The factor H is dropped."""
    regret = total_regret(mdp.occupancy(pi), scaled(V, critics), eta)
    return at_most(regret, eta * np.log(A) + V**2 * K / (8 * eta))
