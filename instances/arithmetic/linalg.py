"""Linear algebra on floats (batched) and on exact matrices (one at a time)."""

from typing import Any, cast

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from instances.arithmetic import elimination
from instances.arithmetic.conversion import Array, is_float, lift
from instances.arithmetic.elimination import holds_germs
from instances.arithmetic.exact import Exact
from instances.arithmetic.roots import real_roots
from instances.arithmetic.tape import LISTENER, step, traceable
from instances.errors import Undecided, Unresolved


def _to_flint(*arrays: Array) -> list[Any]:
    lifted = [lift(np.asarray(array)) for array in arrays]
    if any(np.ndim(array) != 2 for array in lifted):
        raise Undecided("exact linear algebra takes one matrix at a time")
    if not all(isinstance(x, Exact) for array in lifted for x in array.flat):
        raise Undecided("exact linear algebra needs finite numbers")
    kind = fmpq_mat if all(x.is_rational for array in lifted for x in array.flat) else arb_mat
    return [kind(*array.shape, [x.value for x in array.flat]) for array in lifted]


def _from_flint(matrix: Any) -> Array:
    entries = np.array([Exact(x) for x in matrix.entries()], dtype=object)
    return entries.reshape(matrix.nrows(), matrix.ncols())


def _of_full_rank(matrix: Array) -> tuple[int, Array]:
    """Return the rank and the pseudo-inverse of a matrix of balls.

    Balls can show only that a rank is full, here once the rows and columns of zeros are left out.
    """
    used = np.array([[not x.is_rational or bool(x) for x in row] for row in lift(matrix)])
    block = np.ix_(used.any(axis=1), used.any(axis=0))
    part, inverse = lift(matrix)[block], lift(np.zeros(used.shape, int))
    try:
        if len(part) > len(part.T):
            inverse[block] = solve(part.T @ part, part.T).T
        else:
            inverse[block] = solve(part @ part.T, part)
    except Unresolved:
        raise Unresolved("the rank of a matrix with irrational entries cannot be decided") from None
    return min(part.shape), inverse.T


def _are_plain_rationals(*arrays: Array) -> bool:
    """Say whether FLINT may take whole arrays: all is rational, and no tape awaits the steps."""
    return LISTENER.get() is None and all(
        type(array) is np.ndarray
        and array.dtype == object
        and array.size
        and all(type(x) is Exact and type(x.value) is fmpq for x in array.flat)
        for array in arrays
    )


def product(left: Array, right: Array) -> Array:
    """Return `left @ right`, many times as quickly for matrices of rationals."""
    if not (_are_plain_rationals(left, right) and left.ndim == right.ndim == 2):
        return left @ right
    first, second = (fmpq_mat(*m.shape, [x.value for x in m.flat]) for m in (left, right))
    return _from_flint(first * second)


@step("solve")
def solve(matrix: Array, right: Array) -> Array:
    """Return the x with matrix @ x = right, or raise `LinAlgError` if the matrix is singular."""
    if is_float(matrix):
        return np.linalg.solve(matrix, right)
    if holds_germs(matrix, right):
        return elimination.solve(matrix, right)
    system, columns = _to_flint(matrix, np.reshape(right, (len(right), -1)))
    try:
        return _from_flint(system.solve(columns)).reshape(np.shape(right))
    except ZeroDivisionError:
        if isinstance(system, fmpq_mat):
            raise np.linalg.LinAlgError("Singular matrix") from None
        raise Unresolved("a matrix of balls is too close to singular") from None


@step("det")
def determinant(matrix: Array) -> Array:
    """Return the determinant of a square matrix."""
    if holds_germs(matrix):
        return elimination.determinant(matrix)
    found = np.linalg.det(matrix) if is_float(matrix) else Exact(_to_flint(matrix)[0].det())
    return cast(Array, found)


