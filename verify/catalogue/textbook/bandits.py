"""Regret of bandit algorithms, and the two steps of every lower bound on it.

Rewards are Bernoulli and losses lie in [0, 1]. The book that is cited is Lattimore and Szepesvári's
Bandit Algorithms.
"""

import numpy as np
from scipy.special import softmax

from instances import kl_divergence
from instances.arithmetic import Array
from instances.probability.trees import Adversary, Paths
from instances.tails import every_dataset, every_path
from verify import (
    AdaptiveActions,
    Box,
    Integers,
    Simplex,
    Size,
    about,
    at_least,
    at_most,
    claim,
    equal,
    in_expectation,
    settings,
)
from verify.claims import Comparison


def coins(means: Array) -> Array:
    """The law of each arm's reward, (arms, 2)."""
    return np.stack([1 - means, means], axis=-1)


@about(
    "textbook/regret-decomposition",
    r"T\mu^* - \mathbb{E}\sum_t X_t = \sum_a \Delta_a\, \mathbb{E}[N_a(T)]",
    reading="From Bandit Algorithms, for every algorithm. Proof: given the past and the arm, a "
    "reward has that arm's mean.",
)
@claim(T=Size(1, 2), mu=Box(0, 1, 2), learner=AdaptiveActions())
def regret_decomposition(T: int, mu: Array, learner: Adversary) -> Comparison:
    """Regret is each arm's gap times the expected number of its pulls."""
    runs = every_dataset(T, coins(mu), against=learner)
    rewards, pulls = runs.counts[:, :, 1].sum(axis=1), runs.samples
    return in_expectation(equal(T * mu.max() - rewards, pulls @ (mu.max() - mu)), over=runs)


@regret_decomposition.twin
def observed_gaps(T: int, mu: Array, learner: Adversary) -> Comparison:
    """The gaps are those between the empirical means."""
    runs = every_dataset(T, coins(mu), against=learner)
    rewards, means = runs.counts[:, :, 1].sum(axis=1), runs.mean([0, 1])
    gaps = means.max(axis=1, keepdims=True) - means
    return in_expectation(equal(T * mu.max() - rewards, (runs.samples * gaps).sum(1)), over=runs)


@about(
    "textbook/ucb-gap",
    r"|\hat\mu - \mu| \le b \implies \mu^* - \mu_A \le 2 b_A, \quad A = \arg\max(\hat\mu + b)",
    reading="The step on which the analysis of UCB rests. Proof: the best mean is at most its own "
    "index, which is at most that of A.",
)
@claim(K=Size(2, 4), mu=Box(0, 1, "K"), radius=Box(0, 1, "K"), error=Box(-1, 1, "K"))
def ucb_gap(mu: Array, radius: Array, error: Array) -> Comparison:
    """While the intervals hold, UCB pulls only arms whose gap is within twice their radius."""
    arm = np.argmax(mu + error * radius + radius)
    return at_most(mu.max() - mu[arm], 2 * radius[arm])


@ucb_gap.twin
def greedy(mu: Array, radius: Array, error: Array) -> Comparison:
    """The arm is chosen by its estimate, without the bonus."""
    arm = np.argmax(mu + error * radius)
    return at_most(mu.max() - mu[arm], 2 * radius[arm])


def regret_of_committing(m: int, T: int, mu: Array) -> Array:
    """Pull each of two arms m times, and then T more times the one that paid more, or the first."""
    rounds = every_dataset(m, np.outer(coins(mu)[0], coins(mu)[1]).ravel())
    second_leads = rounds.chance(rounds.counts[:, 1] > rounds.counts[:, 2])
    gaps = mu.max() - mu
    regret: Array = m * gaps.sum() + T * (second_leads * gaps[1] + (1 - second_leads) * gaps[0])
    return regret


@about(
    "textbook/explore-then-commit",
    r"R_{2m + T} \le m\Delta + T\Delta\, e^{-m\Delta^2}",
    reading="From Bandit Algorithms, for two arms with rewards in [0, 1]. Proof: Hoeffding's "
    "inequality for the difference of the two empirical means.",
)
@claim(m=Size(1, 6), T=Size(1, 1000), mu=Box(0, 1, 2))
def explore_then_commit(m: int, T: int, mu: Array) -> Comparison:
    """The wrong arm is kept with a chance that falls exponentially in the exploration."""
    gap = abs(mu[0] - mu[1])
    return at_most(regret_of_committing(m, T, mu), m * gap + T * gap * np.exp(-m * gap**2))


@explore_then_commit.twin
def one_arm_is_known(m: int, T: int, mu: Array) -> Comparison:
    """The exponent is that for the noise of one arm, and not of both."""
    gap = abs(mu[0] - mu[1])
    return at_most(regret_of_committing(m, T, mu), m * gap + T * gap * np.exp(-2 * m * gap**2))


def regret_of_hedge(losses: Array, eta: Array) -> Array:
    """Return the regret of exponential weights on losses (T, K), against the best expert."""
    weights = softmax(-eta * (np.cumsum(losses, axis=0) - losses), axis=1)
    regret: Array = (weights * losses).sum() - losses.sum(axis=0).min()
    return regret


@about(
    "textbook/hedge",
    r"\sum_t \langle p_t, \ell_t\rangle - \min_a \sum_t \ell_t(a) \le \frac{\log K}{\eta} + "
    r"\frac{\eta T}{8}",
    reading="From Cesa-Bianchi and Lugosi's Prediction, Learning, and Games. Proof: Hoeffding's "
    "lemma bounds each step of the logarithm of the total weight.",
)
@claim(T=Size(1, 8), K=Size(2, 3), losses=Box(0, 1, "T", "K"), eta=Box(0.1, 3))
def hedge(T: int, K: int, losses: Array, eta: Array) -> Comparison:
    """Exponential weights lose little more than the best expert."""
    return at_most(regret_of_hedge(losses, eta), np.log(K) / eta + eta * T / 8)


