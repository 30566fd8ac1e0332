"""Learning about one policy from another's data: coverage, reweighting and pessimism."""

from typing import Any

import numpy as np

from instances import (
    DiscountedMDP,
    DiscountedMDPs,
    QFunctions,
    StationaryPolicies,
    chi_squared,
    greedy,
    greedy_policies,
    kl_divergence,
)
from instances.arithmetic import Array
from verify import Box, Simplex, Size, about, assume, at_most, claim, equal
from verify.claims import Comparison, Conclusion


def coverage(d: Array, mu: Array) -> Any:
    """The greatest ratio of an occupancy to the data's distribution, which must cover it."""
    assume((mu > 0) | (d == 0))
    return np.where(mu > 0, d / mu, 0).max()


@about(
    "textbook/concentrability",
    r"\left|\mathbb{E}_{s_0}[f(s_0,\pi)] - J(\pi)\right| \le \frac{\sqrt{C}}{1-\gamma}\, \|f - "
    r"T^\pi f\|_{2,\mu}, \qquad C = \|d^\pi/\mu\|_\infty",
    reading="Proof: telescope, apply Jensen's inequality under d, and change the measure.",
)
@claim(
    mdp=DiscountedMDPs(),
    pi=StationaryPolicies(),
    behaviour=StationaryPolicies(),
    f=QFunctions(0, 5),
)
def concentrability(mdp: DiscountedMDP, pi: Array, behaviour: Array, f: Array) -> Comparison:
    """A residual that is small on the data is small where it matters, if the data cover that."""
    mu, V = mdp.occupancy(behaviour), (pi * f).sum(axis=1)
    C = coverage(mdp.occupancy(pi), mu)
    residual = (mu * (f - mdp.lookahead(V)) ** 2).sum()
    return at_most(abs(mdp.start @ V - mdp.value(pi)), np.sqrt(C * residual) / (1 - mdp.gamma))


@concentrability.twin
def states_alone(mdp: DiscountedMDP, pi: Array, behaviour: Array, f: Array) -> Comparison:
    """Only the states need to be covered, and not the actions."""
    mu, V = mdp.occupancy(behaviour), (pi * f).sum(axis=1)
    C = coverage(mdp.state_occupancy(pi), mu.sum(axis=1))
    residual = (mu * (f - mdp.lookahead(V)) ** 2).sum()
    return at_most(abs(mdp.start @ V - mdp.value(pi)), np.sqrt(C * residual) / (1 - mdp.gamma))


@about(
    "textbook/concentrability/greedy",
    r"J(\pi) - J(\pi_f) \le \frac{\sqrt{C^\pi} + \sqrt{C^{\pi_f}}}{1-\gamma}\, \|f - "
    r"Tf\|_{2,\mu}",
    reading="Proof: telescoping gives (1 - gamma) times the left side at most E[Tf - f] under the "
    "one policy plus E[f - Tf] under the greedy one.",
)
@claim(
    mdp=DiscountedMDPs(),
    pi=StationaryPolicies(),
    behaviour=StationaryPolicies(),
    f=QFunctions(0, 2),
)
def greedy_concentrability(mdp: DiscountedMDP, pi: Array, behaviour: Array, f: Array) -> Comparison:
    """Residual minimisation competes with any policy, if the data cover both it and the result."""
    mu = mdp.occupancy(behaviour)
    roots = sum(np.sqrt(coverage(mdp.occupancy(p), mu)) for p in (pi, greedy(f)))
    residual = np.sqrt((mu * (f - mdp.lookahead(f.max(axis=1))) ** 2).sum())
    return at_most(mdp.value(pi) - mdp.value(greedy(f)), roots * residual / (1 - mdp.gamma))


@greedy_concentrability.twin
def one_policy_covered(mdp: DiscountedMDP, pi: Array, behaviour: Array, f: Array) -> Comparison:
    """Only the competitor is covered, which without pessimism is not enough."""
    mu = mdp.occupancy(behaviour)
    roots = 2 * np.sqrt(coverage(mdp.occupancy(pi), mu))
    residual = np.sqrt((mu * (f - mdp.lookahead(f.max(axis=1))) ** 2).sum())
    return at_most(mdp.value(pi) - mdp.value(greedy(f)), roots * residual / (1 - mdp.gamma))


