"""Feature maps, and the softmax and perturbed linear policies that they induce."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from instances.arithmetic import (
    Array,
    Entries,
    Exact,
    alike,
    entrywise,
    is_float,
    lift,
    softmax,
    table,
    to_float,
)
from instances.errors import InvalidInput, place
from instances.probability.gaussian_argmax import argmax_probabilities
from instances.processes.finite_horizon import MDP
from instances.processes.policies import Policy


def norm(vectors: Array) -> Array:
    """The Euclidean length along the last axis."""
    return root((vectors * vectors).sum(axis=-1))


def root(square: Array) -> Array:
    """The square root of a quantity that cannot be negative, though its ball may reach below 0."""
    if is_float(square):
        return np.sqrt(np.maximum(square, 0))
    return entrywise(_root, lift(square))


def _root(x: Exact) -> Exact:
    if x.is_rational or x.varies or not x.ball.contains(0):
        return x.sqrt()
    return Exact(x.ball.upper().sqrt().union(0))


@dataclass(frozen=True, eq=False)
class FeatureMDP:
    """An MDP with a feature map: `features[h, s, a]` is a vector in d dimensions."""

    mdp: MDP
    features: Array

    if TYPE_CHECKING:  # the fields are arrays, whatever they are given as

        def __init__(self, mdp: MDP, features: Entries) -> None: ...

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", table(self.features))
        if self.features.shape[:-1] != self.mdp.shape or not self.features.size:
            expected = (*self.mdp.shape, "d")
            raise InvalidInput(f"Features have shape {expected}, not {self.features.shape}.")
        if is_float(self.features) and not np.isfinite(self.features).all():
            index = tuple(np.argwhere(~np.isfinite(self.features))[0])
            raise InvalidInput(f"{place('features', index)} is not a finite number.")

    def floats(self) -> "FeatureMDP":
        return FeatureMDP(self.mdp.floats(), to_float(self.features))

    def expected_features(self, policy: Policy) -> Array:
        """phi_h(s, pi): (H, S, d)."""
        self.mdp.paired_with(policy)
        return cast(Array, np.einsum("hsa,hsad->hsd", *alike(policy.probabilities, self.features)))

    def next_features(self, policy: Policy) -> Array:
        """E[phi_{h+1}(s', pi) | s, a]: (H - 1, S, A, d)."""
        operands = alike(self.mdp.transitions, self.expected_features(policy)[1:])
        return cast(Array, np.einsum("hsat,htd->hsad", *operands))


def _weights_by_step(features: Array, weights: Any) -> tuple[Array, Array]:
    features, weights = alike(table(features), table(weights))
    H, d = features.shape[0], features.shape[-1]
    if features.ndim != 4 or weights.shape not in ((d,), (H, d)):
        shapes = f"{features.shape} and {weights.shape}"
        raise InvalidInput(f"Features are (H, S, A, d) and weights (d,) or (H, d), not {shapes}.")
    return features, np.broadcast_to(weights, (H, d))


def softmax_policy(features: Array, weights: Any) -> Policy:
    """pi_h(a | s) in proportion to exp(<phi_h(s, a), w_h>)."""
    return Policy(softmax(np.einsum("hsad,hd->hsa", *_weights_by_step(features, weights))))


def perturbed_linear_policy(features: Array, weights: Any, sigma: Any) -> Policy:
    """Draw theta from N(w_h, sigma^2 I) and act greedily for it; sigma = 0 is the limit.

    Actions with the same feature share their probability equally; Definition 2.1, read literally,
    would count it twice. Weights are (d,) or (H, d).

    Unless each state's features lie in a plane, the probabilities are estimated in floats, on one
    fixed set of 65,536 Sobol points. All states of a step share them, so a complete MDP stays
    closed.
    """
    if sigma < 0:
        raise InvalidInput(f"sigma is a standard deviation, so it cannot be {sigma}.")
    features, weights, sigma = alike(*_weights_by_step(features, weights), table(sigma)[()])
    layers = zip(features, weights, strict=True)
    return Policy(np.stack([argmax_probabilities(layer, w, sigma) for layer, w in layers]))
