"""How well data cover a policy: by density ratios, and in feature space."""

import math
from typing import cast

import numpy as np

from instances.arithmetic import Array, alike, is_float, largest, pseudo_inverse, ratio, sqrt, table
from instances.errors import InvalidInput
from instances.measures.spanner import orthonormal_span
from instances.processes.features import FeatureMDP
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Mixture, Policy


def concentrability(mdp: MDP, policy: Policy | Mixture, behaviour: Policy | Mixture) -> Array:
    """The largest d^pi_h(s, a) / d^mu_h(s, a); infinite if pi goes where mu never does."""
    return largest(ratio(*alike(mdp.occupancy(policy), mdp.occupancy(behaviour))), (-3, -2, -1))


def chi_square(p: Array, q: Array) -> Array:
    """Return the sum of p^2 / q along the last axis, less 1."""
    return cast(Array, ratio(p * p, q).sum(axis=-1) - 1)


def coverage_parameter(model: FeatureMDP, policy: Policy | Mixture, visits: Array) -> Array:
    """Definition 2.2: the sum over h of the norm of E^pi[phi_h] in n Sigma_h^+.

    `visits[h, s, a]` counts the samples taken there; only the proportions matter. The result is
    infinite if a mean feature lies outside the span of its step's data.
    """
    visits = table(visits)
    if visits.shape != model.mdp.shape:
        raise InvalidInput(f"The visits have shape {visits.shape}, but the MDP {model.mdp.shape}.")
    if not (visits >= 0).all() or not 0 < visits.sum() < math.inf:
        raise InvalidInput("The visits must be finite counts, not negative and not all zero.")
    phi, occupancy, shares = alike(
        model.features, model.mdp.occupancy(policy), visits / visits.sum()
    )
    norm_at_step = _norm_in_floats if is_float(phi) else _norm_exactly
    return cast(Array, sum(map(norm_at_step, phi, occupancy, shares)))


def _norm_exactly(phi: Array, occupancy: Array, shares: Array) -> Array | float:
    mean = np.einsum("sa,sad->d", occupancy, phi)
    gram = np.einsum("sad,sae->de", shares[..., None] * phi, phi)
    inverse = pseudo_inverse(gram)
    # Projecting the features before averaging keeps a zero exact when the occupancy is irrational.
    outside = np.einsum("sa,sad->d", occupancy, phi - phi @ (inverse @ gram))
    return math.inf if largest(abs(outside)) > 0 else sqrt(mean @ inverse @ mean)


def _norm_in_floats(phi: Array, occupancy: Array, shares: Array) -> Array | float:
    """Return one step's term, on the span of the features seen, without forming Sigma_h."""
    mean, seen = np.einsum("sa,sad->d", occupancy, phi), phi[shares > 0]
    if not len(seen):
        seen, shares = 0 * phi[0, :1], np.ones(1)
    scores, weights = orthonormal_span(seen)
    coordinates = mean @ weights
    cancelled = np.einsum("sa,sad->d", occupancy, abs(phi)).max()
    if abs(mean - coordinates @ scores.T @ seen).max() > 1e-10 * cancelled:
        return math.inf
    triangle = cast(Array, np.linalg.qr(np.sqrt(shares[shares > 0])[:, None] * scores, mode="r"))
    return cast(float, np.linalg.norm(np.linalg.solve(triangle.T, coordinates)))
