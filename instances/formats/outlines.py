"""In place of an MDP that is unknown: its states and actions, as far as files name them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from instances.errors import InvalidInput
from instances.formats.delimited import read_sheet
from instances.formats.episodes import Episodes
from instances.formats.transitions import Transitions, assemble
from instances.formats.vocabulary import USUAL, Vocabulary
from instances.limits import MAX_TRANSITIONS, check_limit
from instances.processes.sparse.model import ENDED, SparseMDP, zeros


def outline(
    log: Episodes, table: Path | None, vocabulary: Vocabulary = USUAL
) -> tuple[SparseMDP, Episodes]:
    """A model without dynamics, and the log in its names.

    It has the pairs of a table of features or rewards or, with none, every action in every state.
    """
    ends = log.state_names[-1] == ENDED
    if table is None:
        states, actions = log.state_names[: len(log.state_names) - ends], log.action_names
        check_limit(log.source, len(states) * len(actions), "pairs", MAX_TRANSITIONS)
        pairs = np.indices((len(states), len(actions))).reshape(2, -1)
    elif table.suffix.lower() == ".json":
        raise InvalidInput(f"{table} can only be read with --mdp; without, give the table as CSV.")
    else:
        sheet = read_sheet(table, ("state", "action"), None, vocabulary=vocabulary)
        (states, sources), (actions, taken) = sheet.names("state"), sheet.names("action")
        pairs = np.unique([sources, taken], axis=1)
    nothing, source = zeros(pairs.shape[1]), str(table or log.source)
    targets = np.full(len(nothing), -1) if ends else pairs[0]
    listed = Transitions(pairs[0], pairs[1], targets, nothing + 1, nothing, str)
    mdp = replace(
        assemble(source, states, actions, listed), horizon=None if log.pooled else log.shape[0]
    )
    return mdp, _renamed(log, mdp)


def _renamed(log: Episodes, mdp: SparseMDP) -> Episodes:
    renumbered = []
    for ours, theirs, codes in (
        (log.state_names, mdp.states, log.states),
        (log.action_names, mdp.actions, log.actions),
        (log.state_names, mdp.states, log.targets),
    ):
        index = {name: k for k, name in enumerate(theirs)}
        renumbered.append(np.array([index.get(name, -1) for name in ours] + [-1])[codes])
    states, actions, targets = renumbered
    actions[(states == len(mdp.states) - 1) & mdp.can_end] = 0
    if (lacking := (actions < 0) | (mdp.layer(0).find(states, actions) < 0)).any():
        first = np.unravel_index(lacking.argmax(), lacking.shape)
        state, action = log.state_names[log.states[first]], log.action_names[log.actions[first]]
        raise InvalidInput(f"{mdp.source} has no row for state {state!r}, action {action!r}.")
    log = replace(log, state_names=mdp.states, action_names=mdp.actions)
    return replace(log, states=states, actions=actions, targets=targets)
