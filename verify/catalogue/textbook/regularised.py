"""Entropy-regularised MDPs, where each step also pays tau times the entropy of the policy."""

import numpy as np
from scipy.special import softmax

from instances import (
    QFunctions,
    RegularisedMDP,
    RegularisedMDPs,
    StationaryPolicies,
    ValueFunctions,
    entropy,
    kl_divergence,
    sup_norm,
)
from instances.arithmetic import Array
from verify import Size, about, at_least, at_most, claim, equal, gradient, have, settings
from verify.claims import Comparison, Conclusion


@about(
    "textbook/soft/greedy",
    r"\max_\pi\, \langle \pi, Q \rangle + \tau H(\pi) = \tau \log \sum_a e^{Q(s,a)/\tau}, \quad "
    r"Q = r + \gamma PV",
    reading="Proof: the right side exceeds the objective by tau times the KL from the softmax.",
)
@claim(soft=RegularisedMDPs(), pi=StationaryPolicies(), V=ValueFunctions(-5, 5))
def soft_greedy(soft: RegularisedMDP, pi: Array, V: Array) -> Conclusion:
    """Log-sum-exp is the greatest soft backup of any policy, and the softmax attains it."""
    best = soft.backup(V)
    return at_most(soft.backup(V, pi), best), equal(soft.backup(V, soft.greedy_policy(V)), best)


@soft_greedy.twin
def boltzmann_mean(soft: RegularisedMDP, V: Array) -> Comparison:
    """The backup is taken for the mean of Q under the softmax, without its entropy."""
    return equal(soft.mdp.backup(V, soft.greedy_policy(V)), soft.backup(V))


@about(
    "textbook/soft/contraction",
    r"\|T_\tau U - T_\tau V\|_\infty \le \gamma\,\|U - V\|_\infty",
    reading="Proof: log-sum-exp is monotone, and moves by c when every argument does.",
)
@settings(budget=0.5)
@claim(soft=RegularisedMDPs(), U=ValueFunctions(-5, 5), V=ValueFunctions(-5, 5))
def contraction(soft: RegularisedMDP, U: Array, V: Array) -> Comparison:
    """The soft optimality operator contracts in the sup norm.

    From Geist et al., A Theory of Regularized Markov Decision Processes.
    """
    return at_most(sup_norm(soft.backup(U) - soft.backup(V)), soft.mdp.gamma * sup_norm(U - V))


@contraction.twin
def one_policy(soft: RegularisedMDP, U: Array, V: Array) -> Comparison:
    """The difference is weighted by the policy that is greedy for V, whichever is the larger."""
    moved = soft.mdp.chain(soft.greedy_policy(V)) @ abs(U - V)
    return at_most(abs(soft.backup(U) - soft.backup(V)), soft.mdp.gamma * moved)


@about(
    "textbook/soft/bias",
    r"V^* - \frac{\tau \log A}{1-\gamma} \le V^{\pi_\tau^*}, \qquad V^* \le V_\tau^* \le V^* + "
    r"\frac{\tau \log A}{1-\gamma}",
    reading="Proof: the bonus of a step lies between 0 and tau log A.",
)
@settings(budget=0.4)
@claim(soft=RegularisedMDPs())
def bias(soft: RegularisedMDP, A: int) -> Conclusion:
    """The bonus adds, and its optimal policy loses, at most tau log A / (1 - gamma).

    From Geist et al., A Theory of Regularized Markov Decision Processes.
    """
    best, soft_best = soft.mdp.optimal_values(), soft.optimal_values()
    most = soft.temperature * np.log(A) / (1 - soft.mdp.gamma)
    return (
        at_most(best, soft_best),
        at_most(soft_best, best + most),
        at_most(best, soft.mdp.values(soft.greedy_policy(soft_best)) + most),
    )


