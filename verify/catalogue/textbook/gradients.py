"""Policy gradients, and the softmax policies that they move."""

import numpy as np
from scipy.special import logsumexp

from instances import DiscountedMDP, DiscountedMDPs, QFunctions, StationaryPolicies, greedy
from instances.arithmetic import Array
from verify import Box, Size, about, assume, at_least, at_most, claim, equal, gradient, have
from verify.claims import Comparison, Conclusion


def derivative(mdp: DiscountedMDP, pi: Array, direction: Array) -> Array:
    """Return the slope of J as the policy moves in a direction."""
    return gradient(lambda t: mdp.value(pi + t * direction), 0 * mdp.gamma)


def in_the_logits(mdp: DiscountedMDP, pi: Array, v: Array) -> Array:
    """Return the slope of J as the logits of a softmax policy move in the direction v."""

    def value(t: Array) -> Array:
        weights = pi * np.exp(t * v)
        return mdp.value(weights / weights.sum(axis=1, keepdims=True))

    return gradient(value, 0 * mdp.gamma)


@about(
    "textbook/policy-gradient",
    r"\nabla_\theta J(\pi_\theta) = \frac{1}{1-\gamma}\, "
    r"\mathbb{E}_{d^{\pi_\theta}}\left[\nabla_\theta \log \pi_\theta(a \mid s)\, "
    r"A^{\pi_\theta}(s,a)\right]",
    reading="Proof: differentiate V = r + gamma P V and unroll it; the baseline V drops out "
    "because the score has mean zero. The policy here is a softmax, and v a direction of "
    "its logits.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), v=QFunctions(-1, 1))
def policy_gradient(mdp: DiscountedMDP, pi: Array, v: Array) -> Comparison:
    """The gradient is the mean of the score times the advantage, under the occupancy."""
    score = v - (pi * v).sum(axis=1, keepdims=True)
    estimate = (mdp.occupancy(pi) * score * mdp.advantage(pi)).sum() / (1 - mdp.gamma)
    return equal(in_the_logits(mdp, pi, v), estimate)


@policy_gradient.twin
def another_discount(mdp: DiscountedMDP, pi: Array, v: Array) -> Comparison:
    """The states are weighted with a discount nearer 1, as when gamma^t is left out."""
    score = v - (pi * v).sum(axis=1, keepdims=True)
    visits = mdp.with_gamma((1 + mdp.gamma) / 2).occupancy(pi)
    estimate = (visits * score * mdp.advantage(pi)).sum() / (1 - mdp.gamma)
    return equal(in_the_logits(mdp, pi, v), estimate)


@about(
    "textbook/gradient-domination",
    r"J^* - J(\pi) \le \left\|\frac{d^{\pi^*}}{d^\pi}\right\|_\infty \max_{\bar\pi}\, \langle "
    r"\nabla J(\pi), \bar\pi - \pi \rangle",
    reading="Proof: in the performance difference, bound the advantage by its maximum, which is "
    "not negative, and change the measure of the states.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies())
def gradient_domination(mdp: DiscountedMDP, pi: Array) -> Comparison:
    """A policy that visits the optimal one's states is nearly optimal where J is nearly flat."""
    assume(mdp.start > 0)
    wanted, Q = mdp.state_occupancy(mdp.optimal_policy()), mdp.q_values(pi)
    mismatch = (wanted / mdp.state_occupancy(pi)).max()
    slope, gain = derivative(mdp, pi, greedy(Q) - pi), ((greedy(Q) - pi) * Q).sum(axis=1)
    have(at_most(0, gain))
    have(at_most(mdp.optimal_value() - mdp.value(pi), wanted @ gain / (1 - mdp.gamma)))
    have(equal(slope, mdp.state_occupancy(pi) @ gain / (1 - mdp.gamma)))
    return at_most(mdp.optimal_value() - mdp.value(pi), mismatch * slope)


@gradient_domination.twin
def as_if_concave(mdp: DiscountedMDP, pi: Array) -> Comparison:
    """The mismatch is dropped, as if J were concave."""
    assume(mdp.start > 0)
    slope = derivative(mdp, pi, greedy(mdp.q_values(pi)) - pi)
    return at_most(mdp.optimal_value() - mdp.value(pi), slope)


@about(
    "textbook/natural-gradient",
    r"\pi' = \frac{\pi\, e^{\eta A^\pi}}{Z} \implies J(\pi') - J(\pi) \ge \frac{1}{\eta}\, "
    r"\mathbb{E}_{s_0} \log Z(s_0)",
    reading="Proof: the new policy's mean advantage is (KL + log Z) / eta, log Z is not negative "
    "by Jensen's inequality, and the occupancy is at least (1 - gamma) times the start.",
)
@claim(mdp=DiscountedMDPs(gamma=(0, 0.9)), pi=StationaryPolicies(), eta=Box(0.1, 5))
def natural_gradient(mdp: DiscountedMDP, pi: Array, eta: Array) -> Comparison:
    """A natural-gradient step improves the policy, whatever its length."""
    tilted = pi * np.exp(eta * mdp.advantage(pi))
    Z = tilted.sum(axis=1)
    return at_least(mdp.value(tilted / Z[:, None]) - mdp.value(pi), mdp.start @ np.log(Z) / eta)


@natural_gradient.twin
def at_every_step(mdp: DiscountedMDP, pi: Array, eta: Array) -> Comparison:
    """The first step's gain is claimed for every step."""
    tilted = pi * np.exp(eta * mdp.advantage(pi))
    Z = tilted.sum(axis=1)
    gain = mdp.value(tilted / Z[:, None]) - mdp.value(pi)
    return at_least(gain, mdp.start @ np.log(Z) / eta / (1 - mdp.gamma))


@about(
    "textbook/soft-maximum",
    r"\max_a q_a \le \tau \log \sum_a e^{q_a/\tau} \le \max_a q_a + \tau \log A",
    reading="Proof: the sum lies between its greatest term and A times that.",
)
@claim(A=Size(2, 6), q=Box(-3, 3, "A"), tau=Box(0.05, 5))
def soft_maximum(q: Array, tau: Array, A: int) -> Conclusion:
    """An entropy bonus raises the value by at most tau log A."""
    soft = tau * logsumexp(q / tau)
    return at_most(q.max(), soft), at_most(soft, q.max() + tau * np.log(A))


@soft_maximum.twin
def the_other_actions(q: Array, tau: Array, A: int) -> Comparison:
    """Only the A - 1 other actions are counted."""
    return at_most(tau * logsumexp(q / tau), q.max() + tau * np.log(A - 1))
