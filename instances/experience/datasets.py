"""Offline data as distinct trajectories with counts, so that its size does not grow with n."""

from dataclasses import dataclass

import numpy as np

from instances.arithmetic import UNSET, Array
from instances.errors import InvalidInput
from instances.experience.trajectories import Trajectories


def check_counts(counts: Array) -> Array:
    """Return counts as integers, or raise `InvalidInput` unless they are whole and not all zero."""
    given = np.asarray(counts)
    are_numbers = given.dtype.kind in "iuf"
    if not (are_numbers and np.all((given >= 0) & (given < 2**62) & (given % 1 == 0))):
        raise InvalidInput("Counts must be whole numbers that are not negative.")
    if not given.any():
        raise InvalidInput("Counts must not all be zero.")
    return given.astype(int)


@dataclass(frozen=True, eq=False)
class Log(Trajectories):
    """Trajectories of an MDP with `shape` (H, S, A). Row t was seen `counts[t]` times, or once."""

    shape: tuple[int, int, int]
    counts: Array = UNSET

    def __post_init__(self) -> None:
        H, S, A = self.shape
        counts = check_counts(np.ones(len(self.states)) if self.counts is None else self.counts)
        for name, limit in (("states", S), ("actions", A)):
            indices = np.asarray(getattr(self, name))
            if (
                indices.shape != (*counts.shape, H)
                or indices.ndim != 2
                or indices.dtype.kind not in "iu"
            ):
                raise InvalidInput(f"{name} must be integers of shape {(counts.size, H)}.")
            if (outside := (indices < 0) | (indices >= limit)).any():
                first = np.argwhere(outside)[0].tolist()
                raise InvalidInput(f"{name}{first} is not between 0 and {limit - 1}.")
            object.__setattr__(self, name, indices.astype(int, copy=False))
        vars(self).update(counts=counts, shape=(H, S, A))

    @property
    def size(self) -> int:
        """The number of trajectories, n."""
        return int(self.counts.sum())

    def visits(self) -> Array:
        """(H, S, A): how often each pair occurs."""
        table = np.zeros(self.shape, dtype=int)
        np.add.at(
            table, (np.arange(self.shape[0]), self.states, self.actions), self.counts[:, None]
        )
        return table


def _finite(name: str, values: Array, shape: tuple[int, ...]) -> Array:
    array = np.asarray(values, dtype=float)
    if array.shape != shape or not np.isfinite(array).all():
        raise InvalidInput(f"The log needs finite {name} of shape {shape}.")
    return array


@dataclass(frozen=True, eq=False)
class OutcomeData:
    """A log whose row t has the mean label `outcomes[t]`."""

    log: Log
    outcomes: Array

    def __post_init__(self) -> None:
        vars(self)["outcomes"] = _finite("outcomes", self.outcomes, self.log.counts.shape)

    def visits(self) -> Array:
        return self.log.visits()


@dataclass(frozen=True, eq=False)
class ProcessData:
    """A log whose row t has the mean reward `rewards[t, h]` at step h."""

    log: Log
    rewards: Array

    def __post_init__(self) -> None:
        vars(self)["rewards"] = _finite("rewards", self.rewards, self.log.states.shape)

    def visits(self) -> Array:
        return self.log.visits()


@dataclass(frozen=True, eq=False)
class PreferenceData:
    """Row t of `first` was compared with row t of `second`, and preferred `wins[t]` times."""

    first: Log
    second: Log
    wins: Array

    def __post_init__(self) -> None:
        counts = self.first.counts
        if self.first.shape != self.second.shape or not np.array_equal(counts, self.second.counts):
            raise InvalidInput("The two logs of a comparison need the same shape and counts.")
        vars(self)["wins"] = wins = _finite("wins", self.wins, counts.shape)
        if outside := np.flatnonzero((wins < 0) | (wins > counts))[:1].tolist():
            raise InvalidInput(f"wins{outside} is not between 0 and that row's count.")

    def trajectories(self) -> Log:
        """Return all 2 n trajectories as one log."""
        states, actions, counts = (
            np.concatenate([getattr(self.first, name), getattr(self.second, name)])
            for name in ("states", "actions", "counts")
        )
        return Log(states, actions, self.first.shape, counts)

    def visits(self) -> Array:
        return self.trajectories().visits()