@bias.twin
def entropy_of_the_soft_optimum(soft: RegularisedMDP) -> Comparison:
    """The entropy of the soft optimum at the state itself stands in for log A."""
    V = soft.optimal_values()
    most = soft.temperature * entropy(soft.greedy_policy(V)) / (1 - soft.mdp.gamma)
    return at_most(V, soft.mdp.optimal_values() + most)


@about(
    "textbook/soft/path-consistency",
    r"V_\tau^{\pi^*}(s) - \gamma\, \mathbb{E}[V_\tau^{\pi^*}(s') \mid s, a] = r(s,a) - \tau \log "
    r"\pi^*(a \mid s)",
    reading="Proof: the optimal policy is exp((Q* - V*) / tau). Its value is found afresh here, by "
    "a linear system. Summing along a path gives the form for several steps.",
)
@claim(soft=RegularisedMDPs(temperature=(0.1, 5), gamma=(0, 0.9)))
def path_consistency(soft: RegularisedMDP) -> Comparison:
    """The soft optimum is consistent along every action, and not only in the mean.

    From Nachum et al., Bridging the Gap Between Value and Policy Based Reinforcement Learning.
    """
    pi = soft.optimal_policy()
    V = soft.values(pi)
    return equal(V[:, None] + soft.temperature * np.log(pi), soft.mdp.lookahead(V))


@path_consistency.twin
def of_the_hard_optimum(soft: RegularisedMDP) -> Comparison:
    """The policy is the softmax of the action values that have no bonus."""
    pi = soft.greedy_policy(soft.mdp.optimal_values())
    V = soft.values(pi)
    return equal(V[:, None] + soft.temperature * np.log(pi), soft.mdp.lookahead(V))


@about(
    "textbook/soft/performance-difference",
    r"J_\tau(\pi') - J_\tau(\pi) = \frac{1}{1-\gamma}\, \mathbb{E}_{s \sim d^{\pi'}}\left[\langle "
    r"\pi', Q_\tau^\pi \rangle + \tau H(\pi') - V_\tau^\pi\right]",
    reading="Proof: along a trajectory of the new policy, the old one's soft values telescope.",
)
@claim(soft=RegularisedMDPs(), pi=StationaryPolicies(), new=StationaryPolicies())
def performance_difference(soft: RegularisedMDP, pi: Array, new: Array) -> Comparison:
    """The gap in soft value is the mean soft advantage, with the entropy of the new policy."""
    gain = (new * soft.q_values(pi)).sum(axis=1) + soft.temperature * entropy(new) - soft.values(pi)
    total = soft.mdp.state_occupancy(new) @ gain / (1 - soft.mdp.gamma)
    return equal(soft.value(new), soft.value(pi) + total)


@performance_difference.twin
def entropy_of_the_old_policy(soft: RegularisedMDP, pi: Array, new: Array) -> Comparison:
    """The advantage keeps the entropy of the policy that it is measured against."""
    gain = (new * soft.q_values(pi)).sum(axis=1) + soft.temperature * entropy(pi) - soft.values(pi)
    total = soft.mdp.state_occupancy(new) @ gain / (1 - soft.mdp.gamma)
    return equal(soft.value(new), soft.value(pi) + total)


@about(
    "textbook/soft/suboptimality",
    r"J_\tau^* - J_\tau(\pi) = \frac{\tau}{1-\gamma}\, \mathbb{E}_{s \sim d^\pi}\, "
    r"\mathrm{KL}\left(\pi(\cdot \mid s) \,\|\, \pi_\tau^*(\cdot \mid s)\right)",
    reading="Proof: in the soft performance difference, Q* - V* is tau log pi*.",
    uses=["textbook/soft/performance-difference", "textbook/soft/path-consistency"],
)
@claim(soft=RegularisedMDPs(temperature=(0.1, 5), gamma=(0, 0.9)), pi=StationaryPolicies())
def suboptimality(soft: RegularisedMDP, pi: Array) -> Comparison:
    """A policy loses its mean KL from the soft optimum.

    From Mei et al., On the Global Convergence Rates of Softmax Policy Gradient Methods.
    """
    mdp, V = soft.mdp, soft.optimal_values()
    divergence = mdp.state_occupancy(pi) @ kl_divergence(pi, soft.greedy_policy(V))
    return equal(mdp.start @ V, soft.value(pi) + soft.temperature * divergence / (1 - mdp.gamma))


