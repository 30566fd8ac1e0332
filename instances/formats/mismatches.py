"""Whether an MDP could have produced a log."""

import numpy as np

from instances.arithmetic import Array
from instances.formats.episodes import Episodes
from instances.processes.sparse.model import Layer, SparseMDP


def _leads_to(layer: Layer, pairs: Array, targets: Array) -> Array:
    return layer.kernel[pairs, targets] > 0 if len(pairs) else np.zeros(0, dtype=bool)


def can_terminate(mdp: SparseMDP, steps: Array, states: Array, actions: Array) -> Array:
    """Say whether the MDP can end an episode at each of these steps, states and actions."""
    possible = np.zeros(len(steps), dtype=bool)
    for h, layer in enumerate(mdp.layers if mdp.can_end else ()):
        now = steps.clip(max=len(mdp.layers) - 1) == h
        pairs = layer.find(states[now], actions[now])
        possible[now] = _leads_to(layer, pairs, np.full(len(pairs), len(mdp.states) - 1))
    return possible


def first_mismatch(mdp: SparseMDP, log: Episodes) -> tuple[int, int, str] | None:
    """An episode, a step, and what the MDP cannot do there."""
    if not log.pooled and (outside := (mdp.start == 0)[log.states[:, 0]]).any():
        return outside.argmax(), 0, f"{mdp.source} never starts in this state"
    H, ranges = log.shape[0], []
    for h in range(H):
        layer = mdp.layer(h)
        pairs = layer.find(log.states[:, h], log.actions[:, h])
        targets = log.targets[:, h]
        possible = (targets < 0) | _leads_to(layer, pairs, targets)
        if (h + 1 < H or log.pooled) and not possible.all():
            cause = f"in {mdp.source} this never leads to the next row's state"
            return int(possible.argmin()), h, cause
        ranges.append(layer.reward_range[pairs])
    if log.rewards is None:
        return None
    least, most = np.transpose(ranges)
    slack = 1e-4 * np.maximum(abs(least), abs(most))
    least, most = least - slack, most + slack
    if not (wrong := ((log.rewards < least) | (log.rewards > most)) & log.known).any():
        return None
    later = log.rewards[:, 1:]
    shifted = H > 1 and ((least[:, :-1] <= later) & (later <= most[:, :-1]))[log.known[:, 1:]].all()
    cause = f"{mdp.source} never pays this reward here"
    episode, h = np.argwhere(wrong)[0]
    return episode, h, f"{cause}; the rewards fit if each is moved up a row" if shifted else cause
