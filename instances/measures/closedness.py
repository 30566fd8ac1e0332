"""Whether Bellman backups stay linear in the features."""

import numpy as np

from instances.arithmetic import Array, largest, pseudo_inverse
from instances.features import FeatureMDP


def linear_fit(model: FeatureMDP, targets: Array) -> Array:
    """The least-squares fit of `targets[h]`, (S, A, ...), by the features of step h."""
    fits = []
    for phi, target in zip(model.features, targets, strict=False):
        design = phi.reshape(-1, phi.shape[-1])
        coefficients = pseudo_inverse(design) @ target.reshape(len(design), -1)
        fits.append((design @ coefficients).reshape(target.shape))
    return np.stack(fits)


def greedy_backup(model: FeatureMDP, theta: Array) -> Array:
    """r_h + E[max_a' <phi_{h+1}(s', a'), theta>], with nothing after the last step: (H, S, A)."""
    mdp, best = model.mdp, largest(model.features @ theta, -1)
    later = [mdp.expected_next(h, best[h + 1]) for h in range(mdp.horizon - 1)]
    return mdp.rewards + np.stack([*later, 0 * mdp.rewards[-1]])
