"""Steps of arithmetic, shared where they repeat, and written out as the lines of a function."""

import operator
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from verify.engine.witness.standalone.prelude import provided

_MOST_STEPS = 50_000
_WIDTH = 80
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
BINARY = {
    "add": ("+", _SUM), "sub": ("-", _SUM), "mul": ("*", _PRODUCT), "truediv": ("/", _PRODUCT),
    "pow": ("**", _POWER),
}  # fmt: skip


class NoProgram(BaseException):
    """Says, in a clause, why no script can be written one way. A claim cannot swallow it."""


@dataclass(frozen=True, eq=False)
class Step:
    """One operation on earlier steps, or an input or a constant."""

    form: str
    """An operator, or a template with a `{}` for each operand."""
    operands: tuple["Step", ...] = ()
    level: int = _ATOM
    constant: Fraction | None = None
    whole: bool = False
    """It may be one of Python's integers, whose quotient is a float."""
    obstacle: str | None = None
    """Why a script cannot take this step."""


class Steps:
    """The steps and assertions of one computation, in order, each kept once."""

    def __init__(self, *, folding: bool) -> None:
        """With `folding`, arithmetic on small constants is done here, and left out of the lines."""
        self._folding = folding
        self._steps: dict[tuple[str, tuple[Step, ...]], Step] = {}
        self._assertions: dict[Step, None] = {}

    def _shared(self, step: Step) -> Step:
        if len(self._steps) > _MOST_STEPS:
            raise NoProgram(f"its arithmetic takes over {_MOST_STEPS:,} steps")
        return self._steps.setdefault((step.form, step.operands), step)

    def formed(self, form: str, *operands: Step, level: int = _ATOM) -> Step:
        wholes = [operand.whole for operand in operands] or [False]
        whole = any(wholes) if form.startswith(("max", "min")) else all(wholes)
        return self._shared(Step(form, operands, level, whole=whole and "Fraction" not in form))

    def call(self, name: str, *operands: Step) -> Step:
        if provided(name) == name and name not in ("abs", "max", "min"):
            return self.impossible(f"it calls `{name}`, which a script cannot compute")
        if name in ("max", "min"):
            first, second = operands
            if first is second or (first.form.startswith(name) and second in first.operands):
                return first
            if self._folding and first.constant is not None and second.constant is not None:
                return first if (first.constant > second.constant) == (name == "max") else second
        return self.formed(f"{provided(name)}({', '.join(['{}'] * len(operands))})", *operands)

    def negated(self, operand: Step) -> Step:
        if operand.constant is not None:
            return self.constant(-operand.constant)
        if operand.form in ("-{}", "-({})"):
            return operand.operands[0]
        return self.formed("-{}" if operand.level == _ATOM else "-({})", operand, level=_PRODUCT)

    def constant(self, value: Fraction) -> Step:
        if max(abs(value.numerator), value.denominator).bit_length() > 10_000:
            return self.impossible("it uses a constant of over 3,000 digits")
        text = str(value) if value >= 0 else f"({value})"
        if value.denominator != 1:
            text = f"Fraction({value.numerator}, {value.denominator})"
        return self._shared(Step(text, constant=value, whole=value.denominator == 1))

    def impossible(self, obstacle: str) -> Step:
        """A step that rules a script out, but only if its sides or assertions rest on it."""
        return self._shared(Step(f"unknown {len(self._steps)}", obstacle=obstacle))

    def binary(self, name: str, left: Step, right: Step) -> Step:
        symbol, level = BINARY[name]
        neutral = int(level != _SUM)
        if right.constant == neutral or (name == "mul" and left.constant == 0):
            return left
        if (left.constant == neutral and name in ("add", "mul")) or (
            name == "mul" and right.constant == 0
        ):
            return right
        may_fold = self._folding and (name != "pow" or right.constant in range(5))
        if left.constant is not None and right.constant is not None and may_fold:
            value = getattr(operator, name)(left.constant, right.constant)
            if max(abs(value.numerator), value.denominator) <= 12:
                return self.constant(value)
        if name == "pow" and right.constant == Fraction(1, 2):
            return self.call("sqrt", left)
        if name == "pow" and right.constant not in range(-100, 100):
            return self.call("power", left, right)
        if name in ("truediv", "pow") and left.whole and right.whole:
            left = self.formed("Fraction({})", left)
        return self.formed(symbol, left, right, level=level)

    def require(self, form: str, *operands: Step) -> None:
        """Assert a condition, unless it compares constants, or a step with itself."""
        if len(set(operands)) == len(operands) and any(x.constant is None for x in operands):
            self._assertions[self.formed(form, *operands)] = None

    def lines(self, sides: list[Step], names: Mapping[Step, str]) -> list[str]:
        """Write the statements of a function that makes each assertion and returns the sides.

        A step that is used once is written where it is used, until the line is full.
        """
        lines: list[str] = []
        texts: dict[Step, tuple[str, int]] = {}

        def name(step: Step) -> None:
            variable = names.get(step, f"_{len(lines) + 1}")
            lines.append(f"{variable} = {texts[step][0]}")
            texts[step] = variable, _ATOM

        for step, uses in self._uses(sides):
            for operand in sorted(step.operands, key=lambda part: -len(texts[part][0])):
                if len(texts[operand][0]) > 24 and len(_text_of(step, texts)) > _WIDTH:
                    name(operand)
            texts[step] = _text_of(step, texts), step.level
            if step in self._assertions:
                lines.append(f"assert {texts[step][0]}")
            elif step.operands and (step in names or (uses > 1 and len(texts[step][0]) > 12)):
                name(step)
        return [*lines, f"return {', '.join(texts[side][0] for side in sides)}"]

    def _uses(self, sides: list[Step]) -> list[tuple[Step, int]]:
        """The steps that the sides and assertions rest on, in order, with their uses counted."""
        uses = Counter([*self._assertions, *sides])
        for step in reversed(self._steps.values()):
            uses.update(step.operands if uses[step] else ())
        used = [(step, uses[step]) for step in self._steps.values() if uses[step]]
        for step, _ in used:
            if step.obstacle:
                raise NoProgram(step.obstacle)
        return used


def _text_of(step: Step, texts: Mapping[Step, tuple[str, int]]) -> str:
    parts = [texts[operand] for operand in step.operands]
    if "{}" in step.form or not parts:
        return step.form.format(*(text for text, _ in parts))
    floors = step.level + (step.level == _POWER), step.level + 1
    left, right = (t if k >= low else f"({t})" for (t, k), low in zip(parts, floors, strict=True))
    return f"{left} {step.form} {right}"
