"""Occupancies as the dual of values, and the rewards that leave an MDP the same."""

import numpy as np

from instances import DiscountedMDP, DiscountedMDPs, StationaryPolicies, ValueFunctions, greedy
from instances.arithmetic import Array
from verify import about, at_most, claim, equal
from verify.claims import Comparison, Conclusion


@about(
    "textbook/reward-shaping",
    r"r' = r + \gamma P\Phi - \Phi \implies Q'^\pi = Q^\pi - \Phi",
    reading="Proof: along a trajectory, the terms gamma^t (gamma Phi(s') - Phi(s)) telescope.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), potential=ValueFunctions(-5, 5))
def reward_shaping(mdp: DiscountedMDP, pi: Array, potential: Array) -> Comparison:
    """A potential shifts all the action values of a state alike, so no choice changes."""
    bonus = mdp.gamma * mdp.expected_next(potential) - potential[:, None]
    shaped = mdp.with_rewards(mdp.rewards + bonus)
    return equal(shaped.q_values(pi), mdp.q_values(pi) - potential[:, None])


@reward_shaping.twin
def undiscounted_potential(mdp: DiscountedMDP, pi: Array, potential: Array) -> Comparison:
    """The next state's potential is not discounted, and the advantages are said to stay."""
    shaped = mdp.with_rewards(mdp.rewards + mdp.expected_next(potential) - potential[:, None])
    return equal(shaped.advantage(pi), mdp.advantage(pi))


@about(
    "textbook/lp-duality/weak",
    r"\mathbb{E}_{d^\pi}[r] \le (1-\gamma)\, \mathbb{E}_{s_0}[V] + \max_{s,a}\, (r + \gamma PV -"
    r" V)",
    reading="Proof: by the flow equation, the mean of V - gamma PV under an occupancy is (1 - "
    "gamma) times the mean of V at the start.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), V=ValueFunctions(-5, 5))
def weak_duality(mdp: DiscountedMDP, pi: Array, V: Array) -> Comparison:
    """Any value function bounds every policy, up to its worst violation of the constraints."""
    violation = (mdp.lookahead(V) - V[:, None]).max()
    reward = (mdp.occupancy(pi) * mdp.rewards).sum()
    return at_most(reward, (1 - mdp.gamma) * mdp.start @ V + violation)


@weak_duality.twin
def violation_at_the_start(mdp: DiscountedMDP, pi: Array, V: Array) -> Comparison:
    """The violation is averaged over the first state."""
    violation = mdp.start @ (mdp.backup(V) - V)
    reward = (mdp.occupancy(pi) * mdp.rewards).sum()
    return at_most(reward, (1 - mdp.gamma) * mdp.start @ V + violation)


def closes_the_gap(mdp: DiscountedMDP, V: Array, d: Array) -> tuple[Comparison, Comparison]:
    """The occupancy d meets the flow equation, and its objective is that of V."""
    inflow = (1 - mdp.gamma) * mdp.start + mdp.gamma * np.tensordot(d, mdp.transitions)
    return (
        equal(d.sum(axis=1), inflow),
        equal((d * mdp.rewards).sum(), (1 - mdp.gamma) * mdp.start @ V),
    )


@about(
    "textbook/lp-duality/strong",
    r"\min_{V \ge r + \gamma PV} (1-\gamma)\, \mathbb{E}_{s_0}[V] = \max_{d \ge 0,\ d\mathbf{1} "
    r"= (1-\gamma)\mu_0 + \gamma dP} \mathbb{E}_d[r]",
    reading="Proof: V* and the occupancy of an optimal policy are feasible, and both objectives "
    "are (1 - gamma) J* there.",
)
@claim(mdp=DiscountedMDPs())
def strong_duality(mdp: DiscountedMDP) -> Conclusion:
    """The optimal value and the optimal occupancy solve a pair of dual linear programs."""
    V, d = mdp.optimal_values(), mdp.occupancy(mdp.optimal_policy())
    return at_most(mdp.lookahead(V), V[:, None]), *closes_the_gap(mdp, V, d)


@strong_duality.twin
def one_improvement(mdp: DiscountedMDP) -> Conclusion:
    """Policy iteration is stopped after one step from the uniform policy."""
    pi = greedy(mdp.q_values(np.ones(mdp.shape) / mdp.shape[1]))
    V, d = mdp.values(pi), mdp.occupancy(pi)
    return at_most(mdp.lookahead(V), V[:, None]), *closes_the_gap(mdp, V, d)
