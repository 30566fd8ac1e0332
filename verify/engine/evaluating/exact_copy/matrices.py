"""Exact counterparts of `numpy.linalg`."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from instances import arithmetic
from instances.arithmetic import Array, lift
from instances.arithmetic.steps import identity
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.elementary import Counterparts, Function
from verify.engine.evaluating.exact_copy.operators import without_wrapping
from verify.engine.evaluating.exact_copy.reals import holds_reals, real_array
from verify.engine.graph.operations.entrywise import log, sign, sqrt
from verify.engine.graph.poles import each
from verify.engine.graph.traced import Traced


def with_axes_kept(reduce: Function, x: Array, axis: Any) -> Array:
    """Reduce an array as `keepdims=True` would."""
    return np.expand_dims(reduce(x, axis), tuple(range(x.ndim)) if axis is None else axis)


def _stacked(function: Function) -> Function:
    """From a function of one matrix to one of a stack of them."""

    def stand_in(a: Any) -> Array:
        a = real_array(a)
        if a.ndim <= 2:
            return cast(Array, function(a))
        return (np.stack if isinstance(a, Traced) else np.array)([stand_in(part) for part in a])

    return stand_in


def solve(a: Any, b: Any) -> Array:
    """Solve a system, or a stack of them."""
    a, b = real_array(a), real_array(b)
    if a.ndim == 2 and b.ndim <= 2:
        return arithmetic.solve(a, b)
    return cast(Array, inverse(a) @ b)


inverse = _stacked(lambda a: arithmetic.solve(a, identity(a.shape[0])))
determinant = _stacked(arithmetic.determinant)
_pseudo_inverse = _stacked(arithmetic.pseudo_inverse)
_eigenvalues = _stacked(arithmetic.symmetric_eigenvalues)


def pseudo_inverse(a: Any, *, hermitian: bool = False) -> Array:
    """Return the pseudo-inverse of each matrix, with no cut-off for its rank."""
    return cast(Array, _pseudo_inverse(a))


def eigenvalues(a: Any, UPLO: str = "L") -> Array:
    """Return the eigenvalues of each symmetric matrix, read from one triangle, from the least."""
    return cast(Array, _eigenvalues(a if UPLO.upper() == "L" else np.swapaxes(a, -1, -2)))


class Withheld:
    """A part of a result that has no one exact value. It may be unpacked, and not used."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _refuse(self, *_: Any, **__: Any) -> Any:
        raise Undecided(self._reason)

    __getitem__ = __array__ = __iter__ = __len__ = __eq__ = _refuse

    def __getattr__(self, name: str) -> Any:
        return object.__getattribute__(self, name) if name[0] == "_" else self._refuse()


def _squared_singular_values(a: Array) -> Array:
    return arithmetic.symmetric_eigenvalues(a @ a.T if len(a) < len(a.T) else a.T @ a)[::-1]


singular_values = _stacked(lambda a: each(sqrt, _squared_singular_values(a)))


def _svd(a: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    vectors = Withheld("singular vectors are not unique; state the claim with svdvals or pinv")
    return (vectors, singular_values(a), vectors) if compute_uv else singular_values(a)


def least_squares(a: Any, b: Any, rcond: None = None) -> tuple[Any, ...]:
    """Return the shortest solution and the rank, in their places in the result of `lstsq`."""
    if rcond is not None:
        raise Undecided("a cut-off for the rank has no exact meaning; write rcond=None")
    rest = Withheld("only the solution of lstsq is exact; compute the rest from it")
    inverse = _pseudo_inverse(a)
    return inverse @ real_array(b), rest, np.intc(np.trace(inverse @ real_array(a))), rest


class _LogDeterminant(NamedTuple):
    sign: Array
    logabsdet: Array


def _log_determinant(a: Any) -> _LogDeterminant:
    value = determinant(a)
    return _LogDeterminant(each(sign, value), each(log, abs(value)))


def _cholesky(a: Array) -> Array:
    """Return the lower factor, by L D L', so that the only roots are those of the pivots."""
    rest, columns = np.where(np.tri(len(a), dtype=bool), a, a.T), []
    for k in range(len(a)):
        column, pivot = rest[:, k], rest[k, k]
        if not pivot > 0:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        columns.append(np.where(np.arange(len(a)) >= k, column / sqrt(pivot), lift(0)))
        rest = rest - np.outer(column, column) / pivot
    return np.transpose(columns)


cholesky = _stacked(_cholesky)


def _matrix_power(a: Any, n: int) -> Array:
    if n >= 0 and not holds_reals(a):
        return cast(Array, without_wrapping(np.linalg.matrix_power, a, n))
    return np.linalg.matrix_power(inverse(a) if n < 0 else real_array(a), abs(n))


def _matrix_norm(a: Array, order: Any) -> Any:
    if isinstance(order, str):
        return singular_values(a).sum() if order == "nuc" else sqrt((a * a).sum())
    if order in (2, -2):
        return sqrt(_squared_singular_values(a)[0 if order == 2 else -1])
    extreme = arithmetic.largest if order > 0 else arithmetic.smallest
    return extreme(abs(a).sum(axis=int(abs(order) != 1)))


def _vector_norm(x: Array, order: Any) -> Array:
    if order in (math.inf, -math.inf):
        return (arithmetic.largest if order > 0 else arithmetic.smallest)(abs(x), -1)
    if order == 0:
        return lift((x != 0).sum(axis=-1))
    total: Array = (abs(x) if order == 1 else abs(x) ** order).sum(axis=-1)
    return total if order == 1 else total ** (1 / lift(order))


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Array:
    """Return a norm of vectors or of matrices, as `np.linalg.norm` chooses it."""
    x = real_array(x)
    axes = tuple(range(x.ndim)) if axis is None else tuple(np.atleast_1d(axis))
    last = np.moveaxis(x, axes, range(-len(axes), 0))
    if ord is None:
        result = each(sqrt, (x * x).sum(axis=axes))
    elif len(axes) == 2:
        result = _stacked(lambda a: _matrix_norm(a, ord))(last)
    else:
        result = _vector_norm(last, ord)
    return np.expand_dims(result, axes) if keepdims else result


def _condition(x: Any, p: Any = 2) -> Array:
    if p is None or p == 2:
        return norm(x, 2, (-2, -1)) / norm(x, -2, (-2, -1))
    return norm(x, p, (-2, -1)) * norm(inverse(x), p, (-2, -1))


MATRICES: Counterparts = [
    ((np.linalg.solve,), solve),
    ((np.linalg.inv,), inverse),
    ((np.linalg.slogdet,), _log_determinant),
    ((np.linalg.pinv,), pseudo_inverse),
    ((np.linalg.lstsq,), least_squares),
    ((np.linalg.matrix_rank,), _stacked(lambda a: np.intp(0) + arithmetic.rank(np.atleast_2d(a)))),
    ((np.linalg.matrix_power,), _matrix_power),
    ((np.linalg.cholesky,), cholesky),
    ((np.linalg.eigvalsh,), eigenvalues),
    ((np.linalg.svdvals,), singular_values),
    ((np.linalg.svd,), _svd),
    ((np.linalg.norm,), norm),
    ((np.linalg.cond,), _condition),
]
