"""Eq 19 without its bounds on |w_h|, in closed form.

Write w_h = b_h + M_h w_{h+1} + xi_h. The objective is then linear in each xi_h, with coefficient
m_h, where m_0 is the mean feature at the start and m_{h+1} = M_h' m_h. So

    xi_h = -alpha Sigma_h^-1 m_h / |m_h|_{Sigma_h^-1},    value = sum_h m_h'b_h - alpha |m_h|.

Adding nu_h to each m_h prices the bounds: the value less beta sum |nu_h| is a lower bound on Eq 19
for any nu, which certifies the cone solver's answers too.
"""

import math

from algorithms.compiled import kernel
from algorithms.linear.regressions import Regressions
from instances.arithmetic import Array


@kernel
def relaxed_optimum(
    fit: Regressions, mean_features: Array, alpha: float, m: Array, w: Array, by_state: Array
) -> float:
    """`m` comes in as the coefficient of each w_h. Writes the minimiser; returns the value."""
    H, S, d = mean_features.shape
    value = 0.0
    for h in range(H):
        square = 0.0
        for i in range(d):
            total = 0.0
            for j in range(d):
                total += fit.inverses[h, i, j] * m[h, j]
            w[h, i] = total
            square += total * m[h, i]
            value += m[h, i] * fit.rewards[h, i]
        norm = math.sqrt(max(square, 0.0))
        value -= alpha * norm
        for i in range(d):
            w[h, i] = fit.rewards[h, i] - (alpha * w[h, i] / norm if norm > 0 else 0.0)
        if h < H - 1:
            for s in range(S):
                flow = 0.0
                for i in range(d):
                    flow += m[h, i] * fit.transfers[h, i, s]
                for i in range(d):
                    m[h + 1, i] += flow * mean_features[h + 1, s, i]
    for h in range(H - 2, -1, -1):
        for s in range(S):
            total = 0.0
            for i in range(d):
                total += mean_features[h + 1, s, i] * w[h + 1, i]
            by_state[s] = total
        for i in range(d):
            total = 0.0
            for s in range(S):
                total += fit.transfers[h, i, s] * by_state[s]
            w[h, i] += total
    return value


@kernel
def solve(
    fit: Regressions,
    mean_features: Array,
    alpha: float,
    beta: float,
    m: Array,
    w: Array,
    by_state: Array,
) -> float:
    """Write the minimiser to `w` and return its gap, which is infinite if a bound is broken."""
    H, S, d = mean_features.shape
    for i in range(d):
        for h in range(H):
            m[h, i] = 0.0
        for s in range(S):
            m[0, i] += fit.start[s] * mean_features[0, s, i]
    gap = -relaxed_optimum(fit, mean_features, alpha, m, w, by_state)
    for h in range(H):
        square = 0.0
        for i in range(d):
            square += w[h, i] ** 2
        if not square <= beta**2:
            return math.inf
    for i in range(d):
        gap += m[0, i] * w[0, i]
    return abs(gap)
