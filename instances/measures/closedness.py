"""Whether Bellman backups stay linear in the features."""

from typing import cast

import numpy as np

from instances.arithmetic import Array, alike, largest, pseudo_inverse, table, to_float
from instances.errors import InvalidInput
from instances.measures.spanner import barycentric_spanner, orthonormal_span
from instances.measures.uniform_fit import worst_fit
from instances.processes.features import FeatureMDP, norm
from instances.processes.policies import Policy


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
    return cast(Array, mdp.rewards + np.stack([*later, 0 * mdp.rewards[-1]]))


def interpolate(features: Array, targets: Array) -> Array:
    """The weights, (d, ...), that match `targets`, (S, A, ...), on a barycentric spanner."""
    vectors = features.reshape(-1, features.shape[-1])
    span = barycentric_spanner(vectors)
    chosen = targets.reshape(len(vectors), *targets.shape[2:])[span.rows]
    if not span.rows:
        return np.multiply.outer(*alike(vectors[0], targets[0, 0]))
    inverse, chosen = alike(span.inverse, chosen)
    return np.tensordot(inverse, chosen, axes=1)


def backup_maps(model: FeatureMDP, policy: Policy) -> Array:
    """Lemma 3.1's L_h, (H - 1, d, d), with phi_h(s, a) @ L_h near E[phi_{h+1}(s', pi) | s, a].

    As in Eq 10, the two agree on a barycentric spanner. The residual is then at most d + 1 times
    the least.
    """
    targets, d = model.next_features(policy), model.features.shape[-1]
    maps = [interpolate(*step) for step in zip(model.features, targets, strict=False)]
    return np.array(maps, dtype=targets.dtype).reshape(-1, d, d)


def closedness_residual(model: FeatureMDP, policy: Policy, maps: Array | None = None) -> Array:
    """The greatest |phi_h(s, a) @ L_h - E[phi_{h+1}(s', pi) | s, a]|_2 over steps and pairs.

    Without `maps` it is that of the best ones, which a cone solver finds, in floats.
    """
    phi, targets = model.features[:-1], model.next_features(policy)
    if not len(phi):
        return cast(Array, 0 * policy.probabilities.sum())
    if maps is None:
        return cast(Array, max(map(_least_residual, to_float(phi), to_float(targets))))
    maps, shape = table(maps), (len(phi), phi.shape[-1], phi.shape[-1])
    if maps.shape != shape:
        raise InvalidInput(f"The maps have shape (H - 1, d, d) = {shape}, not {maps.shape}.")
    phi, maps, targets = alike(phi, maps, targets)
    return largest(norm(phi @ maps[:, None] - targets))


def _least_residual(features: Array, targets: Array) -> float:
    basis, _ = orthonormal_span(features.reshape(-1, features.shape[-1]))
    targets = targets.reshape(len(basis), -1)
    missed = targets - basis @ (basis.T @ targets)
    unit = float(norm(missed).max())
    if unit <= 1e-14 or not basis.size:
        return unit
    import cvxpy as cp

    # In units of the least-squares residual, so that the solver's tolerance is relative.
    correction = cp.Variable((basis.shape[1], targets.shape[1]))
    worst = cp.max(cp.norm(basis @ correction - missed / unit, axis=1))
    cp.Problem(cp.Minimize(worst)).solve(solver="CLARABEL")
    return unit * min(float(worst.value), 1)


def reward_weights(model: FeatureMDP) -> Array:
    """Eq 5's theta^r, (H, d): the member of each B_h that fits the rewards best in the sup norm."""
    weights = []
    for phi, rewards in zip(*alike(model.features, model.mdp.rewards), strict=True):
        span = barycentric_spanner(phi.reshape(rewards.size, -1))
        fit = worst_fit(span, rewards.reshape(1, -1), in_ball=True).fit
        weights.append(interpolate(phi, fit.reshape(rewards.shape)))
    return np.stack(weights)


def value_weights(rewards: Array, maps: Array) -> Array:
    """w_h = theta^r_h + L_h w_{h+1}, as in Corollary 3.3: (H, d)."""
    weights = [rewards[-1]]
    for h in reversed(range(len(maps))):
        weights.append(rewards[h] + maps[h] @ weights[-1])
    return np.stack(weights[::-1])


def scores(model: FeatureMDP, weights: Array) -> Array:
    """<phi_h(s, a), w_h> for the first steps, as many as there are weights."""
    return cast(Array, np.einsum("hsad,hd->hsa", model.features[: len(weights)], weights))
