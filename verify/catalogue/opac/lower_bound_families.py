"""The chains of Theorems 2 and 5. Each derived formula is set against a sum over every sample."""

import itertools
import math
from typing import Any

import numpy as np

from instances import ALL_SUCCESS, CUMULATIVE, MDP, Policy, trajectory_law
from instances.arithmetic import Array, Value
from instances.families.bayes_risk import bayes_risk
from instances.families.chain import bit_strings, follow, gap_chain, indicator_chain
from instances.processes.aggregations import Aggregation
from verify import Box, Size, assume, at_most, claim, equal, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants import all_success, chain
from verify.constants.evaluation import evaluate, typeset, typeset_steps

GAPS = Box(0, 0.99)


def sample_law(mdp: MDP, sigma: Aggregation) -> Array:
    """One uniform action string and its two-valued label: (2^H, 2), failure first."""
    law = trajectory_law(mdp, Policy.uniform(*mdp.shape))
    rewards = law.along(mdp.rewards)
    success = sigma.outcome(rewards) / sigma.outcome(0 * rewards + 1)
    return law.probabilities[:, None] * np.stack([1 - success, success], axis=1)


def regrets(family: list[MDP], sigma: Aggregation) -> Array:
    """(members, action strings). Randomising over strings never lowers a Bayes risk."""
    policies = [follow(theta) for theta in bit_strings(family[0].horizon)]
    return np.array(
        [[m.optimal_value(sigma) - m.value(pi, sigma) for pi in policies] for m in family]
    )


def one_bit_apart(H: int, gap: Value) -> Any:
    p, q = (sample_law(gap_chain([bit] + [0] * (H - 1), gap), CUMULATIVE) for bit in (0, 1))
    return (p * np.log(p / q)).sum()


def chain_risk(H: int, n: int, gap: Value) -> Any:
    family = [gap_chain(theta, gap) for theta in bit_strings(H)]
    # A failure of a string is as likely as a success of its complement, so they are one outcome.
    laws = [sample_law(member, CUMULATIVE) for member in family]
    merged = np.array([law[:, 1] + law[::-1, 0] for law in laws])
    return bayes_risk(merged, regrets(family, CUMULATIVE), n)


@about(
    "opac/theorem-2/kl",
    r"\mathrm{KL}(P_\theta \| P_{\theta'}) \le \frac{8\Delta^2}{H^2}"
    r"\quad\text{for}\quad \|\theta-\theta'\|_1 = 1,\ \Delta \le \tfrac12",
    reading="The printed bound is about four times the divergence.",
    formulas=typeset_steps(chain.derivation, "value_gap", "kl"),
)
@settings(exact_only=True)
@claim(H=Size(1, 7), gap=Box(0, 0.5))
def chain_kl(H: int, gap: Array) -> Conclusion:
    """The divergence of one sample between members one bit apart, and its bound in Appendix E.1."""
    kl = one_bit_apart(H, gap)
    return equal(evaluate(chain.formulas()["kl"], H=H, Delta=gap), kl), at_most(
        kl, 8 * gap**2 / H**2
    )


@chain_kl.twin
def quadratic_term_alone(H: int, gap: Array) -> Comparison:
    """The divergence is at most its leading term."""
    return at_most(one_bit_apart(H, gap), 2 * gap**2 / H**2)


@about(
    "opac/theorem-2/gap",
    r"J_\theta(\pi_\theta^\star) - J_\theta(\pi_{\theta'}) = \Delta\,\|\theta-\theta'\|_1",
    formulas=typeset_steps(chain.derivation, "", "value_gap"),
)
@settings(exact_only=True)
@claim(H=Size(1, 8), k=Size(0, 8), gap=Box(0, 1))
def chain_gap(H: int, k: int, gap: Array) -> Comparison:
    """Each wrong action costs the same share of the gap between the best and worst policies."""
    assume(k <= H)
    mdp = gap_chain([0] * H, gap)
    loss = mdp.optimal_value() - mdp.value(follow([1] * k + [0] * (H - k)))
    return equal(loss, evaluate(chain.formulas()["value_gap"], H=H, Delta=gap) * k / H)


@chain_gap.twin
def half_the_gap(H: int, k: int, gap: Array) -> Comparison:
    """A wrong action costs what a coin flip does."""
    assume(k <= H)
    mdp = gap_chain([0] * H, gap)
    return equal(mdp.optimal_value() - mdp.value(follow([1] * k + [0] * (H - k))), gap * k / 2)


