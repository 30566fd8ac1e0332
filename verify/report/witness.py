"""One counterexample as text, LaTeX or Python."""

import math
import re
import textwrap
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from verify.claims.programs import IN_FLOATS, PROGRAM_HEADER
from verify.claims.results import Counterexample, Hypothesis, StoredCounterexample
from verify.report.drawing import mdp_lines

_LINE = 70
_NEGATIONS = {"<=": (">", ">"), "<": ("≥", r"\ge"), "==": ("≠", r"\ne")}
_BALL = re.compile(r"\[(-?\d+\.?\d*(?:e[+-]?\d+)?)? ?\+/- \S+\]|(-?\d+\.\d+(?:e[+-]?\d+)?)")
_FRACTION = re.compile(r"(-?)(\d{1,4000})(?:/(0*[1-9]\d{0,4000}))?")
_LONGEST = 30


def _approximate(text: str) -> float | None:
    if ball := _BALL.fullmatch(text):
        return float(ball[1] or ball[2] or 0)
    if _FRACTION.fullmatch(text) and abs(Fraction(text)) < 10**300:
        return float(Fraction(text))
    return None


def brief_number(text: Any) -> str:
    """A ball, `[0.149 +/- 1e-20]`, is shown by its first digits."""
    return f"≈{_approximate(str(text)):.10g}" if _BALL.fullmatch(str(text)) else str(text)


def _computed(value: Any) -> Any:
    """Long fractions as their first digits. Inputs are never cut."""
    if isinstance(value, list):
        return [_computed(part) for part in value]
    near = _approximate(str(value))
    return f"{near:.10e}" if len(str(value)) > _LONGEST and near else value


def _inline(value: Any) -> str:
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list) else brief_number(value)


def _rows(name: str, value: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[str, str]]:
    """A table, split along its leading axes until each part fits a line."""
    text = _inline(value)
    if isinstance(value, list) and value and isinstance(value[0], list) and len(text) > _LINE:
        for position, part in enumerate(value):
            yield from _rows(name, part, (*index, position))
    else:
        yield f"{name}[{', '.join(map(str, index))}]" if index else name, text


def _section(heading: str, values: dict[str, Any]) -> list[str]:
    rows = [row for name, value in values.items() for row in _rows(name, value)]
    width = max((len(name) for name, _ in rows), default=0)
    return ["", heading, *(f"  {name:{width}} = {text}" for name, text in rows)] if rows else []


def _as_checked(hypothesis: Hypothesis) -> str:
    return " ".join(_inline(_computed(part)) for part in hypothesis.checked)


def _violation(found: Counterexample) -> str:
    sides = brief_number(found.lhs), brief_number(found.rhs)
    text = f"{sides[0]} {_NEGATIONS[found.relation][0]} {sides[1]}"
    text += f" at entry {found.entry}" * bool(found.entry)
    lhs, rhs = _approximate(found.lhs), _approximate(found.rhs)
    if lhs and rhs and lhs > rhs > 0 and math.isfinite(lhs / rhs):
        digits = min(15, max(4, 2 - math.floor(math.log10(lhs / rhs - 1 or 1))))
        text += f", a ratio of {lhs / rhs:.{digits}g}"
    return text


def _instance(found: Counterexample) -> list[str]:
    checked = [f"  {h.text}" + f":  {_as_checked(h)}" * bool(h.checked) for h in found.hypotheses]
    ranges = [f"  {name} in {domain}" for name, domain in found.domain.items()]
    return [
        *_section("Inputs", found.inputs),
        *(["", "Hypotheses, each checked exactly"] if checked or ranges else []),
        *ranges,
        *checked,
        *_section("Computed", {name: _computed(x) for name, x in found.values.items()}),
    ]


def as_lines(found: Counterexample) -> str:
    lines = [f"Claimed lhs {found.relation} rhs, but {_violation(found)}"]
    lines += [f"This witness was sought where {found.regime}."] * bool(found.regime)
    lines += [*_instance(found), *mdp_lines(found)]
    if found.worst is not None:
        lines += _section(
            f"The worst witness found has {_violation(found.worst)}", found.worst.inputs
        )
    return "\n".join(lines)


def as_text(found: StoredCounterexample) -> str:
    return "\n".join(filter(None, [found.id, found.summary])) + "\n\n" + as_lines(found)


# ruff: noqa: RUF001
_GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ", "eta": "η",
    "theta": "θ", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "pi": "π",
    "rho": "ρ", "sigma": "σ", "tau": "τ", "phi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω",
    "Delta": "Δ", "Lambda": "Λ", "Sigma": "Σ", "Phi": "Φ",
}  # fmt: skip
_LATEX_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{letter: f"$\\{name}$" for name, letter in _GREEK.items()},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "≈": r"$\approx$",
    "≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "∞": r"$\infty$", "“": "``", "”": "''",
}  # fmt: skip


def latex_text(text: str) -> str:
    """Letters that plain LaTeX has no glyph for are given by their code points."""
    flat = " ".join(text.split())
    return "".join(
        _LATEX_ESCAPES.get(c, c if " " <= c <= "~" else f"[U+{ord(c):04X}]") for c in flat
    )


