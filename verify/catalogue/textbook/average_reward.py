"""The average reward: gain and bias, and the times in which a chain hits a state or mixes.

The setting is that of Puterman, "Markov Decision Processes", chapters 8 and 9. A communicating MDP
with one action is an irreducible chain.
"""

import numpy as np

from instances import (
    AverageRewardMDP,
    CommunicatingMDPs,
    DiscountedMDP,
    StationaryPolicies,
    UnichainMDPs,
    ValueFunctions,
    span,
    sup_norm,
    total_variation,
)
from instances.arithmetic import Array
from verify import Box, Size, about, assume, at_most, claim, equal, have, settings
from verify.claims import Comparison


@about(
    "textbook/poisson-equation",
    r"g + h = r_\pi + P_\pi h \implies g = g^\pi \text{ and } h - \mu_\pi^\top h = h^\pi",
    reading="In a unichain MDP. The rewards are made from g and h, which gives every solution. "
    "Proof: multiply by the stationary law, and by the deviation matrix.",
)
@claim(mdp=UnichainMDPs(), pi=StationaryPolicies(), g=Box(0, 1), h=ValueFunctions(-5, 5))
def poisson_equation(
    mdp: AverageRewardMDP, pi: Array, g: Array, h: Array
) -> tuple[Comparison, ...]:
    """Poisson's equation fixes the gain, and fixes the bias up to a constant."""
    solved = mdp.with_rewards(g + h[:, None] - mdp.expected_next(h))
    return equal(solved.gain(pi), g), equal(solved.bias(pi) + mdp.stationary_law(pi) @ h, h)


@poisson_equation.twin(mdp=CommunicatingMDPs())
def only_communicating(mdp: AverageRewardMDP, pi: Array, g: Array, h: Array) -> Comparison:
    """The MDP is only communicating, so each recurrent class has a constant of its own."""
    solved = mdp.with_rewards(g + h[:, None] - mdp.expected_next(h))
    return equal(solved.bias(pi) + mdp.stationary_law(pi) @ h, h)


@about(
    "textbook/gain-difference",
    r"g^\pi - g^{\pi'} = \sum_{s,a} \mu_\pi(s)\,\pi(a \mid s)\,A^{\pi'}(s,a)",
    reading="In a unichain MDP. Proof: under the stationary law of pi, the terms P h and h of the "
    "advantage cancel.",
)
@claim(mdp=UnichainMDPs(), pi=StationaryPolicies(), other=StationaryPolicies())
def gain_difference(mdp: AverageRewardMDP, pi: Array, other: Array) -> Comparison:
    """The gap in gain is the mean advantage, under the new policy's stationary law."""
    return equal(mdp.gain(pi), mdp.gain(other) + (mdp.occupancy(pi) * mdp.advantage(other)).sum())


@gain_difference.twin(mdp=CommunicatingMDPs())
def with_several_classes(mdp: AverageRewardMDP, pi: Array, other: Array) -> Comparison:
    """The MDP is only communicating, so the old policy's gain may depend on the state."""
    return equal(mdp.gain(pi), mdp.gain(other) + (mdp.occupancy(pi) * mdp.advantage(other)).sum())


@about(
    "textbook/gain-by-residual",
    r"\min_s\,(T^\pi h - h)(s) \le g^\pi \le \max_s\,(Th - h)(s)",
    reading="Odoni's bounds, for any h and any policy of a communicating MDP. Proof: the gain is "
    "a stationary mean of the policy's residual.",
)
@claim(mdp=CommunicatingMDPs(), pi=StationaryPolicies(), h=ValueFunctions(-2, 2))
def gain_by_residual(mdp: AverageRewardMDP, pi: Array, h: Array) -> tuple[Comparison, ...]:
    """The residuals of any function bracket the gain."""
    gain = mdp.gain(pi)
    return at_most((mdp.backup(h, pi) - h).min(), gain), at_most(gain, (mdp.backup(h) - h).max())


@gain_by_residual.twin
def by_the_span(mdp: AverageRewardMDP, pi: Array, h: Array) -> Comparison:
    """The gain is placed within half the residual's span of the residual at the start."""
    residual = mdp.backup(h, pi) - h
    return at_most(abs(mdp.gain(pi) - residual[0]), span(residual) / 2)


@about(
    "textbook/bias-span/diameter",
    r"\mathrm{span}(h^*) \le g^* D",
    reading='After Bartlett and Tewari, "REGAL". Proof: travelling from s to t takes at most D '
    "steps, each of which falls short of the gain by at most g*.",
)
@settings(budget=0.3)
@claim(mdp=CommunicatingMDPs())
def span_by_diameter(mdp: AverageRewardMDP) -> Comparison:
    """The span of the optimal bias is at most the optimal gain times the diameter."""
    return at_most(span(mdp.optimal_bias()), mdp.optimal_gain() * mdp.diameter())


