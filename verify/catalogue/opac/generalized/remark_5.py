"""Remark 5: Eq 92 through the coverage of whole trajectories, and for the cumulative return."""

import numpy as np

from instances import ALL_SUCCESS, MDP, Policy, expect, trajectory_law
from instances.arithmetic import Array, Value, largest
from instances.experience.losses import reward_loss
from instances.families.chain import follow, indicator_chain
from instances.processes.aggregations import AffineAggregation
from verify import Box, Size, at_most, claim, equal, have, less_than, settings
from verify.claims import Comparison, about

from ..change_of_measure import finite_concentrability
from ..proof_steps import shift_by_cauchy_schwarz
from ..setting import LEARNED, finite_ratio
from .eq_92 import operator_gap
from .least_constants import LEAST, SETTING, kappa, lipschitz_and_range
from .tight_instances import wrong_rewards


def trajectory_concentrability(mdp: MDP, pi: Policy, mu: Policy) -> Array:
    law = trajectory_law(mdp, pi)
    own, logged = (law.along(x.probabilities).prod(axis=-1) for x in (pi, mu))
    return largest(finite_ratio(own * (law.probabilities > 0), logged), -1)


@about(
    "opac/remark-5",
    r"\sum_h \mathbb{E}_{d_h^{\pi^\star}}[|\Delta_h^r|] \le L\,(V_{\max}+1)"
    r"\sqrt{H \kappa_{\pi^\star} C_\tau(\pi^\star)\,\mathcal L_\mu^{RM}(r)}",
    reading=LEAST,
    uses=["opac/eq-92/pointwise"],
)
@wrong_rewards
@settings(batched=True)
@claim(**SETTING)
def remark_5(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    sigma: AffineAggregation,
    H: int,
) -> Comparison:
    """The same gap, through the comparator's own kappa and the coverage of whole trajectories."""
    kappa_pi, C_tau = kappa(mdp, pi, r, sigma), trajectory_concentrability(mdp, pi, mu)
    gap, loss = operator_gap(mdp, pi, learned, r, f, sigma), reward_loss(mdp, mu, r, sigma)
    L, V = lipschitz_and_range(mdp, f, sigma)
    return at_most(gap, L * (V + 1) * np.sqrt(H * kappa_pi * C_tau * loss))


@remark_5.twin
def without_coverage(
    mdp: MDP,
    mu: Policy,
    pi: Policy,
    learned: Policy,
    r: Array,
    f: Array,
    sigma: AffineAggregation,
    H: int,
) -> Comparison:
    """The root of C_tau stands in for C_tau."""
    kappa_pi, C_tau = kappa(mdp, pi, r, sigma), trajectory_concentrability(mdp, pi, mu)
    gap, loss = operator_gap(mdp, pi, learned, r, f, sigma), reward_loss(mdp, mu, r, sigma)
    L, V = lipschitz_and_range(mdp, f, sigma)
    return at_most(gap, L * (V + 1) * np.sqrt(H * kappa_pi * np.sqrt(C_tau) * loss))


def coefficients_on_the_chain(H: int, p: Value) -> tuple[Array, Array, Array, Array]:
    """Return kappa under the comparator, C_tau, kappa under mu, and C_sa."""
    mdp, pi = indicator_chain([0] * H), follow([0] * H)
    mu, opposite = Policy(np.tile([p, 1 - p], (H, 1, 1))), indicator_chain([1] * H).rewards
    return (
        kappa(mdp, pi, opposite, ALL_SUCCESS),
        trajectory_concentrability(mdp, pi, mu),
        kappa(mdp, mu, opposite, ALL_SUCCESS),
        finite_concentrability(mdp, pi, mu),
    )


@about(
    "opac/remark-5/tighter",
    r"\kappa_{\pi^\star} C_\tau(\pi^\star) < \kappa_\mu C_{sa}(\pi^\star)",
    reading="The remark says that this can happen; the example is ours. On Theorem 5's chain, R "
    "holds theta and its opposite, and mu takes the right action with a chance p above 1/2.",
)
@settings(exact_only=True, budget=0.25)
@claim(H=Size(2, 4), p=Box(0.51, 0.99))
def tighter(H: int, p: Array) -> Comparison:
    """The trajectory form is the tighter one when mu favours the comparator."""
    kappa_pi, C_tau, kappa_mu, C_sa = coefficients_on_the_chain(H, p)
    return less_than(kappa_pi * C_tau, kappa_mu * C_sa)


@tighter.twin(p=Box(0.01, 0.99))
def for_any_behaviour(H: int, p: Array) -> Comparison:
    """It is tighter whatever mu favours."""
    kappa_pi, C_tau, kappa_mu, C_sa = coefficients_on_the_chain(H, p)
    return less_than(kappa_pi * C_tau, kappa_mu * C_sa)


@about(
    "opac/remark-5/cumulative",
    r"\left|\sum_h \mathbb{E}_{d_h^{\pi^\star}}[\Delta_h^r]\right|"
    r" \le \sqrt{H C_{sa}(\pi^\star)\,\mathcal L_\mu^{RM}(r)}",
    reading="This is also what Appendix H means by a bound as if kappa were 1.",
    note="For the cumulative return Lemma 7 bounds the signed sum, which is all that the proof "
    "needs there. It does not bound Eq 92's sum of absolute values.",
    uses=["opac/lemma-7"],
)
@settings(batched=True)
@claim(**LEARNED)
def cumulative(mdp: MDP, mu: Policy, pi: Policy, r: Array, H: int) -> Comparison:
    """For the cumulative return, the change of trajectory measure does the work of kappa."""
    C, gap = finite_concentrability(mdp, pi, mu), expect(mdp.occupancy(pi), mdp.rewards - r)
    shift_by_cauchy_schwarz(mdp, pi, mu, mdp.rewards - r, C)
    have(equal(gap, mdp.with_rewards(mdp.rewards - r).value(pi)))
    return at_most(gap**2, H * C * reward_loss(mdp, mu, r))


@cumulative.twin
def absolute_values(mdp: MDP, mu: Policy, pi: Policy, r: Array, H: int) -> Comparison:
    """It bounds the sum of absolute values too."""
    C, gap = finite_concentrability(mdp, pi, mu), expect(mdp.occupancy(pi), abs(mdp.rewards - r))
    return at_most(gap**2, H * C * reward_loss(mdp, mu, r))
