"""The corners of the cells of B = {theta : |<phi, theta>| <= 1} on which every maximum is linear.

The score max_a <phi(s, a), theta> is linear on each cone of the normal fan of K_s, the hull of the
state's features, and the boundary of B is flat on each cone of the fan of conv(+-Phi). The rays of
their common refinement are the facet normals of the sum conv(+-Phi) + sum_s K_s. A function that is
convex on each cell is therefore greatest at 0, or where one of these rays leaves B.
"""

import itertools
import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from instances.arithmetic import Array, determinant, is_float, lift
from instances.measures.spanner import distinct_rows
from instances.probability.gaussian_argmax import convex_hull


def corners(points: Array, states: Sequence[Array] = ()) -> Array:
    """Return the corners, (N, k), for all features, (n, k) of rank k > 0, and each state's.

    In exact arithmetic the result also holds other points of the boundary of B.
    """
    bodies = [np.concatenate([points, -points]), *states]
    if points.shape[1] == 1:
        rays = np.array([[1], [-1]])
    else:
        rays = _facet_normals(bodies) if is_float(points) else _meetings_of_walls(bodies)
    return cast(Array, rays / abs(rays @ points.T).max(axis=1, keepdims=True))


def rays_to_try(count: int, rank: int, *, exactly: bool) -> int:
    """About how many rays `corners` forms for this many distinct features."""
    if exactly:
        return 2 * math.comb(count * (count if rank > 2 else 2), max(rank - 1, 0))
    return math.comb(count, max(rank - 1, 0)) << max(rank - 1, 0)


def _facet_normals(bodies: Sequence[Array]) -> Array:
    from scipy.spatial import ConvexHull, QhullError

    vertices = np.zeros((1, bodies[0].shape[1]))
    for body in bodies:
        sums = (vertices[:, None] + distinct_rows(body)).reshape(-1, vertices.shape[1])
        try:
            hull = ConvexHull(sums)
        except QhullError:  # facets too nearly flat to merge; joggling moves them by about 1e-11
            hull = ConvexHull(sums, qhull_options="QJ")
        vertices = sums[hull.vertices]
    return np.unique(hull.equations[:, :-1], axis=0)


def _meetings_of_walls(bodies: Sequence[Array]) -> Array:
    """Return each ray that is orthogonal to k - 1 edges, since Qhull takes no exact numbers."""
    k = bodies[0].shape[1]
    walls = _directions([edge for body in bodies for edge in _possible_edges(distinct_rows(body))])
    rays = _directions(
        [
            np.array([(-1) ** j * determinant(np.delete(chosen, j, axis=1)) for j in range(k)])
            for chosen in map(np.array, itertools.combinations(walls, k - 1))
        ]
    )
    return lift(np.concatenate([rays, -rays]))


def _possible_edges(points: Array) -> list[Array]:
    if points.shape[1] == 2:
        hull = points[convex_hull(points.tolist())]
        return list(hull - np.roll(hull, 1, axis=0))
    return [first - second for first, second in itertools.combinations(points, 2)]


def _directions(vectors: list[Array]) -> Array:
    """One vector of each line."""
    return distinct_rows(np.array([v / v[np.flatnonzero(v)[0]] for v in vectors if v.any()]))