@span_by_diameter.twin(pi=StationaryPolicies())
def of_any_policy(mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """The bias is that of any policy, which need not take the quick way."""
    return at_most(span(mdp.bias(pi)), mdp.optimal_gain() * mdp.diameter())


@about(
    "textbook/bias-span/mixing-time",
    r"\mathrm{span}(h^\pi) \le 2\,t_{\mathrm{mix}}(\pi)",
    reading="The mixing time is to a total variation of 1/4. Proof: any two rows of P^t are then "
    "within 1/2, that distance is submultiplicative, and its sum over t bounds the span.",
)
@settings(budget=0.5)
@claim(mdp=UnichainMDPs(), pi=StationaryPolicies())
def span_by_mixing_time(mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """The span of a policy's bias is at most twice its mixing time."""
    return at_most(span(mdp.bias(pi)), 2 * mdp.mixing_time(pi))


@span_by_mixing_time.twin
def one_mixing_time(mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """The steps after the mixing time are taken to add nothing."""
    return at_most(span(mdp.bias(pi)), mdp.mixing_time(pi))


@about(
    "textbook/discounted-and-average",
    r"\|(1-\gamma)\,V_\gamma^\pi - g^\pi\|_\infty \le (1-\gamma)\,\mathrm{span}(h^\pi)",
    reading="In a unichain MDP. Proof: V is g / (1 - gamma) + h, less a discounted mean of P h.",
)
@claim(mdp=UnichainMDPs(), pi=StationaryPolicies(), gamma=Box(0, 0.99))
def discounted_and_average(mdp: AverageRewardMDP, pi: Array, gamma: Array) -> Comparison:
    """A discounted value per step is within (1 - gamma) spans of the gain."""
    discounted = DiscountedMDP(mdp.transitions, mdp.rewards, gamma)
    g, h = mdp.gain(pi), mdp.bias(pi)
    V, later = discounted.values(pi), discounted.with_rewards(mdp.expected_next(h)).values(pi)
    have(equal(g + h, mdp.backup(h, pi)))
    have(equal(V + (1 - gamma) * later, g / (1 - gamma) + h))
    have((at_most(h.min(), (1 - gamma) * later), at_most((1 - gamma) * later, h.max())))
    return at_most(sup_norm((1 - gamma) * V - g), (1 - gamma) * span(h))


@discounted_and_average.twin
def by_the_sup_norm(mdp: AverageRewardMDP, pi: Array, gamma: Array) -> Comparison:
    """The bias is measured by its sup norm, as if V were just g / (1 - gamma) + h."""
    V = DiscountedMDP(mdp.transitions, mdp.rewards, gamma).values(pi)
    return at_most(sup_norm((1 - gamma) * V - mdp.gain(pi)), (1 - gamma) * sup_norm(mdp.bias(pi)))


@about(
    "textbook/kac",
    r"\mu(s)\,\mathbb{E}_s[\tau_s^+] = 1",
    reading="For an irreducible chain. Proof: multiply the equations of the hitting times by the "
    "stationary law.",
)
@claim(S=Size(1, 4), A=Size(1, 1), mdp=CommunicatingMDPs(), pi=StationaryPolicies())
def kac(mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """Kac's formula: the mean time to return to a state is one over its stationary chance."""
    returns = 1 + np.diag(mdp.chain(pi) @ mdp.hitting_times(pi))
    return equal(mdp.stationary_law(pi) * returns, 1)


@kac.twin
def by_way_of_another_state(mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """Staying put is not counted as a return."""
    P, times = mdp.chain(pi), mdp.hitting_times(pi)
    assume(np.diag(P) < 1)
    returns = (1 + np.diag(P @ times)) / (1 - np.diag(P))
    return equal(mdp.stationary_law(pi) * returns, 1)


@about(
    "textbook/kemeny",
    r"\sum_t \mu(t)\,\mathbb{E}_s[\tau_t] = \mathrm{tr}\,(I - P + \mathbf{1}\mu^\top)^{-1} - 1",
    reading='For an irreducible chain; Kemeny and Snell, "Finite Markov Chains". Proof: mu(t) '
    "times the hitting time is Z(t, t) - Z(s, t), for that inverse Z, whose rows sum to 1.",
)
@claim(S=Size(1, 4), A=Size(1, 1), mdp=CommunicatingMDPs(), pi=StationaryPolicies())
def kemeny(S: int, mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """Kemeny's constant: the mean time to a stationary target does not depend on the start."""
    mu = mdp.stationary_law(pi)
    fundamental = np.linalg.inv(np.eye(S) - mdp.chain(pi) + mu)
    return equal(mdp.hitting_times(pi) @ mu + 1, np.trace(fundamental))


@kemeny.twin
def from_a_stationary_start(S: int, mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """The start is stationary and the target is fixed, in place of the reverse."""
    mu = mdp.stationary_law(pi)
    fundamental = np.linalg.inv(np.eye(S) - mdp.chain(pi) + mu)
    return equal(mu @ mdp.hitting_times(pi) + 1, np.trace(fundamental))


@about(
    "textbook/mixing-time",
    r"t_{\mathrm{mix}}(2^{-k}) \le k\,t_{\mathrm{mix}}(1/4)",
    reading='Levin and Peres, "Markov Chains and Mixing Times". Proof: the greatest distance '
    "between two rows of P^t is submultiplicative, and is at most 1/2 at the mixing time.",
)
@settings(budget=0.3)
@claim(k=Size(3, 5), A=Size(1, 1), mdp=UnichainMDPs(), pi=StationaryPolicies())
def mixing_time(k: int, mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """Each further mixing time halves the distance to the stationary law."""
    assume(mdp.mixing_time(pi) < np.inf)
    return at_most(mdp.mixing_time(pi, 1 / 2**k), k * mdp.mixing_time(pi))


@mixing_time.twin
def quartering(k: int, mdp: AverageRewardMDP, pi: Array) -> Comparison:
    """The distance to the stationary law is itself taken to be submultiplicative."""
    assume(mdp.mixing_time(pi) < np.inf)
    return at_most(mdp.mixing_time(pi, 1 / 4**k), k * mdp.mixing_time(pi))


@about(
    "textbook/stationary-perturbation",
    r"\mu'^\top - \mu^\top = \mu'^\top (P' - P)\,D",
    reading='D is the deviation matrix of P; Schweitzer, "Perturbation Theory and Finite Markov '
    "Chains\". Proof: mu' P' = mu', and (I - P) D is I less a matrix whose rows are mu.",
)
@claim(mdp=UnichainMDPs(), other=UnichainMDPs(), pi=StationaryPolicies())
def stationary_perturbation(
    mdp: AverageRewardMDP, other: AverageRewardMDP, pi: Array
) -> Comparison:
    """The stationary law moves by the change in the chain, times the deviation matrix."""
    moved, change = other.stationary_law(pi), other.chain(pi) - mdp.chain(pi)
    return equal(moved, mdp.stationary_law(pi) + moved @ change @ mdp.deviation_matrix(pi))


@stationary_perturbation.twin
def to_first_order(mdp: AverageRewardMDP, other: AverageRewardMDP, pi: Array) -> Comparison:
    """The change is weighed by the old law, which is right only to first order."""
    mu, change = mdp.stationary_law(pi), other.chain(pi) - mdp.chain(pi)
    return equal(other.stationary_law(pi), mu + mu @ change @ mdp.deviation_matrix(pi))


@about(
    "textbook/stationary-perturbation/ergodicity-coefficient",
    r"(1 - \tau(P))\,\mathrm{TV}(\mu', \mu) \le \max_s \mathrm{TV}(P'_s, P_s)",
    reading="Seneta's bound, where tau is the greatest distance between two rows of P. Proof: "
    "mu' - mu is (mu' - mu) P + mu' (P' - P), and P contracts by tau.",
)
@claim(A=Size(1, 1), mdp=UnichainMDPs(), other=UnichainMDPs(), pi=StationaryPolicies())
def ergodicity_coefficient(mdp: AverageRewardMDP, other: AverageRewardMDP, pi: Array) -> Comparison:
    """A chain whose rows overlap has a stationary law that is stable."""
    P, moved = mdp.chain(pi), total_variation(other.stationary_law(pi), mdp.stationary_law(pi))
    tau = total_variation(P[:, None], P[None]).max()
    return at_most(moved, total_variation(other.chain(pi), P).max() + tau * moved)


@ergodicity_coefficient.twin
def distance_to_the_law(mdp: AverageRewardMDP, other: AverageRewardMDP, pi: Array) -> Comparison:
    """The coefficient is the greatest distance of a row from the stationary law."""
    P, moved = mdp.chain(pi), total_variation(other.stationary_law(pi), mdp.stationary_law(pi))
    tau = total_variation(P, mdp.stationary_law(pi)[None]).max()
    return at_most(moved, total_variation(other.chain(pi), P).max() + tau * moved)
