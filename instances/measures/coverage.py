"""How well data cover a policy: by density ratios, and in feature space."""

import math

import numpy as np

from instances.arithmetic import Array, alike, is_float, largest, pseudo_inverse, ratio, sqrt
from instances.features import FeatureMDP
from instances.mdp import MDP
from instances.policies import Mixture, Policy


def concentrability(mdp: MDP, policy: Policy | Mixture, behaviour: Policy | Mixture) -> Array:
    """The largest d^pi_h(s, a) / d^mu_h(s, a); infinite if pi goes where mu never does."""
    return largest(ratio(*alike(mdp.occupancy(policy), mdp.occupancy(behaviour))), (-3, -2, -1))


def chi_square(p: Array, q: Array) -> Array:
    """Along the last axis."""
    return ratio(p * p, q).sum(axis=-1) - 1


def feature_coverage(model: FeatureMDP, policy: Policy | Mixture, shares: Array) -> Array:
    """The sum over h of the norm of E^pi[phi_h] in n Sigma_h^+; infinite outside the data's span.

    `shares[h, s, a]` is the fraction of the n samples that were taken at that step and pair.
    """
    phi, occupancy, shares = alike(model.features, model.mdp.occupancy(policy), shares)
    means = np.einsum("hsa,hsad->hd", occupancy, phi)
    grams = np.einsum("hsad,hsae->hde", shares[..., None] * phi, phi)
    total = 0
    for mean, gram in zip(means, grams, strict=True):
        solution = pseudo_inverse(gram) @ mean
        if largest(abs(gram @ solution - mean)) > (1e-9 if is_float(mean) else 0):
            return math.inf
        total = total + sqrt(mean @ solution)
    return total
