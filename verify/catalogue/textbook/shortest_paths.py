"""Stochastic shortest paths: costs in [0, 1] until a goal.

Every policy is sure to reach it, unless a claim says otherwise. The setting is that of Bertsekas
and Tsitsiklis, "An Analysis of Stochastic Shortest Path Problems".
"""

from instances import (
    ShortestPathMDP,
    ShortestPathMDPs,
    StationaryPolicies,
    ValueFunctions,
    sup_norm,
)
from instances.arithmetic import Array
from verify import about, assume, at_most, claim, equal, settings
from verify.claims import Comparison


@about(
    "textbook/shortest-path/performance-difference",
    r"J(\pi) - J(\pi') = \sum_{s,a} q^\pi(s,a)\,A^{\pi'}(s,a)",
    reading="q counts the expected visits before the goal. Proof: along a trajectory, the values "
    "in the advantages telescope.",
)
@claim(mdp=ShortestPathMDPs(), pi=StationaryPolicies(), other=StationaryPolicies())
def performance_difference(mdp: ShortestPathMDP, pi: Array, other: Array) -> Comparison:
    """The gap in total cost is the sum of the advantages that the new policy meets."""
    gap = (mdp.occupancy(pi) * mdp.advantage(other)).sum()
    return equal(mdp.value(pi), mdp.value(other) + gap)


@performance_difference.twin
def with_the_old_visits(mdp: ShortestPathMDP, pi: Array, other: Array) -> Comparison:
    """The states are visited as by the old policy."""
    gap = mdp.occupancy(other).sum(axis=1) @ (pi * mdp.advantage(other)).sum(axis=1)
    return equal(mdp.value(pi), mdp.value(other) + gap)


@about(
    "textbook/shortest-path/contraction",
    r"\|TU - TV\|_w \le \left(1 - \frac{1}{\max_s w(s)}\right) \|U - V\|_w",
    reading="w(s) is the greatest expected time to the goal, and the norm is the greatest "
    "|U(s)| / w(s). Proof: P w is at most w - 1 under every action.",
)
@settings(budget=0.5)
@claim(mdp=ShortestPathMDPs(), U=ValueFunctions(-5, 5), V=ValueFunctions(-5, 5))
def weighted_contraction(mdp: ShortestPathMDP, U: Array, V: Array) -> Comparison:
    """Where all policies are proper, the optimality operator contracts in a weighted sup norm."""
    w = -mdp.with_costs(0 * mdp.costs - 1).optimal_values()
    after = sup_norm((mdp.backup(U) - mdp.backup(V)) / w)
    return at_most(after, (1 - 1 / w.max()) * sup_norm((U - V) / w))


@weighted_contraction.twin
def by_the_least_times(mdp: ShortestPathMDP, U: Array, V: Array) -> Comparison:
    """The weights are the least expected times to the goal."""
    w = mdp.with_costs(0 * mdp.costs + 1).optimal_values()
    after = sup_norm((mdp.backup(U) - mdp.backup(V)) / w)
    return at_most(after, (1 - 1 / w.max()) * sup_norm((U - V) / w))


@about(
    "textbook/shortest-path/residual-bound",
    r"V^\pi(s) - V(s) \le \tau^\pi(s)\,\max_t\,(T^\pi V - V)(t)",
    reading="tau is the expected time to the goal. Proof: the difference is the total of the "
    "residuals along a trajectory.",
)
@claim(mdp=ShortestPathMDPs(), pi=StationaryPolicies(), V=ValueFunctions(0, 5))
def residual_bound(mdp: ShortestPathMDP, pi: Array, V: Array) -> Comparison:
    """The time to the goal takes the place of 1 / (1 - gamma)."""
    return at_most(mdp.values(pi), V + mdp.steps(pi) * (mdp.backup(V, pi) - V).max())


@residual_bound.twin
def optimality_residual(mdp: ShortestPathMDP, pi: Array, V: Array) -> Comparison:
    """The residual is that of the optimality operator, though the policy is not greedy."""
    return at_most(mdp.values(pi), V + mdp.steps(pi) * (mdp.backup(V) - V).max())


@about(
    "textbook/shortest-path/time-by-cost",
    r"c \ge c_{\min} > 0 \implies \tau^{\pi^*}(s) \le \frac{\max_t V^*(t)}{c_{\min}}",
    reading="Only some policy need be proper. Proof: each step of an optimal policy costs at "
    "least c_min, so that policy is proper too.",
)
@settings(budget=0.5)
@claim(mdp=ShortestPathMDPs(proper="some"))
def time_by_cost(mdp: ShortestPathMDP) -> Comparison:
    """With positive costs, a cheapest way to the goal cannot be long."""
    assume(mdp.costs > 0)
    best = mdp.optimal_policy()
    return at_most(mdp.steps(best), mdp.values(best).max() / mdp.costs.min())


@time_by_cost.twin
def least_cost_of_one_state(mdp: ShortestPathMDP) -> Comparison:
    """c_min bounds the costs of one state alone."""
    assume(mdp.costs > 0)
    best = mdp.optimal_policy()
    return at_most(mdp.steps(best), mdp.values(best).max() / mdp.costs.min(axis=1).max())
