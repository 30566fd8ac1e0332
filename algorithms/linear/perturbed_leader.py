"""Algorithms 3 and 4: the mean feature of a perturbed linear policy, and expected FTPL."""

import math
from typing import cast

import numpy as np

from algorithms.iterates import check_positive
from instances import InvalidInput, perturbed_linear_policy
from instances.arithmetic import Array, to_float

MAX_DRAWS = 10**9
_DRAWS_AT_ONCE = 2**16


def _actions_and_vectors(features: Array, vectors: Array, rank: int) -> tuple[Array, Array]:
    features, vectors = to_float(np.asarray(features)), to_float(np.asarray(vectors))
    if features.ndim != 2 or vectors.ndim != rank or vectors.shape[-1] != features.shape[1]:
        raise InvalidInput(f"Features (A, d) of shape {features.shape} do not fit {vectors.shape}.")
    return features, vectors


def estimate_feature(
    features: Array,
    weights: Array,
    sigma: float,
    *,
    rng: np.random.Generator | None = None,
    accuracy: float = 0.01,
    delta: float = 0.05,
) -> Array:
    """phi(x, pi) for the state whose actions have `features`, (A, d).

    With `rng` this is Algorithm 3, the mean over 2 log(2 d / delta) / accuracy^2 draws. Without,
    it is computed: exactly if the features are planar, and on a fixed Sobol set if not.
    """
    features, weights = _actions_and_vectors(features, weights, 1)
    if rng is None:
        return cast(
            Array,
            perturbed_linear_policy(features[None, None], weights, sigma).probabilities[0, 0]
            @ features,
        )
    check_positive(sigma=sigma, accuracy=accuracy, delta=delta, **{"1 - delta": 1 - delta})
    draws = math.ceil(2 * math.log(2 * len(weights) / delta) / accuracy**2)
    if draws > MAX_DRAWS:
        raise InvalidInput(f"That accuracy needs {draws:,} draws; the limit is {MAX_DRAWS:,}.")
    wins = np.zeros(len(features))
    for done in range(0, draws, _DRAWS_AT_ONCE):
        thetas = rng.normal(weights, sigma, (min(_DRAWS_AT_ONCE, draws - done), len(weights)))
        wins += np.bincount(np.argmax(thetas @ features.T, axis=1), minlength=len(features))
    return wins @ features / draws


def expected_ftpl(
    features: Array, rewards: Array, *, eta: float | None = None, omega: float = 1
) -> Array:
    """Algorithm 4 with noise N(0, eta^2 I): the point played before each of `rewards`, (T, d).

    By default eta minimises Theorem 4.8's bound for rewards as long as the longest given.
    """
    features, rewards = _actions_and_vectors(features, rewards, 2)
    T, d = rewards.shape
    if eta is None:
        eta = omega * (np.linalg.norm(rewards, axis=1).max() or 1) * math.sqrt(T) / d**0.25
    check_positive(eta=eta, omega=omega)
    leaders = omega * np.vstack([np.zeros(d), np.cumsum(rewards, axis=0)[:-1]])
    layers = np.broadcast_to(features, (T, 1, *features.shape))
    return perturbed_linear_policy(layers, leaders, eta).probabilities[:, 0] @ features
