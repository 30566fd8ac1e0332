"""Small MDPs with arbitrary features, on which the statements of Sections 2 and 3 are searched."""

from typing import Any

import numpy as np

from instances import MDP, FeatureMDP, MDPs
from instances.arithmetic import Array, Exact, Value, table
from instances.domains import Composite
from instances.domains.base import Table
from instances.domains.text import write_numbers
from verify import Ball, Size


def _flattened(mdp: MDP, features: Array) -> FeatureMDP:
    features = features.copy()
    features[1:, ..., 2:] *= 0
    return FeatureMDP(mdp, features)


_PARTS: dict[str, Table | Composite] = {"mdp": MDPs(), "features": Ball("H", "S", "A", "d")}
_SIZES = {"H": Size(2, 3), "S": Size(1, 3), "A": Size(1, 3), "d": Size(1, 3)}
ANY_MODEL = Composite(FeatureMDP, _PARTS, _SIZES)
PLANAR_LATER = Composite(_flattened, _PARTS, _SIZES)
"""The same inputs, for a claim that needs the exact error, which is cheap only in a plane."""
IN_A_PLANE = "After the first step the features lie in a plane."


def as_example(model: FeatureMDP) -> dict[str, Any]:
    """Return a model as the inputs of `ANY_MODEL`."""
    return dict(zip("HSAd", model.features.shape, strict=True)) | {
        "model.mdp.transitions": write_numbers(model.mdp.transitions),
        "model.mdp.rewards": write_numbers(model.mdp.rewards),
        "model.features": write_numbers(model.features),
    }


def without_rewards(model: FeatureMDP) -> FeatureMDP:
    return FeatureMDP(model.mdp.with_rewards(0 * model.mdp.rewards), model.features)


def one_more_than_a_basis(d: int, survival: Value | Exact, reward: Value | Exact) -> FeatureMDP:
    """Return two steps on which a barycentric spanner misses by d + 1 times the least residual.

    Of the first states, d have the features e_i / d and reach the live state with the chance
    `survival`. The last has the sum of those features, pays `reward` and never reaches it. The live
    state has the features e_1 and -e_1, and every other has 0. States that nothing reaches would
    make B finite, and change no backup.
    """
    features, laws = np.zeros((2, d + 1, 2, d), dtype=int), table(np.zeros((d + 1, d + 1), int))
    features[0, :d], features[0, d] = np.eye(d, dtype=int)[:, None], 1
    features[1, 0, :, 0] = d, -d
    laws[:d, 0], laws[:d, d], laws[d, d] = survival, 1 - survival, 1
    rewards = table(np.zeros((2, d + 1, 2), dtype=int))
    rewards[0, d] = reward
    return FeatureMDP(MDP(np.stack([laws, laws], axis=1)[None], rewards), table(features) / d)
