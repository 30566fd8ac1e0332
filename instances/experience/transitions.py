"""Offline data as counts of single transitions, with a feature map."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from instances.arithmetic import UNSET, Array, to_float
from instances.errors import InvalidInput
from instances.experience.datasets import check_counts
from instances.probability.distributions import check_distributions
from instances.processes.features import FeatureMDP


@dataclass(frozen=True, eq=False)
class TransitionData:
    """How often each transition was seen, with the features and the mean rewards."""

    features: Array
    """(H, S, A, d), for every pair, seen or not."""
    counts: Array
    """(H, S, A, S): how often each pair led to each state. At the last step only the sums
    matter."""
    rewards: Array
    """(H, S, A): the mean reward seen at each pair; ignored where there was none."""
    start: Array = UNSET
    """(S,): the law of the first state; state 0 by default."""

    def __post_init__(self) -> None:
        features = to_float(np.asarray(self.features))
        if np.ndim(features) != 4 or not features.size or not np.isfinite(features).all():
            raise InvalidInput("Features are finite numbers of shape (H, S, A, d).")
        H, S, A, _ = features.shape
        start = np.eye(S)[0] if self.start is None else self.start
        for name, given, shape in (
            ("counts", self.counts, (H, S, A, S)),
            ("rewards", self.rewards, (H, S, A)),
            ("start", start, (S,)),
        ):
            if np.shape(given) != shape:
                raise InvalidInput(f"{name} has shape {np.shape(given)}, not {shape}.")
        counts = check_counts(self.counts)
        rewards = np.where(counts.any(axis=-1), to_float(np.asarray(self.rewards)), 0)
        if not np.isfinite(rewards).all():
            raise InvalidInput("Each pair that was seen needs a finite reward.")
        start = to_float(np.asarray(start))
        check_distributions("start", start)
        vars(self).update(features=features, counts=counts, rewards=rewards, start=start)

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def visits(self) -> Array:
        return cast(Array, self.counts.sum(axis=-1))


def sample_transitions(
    model: FeatureMDP, design: Array, rng: np.random.Generator
) -> TransitionData:
    """`design[h, s, a]` independent transitions from each pair, with its noiseless reward."""
    mdp, design = model.mdp.floats(), check_counts(design)
    if design.shape != mdp.shape:
        raise InvalidInput(f"The design has shape {design.shape}, but the MDP {mdp.shape}.")
    ended = np.broadcast_to(np.eye(mdp.shape[1])[0], (1, *mdp.shape[1:], mdp.shape[1]))
    laws = np.concatenate([mdp.transitions.clip(min=0), ended])
    counts = rng.multinomial(design, laws / laws.sum(axis=-1, keepdims=True))
    return TransitionData(model.features, counts, mdp.rewards, mdp.start)
