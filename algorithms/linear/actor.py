"""Algorithm 1, the actor: follow the perturbed sum of the critic's weights."""

import math
from typing import Any, NamedTuple

import numpy as np

from algorithms import hedge
from algorithms.compiled import kernel, spliced
from algorithms.iterates import Learned, mixture_of, uniform_iterates
from algorithms.linear import closed_form, hulls, sweeps
from algorithms.linear.critic import Critic
from algorithms.linear.hulls import Hulls, planar_hulls
from algorithms.linear.parameters import Parameters, paper_parameters
from algorithms.linear.perturbed_leader import estimate_feature
from algorithms.linear.regressions import Regressions, regressions
from instances import perturbed_linear_policy
from instances.arithmetic import Array
from instances.experience.transitions import TransitionData


class _State(NamedTuple):
    policies: Array
    gaps: Array
    theta: Array
    mean_features: Array
    m: Array
    w: Array
    by_state: Array
    scores: Array
    """(2, A), for the softmax."""


@spliced
def _act(fit: Regressions, shapes: Hulls, softmax: bool, eta: float, x: _State, t: int) -> None:
    H, S, A, d = fit.features.shape
    for h in range(H):
        for s in range(S):
            row = x.policies[t, (h * S + s) * A : (h * S + s + 1) * A]
            if softmax:
                for a in range(A):
                    x.scores[0, a] = x.scores[1, a] = 0.0
                    for i in range(d):
                        x.scores[1, a] += fit.features[h, s, a, i] * x.theta[h, i]
                hedge.update(x.scores[0], x.scores[1], eta, A, row)
            else:
                hulls.probabilities(shapes, h * S + s, x.theta[h], eta, row)
            for i in range(d):
                total = 0.0
                for a in range(A):
                    total += row[a] * fit.features[h, s, a, i]
                x.mean_features[h, s, i] = total


@kernel
def _iterate(
    fit: Regressions,
    room: sweeps.Room,
    shapes: Hulls,
    softmax: bool,
    alpha: float,
    beta: float,
    eta: float,
    x: _State,
    first: int,
) -> int:
    """Run from iteration `first`; stop at one whose critic needs the cone solver."""
    for t in range(first, len(x.gaps)):
        _act(fit, shapes, softmax, eta, x, t)
        x.gaps[t] = closed_form.solve(fit, x.mean_features, alpha, beta, x.m, x.w, x.by_state)
        if x.gaps[t] == math.inf:
            x.gaps[t] = sweeps.solve(fit, room, x.mean_features, alpha, beta, x.m, x.w, x.by_state)
        if x.gaps[t] == math.inf:
            return t
        for h in range(x.w.shape[0]):
            for i in range(x.w.shape[1]):
                x.theta[h, i] += x.w[h, i]
    return len(x.gaps)


def actor(
    data: TransitionData, *, rng: np.random.Generator | None = None, **parameters: Any
) -> Learned:
    """Algorithm 1, with the parameters of Definition 4.2 save those that are given.

    With `rng`, the critic's features are estimated by Algorithm 3, once for each distinct next
    state; without, they are computed. The result is the mixture that the paper draws one iterate
    from. Raises `InfeasibleCritic` if Eq 19 has no solution.
    """
    return _run(data, paper_parameters(data, **parameters), rng, softmax=False)


def softmax_actor(data: TransitionData, **parameters: Any) -> Learned:
    """The same loop and critic with softmax policies at temperature eta."""
    return _run(data, paper_parameters(data, **parameters), None, softmax=True)


def _run(
    data: TransitionData, chosen: Parameters, rng: np.random.Generator | None, *, softmax: bool
) -> Learned:
    fit, (H, S, A, d), T, eta = (
        regressions(data, chosen.ridge),
        data.features.shape,
        chosen.iterations,
        float(chosen.eta),
    )
    critic = Critic(fit, chosen.alpha, chosen.beta)
    theta, m, w = np.zeros((3, H, d))
    x = _State(
        uniform_iterates(T, (H, S, A)),
        np.zeros(T),
        theta,
        np.zeros((H, S, d)),
        m,
        w,
        np.zeros(S),
        np.zeros((2, A)),
    )
    shapes = planar_hulls(0 * fit.features if softmax else fit.features) if rng is None else None
    t = 0
    while t < T:
        if shapes is None:
            pi = perturbed_linear_policy(fit.features, theta, eta).probabilities
            x.policies[t], x.mean_features[:] = (
                pi.ravel(),
                np.einsum("hsa,hsad->hsd", pi, fit.features),
            )
        else:
            t = _iterate(fit, critic.room, shapes, softmax, critic.alpha, critic.beta, eta, x, t)
            if t == T:
                break
        if rng is not None:
            _estimate_next_features(data, chosen, x, rng)
        critique = critic.solve(x.mean_features)
        theta += critique.weights
        x.gaps[t], t = critique.gap, t + 1
    return Learned(mixture_of(x.policies, (H, S, A)), float(x.gaps.max()), critic.fallbacks)


def _estimate_next_features(
    data: TransitionData, chosen: Parameters, x: _State, rng: np.random.Generator
) -> None:
    delta = chosen.delta / (2 * chosen.iterations * data.size)
    for h, s in np.argwhere(data.counts[:-1].any(axis=(1, 2))):
        x.mean_features[h + 1, s] = estimate_feature(
            data.features[h + 1, s],
            x.theta[h + 1],
            chosen.eta,
            rng=rng,
            accuracy=chosen.accuracy,
            delta=delta,
        )
