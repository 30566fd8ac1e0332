"""Watching a claim run on a witness, for its hypotheses and its intermediate values."""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from instances.arithmetic import Exact
from instances.domains.text import write_numbers
from verify.claims import Comparison
from verify.claims.comparisons import OBSERVER
from verify.claims.results import Hypothesis
from verify.engine.exact_copy.loading import Literals, rewritten
from verify.engine.exact_copy.marks import is_rewritten
from verify.engine.exact_copy.sources import source_of

_MOST = 12
"""Hypotheses, and values that the claim did not name itself."""
_MOST_ENTRIES = 36
_MACHINERY = ("verify.engine", "verify.claims")
_SYMBOLS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}


class Watcher:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._code = function.__code__
        self._frame: FrameType | None = None
        self._assumed: list[tuple[str, int, dict[str, Any], dict[str, Any]]] = []

    def notice(self, *, assumed: bool) -> None:
        frame = inspect.currentframe()
        while frame and frame.f_globals.get("__name__", "").startswith(_MACHINERY):
            frame = frame.f_back
        if assumed and frame and len(self._assumed) < _MOST:
            local = {k: x.copy() if type(x) is np.ndarray else x for k, x in frame.f_locals.items()}
            self._assumed.append((frame.f_code.co_filename, frame.f_lineno, frame.f_globals, local))
        while frame and frame.f_code is not self._code:
            frame = frame.f_back
        self._frame = frame or self._frame

    def values(self, comparison: Comparison) -> dict[str, Any]:
        """Those that the comparison names; or else the claim's own numeric variables."""
        if comparison.shown or self._frame is None:
            return dict(comparison.shown)
        inputs = self._code.co_varnames[: self._code.co_argcount + self._code.co_kwonlyargcount]
        variables = self._frame.f_locals.items()
        numeric = [(k, x) for k, x in variables if k not in inputs and k[0] != "_" and _is_small(x)]
        return dict(numeric[:_MOST])

    def hypotheses(self) -> list[Hypothesis]:
        found = [h for call in self._assumed for h in _hypotheses_at(*call)]
        return [h for position, h in enumerate(found) if h not in found[:position]]


@contextmanager
def watching(function: Callable[..., Any]) -> Iterator[Watcher]:
    watcher = Watcher(function)
    token = OBSERVER.set(watcher.notice)
    try:
        yield watcher
    finally:
        OBSERVER.reset(token)


def _is_small(x: Any) -> bool:
    """A few exact numbers. Integers are left out, since most are counters."""
    if not isinstance(x, Exact | np.ndarray | list):
        return False
    entries = x if isinstance(x, list) else np.ravel(np.asarray(x))
    if not 0 < len(entries) <= _MOST_ENTRIES:
        return False
    return all(isinstance(y, Exact | int | float) for y in entries) and any(
        isinstance(y, Exact) for y in entries
    )


def _hypotheses_at(
    file: str, line: int, variables: dict[str, Any], local: dict[str, Any]
) -> Iterator[Hypothesis]:
    source = source_of(file)

    def value_of(node: ast.expr) -> Any:
        tree = ast.parse(text := ast.unparse(node), mode="eval")
        if is_rewritten(variables):
            tree = rewritten(tree, text, Literals(tighter=False))
        # The locals are arguments, so that a comprehension sees them too.
        names = [name for name in local if name.isidentifier()]
        function = ast.parse(f"lambda {', '.join(names)}: 0", mode="eval")
        assert isinstance(function.body, ast.Lambda)
        function.body.body = tree.body
        return write_numbers(
            eval(compile(function, file, "eval"), variables)(*map(local.get, names))
        )

    calls = [
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
        and node.args
        and node.lineno <= line <= (node.end_lineno or 0)
        if ast.unparse(node.func).endswith("assume")
    ]
    if not calls:
        yield Hypothesis(text=f"the hypothesis on line {line}")
    for condition in (part for call in calls for part in _conjuncts(call.args[0])):
        checked = []
        if isinstance(condition, ast.Compare) and all(type(op) in _SYMBOLS for op in condition.ops):
            checked = [value_of(condition.left)]
            for relation, side in zip(condition.ops, condition.comparators, strict=True):
                checked += [_SYMBOLS[type(relation)], value_of(side)]
        yield Hypothesis(text=ast.unparse(condition), checked=checked)


def _conjuncts(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BoolOp(op=ast.And(), values=parts):
            return [conjunct for part in parts for conjunct in _conjuncts(part)]
        case ast.BinOp(op=ast.BitAnd(), left=left, right=right):
            return [*_conjuncts(left), *_conjuncts(right)]
    return [node]
