"""Watching a claim run on a witness, for its hypotheses and its intermediate values."""

import ast
import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from instances.arithmetic import Exact
from instances.domains.text import write_numbers
from verify.claims import Comparison
from verify.claims.comparisons import OBSERVER
from verify.claims.results import Hypothesis
from verify.engine.evaluating.exact_copy.rewriting import rewritten
from verify.engine.evaluating.exact_copy.sources import source_of
from verify.engine.loading.marks import is_rewritten

_MOST = 12
"""Hypotheses, and values that the claim did not name itself."""
_MOST_ENTRIES = 36
_MACHINERY = ("verify.engine", "verify.claims")
_SYMBOLS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class _Conclusion(NamedTuple):
    """The claim's variables as they stood when it made a comparison."""

    lhs: object
    rhs: object
    line: int
    variables: dict[str, Any]


class Watcher:
    """Keeps a claim's variables as they stand at each hypothesis and each comparison."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._code = function.__code__
        self._concluded: list[_Conclusion] = []
        self._assumed: list[tuple[str, int, dict[str, Any], dict[str, Any]]] = []

    def notice(self, *, assumed: bool) -> None:
        frame = inspect.currentframe()
        caller = frame.f_back.f_locals if frame and frame.f_back else {}  # it holds the sides
        while frame and frame.f_globals.get("__name__", "").startswith(_MACHINERY):
            frame = frame.f_back
        if assumed and frame and len(self._assumed) < _MOST:
            place = frame.f_code.co_filename, frame.f_lineno
            self._assumed.append((*place, frame.f_globals, _snapshot(frame.f_locals.items())))
        while frame and frame.f_code is not self._code:
            frame = frame.f_back
        if frame and not assumed:
            small = _snapshot(item for item in frame.f_locals.items() if _is_small(item[1]))
            self._concluded.append(_Conclusion(caller["lhs"], caller["rhs"], frame.f_lineno, small))

    def values(self, comparison: Comparison, inputs: Collection[str]) -> dict[str, Any]:
        """Return the values that a comparison names, or else the claim's own numeric variables.

        Inputs are left out, and so are the counters of loops that had ended.
        """
        made = [c for c in self._concluded if c.lhs is comparison.lhs and c.rhs is comparison.rhs]
        if comparison.shown or not made:
            return dict(comparison.shown)
        code, conclusion = self._code, made[0]
        arguments = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        built = {name.partition(".")[0] for name in inputs}  # a matrix says more than its root
        hidden = {*inputs, *set(arguments) - built, *_spent_counters(code, conclusion.line)}
        kept = [(k, x) for k, x in conclusion.variables.items() if k not in hidden and k[0] != "_"]
        return dict(kept[:_MOST])

    def hypotheses(self) -> list[Hypothesis]:
        found = [h for call in self._assumed for h in _hypotheses_at(*call)]
        return [h for position, h in enumerate(found) if h not in found[:position]]


@contextmanager
def watching(function: Callable[..., Any]) -> Iterator[Watcher]:
    """Yield a watcher that hears every `assume` and comparison made inside the block."""
    watcher = Watcher(function)
    token = OBSERVER.set(watcher.notice)
    try:
        yield watcher
    finally:
        OBSERVER.reset(token)


def written(value: Any) -> Any:
    """Write as text whatever a claim shows, even a tuple of arrays of different shapes."""
    if isinstance(value, list | tuple):
        return [written(part) for part in value]
    if isinstance(value, dict):
        return ", ".join(f"{key}: {part}" for key, part in value.items())
    return write_numbers(Exact(value) if type(value) is int else value)  # which may be too long


def _snapshot(variables: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: x.copy() if isinstance(x, np.ndarray | list) else x for name, x in variables}


def _is_small(x: object) -> bool:
    """A number, or a table or list of a few."""
    if isinstance(x, np.ndarray):
        return 0 < x.size <= _MOST_ENTRIES and all(map(_is_small, x.flat))
    if isinstance(x, list):
        are_few = 0 < len(x) <= _MOST_ENTRIES and not any(isinstance(y, list) for y in x)
        return are_few and all(map(_is_small, x)) and sum(map(np.size, x)) <= _MOST_ENTRIES
    return isinstance(x, Exact | int | float | np.integer | np.bool_)


@functools.lru_cache(maxsize=4)
def _loops_and_calls(source: str) -> list[ast.AST]:
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.For | ast.Call)]


def _spent_counters(code: CodeType, line: int) -> set[str]:
    """The targets of a function's `for` loops, but for the loops that a line lies in."""
    last = max(end or 0 for _, _, end in code.co_lines())
    spent: set[str] = set()
    running: set[str] = set()
    for loop in _loops_and_calls(source_of(code.co_filename)):
        if isinstance(loop, ast.For) and code.co_firstlineno <= loop.lineno <= last:
            names = running if loop.lineno <= line <= (loop.end_lineno or 0) else spent
            names.update(node.id for node in ast.walk(loop.target) if isinstance(node, ast.Name))
    return spent - running


def _hypotheses_at(
    file: str, line: int, variables: dict[str, Any], local: dict[str, Any]
) -> Iterator[Hypothesis]:
    source = source_of(file)

    def value_of(node: ast.expr) -> Any:
        tree = ast.parse(text := ast.unparse(node), mode="eval")
        if is_rewritten(variables):
            tree = rewritten(tree, text)
        # The locals are arguments, so that a comprehension sees them too.
        names = [name for name in local if name.isidentifier()]
        function = ast.parse(f"lambda {', '.join(names)}: 0", mode="eval")
        assert isinstance(function.body, ast.Lambda)
        function.body.body = tree.body
        return written(eval(compile(function, file, "eval"), variables)(*map(local.get, names)))

    calls = [
        node
        for node in _loops_and_calls(source)
        if isinstance(node, ast.Call)
        and node.args
        and node.lineno <= line <= (node.end_lineno or 0)
        if ast.unparse(node.func).endswith("assume")
    ]
    if not calls:
        yield Hypothesis(text=f"the hypothesis on line {line}")
    for condition in (part for call in calls for part in conjuncts(call.args[0])):
        checked = []
        if isinstance(condition, ast.Compare) and all(type(op) in _SYMBOLS for op in condition.ops):
            checked = [value_of(condition.left)]
            for relation, side in zip(condition.ops, condition.comparators, strict=True):
                checked += [_SYMBOLS[type(relation)], value_of(side)]
        yield Hypothesis(text=ast.unparse(condition), checked=checked)


def conjuncts(node: ast.expr) -> list[ast.expr]:
    """List the conditions that one joins with `and` or `&`."""
    match node:
        case ast.BoolOp(op=ast.And(), values=parts):
            return [conjunct for part in parts for conjunct in conjuncts(part)]
        case ast.BinOp(op=ast.BitAnd(), left=left, right=right):
            return [*conjuncts(left), *conjuncts(right)]
    return [node]