@about(
    "opac/theorem-2/risk",
    r"\text{lower} \le \inf_{\hat\pi}\sup_\theta \mathbb{E}\left[J_\theta(\pi_\theta^\star)"
    r" - J_\theta(\hat\pi)\right] \le \text{upper}",
    reading="Our bracket: Assouad's lemma below, and a majority vote at each step above. Flipping "
    "bits permutes the family, so its minimax risk is the Bayes risk, which is summed exactly.",
    formulas=typeset_steps(chain.derivation, "kl", "risk_upper"),
    ours=True,
)
@settings(exact_only=True, budget=0.5)
@claim(H=Size(1, 3), n=Size(1, 4), gap=GAPS)
def chain_risk_bracket(H: int, n: int, gap: Array) -> Conclusion:
    """The minimax risk on Theorem 2's family lies between two closed forms."""
    lower, upper = (
        evaluate(chain.formulas()[name], H=H, n=n, Delta=gap)
        for name in ("risk_lower", "risk_upper")
    )
    risk = chain_risk(H, n, gap)
    return at_most(lower, risk), at_most(risk, upper)


@chain_risk_bracket.twin
def one_sample_of_divergence(H: int, n: int, gap: Array) -> Comparison:
    """Assouad's bound forgets that n samples have n times the divergence of one."""
    return at_most(
        evaluate(chain.formulas()["risk_lower"], H=H, n=1, Delta=gap), chain_risk(H, n, gap)
    )


def all_success_risk(H: int, n: int) -> Any:
    family = [indicator_chain(theta) for theta in bit_strings(H)]
    laws = np.array([sample_law(member, ALL_SUCCESS).ravel() for member in family])
    return bayes_risk(laws, regrets(family, ALL_SUCCESS), n)


@about(
    "opac/theorem-5/risk",
    r"\inf_{\hat\pi}\sup_\theta \mathbb{E}\left[J_\theta(\pi_\theta^\star) - J_\theta(\hat\pi)"
    r"\right] \ge \tfrac14\left(1 - n\,2^{1-H}\right)",
    reading="The closed form is ours. At H = 3 and n = 2 it is 41/64, against the printed 1/8. "
    "A case is admissible if it has under 1,000 datasets to sum, so n stops at 3 for H = 3.",
    formulas=typeset(all_success.formulas, "minimax_risk", "risk_printed"),
    ours=True,
)
@claim(H=Size(1, 3), n=Size(0, 6))
def all_success_minimax(H: int, n: int) -> Conclusion:
    """The minimax risk on Theorem 5's family in closed form, and the printed bound below it."""
    assume(math.comb(2 ** (H + 1) + n - 1, n) < 1000)
    risk, formulas = all_success_risk(H, n), all_success.formulas()
    return (
        equal(evaluate(formulas["minimax_risk"], H=H, n=n), risk),
        at_most(evaluate(formulas["risk_printed"], H=H, n=n), risk),
    )


@all_success_minimax.twin
def failures_teach_nothing(H: int, n: int) -> Comparison:
    """A learner that never saw a success guesses among all strings, ruled out or not."""
    return equal((1 - 1 / 2**H) ** (n + 1), all_success_risk(H, n))


def total_variation(H: int, n: int, k: int) -> Any:
    """Between the n-sample laws of two members k bits apart."""
    thetas = ([0] * H, [1] * k + [0] * (H - k))
    p, q = (sample_law(indicator_chain(theta), ALL_SUCCESS).ravel() for theta in thetas)
    datasets = itertools.product(np.flatnonzero(p + q), repeat=n)
    return sum(abs(p[list(xs)].prod() - q[list(xs)].prod()) for xs in datasets) / 2


@about(
    "opac/lemma-20/exact",
    r"\mathrm{TV}(P_{\theta_0}^{\otimes n}, P_{\theta_1}^{\otimes n})"
    r" = 1 - (1 - 2^{1-H})^n \le n\,2^{1-H}",
    reading="The equality is ours. This family is told apart by total variation, since its KL "
    "divergences are infinite.",
    formulas=typeset(all_success.formulas, "total_variation", "kl"),
    ours=True,
)
@claim(H=Size(1, 3), n=Size(1, 3), k=Size(1, 3))
def all_success_distance(H: int, n: int, k: int) -> Conclusion:
    """The total variation between two members of Theorem 5's family, and Lemma 20's bound."""
    assume(k <= H)
    distance = total_variation(H, n, k)
    return (
        equal(evaluate(all_success.formulas()["total_variation"], H=H, n=n), distance),
        at_most(distance, 2 * n / 2**H),
    )


@all_success_distance.twin
def only_successes_count(H: int, n: int, k: int) -> Comparison:
    """Only a success of theta_0 is taken to tell the members apart."""
    assume(k <= H)
    return at_most(total_variation(H, n, k), n / 2**H)
