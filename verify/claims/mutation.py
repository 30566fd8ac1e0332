"""A claim with one change to its source, or with one hypothesis of a helper's left out."""

import ast
import copy
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any, TypeAlias

Place: TypeAlias = tuple[str, int]
"""A file and a line."""

_MACHINERY = ("verify.claims", "verify.engine")
_waived = ContextVar[Place | None]("the hypothesis that is left out", default=None)


@dataclass(frozen=True, eq=False)
class Mutation:
    """One change to a claim: a new definition, or the place of a hypothesis to leave out."""

    definition: ast.FunctionDef | None = None
    """The claim's function as it is changed, with the lines that it has in its file."""
    waived: Place | None = None

    def applied(
        self,
        function: Callable[..., Any],
        prepare: Callable[[ast.Module], ast.Module] = lambda x: x,
    ) -> Callable[..., Any]:
        """Return the changed function, with the variables of this one or of its copy."""
        if self.definition is None:
            return function
        module = prepare(ast.Module([copy.deepcopy(self.definition)], []))
        compiled = compile(module, function.__code__.co_filename, "exec", dont_inherit=True)
        code = next(x for x in compiled.co_consts if isinstance(x, CodeType))
        changed = FunctionType(code, function.__globals__, function.__name__, function.__defaults__)
        changed.__kwdefaults__ = function.__kwdefaults__
        return changed


@contextmanager
def waiving(mutation: Mutation | None) -> Iterator[None]:
    """Inside, `assume` does nothing at the place that the mutation waives."""
    token = _waived.set(mutation.waived if mutation else None)
    try:
        yield
    finally:
        _waived.reset(token)


def place_of_caller() -> Place | None:
    """Return the innermost line that is running outside of rlverify's own machinery."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith(_MACHINERY):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else None


def is_waived() -> bool:
    """Say whether the hypothesis that is being stated is the one left out."""
    return (waived := _waived.get()) is not None and waived == place_of_caller()
