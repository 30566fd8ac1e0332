"""Eq 19 where a bound on |w_h| binds, by sweeps over the steps.

A backward sweep minimises m_h'w_h at each step over the ellipsoid of Eq 19c and the ball of Eq 19d,
so its weights are feasible. The ball's multipliers are prices nu_h, which give the next sweep its
m_h and, as `closed_form` explains, a lower bound. The sweeps stop when that meets their value.
"""

import math
from typing import NamedTuple

import numpy as np

from algorithms.compiled import inlined, kernel
from algorithms.linear.closed_form import relaxed_optimum
from algorithms.linear.regressions import Regressions
from instances.arithmetic import Array

_MOST_SWEEPS, _HALVINGS = 30, 42
_LOG_WEIGHTS = -40.0, 60.0
"""Where the logarithm of the ball's weight against the ellipsoid is looked for."""
_TOLERANCE = 1e-9


class Room(NamedTuple):
    """The eigenvectors of each Sigma_h, and the arrays that the sweeps write to."""

    scales: Array
    """(H, d): the eigenvalues."""
    axes: Array
    """(H, d, d): an eigenvector in each column."""
    prices: Array
    """(H, d)."""
    relaxed: Array
    """(H, d): the minimiser of the priced program, which is not used."""
    turned: Array
    """(3, d): one step's cost, centre and minimiser, along the axes."""


def room_for(fit: Regressions) -> Room:
    H, d = fit.rewards.shape
    axes, roots, _ = np.linalg.svd(fit.factors)
    return Room(roots**2, axes, np.zeros((H, d)), np.zeros((H, d)), np.zeros((3, d)))


@inlined
def _blend(scales: Array, turned: Array, alpha: float, beta: float, weight: float) -> float:
    """Minimise under Eq 19c plus `weight` times Eq 19d, which is one ellipsoid.

    Writes the minimiser and returns the multiplier, which is NaN if the ellipsoid is empty.
    """
    slack, square = alpha**2 + weight * beta**2, 0.0
    for i in range(len(scales)):
        slack -= weight * scales[i] * turned[1, i] ** 2 / (scales[i] + weight)
        square += turned[0, i] ** 2 / (scales[i] + weight)
    multiplier = math.sqrt(square / slack)
    for i in range(len(scales)):
        shift = turned[0, i] / multiplier if multiplier != 0 else 0.0
        turned[2, i] = (scales[i] * turned[1, i] - shift) / (scales[i] + weight)
    return multiplier


@kernel
def _step(scales: Array, turned: Array, alpha: float, beta: float) -> float:
    """Minimise one step's cost, and return the ratio of its price to the minimiser.

    That is NaN unless the minimiser is feasible and on the ellipsoid's surface. Inside, the later
    weights have no unique value, and the choice is left to the cone solver.
    """
    (low, high), weight, multiplier = _LOG_WEIGHTS, 0.0, 0.0
    length = distance = 0.0
    for halving in range(_HALVINGS + 2):
        multiplier, length, distance = _blend(scales, turned, alpha, beta, weight), 0.0, 0.0
        for i in range(len(scales)):
            length += turned[2, i] ** 2
            distance += scales[i] * (turned[2, i] - turned[1, i]) ** 2
        if halving == 0 and length <= beta**2:
            return 0.0
        if halving > _HALVINGS:
            break
        if halving > 0:
            middle = (low + high) / 2
            low, high = (middle, high) if length > beta**2 else (low, middle)
        weight = math.exp((low + high) / 2)
    fits = length <= beta**2 * (1 + _TOLERANCE) and abs(distance / alpha**2 - 1) <= _TOLERANCE
    return multiplier * weight if fits else math.nan


@kernel
def solve(
    fit: Regressions,
    room: Room,
    mean_features: Array,
    alpha: float,
    beta: float,
    m: Array,
    w: Array,
    by_state: Array,
) -> float:
    """Write the minimiser to `w` and return its gap, which is infinite if none was certified."""
    H, S, d = mean_features.shape
    value, prices, turned = math.inf, room.prices, room.turned
    for sweep in range(_MOST_SWEEPS):
        paid = 0.0
        for h in range(H):
            square = 0.0
            for i in range(d):
                m[h, i] = prices[h, i] = prices[h, i] if sweep else 0.0
                square += prices[h, i] ** 2
            paid += beta * math.sqrt(square)
        for s in range(S):
            for i in range(d):
                m[0, i] += fit.start[s] * mean_features[0, s, i]
        gap = value + paid - relaxed_optimum(fit, mean_features, alpha, m, room.relaxed, by_state)
        if abs(gap) <= _TOLERANCE * beta:
            return abs(gap)
        for h in range(H - 1, -1, -1):
            for s in range(S):
                by_state[s] = 0.0
                for i in range(d if h < H - 1 else 0):
                    by_state[s] += mean_features[h + 1, s, i] * w[h + 1, i]
            for k in range(d):
                turned[0, k] = turned[1, k] = 0.0
            for i in range(d):
                m[h, i] -= prices[h, i]
                centre = fit.rewards[h, i]
                for s in range(S):
                    centre += fit.transfers[h, i, s] * by_state[s]
                for k in range(d):
                    turned[0, k] += room.axes[h, i, k] * m[h, i]
                    turned[1, k] += room.axes[h, i, k] * centre
            ratio = _step(room.scales[h], turned, alpha, beta)
            if math.isnan(ratio):
                return math.inf
            for i in range(d):
                w[h, i] = 0.0
                for k in range(d):
                    w[h, i] += room.axes[h, i, k] * turned[2, k]
                prices[h, i] = ratio * w[h, i]
        value = 0.0
        for i in range(d):
            value += m[0, i] * w[0, i]
    return math.inf
