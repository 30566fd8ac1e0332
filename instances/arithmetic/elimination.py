"""Linear algebra on germs, which flint has no matrices of: Gauss and Jordan's, by hand."""

import contextlib
from typing import Any, NamedTuple, cast

import numpy as np

from instances.arithmetic.conversion import Array, entrywise, lift
from instances.arithmetic.germs import Germ
from instances.errors import Undecided, Unresolved


def holds_germs(*arrays: Array) -> bool:
    """Say whether any entry of the arrays is a germ."""
    return any(x.dtype == object and Germ in map(type, x.flat) for x in map(np.asarray, arrays))


class Echelon(NamedTuple):
    """A matrix in reduced row echelon form."""

    rows: Array
    """The reduced rows that are not zero."""
    pivots: list[int]
    scale: Any
    """The product of the pivots, with the sign of the exchanges."""


def _pivot_among(entries: Array) -> int | None:
    """Return the place of the fastest entry, as dividing by it loses the fewest terms."""
    known: dict[int, Any] = {}
    zeros = 0
    for place, x in enumerate(entries):
        with contextlib.suppress(Unresolved):
            if x.sign():
                known[place] = x.leading()[0]
            else:
                zeros += 1
    if not known and zeros < len(entries):
        raise Unresolved("a matrix is too close to singular")
    return max(known, key=known.__getitem__, default=None)


def echelon(matrix: Array, columns: int | None = None) -> Echelon:
    """Reduce a matrix, with pivots in its first so many columns."""
    if np.ndim(matrix) != 2:
        raise Undecided("exact linear algebra takes one matrix at a time")
    rows, pivots, scale = entrywise(Germ.of, lift(matrix)), list[int](), Germ.of(1)
    for column in range(rows.shape[1] if columns is None else columns):
        top = len(pivots)
        if (place := _pivot_among(rows[top:, column])) is None:
            continue
        rows[[top, top + place]] = rows[[top + place, top]]
        scale *= rows[top, column] * (-1 if place else 1)
        rows[top] = rows[top] / rows[top, column]
        for other in (k for k in range(len(rows)) if k != top):
            rows[other] = rows[other] - rows[other, column] * rows[top]
        pivots.append(column)
    return Echelon(rows[: len(pivots)], pivots, scale)


def _size(matrix: Array) -> int:
    if np.ndim(matrix) != 2 or len(matrix) != np.shape(matrix)[1]:
        raise Undecided("exact linear algebra takes one square matrix at a time")
    return len(matrix)


def solve(matrix: Array, right: Array) -> Array:
    """Return the x with matrix @ x = right, or raise `LinAlgError` if the matrix is singular."""
    size = _size(matrix)
    reduced = echelon(np.hstack([matrix, np.reshape(right, (len(right), -1))]), size)
    if len(reduced.pivots) < size:
        raise np.linalg.LinAlgError("Singular matrix")
    return reduced.rows[:, size:].reshape(np.shape(right))


def determinant(matrix: Array) -> Array:
    """Return the determinant of a square matrix."""
    reduced = echelon(matrix)
    return cast(Array, reduced.scale * int(len(reduced.pivots) == _size(matrix)))


def pseudo_inverse(matrix: Array) -> Array:
    """Return the pseudo-inverse: R' (C' A R')^-1 C', for the rank factorisation A = C R."""
    rows, pivots, _ = echelon(matrix)
    if not pivots:
        return np.transpose(lift(matrix))
    left = np.asarray(matrix)[:, pivots].T
    return rows.T @ solve(left @ matrix @ rows.T, left)


def symmetric_eigenvalues(matrix: Array) -> Array:
    """Return the eigenvalues in ascending order, from the lower triangle; up to size 2."""
    if _size(matrix) > 2:
        raise Undecided("the eigenvalues of a matrix that depends on t are known up to size 2")
    if len(matrix) == 1:
        return lift(matrix[0])
    (a, _), (b, d) = entrywise(Germ.of, lift(matrix))
    spread = ((a - d) ** 2 + 4 * b * b).sqrt()
    return np.array([(a + d - spread) / 2, (a + d + spread) / 2], dtype=object)
