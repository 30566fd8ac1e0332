"""Among many targets y, the one that a linear function fits worst in the sup norm:

    max_y min_w max_i |<c_i, w> - y_i|,    optionally with |<c_i, w>| <= 1 for every i.

The linear programs differ only in y, so each starts from the basis of the one before.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq_mat

from instances.arithmetic import Array, Exact, is_float
from instances.measures.spanner import Spanner

_ROUNDING = 1e-14
_PRIMAL_SIMPLEX = 4


@dataclass(frozen=True, eq=False)
class WorstFit:
    """The target that is fitted worst, with its residual and its best fit."""

    target: int
    residual: Any
    fit: Array
    """(m,): the best linear function for that target."""


def worst_fit(spanner: Spanner, targets: Array, *, in_ball: bool) -> WorstFit:
    """Find the worst of `targets`, (N, m), for linear functions of the spanner's m vectors."""
    if not spanner.rows:
        worst = int(np.argmax(abs(targets).max(axis=1)))
        return WorstFit(worst, abs(targets[worst]).max(), 0 * targets[worst])
    solve = _in_floats if is_float(targets) else _exactly
    return solve(spanner, targets, in_ball)


def _in_floats(spanner: Spanner, targets: Array, in_ball: bool) -> WorstFit:
    """Find the worst fit, with an LP only for targets that least squares cannot rule out."""
    design = spanner.coefficients
    fits = targets @ np.linalg.pinv(design).T @ design.T
    if in_ball:
        fits /= np.maximum(abs(fits).max(axis=1, keepdims=True), 1)
    ceilings = abs(targets - fits).max(axis=1)
    order = np.argsort(-ceilings)
    if ceilings[order[0]] <= _ROUNDING * abs(targets).max():
        return WorstFit(int(order[0]), 0.0, fits[order[0]])
    program, worst = _dual_program(design, in_ball), WorstFit(0, -1.0, fits[0])
    for index in order:
        # The program corrects the least-squares fit in units of its residual, so that the solver's
        # tolerance is relative. No correction exceeds two units.
        unit, fit = ceilings[index], fits[index]
        if unit <= max(worst.residual, 0):
            break
        missed = (targets[index] - fit) / unit
        room = np.minimum(np.concatenate([1 - fit, 1 + fit]) / unit, 4) if in_ball else []
        costs = np.concatenate([-missed, missed, room])
        program.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs)
        program.run()
        if program.getModelStatus().name != "kOptimal":  # the dual method stalls on near duplicates
            program.clearSolver()
            program.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)
            program.run()
        if program.getModelStatus().name != "kOptimal":
            raise ArithmeticError(f"the LP solver ended with {program.getModelStatus().name}")
        if (residual := -program.getObjectiveValue() * unit) > worst.residual:
            correction = design @ np.array(program.getSolution().row_dual[:-1])
            worst = WorstFit(int(index), max(residual, 0.0), fit - unit * correction)
    return worst


def _dual_program(design: Array, in_ball: bool) -> Any:
    """Weights on the residuals, which sum to 1, and on the bounds; together they cancel w."""
    from highspy import Highs

    rows = _constraints(design, in_ball)
    (count, width), right = rows.shape, np.eye(rows.shape[1])[-1]
    program: Any = Highs()  # type: ignore[no-untyped-call, unused-ignore]
    program.setOptionValue("output_flag", False)
    program.setOptionValue("presolve", "off")
    program.setOptionValue("dual_feasibility_tolerance", 1e-10)
    program.setOptionValue("primal_feasibility_tolerance", 1e-10)
    program.addVars(count, np.zeros(count), np.full(count, np.inf))
    starts, columns = count * np.arange(width), np.tile(np.arange(count), width)
    program.addRows(width, right, right, rows.size, starts, columns, rows.T.ravel())
    return program


def _constraints(design: Array, in_ball: bool) -> Array:
    """The matrix G of G (w, residual) >= (y, -y, -1, -1)."""
    signed = np.concatenate([design, -design])
    ones = 0 * signed[:, :1] + 1
    return np.block([[signed, ones], [-signed, 0 * ones]] if in_ball else [[signed, ones]])


def _exactly(spanner: Spanner, targets: Array, in_ball: bool) -> WorstFit:
    """The dual simplex method with Bland's rule, in rationals."""
    m = targets.shape[1]
    rows = [[x.value for x in row] for row in _constraints(spanner.coefficients, in_ball)]
    matrix, basis = fmpq_mat(rows), [*spanner.rows, m + spanner.rows[0]]
    worst = WorstFit(0, -1, targets[0])
    for index, target in enumerate(targets):
        right = [x.value for x in (*target, *-target)] + [-1] * (len(rows) - 2 * m)
        while True:
            inverse = fmpq_mat([rows[i] for i in basis]).inv()
            solution = inverse * fmpq_mat([[right[i]] for i in basis])
            sides = (matrix * solution).entries()
            entering = next((i for i, side in enumerate(sides) if side < right[i]), None)
            if entering is None:
                break
            pivots, prices = (fmpq_mat([rows[entering]]) * inverse).entries(), inverse.tolist()[-1]
            ratios = [(prices[j] / x, basis[j], j) for j, x in enumerate(pivots) if x > 0]
            basis[min(ratios)[2]] = entering
        if (residual := Exact(solution.entries()[-1])) > worst.residual:
            worst = WorstFit(index, residual, np.array([Exact(x) - residual for x in sides[:m]]))
    return worst
