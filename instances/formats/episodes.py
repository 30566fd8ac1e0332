"""A log with its names, as episodes of one length, and the learners' views of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from instances.arithmetic import UNSET, Array
from instances.errors import InvalidInput
from instances.experience.datasets import Log, OutcomeData, PreferenceData, ProcessData
from instances.experience.transitions import TransitionData
from instances.limits import MAX_DENSE_ENTRIES, check_limit
from instances.processes.sparse.model import SparseMDP, Steps


@dataclass(frozen=True, eq=False)
class Episodes:
    """A log as tables over episodes and steps, with the names of its states and actions.

    An episode that terminates early stays in the last state, and takes the first action.
    A log without a horizon is `pooled`: each of its transitions is a row of one step.
    """

    source: str
    state_names: Sequence[str]
    action_names: Sequence[str]
    states: Array
    """(n, H)."""
    actions: Array
    rewards: Array = UNSET
    """(n, H)."""
    outcomes: Array = UNSET
    """(n,)."""
    comparisons: Array = UNSET
    """(n / 2, 2): the preferred episode, and the other."""
    mismatch: str | None = None
    """The first thing in it that its MDP cannot produce."""
    notices: list[str] = field(default_factory=list)
    targets: Array = UNSET
    """(n, H): the state that each step led to, or -1 where the log does not say."""
    known: Array = UNSET
    """(n, H): false after an episode was cut off, where the other tables hold filler."""
    pooled: bool = False

    def __post_init__(self) -> None:
        if self.known is None:
            vars(self)["known"] = np.ones(self.states.shape, dtype=bool)
        if self.targets is None:
            vars(self)["targets"] = np.roll(self.states, -1, axis=1)

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.states.shape[1], len(self.state_names), len(self.action_names)

    def __len__(self) -> int:
        return len(self.states)

    @property
    def samples(self) -> int:
        """The theorems' n: comparisons if there are any, and otherwise episodes."""
        return len(self if self.comparisons is None else self.comparisons)

    def visits(self) -> Array:
        """(H, S, A)."""
        check_limit(self.source, math.prod(self.shape), "pairs over all steps", MAX_DENSE_ENTRIES)
        table = np.zeros(self.shape, dtype=int)
        np.add.at(table, (np.arange(self.shape[0]), self.states, self.actions), self.known)
        return table

    def visits_in(self, mdp: SparseMDP) -> Steps:
        """Count the visits to the pairs of the MDP that it was read with, however large that is."""
        return [
            np.bincount(self.pairs_in(mdp, h), minlength=len(mdp.layer(h).states))
            for h in range(self.shape[0])
        ]

    def pairs_in(self, mdp: SparseMDP, h: int) -> Array:
        """Return the MDP's pair for each episode that is known at step h."""
        return mdp.layer(h).find(self.states[:, h], self.actions[:, h])[self.known[:, h]]

    def outcome_data(self) -> OutcomeData:
        log, rows = self._distinct()
        outcomes = self._needed(self.outcomes, "a column outcome")
        return OutcomeData(log, np.bincount(rows, outcomes) / log.counts)

    def process_data(self) -> ProcessData:
        """Return the whole episodes with their step rewards; a notice counts the others."""
        (log, rows), whole = self._distinct(), self.known[:, -1]
        totals = np.zeros(log.states.shape)
        np.add.at(totals, rows, self.step_rewards()[whole])
        if not whole.all():
            self.notices.append(
                f"This learner needs whole episodes, so the {(~whole).sum():,} that were cut off "
                "are left out, which favours those that end early."
            )
        return ProcessData(log, totals / log.counts[:, None])

    def preference_data(self) -> PreferenceData:
        log, rows = self._distinct()
        compared = rows[self._needed(self.comparisons, "the columns pair and preferred")]
        pairs, counts = np.unique(compared, axis=0, return_counts=True)
        first, second = (Log(log.states[k], log.actions[k], self.shape, counts) for k in pairs.T)
        return PreferenceData(first, second, counts)

    def transition_data(self, features: Array) -> TransitionData:
        """Return the counts of transitions, with features (H, S, A, d) and the log's own start."""
        H, S, A = self.shape
        check_limit(self.source, H * S * A * S, "entries in a table H S A S", MAX_DENSE_ENTRIES)
        counts, totals = np.zeros((H, S, A, S), dtype=int), np.zeros(self.shape)
        pairs = (np.arange(H), self.states, self.actions)
        complete = self.known & ((self.targets >= 0) | (pairs[0] == H - 1))
        np.add.at(counts, (*pairs, self.targets), complete)
        np.add.at(totals, pairs, self.step_rewards() * complete)
        start = np.bincount(self.states[:, 0], minlength=S) / len(self)
        return TransitionData(features, counts, totals / counts.sum(axis=-1).clip(min=1), start)

    def step_rewards(self) -> Array:
        return self._needed(self.rewards, "a column reward")

    def _needed(self, labels: Array, columns: str) -> Array:
        if labels is None:
            raise InvalidInput(f"This learner needs {columns}, which {self.source} lacks.")
        return labels

    def _distinct(self) -> tuple[Log, Array]:
        """The distinct trajectories, and which of them each whole episode is."""
        pairs = (self.states * self.shape[2] + self.actions)[self.known[:, -1]]
        if self.pooled or not len(pairs):
            raise InvalidInput(f"This learner needs whole episodes, which {self.source} lacks.")
        distinct, rows, counts = np.unique(pairs, axis=0, return_inverse=True, return_counts=True)
        states, actions = np.divmod(distinct, self.shape[2])
        return Log(states, actions, self.shape, counts), rows
