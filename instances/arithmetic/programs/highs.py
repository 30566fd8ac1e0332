"""Linear programs in floats, by HiGHS. For exact ones it only proposes where to start."""

import functools
import os
from typing import TYPE_CHECKING

import numpy as np

from instances.arithmetic.conversion import Array
from instances.arithmetic.programs.form import Program, Status

if TYPE_CHECKING:
    from highspy import Highs

_STATUSES = {
    "kOptimal": Status.OPTIMAL,
    "kInfeasible": Status.INFEASIBLE,
    "kUnbounded": Status.UNBOUNDED,
}
_OPTIONS: dict[str, bool | str | float] = {
    "output_flag": False,
    "presolve": "off",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}


@functools.cache
def _solver(process: int) -> "Highs":
    from highspy import Highs  # few claims need it

    solver = Highs()  # type: ignore[no-untyped-call]
    for name, value in _OPTIONS.items():
        solver.setOptionValue(name, value)
    return solver


def _run(program: Program) -> "Highs | None":
    """Return the solver after its run, or None if it refuses the numbers."""
    cost, matrix, lows, highs = program
    (m, n), solver = matrix.shape, _solver(os.getpid())
    has_ends = (lows == lows).all() and (highs == highs).all()  # they may be infinite, but not NaN
    if not (np.isfinite(cost.sum() + matrix.sum()) and has_ends):
        return None
    starts, places = np.arange(m, dtype=np.int32) * n, np.arange(m * n, dtype=np.int32) % n
    by_rows, least, continuous = 2, 1, np.zeros(n, np.int32)
    passed = solver.passModel(
        *(n, m, m * n, by_rows, least, 0.0, cost, lows[:n], highs[:n], lows[n:], highs[n:]),
        *(starts, places, matrix.ravel(), continuous),
    )
    if passed.name == "kError":
        return None
    solver.run()
    return solver


def in_floats(program: Program) -> Array:
    """Return the status, x, and the multipliers, end to end. NaN stands for what there is not."""
    m, n = program.matrix.shape
    solver = _run(program)
    status = _STATUSES.get(solver.getModelStatus().name if solver else "", Status.FAILED)
    if solver is None or status is not Status.OPTIMAL:
        return np.array([status, *[np.nan] * (2 * n + m)])
    found = solver.getSolution()
    return np.array([status, *found.col_value, *found.col_dual, *found.row_dual])


def proposed_basis(program: Program) -> tuple[list[int], set[int]] | None:
    """Return the quantities that HiGHS ends with in its basis, and those at their upper bounds."""
    if (solver := _run(program)) is None or not (basis := solver.getBasis()).valid:
        return None
    places = [status.name for status in (*basis.col_status, *basis.row_status)]
    upper = {j for j, place in enumerate(places) if place == "kUpper"}
    return [j for j, place in enumerate(places) if place == "kBasic"], upper
