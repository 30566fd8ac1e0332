"""One counterexample as text, LaTeX or Python."""

import re
from collections.abc import Iterator
from typing import Any

from verify.claims.results import Counterexample, StoredCounterexample

_LINE = 70
_NEGATIONS = {"<=": (">", "greater"), "==": ("≠", "different")}


def _inline(value: Any) -> str:
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list) else _number(value)


def _number(text: Any) -> str:
    """A ball, `[0.149 +/- 1e-20]`, is shown by its first digits."""
    ball = re.fullmatch(r"\[(-?\d+\.?\d*(?:e[+-]?\d+)?)? ?\+/- \S+\]", str(text))
    return f"≈{float(ball[1] or 0):.10g}" if ball else str(text)


def _rows(name: str, value: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[str, str]]:
    """A table, split along its leading axes until each part fits a line."""
    text = _inline(value)
    if isinstance(value, list) and value and isinstance(value[0], list) and len(text) > _LINE:
        for position, part in enumerate(value):
            yield from _rows(name, part, (*index, position))
    else:
        yield f"{name}[{', '.join(map(str, index))}]" if index else name, text


def _table(values: dict[str, Any]) -> list[tuple[str, str]]:
    return [row for name, value in values.items() for row in _rows(name, value)]


def as_lines(found: Counterexample) -> str:
    entry = f" at entry {found.entry}" if found.entry else ""
    sides = f"{_number(found.lhs)} {_NEGATIONS[found.relation][0]} {_number(found.rhs)}"
    lines = [f"Claimed lhs {found.relation} rhs, but{entry}: {sides}"]
    for heading, values in (("Inputs", found.inputs), ("Computed", found.values)):
        if rows := _table(values):
            width = max(len(name) for name, _ in rows)
            lines += ["", heading, *(f"  {name:{width}} = {text}" for name, text in rows)]
    return "\n".join(lines)


def as_text(found: StoredCounterexample) -> str:
    return "\n".join(filter(None, [found.id, found.summary])) + "\n\n" + as_lines(found)


_LATEX_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "≈": r"$\approx$",
}  # fmt: skip


def _latex(text: str) -> str:
    """Letters that plain LaTeX has no glyph for are given by their code points."""
    flat = " ".join(text.split())
    return "".join(
        _LATEX_ESCAPES.get(c, c if " " <= c <= "~" else f"[U+{ord(c):04X}]") for c in flat
    )


def as_latex(found: StoredCounterexample) -> str:
    def listed(values: dict[str, Any]) -> list[str]:
        rows = [
            rf"\item \texttt{{{_latex(name)}}} $=$ {_latex(text)}" for name, text in _table(values)
        ]
        return [r"\begin{itemize}", *rows, r"\end{itemize}"] if rows else []

    flaw = _NEGATIONS[found.relation][1]
    lhs, rhs = (_latex(_number(side)) for side in (found.lhs, found.rhs))
    return "\n".join([
        rf"\paragraph{{Counterexample to \texttt{{{_latex(found.id)}}}.}} {_latex(found.summary)}",
        *(["Take", *listed(found.inputs)] if found.inputs else []),
        *(["This gives", *listed(found.values)] if found.values else []),
        f"The two sides are {lhs} on the left and {rhs} on the right: the left is {flaw}.",
    ])  # fmt: skip


def as_python(found: StoredCounterexample) -> str:
    """A script that defines the inputs as fractions. Stored text enters only through `repr`."""
    entries = [
        f"    {name!r}: {value!r},"
        if isinstance(value, int)
        else f"    {name!r}: exact({value!r}),"
        for name, value in found.inputs.items()
    ]
    return "\n".join([
        "from fractions import Fraction\n\nimport numpy as np\n\n",
        "def exact(entries):",
        "    return np.frompyfunc(Fraction, 1, 1)(np.array(entries, dtype=object))\n\n",
        f"claim = {found.id!r}",
        "inputs = {", *entries, "}",
        f"lhs, rhs = {found.lhs!r}, {found.rhs!r}",
    ])  # fmt: skip
