"""A claim's mutants: its own source, with one hypothesis dropped or one bound changed.

Each part of an `assume` that is joined by `and`, and each link of `a < b < c`, is dropped in turn.
One in a helper is dropped whole.

The bound is the second argument of each comparison in the claim's own function or, if that is 0,
the first. An O(.) bound skips the changes that are only a constant.
"""

import ast
import contextlib
import copy
import linecache
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from verify.claims import OpenConstantClaim
from verify.claims.comparisons import OBSERVER, Inadmissible
from verify.claims.mutation import Mutation, Place, place_of_caller
from verify.claims.over_domains import DomainClaim
from verify.claims.results import Change
from verify.engine.judging.formulas import called, definition_of, is_formula, sole_assignments
from verify.engine.judging.sharpening.edits import (
    Edit,
    edited,
    edits_of,
    of_a_whole_bound,
    value_of,
)
from verify.engine.judging.sharpening.strength import sides_at, some_cases
from verify.engine.witness.watching import conjuncts

_COMPARISONS = (
    "at_most", "at_least", "less_than", "greater_than", "equal", "fails_rarely", "minimax_at_least",
)  # fmt: skip


class Candidate(NamedTuple):
    """A change to a claim, in words and as the mutation that makes it."""

    kind: Change
    change: str
    mutation: Mutation
    names: frozenset[str] = frozenset()
    """Those that the change removes, or whose power it changes."""


class _Inlining(ast.NodeTransformer):
    """Writes out the variables that only name a part of a formula, as `bound = 2 * eps` does."""

    def __init__(self, definition: ast.FunctionDef) -> None:
        assigned = sole_assignments(definition)
        names = [x for x in ast.walk(definition) if isinstance(x, ast.Name)]
        changing = {x.id for x in names if isinstance(x.ctx, ast.Store)} - assigned.keys()
        self._formulas = {
            name: value
            for name, value in assigned.items()
            if is_formula(value) and sum(x.id == name for x in names) == 2
            if not any(isinstance(x, ast.Name) and x.id in changing for x in ast.walk(value))
        }

    def visit_Name(self, node: ast.Name) -> ast.AST:
        formula = self._formulas.pop(node.id, None)
        return node if formula is None else self.visit(copy.deepcopy(formula))


def _conclusions(definition: ast.FunctionDef) -> list[ast.Call]:
    """List the comparisons that are no steps of a proof."""
    calls = [x for x in ast.walk(definition) if isinstance(x, ast.Call)]
    steps = {part for x in calls if called(x) == "have" for part in ast.walk(x)}
    return [x for x in calls if called(x) in _COMPARISONS and len(x.args) == 2 and x not in steps]


def _names(node: ast.AST) -> list[str]:
    return [x.id for x in ast.walk(node) if isinstance(x, ast.Name)]


def _of_an_edit(definition: ast.FunctionDef, edit: Edit) -> Candidate:
    old, new = set(_names(edit.old)), set(_names(edit.new))
    names = old if edit.kind == "exponent" else old - new
    change = f"{ast.unparse(edit.old)} -> {ast.unparse(edit.new)}"
    return Candidate(edit.kind, change, Mutation(edited(definition, edit)), frozenset(names))


def _of_the_bounds(definition: ast.FunctionDef) -> Iterator[Candidate]:
    for call in _conclusions(definition):
        side = int(value_of(call.args[1]) != 0 or not is_formula(call.args[0]))
        call.args[side] = _Inlining(definition).visit(call.args[side])
        for edit in (*edits_of(call.args[side]), *of_a_whole_bound(call.args[1])):
            yield _of_an_edit(definition, edit)


def _of_own_hypotheses(definition: ast.FunctionDef) -> Iterator[Candidate]:
    for call in ast.walk(definition):
        if isinstance(call, ast.Call) and called(call) == "assume" and call.args:
            for part in conjuncts(call.args[0]):
                for kept, dropped in _links(part):
                    mutation = Mutation(edited(definition, Edit("hypothesis", part, kept)))
                    yield Candidate("hypothesis", f"without assume({dropped})", mutation)


def _links(condition: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """Yield what is left, and what is dropped: all of it, or one link of `a < b < c`."""
    if isinstance(condition, ast.Compare) and len(condition.ops) == 2:
        (middle, last), (first_op, last_op) = condition.comparators, condition.ops
        links = (
            ast.Compare(condition.left, [first_op], [middle]),
            ast.Compare(middle, [last_op], [last]),
        )
        yield from ((kept, ast.unparse(dropped)) for dropped, kept in (links, links[::-1]))
    else:
        yield ast.Constant(True), ast.unparse(condition)


def _of_other_hypotheses(
    claim: DomainClaim, own: range, rng: np.random.Generator
) -> Iterator[Candidate]:
    """Yield the hypotheses that helpers are heard to state, each with its line."""
    places: dict[Place | None, None] = {}
    token = OBSERVER.set(lambda assumed: assumed and places.setdefault(place_of_caller()))
    try:
        for case in some_cases(claim, rng, 24):
            with contextlib.suppress(Exception, Inadmissible):
                sides_at(claim, case)
    finally:
        OBSERVER.reset(token)
    for file, line in filter(None, places):
        if file != claim.function.__code__.co_filename or line not in own:
            text = linecache.getline(file, line).partition("#")[0].strip() or f"line {line}"
            yield Candidate("hypothesis", f"without {text}", Mutation(waived=(file, line)))


def candidates(claim: DomainClaim, rng: np.random.Generator) -> Iterator[Candidate]:
    """Yield every change to try, the hypotheses first. A closure's own source is not changed."""
    definition = None if claim.function.__code__.co_freevars else definition_of(claim.function)
    own = range(definition.lineno, (definition.end_lineno or 0) + 1) if definition else range(0)
    yield from _of_other_hypotheses(claim, own, rng)
    if definition is not None:
        yield from _of_own_hypotheses(definition)
        is_open = isinstance(claim, OpenConstantClaim)
        yield from (
            x
            for x in _of_the_bounds(definition)
            if not is_open or x.kind not in ("bound", "constant")
        )
