"""Theorem 22 and its Corollary 23. The dynamic program is set against every policy."""

import itertools

import numpy as np

from instances import MDP, AffineAggregations, Policy
from instances.arithmetic import Array, indicator, largest
from instances.processes.aggregations import Aggregation
from verify import at_most, claim, equal, settings
from verify.claims import Comparison, Conclusion, about

from ..setting import CONTRACTIVE
from .proposition_21 import SETTING


def greedy(f: Array, ties: Policy) -> Policy:
    """It shares out each state among the maximisers, in proportions that `ties` sets."""
    weights = indicator(f == largest(f, -1)[..., None], f) * (1 + 9 * ties.probabilities)
    return Policy(weights / weights.sum(axis=-1, keepdims=True))


def optimal_backup(mdp: MDP, f: Array, sigma: Aggregation) -> Array:
    """Eq 79. Any policy averages a table that is constant in the action to that constant."""
    uniform = Policy(np.ones(mdp.shape) / mdp.shape[2])
    return mdp.backup(uniform, largest(f, -1)[..., None] + 0 * f, sigma)


def best_of_all(mdp: MDP, sigma: Aggregation) -> tuple[Array, Array]:
    """The greatest Q and J over every deterministic policy."""
    H, S, A = mdp.shape
    choices = np.array(list(itertools.product(range(A), repeat=H * S)))
    tables = np.eye(A)[choices].reshape(-1, *(1,) * (mdp.rewards.ndim - 3), H, S, A)
    every = Policy(tables)
    q = mdp.q_values(every, sigma) + 0 * every.probabilities
    return largest(q, 0), largest(every.mean(q)[..., 0, 0], 0)


@about(
    "opac/theorem-22",
    r"\bar Q = Q^{\star,r},\quad Q^{\pi,r} \le \bar Q = Q^{\pi^{gr},r},\quad"
    r" J_r(\pi^{gr}) = \max_\pi J_r(\pi)",
    reading="H backups take any f to one fixed point, so it is the only one. It is set against "
    "every deterministic policy and a random one (Eq 80); the greedy policy (Eq 81) randomises "
    "over ties.",
    uses=["opac/proposition-21"],
)
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def theorem_22(mdp: MDP, pi: Policy, f: Array, sigma: Aggregation) -> Conclusion:
    """The optimality equation has one solution, and any policy greedy for it is optimal."""
    for _ in range(mdp.horizon):
        f = optimal_backup(mdp, f, sigma)
    Q, J = best_of_all(mdp, sigma)
    return (
        equal(optimal_backup(mdp, f, sigma), f),
        equal(f, Q),
        at_most(mdp.q_values(pi, sigma), f),
        equal(mdp.q_values(greedy(f, pi), sigma), f),
        equal(mdp.value(greedy(f, pi), sigma), J),
    )


@theorem_22.twin(sigma=AffineAggregations(slopes=(-1, 1)))
def negative_slopes(mdp: MDP, pi: Policy, f: Array, sigma: Aggregation) -> Conclusion:
    """Contraction alone is enough: slopes lie in [-1, 1]."""
    return tuple(theorem_22(mdp, pi, f, sigma))


@about(
    "opac/theorem-22/monotone",
    r"a_h(u) \ge 0 \implies \text{Theorem 22}",
    reading="Appendix H relies on this for exponential utility, whose slopes may exceed 1.",
    uses=["opac/proposition-21"],
    ours=True,
)
@settings(batched=True)
@claim(**SETTING, sigma=AffineAggregations(slopes=(0, 3)))
def monotone(mdp: MDP, pi: Policy, f: Array, sigma: Aggregation) -> Conclusion:
    """Theorem 22 needs slopes that are not negative, and no contraction."""
    return tuple(theorem_22(mdp, pi, f, sigma))


@monotone.twin(sigma=AffineAggregations(slopes=(-0.1, 3)))
def slightly_negative(mdp: MDP, pi: Policy, f: Array, sigma: Aggregation) -> Conclusion:
    """Slopes may go down to -0.1."""
    return tuple(theorem_22(mdp, pi, f, sigma))


@about(
    "opac/corollary-23",
    r"f \text{ solves Eq 79} \iff f = Q^{\star,r};\quad \text{greedy for } f \implies"
    r" \text{optimal}",
    reading="Q* comes from enumeration, and is shown to solve the equation; Theorem 22 gives the "
    "other direction.",
    uses=["opac/theorem-22"],
)
@settings(batched=True)
@claim(**SETTING, sigma=CONTRACTIVE)
def corollary_23(mdp: MDP, pi: Policy, sigma: Aggregation) -> Conclusion:
    """The optimal Q-function solves the optimality equation, and its greedy policies are best."""
    Q, J = best_of_all(mdp, sigma)
    return equal(optimal_backup(mdp, Q, sigma), Q), equal(mdp.value(greedy(Q, pi), sigma), J)


@corollary_23.twin
def one_improvement(mdp: MDP, pi: Policy, sigma: Aggregation) -> Comparison:
    """A policy greedy for the solution of Eq 78, the evaluation equation, is optimal."""
    improved = greedy(mdp.q_values(pi, sigma), pi)
    return equal(mdp.value(improved, sigma), best_of_all(mdp, sigma)[1])