@suboptimality.twin
def under_the_optimum(soft: RegularisedMDP, pi: Array) -> Comparison:
    """The states are those that the optimal policy visits."""
    mdp, V = soft.mdp, soft.optimal_values()
    best = soft.greedy_policy(V)
    divergence = mdp.state_occupancy(best) @ kl_divergence(pi, best)
    return equal(mdp.start @ V, soft.value(pi) + soft.temperature * divergence / (1 - mdp.gamma))


@about(
    "textbook/soft/improvement",
    r"\pi' \propto e^{Q_\tau^\pi/\tau} \implies V_\tau^{\pi'} \ge V_\tau^\pi",
    reading="Proof: the softmax has the greatest mean of Q plus entropy, so its backup of the old "
    "values is no lower than they are, and the operator is monotone.",
)
@claim(soft=RegularisedMDPs(), pi=StationaryPolicies())
def improvement(soft: RegularisedMDP, pi: Array) -> Comparison:
    """The softmax of a policy's soft action values improves on it at every state.

    From Haarnoja et al., Reinforcement Learning with Deep Energy-Based Policies.
    """
    V = soft.values(pi)
    new = soft.greedy_policy(V)
    have(at_least(soft.backup(V, new), V))
    return at_least(soft.values(new), V)


@improvement.twin
def critic_without_entropy(soft: RegularisedMDP, pi: Array) -> Comparison:
    """The action values leave out the entropy of the later steps."""
    new = soft.greedy_policy(soft.mdp.values(pi))
    return at_least(soft.values(new), soft.values(pi))


@about(
    "textbook/soft/policy-gradient",
    r"\frac{\partial J_\tau(\pi_\theta)}{\partial \theta(s,a)} = \frac{d^\pi(s)\, \pi(a \mid s)}"
    r"{1-\gamma} \left(Q_\tau^\pi(s,a) - \tau \log \pi(a \mid s) - V_\tau^\pi(s)\right)",
    reading="Proof: differentiate the soft Bellman equation and unroll it. The derivative of the "
    "entropy gives the logarithm.",
)
@settings(budget=0.25)
@claim(S=Size(1, 2), soft=RegularisedMDPs(), theta=QFunctions(-3, 3))
def policy_gradient(soft: RegularisedMDP, theta: Array) -> Comparison:
    """The gradient in the logits of a softmax policy is the occupancy times the soft advantage.

    From Mei et al., On the Global Convergence Rates of Softmax Policy Gradient Methods.
    """
    pi = softmax(theta, axis=1)
    visits = soft.mdp.occupancy(pi) / (1 - soft.mdp.gamma)
    slope = gradient(lambda logits: soft.value(softmax(logits, axis=1)), theta)
    # V is on the left, since floats cannot tell a gradient that cancels to zero from rounding.
    return equal(
        slope + visits * soft.values(pi)[:, None],
        visits * (soft.q_values(pi) - soft.temperature * np.log(pi)),
    )


@policy_gradient.twin
def entropy_as_a_reward(soft: RegularisedMDP, theta: Array) -> Comparison:
    """The bonus is treated as a reward that does not move with the policy."""
    pi = softmax(theta, axis=1)
    Q = soft.q_values(pi)
    advantage = Q - (pi * Q).sum(axis=1, keepdims=True)
    slope = gradient(lambda logits: soft.value(softmax(logits, axis=1)), theta)
    return equal(slope, soft.mdp.occupancy(pi) * advantage / (1 - soft.mdp.gamma))
