"""Planning in the model that a log's own frequencies and mean rewards make."""

from dataclasses import replace

import numpy as np
from flint import fmpq

from instances.arithmetic import Array, Exact, as_written, entrywise
from instances.errors import InvalidInput
from instances.formats.episodes import Episodes
from instances.formats.transitions import Transitions, assemble
from instances.processes.sparse import planning
from instances.processes.sparse.model import SparseMDP, Steps, zeros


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
        # A step that was cut off did not terminate, so it goes where others like it go.
        goes_on = targets != (len(values) - 1 if mdp.can_end else len(values))
        seen = goes_on & (targets >= 0)
        later = _means(pairs[seen], values[targets[seen]], count, values.mean())
        later *= _means(pairs, goes_on, count, 1)
        q = _means(pairs, rewards[known, h], count, (low + high) / 2) + float(mdp.discount) * later
        q[count - mdp.can_end :] = 0
        values = layer.by_state(np.maximum, q)
        policy.append(layer.shares(1.0 * (q >= values[layer.states] - 1e-12 * (high - low))))
    return policy[::-1]


def _means(pairs: Array, values: Array, count: int, otherwise: float) -> Array:
    seen = np.bincount(pairs, minlength=count)
    return np.where(seen, np.bincount(pairs, values, count) / seen.clip(min=1), otherwise)


def _estimates(log: Episodes, taken: Array, count: int, ended: int) -> tuple[Array, ...]:
    """Return the pair, target, chance and mean reward of each kind of transition, in fractions.

    A step whose next state is unknown did not terminate, and is shared among those that went on.
    """
    amounts, codes = np.unique(log.step_rewards().ravel(), return_inverse=True)
    exact = entrywise(lambda x: fmpq(*as_written(x).as_integer_ratio()), amounts)
    totals, reached = zeros(count), log.targets.ravel()
    np.add.at(totals, taken, exact[codes])
    (pairs, targets), counts = np.unique([taken, reached], axis=1, return_counts=True)
    pairs, targets, counts = (x[targets >= 0] for x in (pairs, targets, counts))
    visits, unknown, onward = (
        zeros(1) + np.bincount(taken[rows], minlength=count)[pairs].tolist()
        for rows in (slice(None), reached < 0, (reached >= 0) & (reached != ended))
    )
    weights = zeros(1) + counts.tolist()
    goes_on = targets != ended
    weights[goes_on] *= 1 + unknown[goes_on] / onward[goes_on]
    chances = weights / np.where(onward == 0, visits - unknown, visits)
    return pairs, targets, chances, totals[pairs] / visits


def discounted(log: Episodes, mdp: SparseMDP) -> tuple[Steps, str, Exact]:
    """Return the optimal policy among the actions tried, the log's first state, and its value.

    A state in which none was tried is worth 0, and acts uniformly. Notices go to the log's.
    """
    (layer,), S = mdp.layers, len(mdp.states) - mdp.can_end
    if not (complete := log.targets >= 0).any():
        raise InvalidInput(f"No row of {log.source} says which state came next.")
    pairs, targets, chances, rewards = _estimates(log, log.pairs_in(mdp, 0), len(layer.states), S)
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
