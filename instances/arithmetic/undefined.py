"""The result of 0/0 and its like: harmless until it is looked at, as NaN is in `np.where`."""

from __future__ import annotations

import math
from typing import Any, NoReturn

import numpy as np


class UndefinedValue(ArithmeticError):
    """An undefined number decided a branch or reached a conclusion."""

    def __init__(self, cause: str, where: str) -> None:
        super().__init__(cause)
        self.where = where


class Undefined:
    """A number that is not defined. It spreads through arithmetic, and raises when compared."""

    __slots__ = ("cause", "in_floats", "where")

    def __init__(self, cause: str, where: str, in_floats: float | None) -> None:
        self.cause, self.where = cause, where
        self.in_floats = in_floats
        """The NaN or infinity that NumPy holds here, or None if that is not known."""

    def _spread(self, other: Any = None) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        stays_nan = self.in_floats is not None and math.isnan(self.in_floats)
        return self if stays_nan else Undefined(self.cause, self.where, None)

    def refuse(self, *_: Any) -> NoReturn:
        raise UndefinedValue(self.cause, self.where)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = _spread
    __truediv__ = __rtruediv__ = __neg__ = __pos__ = __abs__ = _spread
    sqrt = exp = log = conjugate = _spread
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = __hash__ = refuse
    __bool__ = __float__ = __int__ = __floor__ = __ceil__ = __round__ = refuse
    value = property(refuse)

    def __str__(self) -> str:
        return "undefined"
