"""The chance that each of several points maximises <point, theta>, for theta ~ N(w, sigma^2 I).

A point wins when theta lies in its normal cone. On a line that is a half-space, with the normal
CDF as its mass. In a plane it is the wedge between the outward normals of two edges of the hull,
and the mass swept from the direction of w to a normal at angle t is

    sign(sin t) (Phi(h) / 2 - T(h, cos t / |sin t|)),    h = |w| |sin t| / sigma,

with Owen's T. Beyond the plane the masses are estimated, in floats alone.
"""

import functools
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, is_float, like, normal_cdf, owens_t, sqrt
from instances.errors import Undecided

_FLAT = 1e-24
"""In floats, a squared distance this small is rounding."""
_SOBOL_EXPONENT = 16


def argmax_probabilities(layer: Array, w: Array, sigma: Any) -> Array:
    """From the features of one step, (S, A, d), to action probabilities, (S, A)."""
    eligible = np.ones(layer.shape[:2], dtype=bool)
    if not sigma:  # in the limit, noise only breaks the ties among the greedy actions
        means = layer @ w
        eligible = means == means.max(axis=1, keepdims=True)
        greedy = layer[np.arange(len(layer)), means.argmax(axis=1)]
        layer, w, sigma = np.where(eligible[..., None], layer, greedy[:, None]), 0 * w, 1
    bases = [orthogonal_basis(points - points[0]) for points in layer]
    if any(len(basis) > 2 for basis in bases):
        wins = _estimated(layer, w, sigma)
    else:
        wins = np.stack([_in_plane(*state, w, sigma) for state in zip(layer, bases, strict=True)])
    same = (layer[:, :, None] == layer[:, None]).all(axis=-1)
    shared = (wins[:, None] * same).sum(axis=-1) / (same & eligible[:, None]).sum(axis=-1)
    return cast(Array, shared * eligible)


def orthogonal_basis(vectors: Array) -> list[Array]:
    """Gram-Schmidt without normalising, so that rationals stay rational; stops at three."""
    basis: list[Array] = []
    while len(basis) < 3:
        lengths = (vectors * vectors).sum(axis=1)
        longest = np.argmax(lengths)
        if lengths[longest] <= (_FLAT if is_float(vectors) else 0):
            break
        basis.append(vectors[longest])
        vectors = vectors - np.outer(vectors @ basis[-1] / lengths[longest], basis[-1])
    return basis


def _in_plane(points: Array, basis: list[Array], w: Array, sigma: Any) -> Array:
    wins = like(points, np.zeros(len(points), dtype=int))
    if not basis:
        wins[0] += 1
    elif len(basis) == 1:
        heights = points @ basis[0]
        upward = normal_cdf(w @ basis[0] / sqrt(basis[0] @ basis[0]) / sigma)
        wins[np.argmax(heights)], wins[np.argmin(heights)] = upward, 1 - upward
    else:
        axes = np.stack(basis)
        squares = (axes * axes).sum(axis=1)
        coordinates = (points - points[0]) @ axes.T / squares
        hull = convex_hull(coordinates.tolist())
        edges = np.roll(coordinates[hull], -1, axis=0) - coordinates[hull]
        swept = [_swept(edge, axes @ w / squares, squares, sigma) for edge in edges]
        for k, vertex in enumerate(hull):
            (before, was_left), (after, is_left) = swept[k - 1], swept[k]
            wins[vertex] = after - before + int(was_left and not is_left)
    return wins


def convex_hull(points: list[list[Any]]) -> list[int]:
    """Indices of the vertices, anticlockwise. Qhull cannot take exact numbers."""

    def half(order: list[int]) -> list[int]:
        chain: list[int] = []
        for index in order:
            x, y = points[index]
            while len(chain) > 1:
                (ax, ay), (bx, by) = points[chain[-2]], points[chain[-1]]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                chain.pop()
            chain.append(index)
        return chain[:-1]

    order = sorted(range(len(points)), key=points.__getitem__)
    return half(order) + half(order[::-1])


def _swept(edge: Array, w: Array, squares: Array, sigma: Any) -> tuple[Any, bool]:
    """The signed mass from w's direction to the edge's outward normal, and whether it is left of w.

    `edge` and `w` are coordinates in an orthogonal basis whose squared lengths are `squares`.
    """
    centred = not (w[0] or w[1])
    direction = like(w, np.array([1, 0])) if centred else w
    sine = -(edge * squares) @ direction
    cosine = edge[1] * direction[0] - edge[0] * direction[1]
    if not sine:
        return like(sine, int(cosine < 0)) / 2, True
    h = 0 * sine if centred else abs(sine) / sqrt((edge * squares) @ edge) / sigma
    mass = normal_cdf(h) / 2 - owens_t(h, cosine * sqrt(squares[0] * squares[1]) / abs(sine))
    return (mass, True) if sine > 0 else (-mass, False)


@functools.cache
def _standard_normals(dimension: int) -> Array:
    from scipy.stats import qmc

    return cast(
        Array, qmc.MultivariateNormalQMC(np.zeros(dimension), seed=0).random(2**_SOBOL_EXPONENT)
    )


def _estimated(layer: Array, w: Array, sigma: Any) -> Array:
    """One Sobol set serves every state: independent draws would break Bellman closedness."""
    if not is_float(layer):
        raise Undecided("action probabilities have no enclosure when features are not planar")
    thetas = w + sigma * _standard_normals(len(w))
    winners = [np.argmax(thetas @ points.T, axis=1) for points in layer]
    return np.stack([np.bincount(won, minlength=layer.shape[1]) for won in winners]) / len(thetas)
