"""The standalone script of a counterexample: its inputs, its `program`, and a closing check.

The engine runs this very text before it stores a program, and the report prints it.
"""

import re

from verify.claims.results import Counterexample
from verify.claims.sides import DIGITS, Sides

IN_FLOATS = "# In floats, since a function that it calls does not run on fractions."
"""The line that marks a program which rounds."""
_GIVEN = "It takes as given what a solver or a learner chose at these inputs."
TAKES_PROPOSALS = f"# {_GIVEN}"
"""The line that marks a program whose constants hold such choices."""

_EXACT_DIGITS = 15
_IMPORTS = re.compile(r"(import \w+\n)*")
_HEADER = """\
from fractions import Fraction

import numpy as np


def exact(entries):
    return np.frompyfunc(Fraction, 1, 1)(np.array(entries, dtype=object))
"""


def script(claim_id: str, found: Counterexample) -> str:
    """Write a script that confirms a witness without rlverify, or that says why it cannot.

    Apart from the program, stored text enters only by `repr`.
    """
    entries = "".join(
        f"    {name!r}: {value!r},\n"
        if isinstance(value, int)
        else f"    {name!r}: exact({value!r}),\n"
        for name, value in found.inputs.items()
    )
    opening = f"{_HEADER}\n\nclaim = {claim_id!r}\ninputs = {{\n{entries}}}\n"
    if found.program is None:
        message = f"Not recomputed. {why_no_script(found)} `rlverify replay FILE` checks it again."
        return (
            f'"""The inputs of a counterexample, and its recorded sides."""\n\n{opening}\n'
            f"lhs, rhs = {found.lhs!r}, {found.rhs!r}\nprint({message!a})"
        )
    imports = _IMPORTS.match(found.program)
    assert imports is not None
    modules = "\n".join(sorted({"import decimal", *imports[0].splitlines()}))
    means = "in floats" if IN_FLOATS in found.program else "in fractions, with nothing but NumPy"
    return (
        f'"""Confirms a counterexample {means}."""\n\n{modules}\n{opening}\n\n'
        f"{found.program[imports.end() :].strip()}\n\n\n{_closing(found)}"
    )


def why_no_script(found: Counterexample) -> str:
    """A sentence for a counterexample that has no program."""
    return f"No script recomputes it: {found.no_program or 'its sides need rlverify'}."


def _closing(found: Counterexample) -> str:
    """Compare the recomputed sides, and print them with the digits that show the violation."""
    sides, in_floats = Sides(found.lhs, found.rhs), IN_FLOATS in (found.program or "")
    digits = DIGITS if in_floats else _EXACT_DIGITS
    if by_gap := sides.hidden_gap() is not None:
        compared = "shown(lhs - rhs), 0"
    else:
        compared, digits = "shown(lhs), shown(rhs)", max(digits, sides.digits)
    lines = [
        "lhs, rhs = sides(inputs)",
        "lhs, rhs = np.asarray(lhs).item(), np.asarray(rhs).item()  # as Python's own numbers",
        f"if lhs {found.relation} rhs:",
        '    raise SystemExit("The claim holds at these inputs.")',
    ]
    if in_floats:
        lines += [
            "if np.isnan(lhs - rhs) or np.isclose(lhs, rhs, rtol=1e-13, atol=0):",
            '    raise SystemExit("Floats cannot tell the sides apart at these inputs.")',
        ]
    lines += ["", "", f"def shown(x):  # a decimal is rounded to {digits} digits"]
    if any(side.endswith("oo") for side in (found.lhs, found.rhs)):
        lines += ["    if abs(x) == np.inf:", '        return "oo" if x > 0 else "-oo"']
    elif any(side.text == "0" for side in sides.printed()):
        lines += [f"    if abs(x) * 10**{digits} < abs(lhs - rhs):", '        return "0"']
    lines += ["    x = exact(x)"]
    if not (in_floats or sides.are_close):
        lines += [
            "    if abs(x.numerator) + x.denominator < 10**40 and len(str(x)) < 40:",
            "        return str(x)",
        ]
    lines += [
        f'    return f"{{decimal.Context(prec={digits}).divide(x.numerator, x.denominator):g}}"',
        "",
        "",
        f"left, right = {compared}",
        'print(f"Confirmed: {claim} needs {left} ' + found.relation + ' {right}, which is false.")',
    ]
    if by_gap:
        lines += ['print(f"That is the difference of its sides, both near {shown(lhs)}.")']
    if TAKES_PROPOSALS in (found.program or ""):
        lines += [f'print("{_GIVEN}")']
    return "\n".join(lines)
