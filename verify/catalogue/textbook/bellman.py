"""The Bellman operators: contraction, residuals and the loss of acting greedily."""

import numpy as np

from instances import (
    MDP,
    DiscountedMDP,
    DiscountedMDPs,
    MDPs,
    Policies,
    Policy,
    QFunctions,
    StationaryPolicies,
    ValueFunctions,
    expect,
    greedy,
    greedy_policies,
    span,
    sup_norm,
)
from instances.arithmetic import Array
from verify import about, at_most, claim, equal
from verify.claims import Comparison


@about(
    "textbook/contraction",
    r"\|TU - TV\|_\infty \le \gamma\,\|U - V\|_\infty",
    reading="Proof: a maximum over actions, and a mean over next states, move by no more than "
    "their arguments do.",
)
@claim(mdp=DiscountedMDPs(), U=ValueFunctions(-5, 5), V=ValueFunctions(-5, 5))
def contraction(mdp: DiscountedMDP, U: Array, V: Array) -> Comparison:
    """The optimality operator contracts in the sup norm."""
    return at_most(sup_norm(mdp.backup(U) - mdp.backup(V)), mdp.gamma * sup_norm(U - V))


@contraction.twin
def euclidean(mdp: DiscountedMDP, U: Array, V: Array) -> Comparison:
    """The same, in the Euclidean norm."""
    return at_most(np.linalg.norm(mdp.backup(U) - mdp.backup(V)), mdp.gamma * np.linalg.norm(U - V))


@about(
    "textbook/residual-bound",
    r"\|V - V^*\|_\infty \le \frac{\|TV - V\|_\infty}{1-\gamma}",
    reading="Proof: |V - V*| is at most |V - TV| + |TV - TV*|, and T contracts.",
)
@claim(mdp=DiscountedMDPs(), V=ValueFunctions(0, 10))
def residual_bound(mdp: DiscountedMDP, V: Array) -> Comparison:
    """A small residual means a value near the optimum."""
    residual = sup_norm(mdp.backup(V) - V)
    return at_most(sup_norm(V - mdp.optimal_values()), residual / (1 - mdp.gamma))


@residual_bound.twin
def bound_of_the_next_iterate(mdp: DiscountedMDP, V: Array) -> Comparison:
    """The factor gamma, which belongs to TV, is claimed for V."""
    residual = sup_norm(mdp.backup(V) - V)
    return at_most(sup_norm(V - mdp.optimal_values()), mdp.gamma * residual / (1 - mdp.gamma))


@about(
    "textbook/greedy-loss",
    r"\pi \text{ greedy for } V \implies \|V^* - V^\pi\|_\infty \le \frac{2\gamma\,\|V - "
    r"V^*\|_\infty}{1-\gamma}",
    reading="Proof: the lookahead is within gamma eps of Q*, so the greedy action loses at most "
    "twice that at each step.",
)
@claim(mdp=DiscountedMDPs(), error=ValueFunctions(-1, 1))
def greedy_loss(mdp: DiscountedMDP, error: Array) -> Comparison:
    """Acting greedily on a value with error eps loses 2 gamma eps / (1 - gamma)."""
    best = mdp.optimal_values()
    policies = greedy_policies(mdp.lookahead(best + error))
    loss = max(sup_norm(best - mdp.values(pi)) for pi in policies)
    return at_most(loss, 2 * mdp.gamma * sup_norm(error) / (1 - mdp.gamma))


@greedy_loss.twin
def one_sided(mdp: DiscountedMDP, error: Array) -> Comparison:
    """The factor 2 is dropped, as if only one action could be misjudged."""
    best = mdp.optimal_values()
    policies = greedy_policies(mdp.lookahead(best + error))
    loss = max(sup_norm(best - mdp.values(pi)) for pi in policies)
    return at_most(loss, mdp.gamma * sup_norm(error) / (1 - mdp.gamma))


@about(
    "textbook/greedy-loss/action-values",
    r"\pi \text{ greedy for } Q \implies \|V^* - V^\pi\|_\infty \le \frac{2\,\|Q - "
    r"Q^*\|_\infty}{1-\gamma}",
    reading="Proof: the greedy action loses at most 2 eps of Q* at each step.",
)
@claim(mdp=DiscountedMDPs(), error=QFunctions(-1, 1))
def greedy_loss_of_action_values(mdp: DiscountedMDP, error: Array) -> Comparison:
    """Acting greedily on action values with error eps loses 2 eps / (1 - gamma)."""
    best = mdp.optimal_values()
    policies = greedy_policies(mdp.lookahead(best) + error)
    loss = max(sup_norm(best - mdp.values(pi)) for pi in policies)
    return at_most(loss, 2 * sup_norm(error) / (1 - mdp.gamma))


