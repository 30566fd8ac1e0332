"""`isclose` and its kin, where the answer does not depend on the tolerance.

Numbers that are equal are close, and numbers beyond the tolerance are not. In between, the code
and the lemma that it stands for disagree, and the case is left undecided.
"""

import math
from typing import Any

import numpy as np

from instances.arithmetic import Array, Exact, entrywise, larger, lift
from instances.errors import Undecided, Unresolved
from verify.engine.evaluating.exact_copy.elementary import Counterparts
from verify.engine.evaluating.exact_copy.spectra import Complex

_AGREEMENT = Exact(2) ** -100
_TENTH = Exact("1/10")


def _is_close(x: Any, y: Any, tolerance: Any) -> bool:
    try:
        if x == y:
            return True
    except Unresolved:
        if abs(x - y) < _AGREEMENT * larger(1, abs(y)):
            return True
        raise
    if isinstance(x, float) or isinstance(y, float) or abs(x - y) > tolerance(x, y):
        return False
    raise Undecided("isclose and allclose meet numbers that are close but unequal; compare with ==")


def _isclose(a: Any, b: Any, rtol: Any = _TENTH**5, atol: Any = _TENTH**8) -> Array:
    def one(x: Any, y: Any) -> bool:
        if isinstance(x, Complex):  # it is as far from y as this real number is
            x = y + abs(x - y)
        return _is_close(lift(x), y, lambda x, y: atol + rtol * abs(y))

    return np.asarray(entrywise(one, a, lift(b)), dtype=bool)[()]


def _scalars(a: Any, b: Any, *, rel_tol: Any = _TENTH**9, abs_tol: Any = 0) -> bool:
    def tolerance(x: Any, y: Any) -> Any:
        return larger(abs_tol, rel_tol * larger(abs(x), abs(y)))

    return _is_close(lift(a), lift(b), tolerance)


def assert_allclose(actual: Any, desired: Any, rtol: Any = _TENTH**7, atol: Any = 0) -> None:
    """Raise as `numpy.testing.assert_allclose` does, on exact numbers."""
    if not np.all(_isclose(actual, desired, rtol, atol)):
        raise AssertionError("Not equal to tolerance")


CLOSENESS: Counterparts = [
    ((np.isclose,), _isclose),
    ((np.allclose,), lambda *args, **kwargs: bool(np.all(_isclose(*args, **kwargs)))),
    ((math.isclose,), _scalars),
]