@traceable("rank")
def rank(matrix: Array) -> int:
    """Return the rank. For a matrix of balls it is known only if it is full."""
    if holds_germs(matrix):
        return len(elimination.echelon(matrix).pivots)
    if is_float(matrix):
        return int(np.linalg.matrix_rank(matrix))
    (entries,) = _to_flint(matrix)
    return int(entries.rank()) if isinstance(entries, fmpq_mat) else _of_full_rank(matrix)[0]


@step("pinv")
def pseudo_inverse(matrix: Array) -> Array:
    """Return the Moore-Penrose inverse."""
    if is_float(matrix):
        return np.linalg.pinv(matrix, rtol=1e-13)
    if holds_germs(matrix):
        return elimination.pseudo_inverse(matrix)
    (full,) = _to_flint(matrix)
    if not isinstance(full, fmpq_mat):
        return _of_full_rank(matrix)[1]
    echelon, count = full.rref()
    if count == 0:
        return np.transpose(lift(matrix))
    # With the rank factorisation A = C R, the pseudo-inverse is R' (C' A R')^-1 C'.
    rows = echelon.tolist()[:count]
    pivots = [next(j for j, x in enumerate(row) if x != 0) for row in rows]
    left = _to_flint(np.asarray(matrix)[:, pivots])[0].transpose()
    right = fmpq_mat(rows).transpose()
    return _from_flint(right * (left * full * right).solve(left))


@step("eigvalsh")
def symmetric_eigenvalues(matrix: Array) -> Array:
    """Return the eigenvalues in ascending order, from the lower triangle; rational ones exactly."""
    if is_float(matrix):
        return np.linalg.eigvalsh(matrix)
    if holds_germs(matrix):
        return elimination.symmetric_eigenvalues(matrix)
    (entries,) = _to_flint(np.where(np.tri(len(matrix), dtype=bool), matrix, np.transpose(matrix)))
    if isinstance(entries, fmpq_mat):
        return np.array([Exact(root) for root in real_roots(entries.charpoly())], dtype=object)
    # By Weyl's inequality, no eigenvalue is further from the centre's than the radii sum to.
    centre = fmpq_mat(len(matrix), len(matrix), [x.mid().fmpq() for x in entries.entries()])
    slack = arb(0, sum((x.rad() for x in entries.entries()), arb(0)).upper())
    return np.array([Exact(root + slack) for root in real_roots(centre.charpoly())], dtype=object)


def _shortest_rational_solution(gram: Array, right: Array) -> Array | None:
    """Return `pseudo_inverse(gram) @ right` without the inverse, which is far dearer.

    It is None unless the matrix is symmetric and all its entries are plain rationals.
    """
    if not (_are_plain_rationals(gram, right) and gram.ndim == 2 and right.ndim == 1):
        return None
    full, column = _to_flint(gram, right[:, None])
    echelon, count = full.rref()
    if not count or full != full.transpose():
        return None
    rows = fmpq_mat(echelon.tolist()[:count])
    within = (rows * full * rows.transpose()).solve(rows * column)
    return _from_flint(rows.transpose() * within)[:, 0]


def solve_gram(gram: Array, right: Array) -> Array:
    """A solution of gram @ x = right for a positive semidefinite, possibly singular, matrix.

    Where there is none, the least-squares solution.
    """
    if not is_float(gram):
        found = _shortest_rational_solution(gram, right)
        return cast(Array, pseudo_inverse(gram) @ right) if found is None else found
    # A unit diagonal keeps rarely visited coordinates above the rank cut-off.
    diagonal = np.diagonal(gram, axis1=-2, axis2=-1)
    scale = np.where(diagonal > 0, diagonal, np.inf) ** -0.5
    balanced = gram * scale[..., None] * scale[..., None, :]
    inverse = np.linalg.pinv(balanced, rtol=1e-12, hermitian=True)
    return scale * (inverse @ (scale * right)[..., None])[..., 0]