@greedy_loss_of_action_values.twin
def with_the_discount(mdp: DiscountedMDP, error: Array) -> Comparison:
    """The factor gamma is carried over from the bound for state values."""
    best = mdp.optimal_values()
    policies = greedy_policies(mdp.lookahead(best) + error)
    loss = max(sup_norm(best - mdp.values(pi)) for pi in policies)
    return at_most(loss, 2 * mdp.gamma * sup_norm(error) / (1 - mdp.gamma))


@about(
    "textbook/greedy-loss/residual",
    r"\pi \text{ greedy for } V \implies \|V^* - V^\pi\|_\infty \le "
    r"\frac{\gamma\,\mathrm{span}(TV - V)}{1-\gamma}",
    reading="Proof: both values lie between TV + gamma min(TV - V) / (1 - gamma) and the same with "
    "the maximum.",
)
@claim(mdp=DiscountedMDPs(), V=ValueFunctions(0, 3))
def stopping_rule(mdp: DiscountedMDP, V: Array) -> Comparison:
    """Value iteration may stop once the residual is nearly constant."""
    loss = sup_norm(mdp.optimal_values() - mdp.values(greedy(mdp.lookahead(V))))
    return at_most(loss, mdp.gamma * span(mdp.backup(V) - V) / (1 - mdp.gamma))


@stopping_rule.twin
def without_the_horizon(mdp: DiscountedMDP, V: Array) -> Comparison:
    """The loss of one step is taken for the whole loss."""
    loss = sup_norm(mdp.optimal_values() - mdp.values(greedy(mdp.lookahead(V))))
    return at_most(loss, mdp.gamma * span(mdp.backup(V) - V))


@about(
    "textbook/telescoping",
    r"\mathbb{E}_{s_0}[f(s_0,\pi)] - J(\pi) = \frac{1}{1-\gamma}\, \mathbb{E}_{d^\pi}\left[f - "
    r"T^\pi f\right]",
    reading="Proof: along a trajectory, the terms gamma^t (f(s, a) - gamma f(s', a')) telescope.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), f=QFunctions(-5, 5))
def telescoping(mdp: DiscountedMDP, pi: Array, f: Array) -> Comparison:
    """The error of any critic is its mean Bellman residual under the policy."""
    V = (pi * f).sum(axis=1)
    residual = (mdp.occupancy(pi) * (f - mdp.lookahead(V))).sum()
    return equal(mdp.start @ V, mdp.value(pi) + residual / (1 - mdp.gamma))


@telescoping.twin
def optimality_residual(mdp: DiscountedMDP, pi: Array, f: Array) -> Comparison:
    """The residual is that of the optimality operator, though the policy is not greedy."""
    residual = (mdp.occupancy(pi) * (f - mdp.lookahead(f.max(axis=1)))).sum()
    return equal(mdp.start @ (pi * f).sum(axis=1), mdp.value(pi) + residual / (1 - mdp.gamma))


@about(
    "textbook/telescoping/finite-horizon",
    r"f_0(s_0,\pi) - J(\pi) = \sum_{h=0}^{H-1} \mathbb{E}_{d_h^\pi}\left[f_h - T_h^\pi "
    r"f_{h+1}\right]",
    reading="Proof: along a trajectory, the terms f_h(s, a) - f_{h+1}(s', a') telescope.",
)
@claim(mdp=MDPs(), pi=Policies(), f=QFunctions(-5, 5, by_step=True))
def finite_telescoping(mdp: MDP, pi: Policy, f: Array) -> Comparison:
    """Over H steps, the error of any critic is the sum of its mean residuals under the policy."""
    return equal(pi.mean(f)[0, 0] - mdp.value(pi), expect(mdp.occupancy(pi), f - mdp.backup(pi, f)))


@finite_telescoping.twin(other=Policies())
def under_another_policy(mdp: MDP, pi: Policy, other: Policy, f: Array) -> Comparison:
    """The residuals are averaged over another policy's data."""
    residual = expect(mdp.occupancy(other), f - mdp.backup(pi, f))
    return equal(pi.mean(f)[0, 0] - mdp.value(pi), residual)
