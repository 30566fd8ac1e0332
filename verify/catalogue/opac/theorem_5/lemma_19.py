"""Lemma 19, and Eq 73, on which it rests."""

from typing import Any

from instances import ALL_SUCCESS, Mixture, Mixtures, Policies, Policy
from instances.arithmetic import Array, smallest
from instances.domains import Domain
from instances.families.chain import indicator_chain
from verify import Size, at_least, claim, equal
from verify.claims import Comparison, about

CHAIN: dict[str, Domain] = {"H": Size(1, 5), "S": Size(1, 1), "A": Size(2, 2)}


def value_and_marginals(pi: Policy | Mixture, H: int) -> tuple[Any, Array]:
    mdp = indicator_chain([0] * H)
    return mdp.value(pi, ALL_SUCCESS), mdp.occupancy(pi)[:, 0, 0]


@about(
    "opac/eq-73",
    r"J_\theta(\hat\pi) = \prod_h \mathbb{P}_{\hat\pi}[a_h = \theta_h]",
    note="It is stated for any randomised policy, and holds for Markov ones. For a mixture, J is "
    "at most the least marginal, which is all that Lemma 19 needs.",
)
@claim(**CHAIN, pi=Policies())
def eq_73(pi: Policy, H: int) -> Comparison:
    """A policy's value is the product of its chances of the right action."""
    value, marginals = value_and_marginals(pi, H)
    return equal(value, marginals.prod())


@eq_73.twin(pi=Mixtures())
def for_a_mixture(pi: Mixture, H: int) -> Comparison:
    """The same for a mixture of policies, such as OPAC returns."""
    value, marginals = value_and_marginals(pi, H)
    return equal(value, marginals.prod())


def loss_and_miss(pi: Policy | Mixture, H: int) -> tuple[Any, Any]:
    """The policy's regret, and 1 if it may point to the wrong theta."""
    value, marginals = value_and_marginals(pi, H)
    return 1 - value, int(2 * smallest(marginals) <= 1) + 0 * value


@about(
    "opac/lemma-19",
    r"J_\theta(\pi_\theta^\star) - J_\theta(\hat\pi) \ge \tfrac12\,"
    r"\mathbf 1\{\hat\theta(\hat\pi) \ne \theta\}",
    reading="For mixtures of Markov policies too, through their marginals. Ties go against the "
    "estimator.",
    uses=["opac/eq-73"],
)
@claim(**CHAIN, pi=Mixtures())
def lemma_19(pi: Mixture, H: int) -> Comparison:
    """A policy that points to the wrong theta loses at least a half."""
    loss, miss = loss_and_miss(pi, H)
    return at_least(loss, miss / 2)


@lemma_19.twin
def two_thirds(pi: Mixture, H: int) -> Comparison:
    """It loses at least two thirds."""
    loss, miss = loss_and_miss(pi, H)
    return at_least(loss, 2 * miss / 3)
