"""Finding the source of code that is already running, in a file or in a notebook's cell."""

import ast
import dis
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import Any

from instances.errors import Undecided
from verify.engine.evaluating.exact_copy.rewriting import rewritten


def source_of(file: str) -> str:
    """Return the text of a file or a cell as it is now, which is empty if it cannot be read."""
    linecache.checkcache(file)
    return "".join(linecache.getlines(file))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _arithmetic_of(code: CodeType) -> list[Any]:
    """What stays the same however the statements around a function are compiled."""
    return [
        step.argrepr if step.opname == "BINARY_OP" else step.argval
        for part in _nested(code)
        for step in dis.get_instructions(part)
        if step.opname in ("BINARY_OP", "COMPARE_OP", "LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD")
        or step.opname.startswith(("LOAD_FAST", "UNARY_"))
        or isinstance(step.argval, float)
        or (step.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and isinstance(step.argval, int))
    ]


class Source:
    """One file or cell, compiled as it is and rewritten, and never executed as a whole."""

    def __init__(self, file: str) -> None:
        self._file, self._text = file, source_of(file)
        if not self._text:
            raise Undecided("its source cannot be read; define it in a file or a notebook's cell")
        self._plain = self._compile(ast.parse(self._text))
        self._exact = self._compile(rewritten(ast.parse(self._text), self._text))

    def _compile(self, tree: ast.Module) -> CodeType:
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        code: CodeType = compile(tree, self._file, "exec", flags, dont_inherit=True)
        return code

    def counterpart(self, code: CodeType) -> CodeType:
        def namesakes(module: CodeType) -> list[CodeType]:
            place = code.co_qualname, code.co_firstlineno
            return [c for c in _nested(module) if (c.co_qualname, c.co_firstlineno) == place]

        def same(plain: CodeType) -> bool:
            by_pytest = any("@pytest_ar" in part.co_names for part in _nested(code))
            return by_pytest or _arithmetic_of(plain) == _arithmetic_of(code)

        pairs = zip(namesakes(self._plain), namesakes(self._exact), strict=True)
        matches = [exact for plain, exact in pairs if same(plain)]
        if not matches:
            raise Undecided(f"the source of {code.co_name} has changed; import it again")
        if len(set(matches)) > 1:
            raise Undecided("two lambdas on one line cannot be told apart; give each its own line")
        return matches[0]

    def sole_assignment(self, name: str) -> CodeType | None:
        """The top-level statement that gives a variable its value, rewritten, if just one does."""

        def binds(statement: ast.stmt) -> bool:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                nodes = ast.walk(statement)
                return any(isinstance(n, ast.Global) and name in n.names for n in nodes)
            names = (n for n in ast.walk(statement) if isinstance(n, ast.Name))
            return any(n.id == name and isinstance(n.ctx, ast.Store) for n in names)

        found = [statement for statement in ast.parse(self._text).body if binds(statement)]
        if len(found) != 1 or not isinstance(found[0], ast.Assign | ast.AnnAssign):
            return None
        return self._compile(rewritten(ast.Module(found, []), self._text))
