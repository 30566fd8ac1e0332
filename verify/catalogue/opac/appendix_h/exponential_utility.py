"""Exponential utility: sigma_h(u, v) = exp(lambda u) v and g = 1."""

from typing import Any

import numpy as np

from instances import MDP, MDPs, Policies, Policy, affine, exponential_utility, trajectory_law
from instances.arithmetic import Array
from instances.families.chain import chain
from instances.processes.aggregations import AffineAggregation
from verify import Box, Size, assume, at_most, claim, equal, have, settings
from verify.claims import Comparison, about

from . import kappa_on_chain

RISKS = Box(-2, 2)


@about(
    "opac/appendix-h/exponential-utility",
    r"V_1^\pi(s_1) = \mathbb{E}_{\tau\sim\pi}\left[e^{\lambda \sum_h r_h}\right]",
    uses=["opac/proposition-21"],
)
@claim(H=Size(1, 4), mdp=MDPs(), pi=Policies(), risk=RISKS)
def exponential(mdp: MDP, pi: Policy, risk: Array) -> Comparison:
    """For either sign of lambda, the Bellman recursion gives the moment generating function."""
    law = trajectory_law(mdp, pi)
    moment = law.mean(np.exp(risk * law.along(mdp.rewards).sum(axis=-1)))
    return equal(mdp.value(pi, exponential_utility(risk)), moment)


@exponential.twin
def utility_of_the_mean(mdp: MDP, pi: Policy, risk: Array) -> Comparison:
    """The expectation moves inside the exponential."""
    return equal(mdp.value(pi, exponential_utility(risk)), np.exp(risk * mdp.value(pi)))


@about(
    "opac/appendix-h/exponential-utility/contraction",
    r"e^{\lambda u} \le 1 \iff \lambda u \le 0",
)
@claim(risk=RISKS, u=Box(-1, 1))
def contraction(risk: Array, u: Array) -> Comparison:
    """The slope exceeds 1 exactly when lambda u is positive."""
    slope = exponential_utility(risk).slope(0, u)
    have(at_most(slope * (1 - risk * u), 1))
    return at_most(slope, 1) if risk * u <= 0 else at_most(1 + risk * u, slope)


@contraction.twin
def a_negative_lambda_suffices(risk: Array, u: Array) -> Comparison:
    """A negative lambda is enough, whatever the sign of the reward."""
    assume(risk <= 0)
    return at_most(exponential_utility(risk).slope(0, u), 1)


def gamble_and_sure_thing(sigma: AffineAggregation, rewards: Array) -> tuple[Any, Any]:
    """The values of a fair coin between two rewards, and of their mean."""
    coin = Policy(0 * rewards[None, None] + 1 / 2)
    mean = 0 * rewards + rewards.sum() / 2
    return chain([rewards]).value(coin, sigma), chain([mean]).value(coin, sigma)


@about(
    "opac/appendix-h/exponential-utility/risk-averse",
    r"a(u) = e^{\lambda u},\ b(u) = 1 - e^{\lambda u},\ g = 0,\ \lambda \le 0:\quad"
    r" J(\text{gamble}) \le J(\text{its mean})",
    reading="With rewards in [0, 1] this is contractive, and its outcome is 1 - exp(lambda sum r).",
    note="The paper lists risk-averse utilities among the contractive cases of b = 0 and g = 1. "
    "Maximising that J prefers a gamble to its mean for every lambda; risk aversion needs this "
    "shifted form. No theorem rests on it.",
    ours=True,
)
@claim(risk=Box(-2, 0), rewards=Box(0, 1, 2))
def risk_averse(risk: Array, rewards: Array) -> Comparison:
    """One less the exponential is the risk-averse objective that fits Assumption 4's form."""
    slope = exponential_utility(risk).slope
    shifted = affine(slope, lambda h, u: 1 - slope(h, u), 0)
    return at_most(*gamble_and_sure_thing(shifted, rewards))


@risk_averse.twin
def unshifted(risk: Array, rewards: Array) -> Comparison:
    """The exponential itself is risk-averse when lambda is negative."""
    return at_most(*gamble_and_sure_thing(exponential_utility(risk), rewards))


@about(
    "opac/appendix-h/exponential-utility/kappa",
    r"\kappa_\mu(\sigma) = \frac{H}{2\left(\left(\frac{1+e^{2\lambda}}{2}\right)^H"
    r" - e^{\lambda H}\right)}",
    reading="The paper leaves this calculation to the reader; the formula is ours, on the uniform "
    "chain. It is exponential in H for lambda < 0: 64/9, 768/61, 8192/369 at lambda = -ln 2. "
    "Below |lambda| = 1e-9 the outcomes can be too close for balls to order.",
    ours=True,
)
@settings(exact_only=True, budget=0.5)
@claim(H=Size(1, 4), risk=RISKS)
def exponential_kappa(H: int, risk: Array) -> Comparison:
    """A negative lambda makes kappa exponential."""
    assume(abs(risk) * 10**9 >= 1)
    kappa = kappa_on_chain(H, exponential_utility(risk)).value
    return equal(kappa, H / (2 * (((1 + np.exp(2 * risk)) / 2) ** H - np.exp(risk * H))))


@exponential_kappa.twin
def neighbours_are_worst(H: int, risk: Array) -> Comparison:
    """The supremum is taken to be at rewards one bit apart."""
    assume(abs(risk) * 10**9 >= 1)
    kappa, square = kappa_on_chain(H, exponential_utility(risk)).value, (1 + np.exp(2 * risk)) / 2
    return equal(kappa, 1 / (2 * square ** (H - 1) * (square - np.exp(risk))))
