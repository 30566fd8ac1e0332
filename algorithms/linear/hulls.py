"""Perturbed linear policies in compiled code, for features whose hulls are planar.

The formula is that of `instances.probability.gaussian_argmax`. Here each state's
geometry is found once.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from algorithms.compiled import kernel, spliced
from instances.arithmetic import Array
from instances.probability.gaussian_argmax import convex_hull, orthogonal_basis

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


class Hulls(NamedTuple):
    """Row j describes state j = h S + s."""

    corners: Array
    """(HS,): how many vertices the hull has."""
    tangents: Array
    """(HS, A, d): the unit vector from each vertex to the next."""
    normals: Array
    """(HS, A, d): the outward unit normal of that edge, within the plane."""
    shares: Array
    """(HS, A, A): how each vertex's chance divides among the actions that sit on it."""


def planar_hulls(features: Array) -> Hulls | None:
    """Return each state's geometry, or None if some state's features span more than a plane."""
    return _hulls_of(features.astype(float).tobytes(), features.shape[2:])


@lru_cache(maxsize=16)  # an experiment runs many datasets on the same features
def _hulls_of(entries: bytes, shape: tuple[int, ...]) -> Hulls | None:
    states = np.frombuffer(entries).reshape(-1, *shape)
    count, A, _ = states.shape
    hulls = Hulls(np.ones(count, dtype=int), 0 * states, 0 * states, np.zeros((count, A, A)))
    for j, points in enumerate(states):
        basis = [axis / np.linalg.norm(axis) for axis in orthogonal_basis(points - points[0])]
        if len(basis) > 2:
            return None
        vertices = [0]
        if len(basis) == 1:
            vertices = [int(np.argmin(points @ basis[0])), int(np.argmax(points @ basis[0]))]
            hulls.tangents[j, 0] = basis[0]
        elif basis:
            plane = (points - points[0]) @ np.transpose(basis)
            vertices = convex_hull(plane.tolist())
            edges = np.roll(plane[vertices], -1, axis=0) - plane[vertices]
            edges /= np.linalg.norm(edges, axis=1, keepdims=True)
            hulls.tangents[j, : len(edges)] = edges @ basis
            hulls.normals[j, : len(edges)] = (edges[:, ::-1] * [1, -1]) @ basis
        same = (points[vertices, None] == points).all(axis=-1)
        hulls.corners[j], hulls.shares[j, : len(same)] = (
            len(same),
            same / same.sum(axis=1, keepdims=True),
        )
    return hulls


@kernel
def _cdf(x: float) -> float:
    # The far tail is dropped: products of such numbers go subnormal, and slow.
    return math.erfc(-x / math.sqrt(2)) / 2 if x > -20 else 0.0


@kernel
def _owens_t(h: float, a: float) -> float:
    """For |a| <= 1, by Gauss-Legendre quadrature."""
    total = 0.0
    if h < 9:  # beyond that, T is below 1e-18
        for k in range(len(_NODES)):
            spread = 1 + (a * (1 + _NODES[k]) / 2) ** 2
            total += _WEIGHTS[k] * math.exp(-h * h * spread / 2) / spread
    return a * total / (4 * math.pi)


@kernel
def _swept(hulls: Hulls, j: int, k: int, theta: Array, eta: float) -> tuple[float, bool]:
    """The signed mass from theta's direction to the normal of edge k, and whether that is left."""
    sine = cosine = first_sine = first_cosine = 0.0
    for i in range(len(theta)):
        sine -= hulls.tangents[j, k, i] * theta[i]
        cosine += hulls.normals[j, k, i] * theta[i]
        first_sine -= hulls.tangents[j, k, i] * hulls.tangents[j, 0, i]
        first_cosine += hulls.normals[j, k, i] * hulls.tangents[j, 0, i]
    h, across = abs(sine) / eta, abs(cosine) / eta
    if h + across < 1e-14:  # theta is at the origin, so any direction serves
        sine, cosine, h, across = first_sine, first_cosine, 0.0, 0.0
    if abs(cosine) <= abs(sine):
        t = _owens_t(h, abs(cosine / sine))
    else:
        near, far = _cdf(h), _cdf(across)
        t = (near + far) / 2 - near * far - _owens_t(across, abs(sine / cosine))
    mass = _cdf(h) / 2 - math.copysign(t, cosine)
    return (mass, True) if sine >= 0 else (-mass, False)


@spliced
def probabilities(hulls: Hulls, j: int, theta: Array, eta: float, out: Array) -> None:
    """The chance of each action of state j under N(theta, eta^2 I)."""
    corners, shares = hulls.corners[j], hulls.shares[j]
    if corners <= 2:
        height = 0.0
        for i in range(len(theta)):
            height += hulls.tangents[j, 0, i] * theta[i]
        upward = _cdf(height / eta) if corners == 2 else 0.0
        for a in range(len(out)):
            out[a] = (1 - upward) * shares[0, a] + upward * shares[corners - 1, a]
        return
    for a in range(len(out)):
        out[a] = 0.0
    last = before, was_left = _swept(hulls, j, corners - 1, theta, eta)
    for k in range(corners):
        after, is_left = _swept(hulls, j, k, theta, eta) if k < corners - 1 else last
        chance = max(0.0, after - before + (was_left and not is_left))
        for a in range(len(out)):
            out[a] += chance * shares[k, a]
        before, was_left = after, is_left
