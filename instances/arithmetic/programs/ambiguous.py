"""A number that differs between the optima of a program, and so may decide nothing.

It is an affine function on the set of optima. Sums and multiples keep that form, so that whatever
is the same at every optimum, as the cost of x is, comes out as a plain number again.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any, NoReturn

import numpy as np

from instances.arithmetic.exact import Exact
from instances.arithmetic.undefined import Undefined
from instances.errors import Undecided

_NUMBERS = (Exact, int, np.integer, np.bool_)


class Ambiguity(Undecided):
    """A number that depends on the solver's choice decided a branch or reached a conclusion."""

    def __init__(self) -> None:
        super().__init__("a linear program has several optima, and the solver's choice matters")


def affine(base: Exact, slopes: Mapping[Hashable, Exact]) -> Exact | Ambiguous:
    """Return base plus each slope times its coordinate on the set of optima."""
    kept = {key: x for key, x in slopes.items() if not x.is_rational or x}
    return Ambiguous(base, kept) if kept else base


class Ambiguous(Undefined):
    """A base plus slopes on the set of optima; without slopes, a function that is not affine."""

    __slots__ = ("base", "slopes")

    def __init__(self, base: Exact, slopes: Mapping[Hashable, Exact]) -> None:
        super().__init__("it depends on the solver's choice", "", None)
        self.base, self.slopes = base, slopes

    def _spread(self, other: Any = None) -> Any:
        return NotImplemented if isinstance(other, np.ndarray) else Ambiguous(self.base, {})

    def __add__(self, other: Any = None) -> Any:
        if self.slopes and isinstance(other, _NUMBERS):
            return Ambiguous(self.base + other, self.slopes)
        if not (self.slopes and isinstance(other, Ambiguous) and other.slopes):
            return self._spread(other)
        sums = {key: x + self.slopes.get(key, 0) for key, x in other.slopes.items()}
        return affine(self.base + other.base, {**self.slopes, **sums})

    def __mul__(self, other: Any = None) -> Any:
        if not (self.slopes and isinstance(other, _NUMBERS)):
            return self._spread(other)
        return affine(self.base * other, {key: x * other for key, x in self.slopes.items()})

    def __neg__(self, other: Any = None) -> Any:
        return self * -1

    def __sub__(self, other: Any = None) -> Any:
        if isinstance(other, (*_NUMBERS, Ambiguous)):
            return self + -1 * other
        return self._spread(other)

    def __rsub__(self, other: Any = None) -> Any:
        return -self + other

    def __truediv__(self, other: Any = None) -> Any:
        return self * (Exact(1) / other) if isinstance(other, _NUMBERS) else self._spread(other)

    def refuse(self, *_: Any) -> NoReturn:
        raise Ambiguity

    __radd__, __rmul__ = __add__, __mul__  # type: ignore[assignment]
    __pow__ = __rpow__ = __rtruediv__ = __pos__ = __abs__ = sqrt = exp = log = conjugate = _spread
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __hash__ = refuse
    __bool__ = __float__ = __int__ = __floor__ = __ceil__ = __round__ = refuse
    value = is_rational = property(refuse)

    def __str__(self) -> str:
        return "not unique"
