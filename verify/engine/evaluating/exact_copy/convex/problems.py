"""Solving one of cvxpy's problems exactly, and reading its values and duals afterwards."""

import functools
import math
from collections.abc import Callable

import numpy as np

from instances.arithmetic import Array
from instances.arithmetic.programs import Optimum, Status
from instances.arithmetic.solving import solvers
from instances.arithmetic.tape import refuse
from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.convex.enclosing import enclosed
from verify.engine.evaluating.exact_copy.convex.forms import Conic, Form
from verify.engine.evaluating.exact_copy.convex.reading import (
    Expression,
    Reader,
    constants,
    numbers_of,
)
from verify.engine.graph.recording import APPROXIMATE, current, is_recording
from verify.engine.graph.traced import Traced, as_traced, holds_symbols

ANSWER, STATUS, BOUNDS = "_exact_answer", "_exact_status", "_exact_bounds"
"""The attributes in which a solved object keeps the functions that give its value and its status,
and a variable its bounds."""
_SIGNS = {"nonneg": -1, "pos": -1, "nonpos": 1, "neg": 1}
_ROWS = {"Inequality": 1, "NonPos": 1, "NonNeg": -1, "Equality": 0, "Zero": 0}


def solve(problem: Expression, *_: object, **__: object) -> object:
    """Return the optimal value. Whichever solver is asked for, the answer is the exact one."""
    if not problem.is_dcp():
        refuse("cvxpy does not find the problem convex")
    program, unknowns = Conic(), dict[int, Array]()

    def variable(x: Expression) -> Array:
        unknowns[x.id] = _unknowns(program, x)
        return unknowns[x.id]

    read, sense = Reader(program, variable), 1 if problem.objective.NAME == "minimize" else -1
    objective = read(problem.objective.expr).item().times(sense)
    places = [_stated(program, read, constraint) for constraint in problem.constraints]
    if program.cones and is_recording():
        refuse("it solves a convex program that is not linear")
    found = None if program.cones else program.least(objective)
    status, least = enclosed(program, objective) if found is None else (found.status, None)
    worst = sense * math.inf
    if isinstance(status, Traced):
        current().asked_for.add(APPROXIMATE)
    if isinstance(status, Traced) or status is Status.OPTIMAL:
        value = sense * ((least if found is None else found.value) + objective.constant)
    else:
        value = worst if status is Status.INFEASIBLE else -worst
    if isinstance(status, Traced):
        value = np.where(status == 2, worst, np.where(status == 3, -worst, value))

    def answer(part: Callable[[Optimum], Array], shape: tuple[int, ...]) -> object:
        if isinstance(status, Status) and status is not Status.OPTIMAL:
            return None
        if found is None:
            raise Undecided("of a convex program that is not linear, only the value is enclosed")
        return part(found).reshape(shape).copy()

    for x in problem.variables():
        columns = [next(iter(form.terms)) for form in unknowns[x.id].flat]
        setattr(x, ANSWER, functools.partial(answer, functools.partial(_picked, columns), x.shape))
    for constraint, duals in zip(problem.constraints, places, strict=True):
        setattr(constraint, ANSWER, functools.partial(answer, duals, constraint.shape))
    setattr(problem, ANSWER, lambda: value)
    setattr(problem, STATUS, lambda: _in_words(status))
    solvers().calls += 1
    return value


def _picked(columns: list[int], found: Optimum) -> Array:
    return found.x[columns]


def _in_words(status: Status | Array) -> str:
    return "optimal" if status == 0 else "unbounded" if status == 3 else "infeasible"


def _unknowns(program: Conic, variable: Expression) -> Array:
    forms = np.array([program.unknown() for _ in range(variable.size)]).reshape(variable.shape)
    for name, setting in variable.attributes.items():
        if setting in (None, False) or name == "bounds":
            continue
        if name not in _SIGNS:
            raise Undecided(f"a variable that is {name} has no exact counterpart")
        program.nonpositive += [form.times(_SIGNS[name]) for form in forms.flat]
    for sign, end in zip((-1, 1), getattr(variable, BOUNDS, (None, None)), strict=True):
        if end is not None:
            pairs = zip(forms.flat, np.broadcast_to(constants(end), forms.shape).flat, strict=True)
            finite = ((x, y) for x, y in pairs if not isinstance(y.constant, float))
            program.nonpositive += [(x - y).times(sign) for x, y in finite]
    return forms


def _stated(program: Conic, read: Reader, constraint: Expression) -> Callable[[Optimum], Array]:
    """Add a constraint's rows, and return the function that picks its duals."""
    if (kind := type(constraint).__name__) not in _ROWS:
        raise Undecided(f"a {kind} constraint has no exact counterpart")
    forms: list[Form] = list(read(constraint.expr).flat)
    rows = program.nonpositive if _ROWS[kind] else program.zero
    place = slice(len(rows), len(rows) + len(forms))
    rows += [-form for form in forms] if _ROWS[kind] < 0 else forms
    return lambda found: -(found.inequality_duals if _ROWS[kind] else found.equality_duals)[place]


def value_of(owner: Expression, name: str) -> object:
    """Return the `value`, `dual_value` or `status` of one of cvxpy's objects."""
    import cvxpy as cp

    if name == "status":
        return getattr(owner, STATUS, lambda: None)()
    if isinstance(owner, cp.Constraint) and name != "dual_value":
        raise Undecided("whether a constraint holds is a matter of tolerance; compare its sides")
    if isinstance(owner, cp.Variable | cp.Constraint | cp.Problem):
        found = getattr(owner, ANSWER, lambda: None)()
        return found[()] if name == "dual_value" and found is not None else found
    expression: Expression = getattr(owner, "expr", owner)
    if any(value_of(x, name) is None for x in expression.variables()):
        return None
    numbers = numbers_of(Reader(Conic(), lambda x: constants(value_of(x, name)))(expression))
    return as_traced(numbers) if holds_symbols(numbers) else numbers[()]
