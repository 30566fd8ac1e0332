"""Theorem 1's dependence on the approximation error of the class of critics."""

import functools
import math

import numpy as np
from numpy.random import Generator

from algorithms import LinearClass, opac
from instances import MDP, Mixture, Policy
from instances.families.branching import aliased
from instances.processes.features import FeatureMDP
from verify.claims import about, rate

from . import GAPS, PRINTED, exact_data, loss

H = 3
EVEN = [[1 / 2, 1 / 2], [1 / 2, 1 / 2]]
BEHAVIOUR = Policy([EVEN, [[1 / 8, 7 / 8], [1 / 2, 1 / 2]], EVEN])
"""It avoids action 0 in the state where that action does best, so the class underrates it."""


def model(eps: float, gap: float) -> FeatureMDP:
    return aliased(gap, hidden=2 * math.sqrt(eps))


@functools.cache
def learned(eps: float, gap: float, *, linear: bool = True, beta: float = 1e5) -> Mixture:
    """Return OPAC's policy from data without sampling error."""
    instance = model(eps, gap)
    classes = LinearClass(instance.features) if linear else None
    data = exact_data(instance.mdp, BEHAVIOUR)
    return opac(data, classes=classes, beta=beta, eta=1e-4, iterations=200).policy


def loss_in_the_class(mdp: MDP, policy: Policy | Mixture) -> float:
    """Return the loss against action 0, the best policy that does not tell the states apart."""
    return float(mdp.value(Policy(np.tile([1.0, 0.0], (H, 2, 1)))) - mdp.value(policy))


@about(
    "opac/theorem-1/misspecified/rate-eps",
    r"J(\pi^\star) - J(\bar\pi) = \widetilde O\left(H\sqrt{\varepsilon_{\mathcal F}}\right)",
    reading="H = 3, and a linear class that confuses two states whose transitions differ. The "
    "reward is in the class, and eps is the least squared error of Assumption 2. The comparator "
    "is the best policy that confuses them too, with C = 8, so what is measured is a wrong choice "
    "that the learner could have avoided. The behaviour depends on the state, which misleads the "
    "fit. The data have no sampling error, and beta is too large for pessimism to cost anything: "
    "Appendix C.5's beta, of order 1 / sqrt eps, would build the slope in. The error is the worst "
    "over the gaps 1/2, 1/4, ..., 1/512, and the level is H sqrt eps. Two-sided. The class is "
    "also incomplete, by at most eps, so this does not say which of the three approximation terms "
    "of Eq 6 pays.",
    ours=True,
)
@rate(
    "eps_F",
    [4.0**-k for k in range(3, 8)],
    slope=1 / 2,
    level=lambda eps: H * math.sqrt(eps),
    instances=GAPS,
    repeats=10,
    references={PRINTED: lambda eps: H * math.sqrt(eps)},
    quick=False,
)
def linear_class(eps: float, gap: float, rng: Generator) -> float:
    """A misspecified class costs sqrt eps, with beta = 1e5, eta = 1e-4 and K = 200."""
    return loss_in_the_class(model(eps, gap).mdp, learned(eps, gap))


@linear_class.twin
def fourth_root_rate(eps: float, gap: float, rng: Generator) -> float:
    """With beta = eps^(-1/4), pessimism costs more than the class does."""
    return loss_in_the_class(model(eps, gap).mdp, learned(eps, gap, beta=eps**-0.25))


@linear_class.twin
def tabular_class(eps: float, gap: float, rng: Generator) -> float:
    """With the tabular class there is nothing to pay for, even against the best of all policies."""
    return loss(model(eps, gap).mdp, learned(eps, gap, linear=False))


@linear_class.twin
def uniform(eps: float, gap: float, rng: Generator) -> float:
    """The uniform policy."""
    return loss_in_the_class(model(eps, gap).mdp, Policy([EVEN] * H))
