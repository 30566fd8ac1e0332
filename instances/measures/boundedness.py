"""B of Assumption 2.2: the greatest norm in any B_h = {w : |<phi_h(s, a), w>| <= 1 everywhere}."""

import functools
import math
from typing import cast

import numpy as np

from instances.arithmetic import Array, larger, sqrt, to_float
from instances.measures.bounds import (
    EXACT_WORK_LIMIT,
    MAX_RANK,
    WORK_LIMIT,
    Bounds,
    closed_up,
    is_rational,
)
from instances.measures.conditioning import conditioned
from instances.measures.corners import corners, rays_to_try
from instances.measures.spanner import barycentric_spanner, distinct_rows, orthonormal_span
from instances.processes.features import FeatureMDP


def boundedness(model: FeatureMDP, *, on_span: bool = False, limit: float = WORK_LIMIT) -> Bounds:
    """Return B, which is infinite if a step's features do not span R^d, unless w is `on_span`.

    If enumerating the vertices would take more work than `limit`, the result is a bracket.
    """
    phi, d = model.features, model.features.shape[-1]
    changed = [h for h in range(len(phi)) if not h or not np.array_equal(phi[h], phi[h - 1])]
    exactly = is_rational(phi)
    layers = [distinct_rows((phi if exactly else to_float(phi))[h].reshape(-1, d)) for h in changed]
    floats = [conditioned(points) for points in layers]
    ranks = [orthonormal_span(points)[0].shape[1] for points, _ in floats]

    def work(exactly: bool) -> float:
        shapes = zip(map(len, layers), ranks, strict=True)
        total = sum(n * rays_to_try(n, rank, exactly=exactly) for n, rank in shapes)
        return total if max(ranks) <= MAX_RANK else math.inf

    if min(ranks) < d and not on_span:
        return Bounds(math.inf, math.inf)
    if exactly and work(True) <= min(limit, EXACT_WORK_LIMIT):
        squares = [_greatest_square(points, np.eye(d, dtype=int)) for points in layers]
    elif work(False) <= limit:
        squares = [_greatest_square(*layer) for layer in floats]
    else:
        lows, highs = zip(*(_bracket(*layer) for layer in floats), strict=True)
        return Bounds(max(lows), closed_up(max(lows), max(highs)))
    value = sqrt(functools.reduce(larger, squares))
    return Bounds(value, value)


def _greatest_square(points: Array, basis: Array) -> Array:
    span = barycentric_spanner(points)
    vertices = corners(span.coefficients) @ (basis @ span.inverse).T if span.rows else points
    return cast(Array, (vertices * vertices).sum(axis=1).max())


def _bracket(points: Array, basis: Array) -> tuple[float, float]:
    """Bracket B: from below by fits of signs scaled into B_h, from above as no score exceeds 1."""
    points = points[points.any(axis=1)]
    if not len(points):
        return 0.0, 0.0
    scores, weights = orthonormal_span(points)
    weights = basis @ weights
    inverse = weights @ scores.T
    signs = np.sign(np.random.default_rng(0).standard_normal((64, len(points))))
    for _ in range(3):
        signs = np.where(signs @ inverse.T @ inverse < 0, -1, 1)
    tried = np.concatenate([signs @ scores, np.eye(scores.shape[1])])
    reach = np.maximum(abs(tried @ scores.T).max(axis=1), 1e-300)
    by_spectrum = math.sqrt(len(points)) * np.linalg.norm(weights, 2)
    by_coordinate = np.linalg.norm(abs(inverse).sum(axis=1))
    low = (np.linalg.norm(tried @ weights.T, axis=1) / reach).max()
    return float(low), float(min(by_spectrum, by_coordinate))