@hedge.twin
def a_twelfth(T: int, K: int, losses: Array, eta: Array) -> Comparison:
    """The 8 is raised to 12."""
    return at_most(regret_of_hedge(losses, eta), np.log(K) / eta + eta * T / 12)


def run_exp3(losses: Array, eta: Array) -> tuple[Paths, Array]:
    """Return every sequence of arms, and the regret on each."""
    T, K = losses.shape
    paths = every_path([K] * T)
    estimates, paid = np.zeros((len(paths), K)), np.zeros(len(paths))
    for loss in losses:
        weights = softmax(-eta * estimates, axis=1)
        arm = paths.draw(weights)
        seen = np.where(arm[:, None] == np.arange(K), loss, 0)
        # The estimates can grow as a tower. The floor alters only paths of a chance below it.
        estimates = estimates + seen / np.maximum(weights, 1e-12)
        paid = paid + loss[arm]
    return paths, paid - losses.sum(axis=0).min()


@about(
    "textbook/exp3",
    r"\mathbb{E}\sum_t \ell_t(A_t) - \min_a \sum_t \ell_t(a) \le \frac{\log K}{\eta} + "
    r"\frac{\eta}{2} \sum_{t, a} \ell_t(a)^2",
    reading="From Bandit Algorithms, before the losses are bounded by 1. Proof: the second-order "
    "bound of Hedge on the estimates, whose weighted squares have the mean sum_a loss(a)^2. Up "
    "to T = 5 even uniform play meets the bound.",
)
@settings(budget=0.4)
@claim(T=Size(1, 7), losses=Box(0, 1, "T", 2), eta=Box(0.1, 1.5))
def exp3(losses: Array, eta: Array) -> Comparison:
    """With only its own arm's loss to see, Exp3 pays for every arm's."""
    paths, regret = run_exp3(losses, eta)
    return in_expectation(
        at_most(regret, np.log(2) / eta + eta * (losses**2).sum() / 2), over=paths
    )


@exp3.twin(T=Size(1, 4))
def full_information(T: int, losses: Array, eta: Array) -> Comparison:
    """It is given the bound of Hedge; four rounds are enough."""
    paths, regret = run_exp3(losses, eta)
    return in_expectation(at_most(regret, np.log(2) / eta + eta * T / 8), over=paths)


def run_policy(policy: Array, mu: Array) -> tuple[Paths, Array]:
    """Return every history of a policy (T, last reward, arm), with its pulls of each arm."""
    paths = every_path([2, 2] * len(policy))
    pulls, reward = np.zeros((len(paths), 2), dtype=int), np.zeros(len(paths), dtype=int)
    for rule in policy:
        arm = paths.draw(rule[reward])
        reward = paths.draw(coins(mu)[arm])
        pulls += arm[:, None] == np.arange(2)
    return paths, pulls


def divergence_of_histories(policy: Array, mu: Array, other: Array) -> Array:
    """Return the relative entropy between the policy's histories in two bandits."""
    runs = (run_policy(policy, means)[0] for means in (mu, other))
    return kl_divergence(*(paths.chances() for paths in runs))


@about(
    "textbook/divergence-decomposition",
    r"\mathrm{KL}(P_\nu \,\|\, P_{\nu'}) = \sum_a \mathbb{E}_\nu[N_a(T)]\, "
    r"\mathrm{KL}(\nu_a \,\|\, \nu'_a)",
    reading="Lemma 15.1 of Bandit Algorithms, for policies that see the round and the last reward. "
    "Proof: the policy's factors cancel in the likelihood ratio.",
)
@claim(T=Size(1, 2), policy=Simplex("T", 2, 2), mu=Box(0.01, 0.99, 2), other=Box(0.01, 0.99, 2))
def divergence_decomposition(policy: Array, mu: Array, other: Array) -> Comparison:
    """Two bandits are told apart only as fast as their arms are pulled."""
    paths, pulls = run_policy(policy, mu)
    per_pull = kl_divergence(coins(mu), coins(other))
    return equal(divergence_of_histories(policy, mu, other), paths.expect(pulls) @ per_pull)


@divergence_decomposition.twin
def pulls_in_the_other(policy: Array, mu: Array, other: Array) -> Comparison:
    """The pulls are counted in the second bandit."""
    paths, pulls = run_policy(policy, other)
    per_pull = kl_divergence(coins(mu), coins(other))
    return equal(divergence_of_histories(policy, mu, other), paths.expect(pulls) @ per_pull)


@about(
    "textbook/bretagnolle-huber",
    r"p(E) + q(E^c) \ge \tfrac12 \exp(-\mathrm{KL}(p \,\|\, q))",
    reading="Theorem 14.2 of Bandit Algorithms. Proof: the sum of min(p, q) is at least half the "
    "square of the sum of sqrt(p q), to which Jensen's inequality applies.",
)
@claim(K=Size(2, 4), p=Simplex("K"), q=Simplex("K"), event=Integers(0, 1, "K"))
def bretagnolle_huber(p: Array, q: Array, event: Array) -> Comparison:
    """No test between two laws has both errors far below exp(-KL)."""
    return at_least(p @ event + q @ (1 - event), np.exp(-kl_divergence(p, q)) / 2)


@bretagnolle_huber.twin
def without_the_half(p: Array, q: Array, event: Array) -> Comparison:
    """The factor 1/2 is dropped."""
    return at_least(p @ event + q @ (1 - event), np.exp(-kl_divergence(p, q)))
