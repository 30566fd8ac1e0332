"""Proposition 21. The dynamic program is set against a sum over trajectories."""

import numpy as np

from instances import MAXIMUM, MDP, AffineAggregations, MDPs, Policies, Policy, trajectory_law
from instances.arithmetic import Array
from instances.domains import Domain
from instances.processes.aggregations import Aggregation
from verify import Box, claim, equal, settings
from verify.claims import Conclusion, about

from ..setting import SMALL

SETTING: dict[str, Domain] = {
    **SMALL,
    "mdp": MDPs(),
    "pi": Policies(),
    "f": Box(-2, 2, "H", "S", "A"),
}


def conditional_returns(mdp: MDP, pi: Policy, sigma: Aggregation) -> Array:
    """E[R_h | s_h = s, a_h = a], as a sum over the trajectories from each pair."""
    (H, S, A), layers = mdp.shape, []
    for h in range(H):
        rows = pi.probabilities[..., h:, :, :].copy()
        rows[..., 0, :, :] = 1 / A
        start = np.ones(S) / S
        tail = MDP(mdp.transitions[..., h:, :, :, :], mdp.rewards[..., h:, :, :], start)
        law = trajectory_law(tail, Policy(rows))
        rewards = law.along(tail.rewards)
        total = sigma.final(rewards[..., 0])
        for j in reversed(range(h, H)):
            total = sigma.combine(j, rewards[..., j - h], total)
        first = np.eye(S * A, dtype=int)[law.states[:, 0] * A + law.actions[:, 0]]
        layers.append((S * A * law.probabilities * total) @ first)
    return np.stack(layers, axis=-2).reshape(mdp.rewards.shape)


@about(
    "opac/proposition-21",
    r"f = \mathcal T_r^\pi f \iff f = Q^{\pi,r}",
    reading="Q solves the equation, and H backups take any f to Q; a solution, which backups leave "
    "alone, is therefore Q. The slopes may have any sign.",
)
@settings(batched=True)
@claim(**SETTING, sigma=AffineAggregations())
def proposition_21(mdp: MDP, pi: Policy, f: Array, sigma: Aggregation) -> Conclusion:
    """The expected returns are the one solution of the generalized Bellman equation."""
    Q = conditional_returns(mdp, pi, sigma)
    for _ in range(mdp.horizon):
        f = mdp.backup(pi, f, sigma)
    return equal(mdp.backup(pi, Q, sigma), Q), equal(f, Q)


@proposition_21.twin
def for_the_maximum(mdp: MDP, pi: Policy, f: Array) -> Conclusion:
    """The same for the maximum reward, which is not affine."""
    sigma = Aggregation(MAXIMUM.combine, 0)
    Q = conditional_returns(mdp, pi, sigma)
    for _ in range(mdp.horizon):
        f = mdp.backup(pi, f, sigma)
    return equal(mdp.backup(pi, Q, sigma), Q), equal(f, Q)