def _typewritten(text: str) -> str:
    return rf"\texttt{{{latex_text(text)}}}"


def _symbol(name: str) -> str:
    """`gamma` and `P` as they are printed; any longer name as it was typed."""
    if name in _GREEK:
        return f"\\{name}"
    return name if re.fullmatch("[A-Za-z]", name) else rf"\mbox{{{_typewritten(name)}}}"


def _mathematics(value: Any) -> str:
    """A number, a vector or a matrix, in the mathematics of plain LaTeX."""
    if isinstance(value, list) and value and all(isinstance(row, list) and row for row in value):
        rows = r" \\{} ".join(" & ".join(map(_mathematics, row)) for row in value)
        columns = "c" * max(map(len, value))
        return rf"\left(\begin{{array}}{{{columns}}}{rows}\end{{array}}\right)"
    if isinstance(value, list):
        return "(" + r",\allowbreak ".join(map(_mathematics, value)) + ")"
    text = str(value)
    if _BALL.fullmatch(text):
        digits, _, power = f"{_approximate(text):.10g}".partition("e")
        return rf"{digits}\ldots" + rf"\times 10^{{{int(power or 0)}}}" * bool(power)
    if _FRACTION.fullmatch(text):
        return text
    return {"oo": r"\infty", "-oo": r"-\infty"}.get(text, rf"\mbox{{{latex_text(text)}}}")


def _equations(name: str, value: Any, index: tuple[int, ...] = ()) -> Iterator[str]:
    """A table, split along its leading axes into matrices that fit a line."""
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, list) and (
        (first[:1] and isinstance(first[0], list)) or len(_inline(first)) > _LINE
    ):
        for position, part in enumerate(value):
            yield from _equations(name, part, (*index, position))
    elif value != []:
        place = f"[{','.join(map(str, index))}]" if index else ""
        yield f"${_symbol(name)}{place} = {_mathematics(value)}$"


def _listed(values: dict[str, Any]) -> str:
    return ",\n".join(text for name, value in values.items() for text in _equations(name, value))


def _latex_sides(found: Counterexample) -> str:
    lhs, rhs = (_mathematics(_computed(side)) for side in (found.lhs, found.rhs))
    return f"{lhs} {_NEGATIONS[found.relation][1]} {rhs}"


def as_latex(found: StoredCounterexample) -> str:
    """A paragraph that needs no package."""
    claimed = {"<=": "at most", "<": "less than", "==": "equal to"}[found.relation]
    hypotheses = ", ".join(_typewritten(h.text) for h in found.hypotheses)
    computed = _listed({name: _computed(x) for name, x in found.values.items()})
    entry = f" at entry ({', '.join(map(str, found.entry))})" if found.entry else ""
    indexed = any(
        isinstance(x, list) and x and isinstance(x[0], list) for x in found.inputs.values()
    )
    sentences = [
        rf"\paragraph{{Counterexample to {_typewritten(found.id)}.}} {latex_text(found.summary)}",
        r"{\raggedright\lineskip=4pt\lineskiplimit=4pt",
        f"Take {_listed(found.inputs)}{' (indices start at 0)' * indexed}." * bool(found.inputs),
        f"These meet the hypotheses {hypotheses}." * bool(hypotheses),
        f"Then {computed}." * bool(computed),
        f"The left side should be {claimed} the right, but{entry} the two are",
        rf"\[ {_latex_sides(found)}. \]",
    ]
    if found.worst is not None:
        sentences.append(f"The worst instance that we found gives ${_latex_sides(found.worst)}$.")
    return "\n".join([*filter(None, sentences), r"\par}"])


def as_python(found: StoredCounterexample) -> str:
    """A script that confirms the witness without rlverify. Stored text enters only by `repr`."""
    entries = [
        f"{name!r}: {value!r}," if isinstance(value, int) else f"{name!r}: exact({value!r}),"
        for name, value in found.inputs.items()
    ]
    inputs = "\n".join(["inputs = {", textwrap.indent("\n".join(entries), "    "), "}"])
    opening = f"{PROGRAM_HEADER}\n\nclaim = {found.id!r}\n{inputs}\n\n"
    if found.program is None:
        return (
            f"{opening}lhs, rhs = {found.lhs!r}, {found.rhs!r}\n"
            'print("Not recomputed: these sides need rlverify, as in `rlverify replay FILE`.")'
        )
    program = found.program
    imports = re.match(r"(import \w+\n)*", program)
    assert imports is not None
    means = "in floats" if IN_FLOATS in program else "in fractions, with nothing but NumPy"
    return (
        f'"""Confirms a counterexample {means}."""\n\n{imports[0]}'
        f"{opening}\n{program[imports.end() :].strip()}\n\n\n"
        "lhs, rhs = sides(inputs)\n"
        f"if lhs {found.relation} rhs:\n"
        '    raise SystemExit("The claim holds at these inputs.")\n'
        'left, right = (x if len(str(x)) < 40 else f"{float(x):.15g}..." for x in (lhs, rhs))\n'
        f'print(f"Confirmed: {{claim}} needs {{left}} {found.relation} {{right}}, which is false.")'
    )
