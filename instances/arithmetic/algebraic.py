"""Terms of sympy, and matrices of symbolic size, for a proof at every value and size at once.

sympy cancels x / x, so each division, root, logarithm and power leaves an `Obligation`. Whatever
is not modelled here stops the proof.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
import sympy

from instances.arithmetic.exact import Exact
from instances.arithmetic.polynomial import Polynomial
from instances.arithmetic.tape import refuse

Term: TypeAlias = Any
"""A sympy expression for a real number."""
Sign: TypeAlias = Literal["> 0", ">= 0", "!= 0", "== 0"]
Word: TypeAlias = tuple[tuple[str, bool], ...]
"""A product of matrices: the name of each, and whether it is transposed."""

_MOST_WORDS = 20_000


@dataclass(frozen=True)
class Obligation:
    """An operation is defined where all the signs of one of these alternatives hold."""

    alternatives: tuple[tuple[tuple[Term, Sign], ...], ...]

    def __str__(self) -> str:
        needs = self.alternatives[0]
        shown = [need for need in needs if not need[0].is_number] or needs
        return " and ".join(f"{term} {sign}" for term, sign in shown)


_obligations = ContextVar[list[Obligation] | None]("obligations", default=None)


@contextmanager
def obligations() -> Iterator[list[Obligation]]:
    """List what the operations inside the block need in order to be defined."""
    found: list[Obligation] = []
    token = _obligations.set(found)
    try:
        yield found
    finally:
        _obligations.reset(token)


def _oblige(*alternatives: tuple[tuple[Term, Sign], ...]) -> None:
    obligation = Obligation(alternatives)
    if (found := _obligations.get()) is not None and obligation not in found:
        found.append(obligation)


def _power(base: Term, exponent: Term) -> Term:
    if base == 0 and not exponent.is_positive:
        refuse("it divides by zero, or takes a power of zero that may")
    if not exponent.is_integer:
        _oblige(((base, ">= 0"), (exponent, "> 0")), ((base, "> 0"),))
    elif not exponent.is_nonnegative:
        _oblige(((base, "!= 0"),), ((exponent, ">= 0"),))
    return base**exponent


def _root(x: Term) -> Term:
    _oblige(((x, ">= 0"),))
    return sympy.sqrt(x)


def _logarithm(x: Term) -> Term:
    _oblige(((x, "> 0"),))
    return sympy.log(x)


def _quotient(x: Term, y: Term) -> Term:
    return x * _power(y, sympy.S.NegativeOne)


def term_of(x: Any) -> Term:
    """The term of a symbolic or a rational number."""
    if isinstance(x, AlgebraicMatrix | np.ndarray):
        refuse("an array stands where algebra needs a number")
    return x.terms if isinstance(x, Algebraic) else sympy.Rational(Exact(x).fraction())


def _number(term: Term) -> Algebraic:
    """Wrap a term whose obligations have been noted."""
    number = object.__new__(Algebraic)
    number.terms = term
    return number


def _operation(operation: Callable[[Term, Term], Term], *, reflected: bool = False) -> Any:
    def method(self: Algebraic, other: Any) -> Any:
        if isinstance(other, AlgebraicMatrix | np.ndarray):
            return NotImplemented
        left, right = (term_of(other), self.terms) if reflected else (self.terms, term_of(other))
        return _number(operation(left, right))

    return method


def _function(function: Callable[[Term], Term]) -> Any:
    return lambda self: _number(function(self.terms))


class Algebraic(Polynomial):
    """A real number in symbols. It refuses every branch, which a bare symbol would take."""

    __slots__ = ()

    def __init__(self, term: Term) -> None:
        for power in term.atoms(sympy.Pow):
            _power(*power.args)
        for logarithm in term.atoms(sympy.log):
            _logarithm(*logarithm.args)
        self.terms = term

    __add__ = __radd__ = _operation(operator.add)
    __sub__, __rsub__ = _operation(operator.sub), _operation(operator.sub, reflected=True)
    __mul__ = __rmul__ = _operation(operator.mul)
    __truediv__, __rtruediv__ = _operation(_quotient), _operation(_quotient, reflected=True)
    __pow__, __rpow__ = _operation(_power), _operation(_power, reflected=True)
    __neg__, sqrt, exp, log = map(_function, (operator.neg, _root, sympy.exp, _logarithm))

    def _refuse(self, *_: Any) -> NoReturn:
        refuse("it branches on an input, rounds one, or counts with one")

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__ = __abs__ = _refuse
    __float__ = __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = _refuse
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __hash__ = _refuse


class AlgebraicMatrix:
    """A sum of products of named matrices, with terms as coefficients.

    Nothing is assumed of the matrices, so it is zero if every coefficient is. Two axes match only
    if they are one term: NumPy would stretch an axis of length 1, and allow S for N where S = N.
    """

    __slots__ = ("axes", "words")
    __array_ufunc__ = None  # so that NumPy's scalars leave `2 * P` to this class

    def __init__(self, words: Mapping[Word, Term], axes: tuple[Term, Term]) -> None:
        self.words = {word: weight for word, weight in words.items() if weight != 0}
        self.axes = axes

    @classmethod
    def named(cls, name: str, axes: tuple[Term, Term]) -> AlgebraicMatrix:
        return cls({((name, False),): sympy.S.One}, axes)

    def __add__(self, other: Any) -> AlgebraicMatrix:
        if not isinstance(other, AlgebraicMatrix):
            if term_of(other) != 0:
                refuse("a number is broadcast over a matrix of symbolic size")
            return self
        if self.axes != other.axes:
            refuse(f"matrices of shapes {self.axes} and {other.axes} are added or compared")
        words = self.words | other.words
        return AlgebraicMatrix(
            {word: self.words.get(word, 0) + other.words.get(word, 0) for word in words}, self.axes
        )

    def __mul__(self, other: Any) -> AlgebraicMatrix:
        if isinstance(other, AlgebraicMatrix):
            refuse("matrices of symbolic size are multiplied with @, and not entry by entry")
        factor = term_of(other)
        return AlgebraicMatrix({word: factor * x for word, x in self.words.items()}, self.axes)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> AlgebraicMatrix:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> AlgebraicMatrix:
        return self * _number(_quotient(sympy.S.One, term_of(other)))

    def __matmul__(self, other: Any) -> AlgebraicMatrix:
        if not isinstance(other, AlgebraicMatrix):
            self._refuse()
        if self.axes[1] != other.axes[0]:
            refuse(f"matrices of shapes {self.axes} and {other.axes} are multiplied")
        if len(self.words) * len(other.words) > _MOST_WORDS:
            refuse("the products of matrices grew too many")
        words: dict[Word, Term] = {}
        for left, x in self.words.items():
            for right, y in other.words.items():
                words[left + right] = words.get(left + right, 0) + x * y
        return AlgebraicMatrix(words, (self.axes[0], other.axes[1]))

    @property
    def T(self) -> AlgebraicMatrix:
        words = {
            tuple((name, not transposed) for name, transposed in reversed(word)): weight
            for word, weight in self.words.items()
        }
        return AlgebraicMatrix(words, (self.axes[1], self.axes[0]))

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        refuse("a matrix of symbolic size takes only +, -, @, .T and a number's * and /")

    __array__ = __array_function__ = __len__ = __iter__ = __getitem__ = __setitem__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __bool__ = __abs__ = __hash__ = _refuse
    __pow__ = __rpow__ = __rtruediv__ = __rmatmul__ = __float__ = _refuse

    def __iadd__(self, _: Any) -> NoReturn:
        refuse("a matrix is updated in place, which its other names would see; write A = A + B")

    __isub__ = __imul__ = __itruediv__ = __imatmul__ = __iadd__

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        refuse(f"a matrix of symbolic size has no .{name}")
