"""Exact counterparts of eigenvalues, eigenvectors and functions of a matrix.

Their order, their signs and the basis of an eigenspace are a matter of choice. NumPy's choice is
followed: its floats pick among the exact answers, and never enter them.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np
from flint import arb_mat, fmpq_mat

from instances import arithmetic
from instances.arithmetic import Array, Exact, entrywise, lift, to_exact, to_float
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.elementary import Counterparts
from verify.engine.evaluating.exact_copy.reals import real_array
from verify.engine.graph.operations.entrywise import sqrt
from verify.engine.graph.poles import each


class _Spectrum(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class Unusable:
    """An entry that may be carried around, and not computed with."""

    reason = "only the eigenvector of a simple real eigenvalue is exact; use solve or eigh"

    def _refuse(self, *_: Any) -> Any:
        raise Undecided(self.reason)

    def __repr__(self) -> str:
        return "an eigenvector of a repeated or complex eigenvalue"

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __abs__ = _refuse
    __truediv__ = __rtruediv__ = __pow__ = __bool__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _refuse


@dataclass(eq=False, repr=False)
class Complex(Unusable):
    real: Exact
    imag: Exact
    reason = "of a complex eigenvalue, only abs, real and imag are exact"

    def __repr__(self) -> str:
        return "a complex eigenvalue"

    def __abs__(self) -> Any:
        return sqrt(self.real**2 + self.imag**2)


def real_part(x: Any) -> Array:
    if np.asarray(x).dtype != object:
        return cast(Array, np.real(x))
    if not any(isinstance(z, Complex) for z in np.ravel(x)):
        return np.asarray(x) if isinstance(x, list | tuple) else x
    return entrywise(lambda z: z.real if isinstance(z, Complex) else z, x)


def imaginary_part(x: Any) -> Array:
    def part(z: Any) -> Any:
        return z.imag if isinstance(z, Complex) else 0 * z

    if np.asarray(x).dtype != object:
        return cast(Array, np.imag(x))
    return np.asarray(entrywise(part, x), object) if type(x) is np.ndarray else entrywise(part, x)


def _square(a: Any) -> Array:
    a = real_array(a)
    if a.ndim != 2 or len(a) != len(a.T):
        raise Undecided("this function is exact on one square matrix at a time")
    return cast(Array, a)


def _characteristic(a: Array) -> Any:
    if not all(isinstance(x, Exact) and x.is_rational for x in a.flat):
        raise Undecided("the entries are irrational; for a symmetric matrix, write eigvalsh")
    return fmpq_mat(*a.shape, [x.value for x in a.flat]).charpoly()


def _roots_near(polynomial: Any, floats: Array) -> list[tuple[Any, int]]:
    """Each root with its multiplicity, in the order of the floats."""
    roots: list[tuple[complex, Any, int]] = []
    for factor, count in polynomial.factor()[1]:
        if factor.degree() == 1:
            root = Exact(-factor[0] / factor[1])
            roots += [(root.approximate(), root, count)] * count
            continue
        for z, _ in factor.complex_roots():  # a real root has an imaginary part of exactly 0
            number = Exact(z.real) if z.imag == 0 else Complex(Exact(z.real), Exact(z.imag))
            roots += [(complex(z.mid()), number, count)] * count
    return [roots.pop(np.argmin([abs(near - x) for near, *_ in roots]))[1:] for x in floats]


def _entries(numbers: list[Any]) -> Array:
    return np.fromiter(numbers, dtype=object, count=len(numbers))


def general_eigenvalues(a: Any) -> Array:
    a = _square(a)
    return _entries([x for x, _ in _roots_near(_characteristic(a), np.linalg.eigvals(to_float(a)))])


def _unit(v: Array) -> Array:
    return v / sqrt(v @ v)


def general_spectrum(a: Any) -> _Spectrum:
    a = _square(a)
    polynomial, (floats, guesses) = _characteristic(a), np.linalg.eig(to_float(a))
    roots, vectors = _roots_near(polynomial, floats), np.full(a.shape, Unusable())
    for k, (root, count) in enumerate(roots):
        if count == 1 and isinstance(root, Exact):
            # By Cayley-Hamilton, the polynomial divided by x - root maps onto the eigenvector.
            guess = to_exact(guesses[:, k].real)
            v, coefficient = 0 * guess, Exact(0)
            for term in polynomial.coeffs()[:0:-1]:
                coefficient = coefficient * root + Exact(term)
                v = a @ v + coefficient * guess
            vectors[:, k] = _unit(v) * (v @ guess).sign()
    return _Spectrum(_entries([root for root, _ in roots]), vectors)


def _symmetric_vectors(a: Array, values: Array) -> Array:
    """NumPy's vectors, projected on their eigenspaces and made orthonormal there."""
    columns: list[Array] = []
    for value, guess in zip(values, np.linalg.eigh(to_float(a))[1].T, strict=True):
        v = to_exact(guess)
        for other in values[values != value]:
            v = (a @ v - other * v) / (value - other)
        for other, column in zip(values, columns, strict=False):
            v = v - (column @ v) * column if other == value else v
        columns.append(_unit(v))
    return np.transpose(columns)


def symmetric_spectrum(a: Any, UPLO: str = "L") -> _Spectrum:
    a = _square(a) if UPLO.upper() == "L" else _square(a).T
    a = np.where(np.tri(len(a), dtype=bool), a, a.T)
    values = arithmetic.symmetric_eigenvalues(a)
    try:
        return _Spectrum(values, _symmetric_vectors(a, values))
    except Undecided:  # the eigenvalues are too close to order, and may be all that is wanted
        return _Spectrum(values, np.full(a.shape, Unusable()))


def square_root(a: Any) -> Array:
    a = _square(a)
    if not (a == a.T).all():
        raise Undecided("sqrtm is exact only on a symmetric matrix")
    values, vectors = symmetric_spectrum(a)
    return cast(Array, vectors * each(sqrt, values) @ vectors.T)


def exponential(a: Any) -> Array:
    a = _square(a)
    entries = arb_mat(*a.shape, [x.value for x in a.flat]).exp().entries()
    return lift(_entries([Exact(x) for x in entries])).reshape(a.shape)


SPECTRA: Counterparts = [
    ((np.linalg.eigvals,), general_eigenvalues),
    ((np.linalg.eig,), general_spectrum),
    ((np.linalg.eigh,), symmetric_spectrum),
    ((np.real,), real_part),
    ((np.imag,), imaginary_part),
]
