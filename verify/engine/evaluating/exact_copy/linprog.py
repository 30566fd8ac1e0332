"""The exact counterpart of `scipy.optimize.linprog`, with the fields of its result."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from instances.arithmetic import Array, Entries, lift, maximum, minimum
from instances.arithmetic.programs import Optimum, Status, minimise
from instances.arithmetic.undefined import Undefined
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.reals import as_python, real_array
from verify.engine.graph.traced import Traced, holds_symbols

_LIMITS = ("maxiter", "time_limit")


class _Fields:
    """Reads its fields by attribute or by key, and works each out when it is first read."""

    def __init__(self, **fields: Callable[[], object]) -> None:
        self._fields = {name: functools.cache(field) for name, field in fields.items()}

    def __getattr__(self, name: str) -> object:
        if name[0] == "_":
            raise AttributeError(name)
        if name not in self._fields:
            raise Undecided(f"the {name} of linprog's result depends on its solver")
        return self._fields[name]()

    __getitem__ = __getattr__


def linprog(
    c: Entries,
    A_ub: Entries | None = None,
    b_ub: Entries | None = None,
    A_eq: Entries | None = None,
    b_eq: Entries | None = None,
    bounds: object = (0, None),
    method: str = "highs",
    options: Mapping[str, object] | None = None,
    x0: object = None,
    integrality: Entries | None = None,
) -> _Fields:
    """Solve the program exactly, whatever the method, and return a result like SciPy's."""
    if integrality is not None and np.asarray(integrality).any():
        raise Undecided("an integer program is not exact; take the best of itertools.product")
    if any(name in (options or {}) for name in _LIMITS):
        raise Undecided("a solver that is stopped early has no exact answer; leave out its limit")
    given = {"A_ub": A_ub, "b_ub": b_ub, "A_eq": A_eq, "b_eq": b_eq}
    tables = {name: real_array(x) for name, x in given.items() if x is not None}
    found = minimise(real_array(c), **tables, bounds=bounds)
    return _result(found, np.size(tables.get("b_ub", ())))


def _result(found: Optimum, inequalities: int) -> _Fields:
    (cost, matrix, lows, highs), status = found.program, found.status
    n, is_traced = len(cost), isinstance(status, Traced)
    below, equal = slice(n, n + inequalities), slice(n + inequalities, None)

    def if_solved(field: Callable[[], object]) -> Callable[[], object]:
        return field if is_traced or status is Status.OPTIMAL else lambda: None

    def room(rows: slice) -> Array:
        of_matrix = slice(rows.start - n, rows.stop and rows.stop - n)
        return lift(highs[rows] - (matrix @ found.x)[of_matrix])

    def on_bound(side: Callable[..., Array], other_ends: Array) -> Array:
        """A multiplier belongs to the lower bound if it is positive, and else to the upper."""
        rates = found.multipliers[:n]
        if holds_symbols(rates):
            return side(rates, 0)
        pairs = zip(rates, other_ends, strict=True)
        return np.array([x if _is_whole(x, end) else side(x, 0) for x, end in pairs])

    def part(
        residual: Callable[[], object], marginals: Callable[[], object]
    ) -> Callable[[], object]:
        return lambda: _Fields(residual=if_solved(residual), marginals=if_solved(marginals))

    return _Fields(
        status=lambda: status if is_traced else int(status),
        success=lambda: status == 0,
        message=lambda: "",
        fun=if_solved(lambda: as_python(found.value)),
        x=if_solved(lambda: found.x.copy()),
        slack=if_solved(lambda: room(below)),
        con=if_solved(lambda: room(equal)),
        ineqlin=part(lambda: room(below), lambda: found.inequality_duals.copy()),
        eqlin=part(lambda: room(equal), lambda: found.equality_duals.copy()),
        lower=part(lambda: found.x - lows[:n], lambda: on_bound(maximum, highs[:n])),
        upper=part(lambda: highs[:n] - found.x, lambda: on_bound(minimum, lows[:n])),
    )


def _is_whole(rate: Any, other_end: Any) -> bool:
    """Say whether a multiplier that has several values belongs to one bound at all of them."""
    return isinstance(rate, Undefined) and abs(other_end) == math.inf