@about(
    "textbook/importance-sampling",
    r"\mathbb{E}_{d^\mu}\left[\frac{d^\pi(s,a)}{d^\mu(s,a)}\, r(s,a)\right] = (1-\gamma)\, "
    r"J(\pi)",
    reading="Proof: the ratio turns the one occupancy into the other, whose mean reward is (1 - "
    "gamma) J.",
)
@claim(mdp=DiscountedMDPs(), pi=StationaryPolicies(), behaviour=StationaryPolicies())
def importance_sampling(mdp: DiscountedMDP, pi: Array, behaviour: Array) -> Comparison:
    """Reweighting by the ratio of occupancies is unbiased."""
    d, mu = mdp.occupancy(pi), mdp.occupancy(behaviour)
    assume((mu > 0) | (d == 0))
    weights = np.where(mu > 0, d / mu, 0)
    return equal((mu * weights * mdp.rewards).sum(), (1 - mdp.gamma) * mdp.value(pi))


@importance_sampling.twin
def actions_alone(mdp: DiscountedMDP, pi: Array, behaviour: Array) -> Comparison:
    """The weights correct for the action, and not for how the state was reached."""
    assume(behaviour > 0)
    estimate = (mdp.occupancy(behaviour) * pi / behaviour * mdp.rewards).sum()
    return equal(estimate, (1 - mdp.gamma) * mdp.value(pi))


@about(
    "textbook/importance-sampling/variance",
    r"\mathrm{Var}_{a \sim \mu}\left[\frac{\pi(a)}{\mu(a)}\, r(a)\right] \le 1 + \chi^2(\pi "
    r"\,\|\, \mu) - J(\pi)^2",
    reading="Proof: the reward is at most 1, and the weight has the second moment 1 + chi^2.",
)
@claim(A=Size(2, 5), pi=Simplex("A"), mu=Simplex("A"), r=Box(0, 1, "A"))
def weighted_variance(pi: Array, mu: Array, r: Array) -> Comparison:
    """The variance of an importance-weighted reward is governed by the chi-squared divergence."""
    assume(mu > 0)
    variance = mu @ (pi / mu * r - pi @ r) ** 2
    return at_most(variance, 1 + chi_squared(pi, mu) - (pi @ r) ** 2)


@weighted_variance.twin
def relative_entropy(pi: Array, mu: Array, r: Array) -> Comparison:
    """exp(KL) stands in for 1 + chi^2."""
    assume(mu > 0)
    variance = mu @ (pi / mu * r - pi @ r) ** 2
    return at_most(variance, np.exp(kl_divergence(pi, mu)) - (pi @ r) ** 2)


@about(
    "textbook/doubly-robust",
    r"\mathbb{E}_{a \sim \mu}\left[\hat r(\pi) + \frac{\pi(a)}{\hat\mu(a)} (r(a) - \hat "
    r"r(a))\right] - r(\pi) = \mathbb{E}_{a \sim \pi}\left[\left(1 - "
    r"\frac{\mu}{\hat\mu}\right)(\hat r - r)\right]",
    reading="Proof: collect the terms of each action.",
)
@claim(
    A=Size(2, 4),
    pi=Simplex("A"),
    mu=Simplex("A"),
    mu_hat=Simplex("A"),
    r=Box(0, 1, "A"),
    r_hat=Box(0, 1, "A"),
)
def doubly_robust(pi: Array, mu: Array, mu_hat: Array, r: Array, r_hat: Array) -> Comparison:
    """The bias is a product of the two models' errors, so it vanishes if either is right."""
    assume(mu_hat > 0)
    mean = mu @ (pi @ r_hat + pi / mu_hat * (r - r_hat))
    return equal(mean, pi @ r + pi @ ((1 - mu / mu_hat) * (r_hat - r)))


@doubly_robust.twin
def always_unbiased(pi: Array, mu: Array, mu_hat: Array, r: Array, r_hat: Array) -> Comparison:
    """It is taken to be unbiased when both models are wrong."""
    assume(mu_hat > 0)
    return equal(mu @ (pi @ r_hat + pi / mu_hat * (r - r_hat)), pi @ r)


@about(
    "textbook/pessimism",
    r"|\hat r - r| \le b, \quad \hat a \in \arg\max (\hat r - b) \implies r(a) - r(\hat a) \le "
    r"2\,b(a) \quad \forall a",
    reading="Proof: the chosen action's reward is at least its lower bound, which is at least that "
    "of a, which is within 2 b(a) of r(a).",
)
@claim(A=Size(2, 4), r=Box(0, 1, "A"), width=Box(0, 1, "A"), noise=Box(-1, 1, "A"))
def pessimism(r: Array, width: Array, noise: Array) -> Conclusion:
    """The best lower bound pays for the competitor's uncertainty alone."""
    estimate = r + noise * width
    return [at_most(r - pi @ r, 2 * width) for pi in greedy_policies(estimate - width)]


@pessimism.twin
def plug_in(r: Array, width: Array, noise: Array) -> Conclusion:
    """The best estimate is chosen, with no penalty."""
    return [at_most(r - pi @ r, 2 * width) for pi in greedy_policies(r + noise * width)]
