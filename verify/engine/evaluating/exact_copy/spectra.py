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
from instances.arithmetic.roots import complex_roots
from instances.arithmetic.surds import multiple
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
    """A complex eigenvalue, by its two exact parts."""

    real: Exact
    imag: Exact
    reason = "of a complex eigenvalue, only abs, real, imag, sums and multiples are exact"

    def __repr__(self) -> str:
        return "a complex eigenvalue"

    def __abs__(self) -> Any:
        return sqrt(self.real**2 + self.imag**2)

    def __add__(self, other: Any) -> Any:
        return Complex(self.real + other, self.imag) if _is_real(other) else self._refuse()

    def __mul__(self, other: Any) -> Any:
        return Complex(self.real * other, self.imag * other) if _is_real(other) else self._refuse()

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __lt__(self, other: Any) -> Any:
        """NumPy orders complex numbers by their real parts first; equal ones are unresolved."""
        real = other.real if isinstance(other, Complex) else other
        return self.real < real if self.real != real else self._refuse()

    def __gt__(self, other: Any) -> Any:
        return not self < other

    __radd__, __rmul__, __le__, __ge__ = __add__, __mul__, __lt__, __gt__


def _is_real(x: object) -> bool:
    return isinstance(x, Exact | int | np.integer)


def real_part(x: Any) -> Array:
    """Return `np.real` of exact numbers and complex eigenvalues."""
    if np.asarray(x).dtype != object:
        return cast(Array, np.real(x))
    if not any(isinstance(z, Complex) for z in np.ravel(x)):
        return np.asarray(x) if isinstance(x, list | tuple) else x
    return entrywise(lambda z: z.real if isinstance(z, Complex) else z, x)


def imaginary_part(x: Any) -> Array:
    """Return `np.imag` of exact numbers and complex eigenvalues."""

    def part(z: Any) -> Any:
        return z.imag if isinstance(z, Complex) else 0 * z

    if np.asarray(x).dtype != object:
        return cast(Array, np.imag(x))
    return np.asarray(entrywise(part, x), object) if type(x) is np.ndarray else entrywise(part, x)


def _real_if_it_is(a: Any) -> Any:
    if any(isinstance(z, Unusable) for z in np.ravel(a)):
        raise Undecided("real_if_close meets a complex number; write np.real")
    return np.asarray(a)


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
        for z in complex_roots(factor, floats):
            number = Exact(z.real) if z.imag == 0 else Complex(Exact(z.real), Exact(z.imag))
            roots += [(complex(z.mid()), number, count)] * count
    return [roots.pop(np.argmin([abs(near - x) for near, *_ in roots]))[1:] for x in floats]


def _entries(numbers: list[Any]) -> Array:
    return np.fromiter(numbers, dtype=object, count=len(numbers))


def general_eigenvalues(a: Any) -> Array:
    """Return the eigenvalues of a rational matrix, in NumPy's order."""
    a = _square(a)
    return _entries([x for x, _ in _roots_near(_characteristic(a), np.linalg.eigvals(to_float(a)))])


def _unit(v: Array) -> Array:
    unit = Exact(1) / sqrt(v @ v)
    return entrywise(lambda x: multiple(x, unit), v)


def general_spectrum(a: Any) -> _Spectrum:
    """Return the eigenvalues of a rational matrix, and the vectors of the simple real ones."""
    a = _square(a)
    floats, guesses = np.linalg.eig(to_float(a))
    roots = _roots_near(_characteristic(a), floats)
    return _Spectrum(_entries([root for root, _ in roots]), _vectors(a, roots, guesses))


def _vectors(a: Array, roots: list[tuple[Any, int]], guesses: Array) -> Array:
    polynomial, vectors = _characteristic(a), np.full(a.shape, Unusable())
    for k, (root, count) in enumerate(roots):
        if count == 1 and isinstance(root, Exact):
            # By Cayley-Hamilton, the polynomial divided by x - root maps onto the eigenvector.
            guess = to_exact(guesses[:, k].real)
            v, coefficient = 0 * guess, Exact(0)
            for term in polynomial.coeffs()[:0:-1]:
                coefficient = coefficient * root + Exact(term)
                v = a @ v + coefficient * guess
            vectors[:, k] = _unit(v) * (v @ guess).sign()
    return vectors


def left_or_right(a: Any, *, left: bool = False, right: bool = True) -> Any:
    """SciPy's `eig`, whose left eigenvectors are in the order and have the signs of its own."""
    from scipy.linalg import eig

    values, vectors = general_spectrum(a)
    if not left:
        return (values, vectors) if right else values
    floats, guesses, _ = eig(to_float(a := _square(a)), left=True)
    lefts = _vectors(a.T, _roots_near(_characteristic(a), floats), guesses)
    return (values, lefts, vectors) if right else (values, lefts)


def null_space(A: Any) -> Array:
    """Return SciPy's basis of a null space that has at most one dimension."""
    from scipy.linalg import null_space

    A = real_array(A)
    projection = np.eye(len(A.T), dtype=int) - arithmetic.pseudo_inverse(A) @ A
    if (guesses := null_space(to_float(A))).shape[1] != np.trace(projection) or len(guesses.T) > 1:
        raise Undecided("a basis of this null space is a choice; write I - pinv(A) @ A")
    return _unit(projection @ to_exact(guesses[:, 0]))[:, None] if guesses.size else lift(guesses)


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
    """Return what `eigh` does. The vectors are unusable if the eigenvalues cannot be ordered."""
    a = _square(a) if UPLO.upper() == "L" else _square(a).T
    a = np.where(np.tri(len(a), dtype=bool), a, a.T)
    values = arithmetic.symmetric_eigenvalues(a)
    try:
        return _Spectrum(values, _symmetric_vectors(a, values))
    except Undecided:  # the eigenvalues are too close to order, and may be all that is wanted
        return _Spectrum(values, np.full(a.shape, Unusable()))


def square_root(a: Any) -> Array:
    """Return the square root of a symmetric matrix."""
    a = _square(a)
    if not (a == a.T).all():
        raise Undecided("sqrtm is exact only on a symmetric matrix")
    values, vectors = symmetric_spectrum(a)
    return cast(Array, vectors * each(sqrt, values) @ vectors.T)


def exponential(a: Any) -> Array:
    """Return the exponential of a matrix, in balls."""
    a = _square(a)
    entries = arb_mat(*a.shape, [x.value for x in a.flat]).exp().entries()
    return lift(_entries([Exact(x) for x in entries])).reshape(a.shape)


SPECTRA: Counterparts = [
    ((np.linalg.eigvals,), general_eigenvalues),
    ((np.linalg.eig,), general_spectrum),
    ((np.linalg.eigh,), symmetric_spectrum),
    ((np.real,), real_part),
    ((np.imag,), imaginary_part),
    ((np.real_if_close,), _real_if_it_is),
]
