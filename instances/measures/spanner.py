"""Barycentric spanners: independent features that give all others with coefficients in [-1, 1]."""

from dataclasses import dataclass

import numpy as np

from instances.arithmetic import Array, is_float, like, pseudo_inverse

ROUNDING = 1e-12
"""In floats, a direction this much shorter than the longest feature is not in the span."""


@dataclass(frozen=True, eq=False)
class Spanner:
    """A barycentric spanner of m vectors in d dimensions, whose span has k."""

    rows: list[int]
    """Which k of the m vectors were chosen."""
    coefficients: Array
    """(m, k): each vector in terms of the chosen ones."""
    inverse: Array
    """(d, k): from scores at the chosen vectors to the shortest weights that give them."""


def barycentric_spanner(vectors: Array) -> Spanner:
    """Return a spanner of (m, d) vectors, by swaps that enlarge the volume of the chosen ones."""
    rows = independent_rows(vectors)
    if not rows:
        return Spanner(rows, vectors[:, :0], vectors.T[:, :0])
    tried = set()
    while True:
        tried.add(frozenset(rows))
        inverse = pseudo_inverse(vectors[rows])
        coefficients = vectors @ inverse
        coefficients[rows] = like(vectors, np.eye(len(rows), dtype=int))
        row, replaced = np.unravel_index(np.argmax(abs(coefficients)), coefficients.shape)
        noise = 1e-14 * abs(inverse).max() * abs(vectors).max() if is_float(vectors) else 0
        swapped = [*rows[:replaced], int(row), *rows[replaced + 1 :]]
        # Only rounding leads back to an earlier choice, between two of nearly equal volume.
        if abs(coefficients[row, replaced]) <= 1 + noise or frozenset(swapped) in tried:
            return Spanner(rows, coefficients, inverse)
        rows = swapped


def independent_rows(vectors: Array, rounding: float = ROUNDING) -> list[int]:
    """Pick vectors that span the rest, each the farthest from the span of those before it."""
    rows: list[int] = []
    lengths = (vectors * vectors).sum(axis=1)
    negligible = rounding**2 * lengths.max() if is_float(vectors) else 0
    while len(rows) < vectors.shape[1] and lengths.max() > negligible:
        rows.append(int(np.argmax(lengths)))
        longest = vectors[rows[-1]]
        vectors = vectors - np.outer(vectors @ longest / lengths[rows[-1]], longest)
        lengths = (vectors * vectors).sum(axis=1)
    return rows


def orthonormal_span(vectors: Array) -> tuple[Array, Array]:
    """For floats at any size: an (m, k) basis of the scores, and the (d, k) weights of each."""
    left, singular, right = np.linalg.svd(vectors, full_matrices=False)
    kept = singular > ROUNDING * singular[0]
    return left[:, kept], right[kept].T / singular[kept]


def distinct_rows(vectors: Array) -> Array:
    """Return the rows without repeats, in their order."""
    return np.array(list(dict.fromkeys(map(tuple, vectors))), dtype=vectors.dtype)
