"""A convex program as affine forms in its unknowns: rows, and cones of two kinds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from instances.arithmetic import Array, Exact
from instances.arithmetic.programs import Optimum, minimise

Number: TypeAlias = Any
"""An exact number, or a traced one."""

_ZERO = Exact(0)


@dataclass(frozen=True, eq=False)
class Form:
    """A constant, plus a coefficient times each of some unknowns."""

    constant: Number = _ZERO
    terms: Mapping[int, Number] = field(default_factory=dict)

    def __add__(self, other: Form) -> Form:
        shared = {k: x + self.terms[k] for k, x in other.terms.items() if k in self.terms}
        constants = [x for x in (self.constant, other.constant) if x is not _ZERO] or [_ZERO]
        return Form(sum(constants[1:], constants[0]), {**self.terms, **other.terms, **shared})

    def times(self, factor: Number) -> Form:
        constant = self.constant if self.constant is _ZERO else self.constant * factor
        return Form(constant, {k: x * factor for k, x in self.terms.items()})

    def __neg__(self) -> Form:
        return self.times(-1)

    def __sub__(self, other: Form) -> Form:
        return self + -other

    def __mul__(self, other: Form) -> Form:
        """Multiply two forms. One is a constant, since cvxpy has found the program convex."""
        assert not (self.terms and other.terms)
        return self.times(other.constant) if self.terms else other.times(self.constant)


ONE = Form(Exact(1))


def total(forms: Iterable[Form]) -> Form:
    """Return the sum of the forms."""
    return sum(forms, Form())


class Cone(NamedTuple):
    """y f(x / y) <= t with y >= 0, where f(r) is r^2 or r log r."""

    kind: Literal["square", "entropy"]
    x: Form
    y: Form
    t: Form


@dataclass
class Conic:
    """A program as it is built: forms that are at most zero, forms that are zero, and cones."""

    unknowns: int = 0
    nonpositive: list[Form] = field(default_factory=list)
    zero: list[Form] = field(default_factory=list)
    cones: list[Cone] = field(default_factory=list)

    def unknown(self) -> Form:
        self.unknowns += 1
        return Form(terms={self.unknowns - 1: Exact(1)})

    def above(self, forms: Iterable[Form]) -> Form:
        """Return a new unknown that is at least each of the forms."""
        bound = self.unknown()
        self.nonpositive += [form - bound for form in forms]
        return bound

    def above_cone(self, kind: Literal["square", "entropy"], x: Form, y: Form) -> Form:
        self.cones.append(cone := Cone(kind, x, y, self.unknown()))
        return cone.t

    def as_arrays(self, forms: list[Form]) -> tuple[Array, Array]:
        """Return the coefficients of some forms, a row for each, and their constants."""
        table = np.full((len(forms), self.unknowns + 1), _ZERO)
        for row, form in zip(table, forms, strict=True):
            for k, x in (*form.terms.items(), (-1, form.constant)):
                row[k] = x
        return table[:, :-1], table[:, -1]

    def least(self, objective: Form) -> Optimum:
        """Minimise a form, less its constant, subject to the rows alone."""
        (A_ub, b_ub), (A_eq, b_eq) = self.as_arrays(self.nonpositive), self.as_arrays(self.zero)
        cost = self.as_arrays([objective])[0][0]
        return minimise(cost, A_ub=A_ub, b_ub=-b_ub, A_eq=A_eq, b_eq=-b_eq, bounds=(None, None))
