"""What Lemmas 7 and 18 share, for G = sum_h g(s_h, a_h). The worst g is solved for."""

import math

from instances import MDP, MDPs, Mixture, Policies, Policy, concentrability
from instances.arithmetic import Array
from instances.domains import Domain
from instances.measures.change_of_measure import (
    mean_of_sum,
    second_moment_of_sum,
    worst_centred_test_function,
    worst_test_function,
)
from instances.measures.coverage import chi_square
from verify import Size, assume

SETTING: dict[str, Domain] = {"H": Size(1, 4), "mdp": MDPs(), "pi": Policies(), "mu": Policies()}


def finite_concentrability(mdp: MDP, pi: Policy, mu: Policy | Mixture) -> Array:
    C = concentrability(mdp, pi, mu)
    assume(math.inf > C)
    return C


def worst_ratio(mdp: MDP, pi: Policy, mu: Policy | Mixture) -> tuple[Array, Array]:
    """E_pi[G]^2 / E_mu[G^2] at the worst g, and that g."""
    g = worst_test_function(mdp, pi, mu)
    second_moment = second_moment_of_sum(mdp, mu, g)
    assume(second_moment > 0)
    return mean_of_sum(mdp, pi, g) ** 2 / second_moment, g


def worst_shift(mdp: MDP, pi: Policy, mu: Policy | Mixture) -> tuple[Array, Array, Array]:
    """(E_pi[G] - E_mu[G])^2 and Var_mu(G) at the worst g, and that g."""
    g = worst_centred_test_function(mdp, pi, mu)
    mean = mean_of_sum(mdp, mu, g)
    return (mean_of_sum(mdp, pi, g) - mean) ** 2, second_moment_of_sum(mdp, mu, g) - mean**2, g


def divergences(mdp: MDP, pi: Policy, mu: Policy) -> tuple[Array, Array]:
    """The sums over h of chi^2 between the state-action marginals, and between the state ones."""
    d, e = mdp.occupancy(pi), mdp.occupancy(mu)
    pairs = chi_square(d.reshape(*d.shape[:-2], -1), e.reshape(*e.shape[:-2], -1))
    return pairs.sum(axis=-1), chi_square(d.sum(axis=-1), e.sum(axis=-1)).sum(axis=-1)
