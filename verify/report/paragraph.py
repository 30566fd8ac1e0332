"""A counterexample as a paragraph of plain LaTeX, in which all that is printed is true."""

from collections.abc import Iterator, Mapping
from typing import Any

from verify.claims.results import Counterexample, StoredCounterexample
from verify.claims.sides import Sides
from verify.report import prose
from verify.report.entries import LINE, as_printed, flat, inline, sides_of, unmet
from verify.report.notation import WIDEST, condition, number_in_latex, symbol, typewritten
from verify.report.outline import listed

_CLAIMED = {"<=": "at most", "<": "less than"}
_NEGATIONS = {"<=": ">", "<": r"\ge", "==": r"\ne"}
_CLAIMED_MIRRORED = {"<=": "at least", "<": "greater than"}
_NEGATIONS_MIRRORED = {"<=": "<", "<": r"\le", "==": r"\ne"}
_MOST_RECALLED = 12
"""The worst instance is written out if it has no more numbers."""


def _mathematics(value: Any) -> str:
    """A number, a vector or a matrix, in the mathematics of plain LaTeX."""
    if not isinstance(value, list):
        return number_in_latex(value)
    if value and all(isinstance(row, list) and row for row in value):
        rows = r" \\{} ".join(" & ".join(map(_mathematics, row)) for row in value)
        columns = "c" * max(map(len, value))
        return rf"\left(\begin{{array}}{{{columns}}}{rows}\end{{array}}\right)"
    return "(" + r",\allowbreak ".join(map(_mathematics, value)) + ")"


def _equations(name: str, value: Any, index: tuple[int, ...] = ()) -> Iterator[str]:
    """A table, split along its leading axes into matrices that fit a line."""
    rows = [row for row in value if isinstance(row, list)] if isinstance(value, list) else []
    if any((row and isinstance(row[0], list)) or len(inline(row)) > LINE for row in rows):
        for position, part in enumerate(value):
            yield from _equations(name, part, (*index, position))
    elif numbers := list(flat(value)):
        place = f"[{','.join(map(str, index))}]" if index else ""
        sign = r"\approx" if any(number.is_rounded for number in numbers) else "="
        yield f"${symbol(name)}{place} {sign} {_mathematics(value)}$"


def _listed(values: Mapping[str, Any], *, in_full: bool = False) -> str:
    tables = ((name, as_printed(value, in_full=in_full)) for name, value in values.items())
    return ",\n".join(text for name, table in tables for text in _equations(name, table))


def _outcome(found: Counterexample, mirrored: bool | None) -> tuple[str, str]:
    """Return words that lead to a violation, and the violation as mathematics."""
    sides = sides_of(found, mirrored)
    negation = (_NEGATIONS_MIRRORED if mirrored else _NEGATIONS)[found.relation]
    lhs, rhs = sides.printed()
    left, right = number_in_latex(lhs), number_in_latex(rhs)
    if gap := sides.hidden_gap():
        words = f"both are about ${left}$, and their difference, to the digits shown, is"
        return words, f"{number_in_latex(gap)} {negation} 0"
    words = "the two are" + ", to the digits shown," * (lhs.is_rounded or rhs.is_rounded)
    text = f"{left} {negation} {right}"
    if len(lhs.text + rhs.text) > WIDEST - 10:
        text = rf"\begin{{array}}[b]{{r}}{left} \\ {{}} {negation} {right}\end{{array}}"
    return words, text


def _is_violated(found: Counterexample) -> bool:
    return Sides(found.lhs, found.rhs).satisfy(found.relation) is False


def _claimed(found: Counterexample, mirrored: bool | None) -> str:
    if found.relation == "==":
        return "The sides should be equal"
    if mirrored is None:
        return f"One side should be {_CLAIMED[found.relation]} the other"
    relation = (_CLAIMED_MIRRORED if mirrored else _CLAIMED)[found.relation]
    return f"The first side should be {relation} the second"


def _conclusion(found: Counterexample, mirrored: bool | None) -> list[str]:
    claimed = _claimed(found, mirrored)
    if not _is_violated(found):
        lhs, rhs = map(number_in_latex, sides_of(found, mirrored).printed())
        return [f"{claimed}. The recorded sides, ${lhs}$ and ${rhs}$, show no violation."]
    entry = f" at entry ({', '.join(map(str, found.entry))})" if found.entry else ""
    words, violation = _outcome(found, mirrored)
    sentences = [f"{claimed}, but{entry} {words}", rf"\[ {violation}. \]"]
    if found.worst is not None and _is_violated(found.worst):
        words, violation = _outcome(found.worst, mirrored)
        is_short = sum(1 for _ in flat(list(found.worst.inputs.values()))) <= _MOST_RECALLED
        where = f" with {_listed(found.worst.inputs, in_full=True)},\n" if is_short else " "
        where = where if found.worst.inputs else " "
        sentences.append(f"On the worst instance that we found,{where}{words} ${violation}$.")
    return sentences


def as_latex(found: StoredCounterexample, mirrored: bool | None = None) -> str:
    """Write a paragraph that needs no package, unless a formula in the claim's summary does."""
    summary = prose.as_latex(found.summary, symbols=False)
    heading = rf"\paragraph{{Counterexample to {typewritten(found.id)}.}} {summary}"
    return f"{heading}\n{instance_in_latex(found, mirrored)}"


def _on_hypotheses(found: Counterexample) -> list[str]:
    """Say that the hypotheses are met, and give those that can be read without the code."""
    known = found.values | found.inputs
    met = {h.text: condition(h.text, known) for h in found.hypotheses if not unmet(h)}
    typeset = listed([latex for latex in met.values() if latex])
    if missed := [
        condition(h.text, known) or typewritten(h.text) for h in found.hypotheses if unmet(h)
    ]:
        return [
            f"These meet {typeset}." * bool(typeset),
            f"The recorded numbers do not meet {listed(missed)}.",
        ]
    if not typeset:
        return ["These meet every hypothesis."] * bool(met)
    return [f"These meet every hypothesis{':' if all(met.values()) else ', among them'} {typeset}."]


def instance_in_latex(found: Counterexample, mirrored: bool | None) -> str:
    """Write a witness's inputs, the values that follow, and the two sides."""
    inputs, computed = _listed(found.inputs, in_full=True), _listed(found.values)
    indexed = any(
        isinstance(x, list) and x and isinstance(x[0], list) for x in found.inputs.values()
    )
    sentences = [
        r"{\raggedright\lineskip=4pt\lineskiplimit=4pt",
        f"Take {inputs}{' (indices start at 0)' * indexed}." * bool(inputs),
        f"Then {computed}." * bool(computed),
        *_on_hypotheses(found),
        *_conclusion(found, mirrored),
    ]
    return "\n".join([*filter(None, sentences), r"\par}"])
