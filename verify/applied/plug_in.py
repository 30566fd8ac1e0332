"""Planning in the model that a log's own frequencies and mean rewards make."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from instances.arithmetic import Array, Exact, as_written, entrywise
from instances.errors import InvalidInput
from instances.formats.episodes import Episodes
from instances.formats.transitions import Transitions, assemble
from instances.sparse import planning
from instances.sparse.model import SparseMDP, Steps, zeros


def over_the_horizon(log: Episodes, mdp: SparseMDP) -> Steps:
    """Return the optimal policy for each step's own estimates.

    Where the log says nothing, the next state is uniform, and the reward lies midway in the least
    range that holds [0, 1] and the log's.
    """
    planning.check_table_size(mdp)
    rewards = log.step_rewards()
    low, high = min(rewards.min(), 0), max(rewards.max(), 1)
    values, policy = np.zeros(len(mdp.states)), []
    for h in reversed(range(log.shape[0])):
        layer, pairs, known = mdp.layer(h), log.pairs_in(mdp, h), log.known[:, h]
        targets, count = log.targets[known, h], len(layer.states)
        later = _means(pairs[targets >= 0], values[targets[targets >= 0]], count, values.mean())
        q = _means(pairs, rewards[known, h], count, (low + high) / 2) + float(mdp.discount) * later
        q[count - mdp.can_end :] = 0
        values = layer.by_state(np.maximum, q)
        policy.append(layer.shares(1.0 * (q >= values[layer.states] - 1e-12 * (high - low))))
    return policy[::-1]


def _means(pairs: Array, values: Array, count: int, otherwise: float) -> Array:
    seen = np.bincount(pairs, minlength=count)
    return np.where(seen, np.bincount(pairs, values, count) / seen.clip(min=1), otherwise)


def discounted(log: Episodes, mdp: SparseMDP) -> tuple[Steps, str, Exact]:
    """Return the optimal policy among the actions tried, the log's first state, and its value.

    A state in which none was tried is worth 0, and acts uniformly. Notices go to the log's.
    """
    (layer,), S = mdp.layers, len(mdp.states) - mdp.can_end
    if not (complete := log.targets >= 0).any():
        raise InvalidInput(f"No row of {log.source} says which state came next.")
    amounts, paid = np.unique(log.step_rewards()[complete], return_inverse=True)
    moves = [log.pairs_in(mdp, 0)[complete[:, 0]], log.targets[complete], paid]
    (pairs, targets, paid), counts = np.unique(moves, axis=1, return_counts=True)
    chances = entrywise(fmpq, counts, np.bincount(pairs, counts)[pairs].astype(int))
    rewards = entrywise(lambda x: fmpq(*as_written(x).as_integer_ratio()), amounts)[paid]
    # The model has only the states that were acted in; reaching any other ends the episode.
    acted, states = np.unique(layer.states[pairs], return_inverse=True)
    index = np.full(len(mdp.states), -1)
    index[acted] = np.arange(len(acted))
    if untried := len(np.setdiff1d(targets[targets < S], acted)):
        log.notices.append(f"States reached but never left are taken to be worth 0: {untried:,}.")
    listed = Transitions(states, layer.actions[pairs], index[targets], chances, rewards, str)
    model = assemble(log.source, [mdp.states[state] for state in acted], mdp.actions, listed)
    first, start = log.states[complete][0], zeros(len(model.states))
    start[index[first]] += 1
    (solution,) = planning.solve(replace(model, start=start, discount=mdp.discount))
    weights, tried = np.zeros(len(layer.states)), np.unique(pairs)
    weights[tried] = solution.best[: len(tried)]
    return [layer.shares(weights)], mdp.states[first], solution.value(index[first])
