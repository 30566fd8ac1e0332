"""Any claim as the straight line of arithmetic that it does at one input.

While the claim runs, the methods of `Exact` note each step. Each branch becomes an assertion. Code
that reads a number by some other way would hide a step, so it ends the trace.
"""

import inspect
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any
from unittest.mock import patch

import numpy as np

from instances import distributions
from instances.arithmetic import Exact, lift
from instances.arithmetic.tape import LISTENER
from instances.errors import Undecided, place

_MOST_STEPS = 20_000
_WIDTH = 80
_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_BINARY = {
    "add": ("+", _SUM), "sub": ("-", _SUM), "mul": ("*", _PRODUCT), "truediv": ("/", _PRODUCT),
    "pow": ("**", _POWER),
}  # fmt: skip
_CALLS = {"__abs__": "abs", "sqrt": "sqrt", "exp": "exp", "log": "log", "__neg__": "-"}
_ORDERS = {"lt": "< >=", "le": "<= >", "gt": "> <=", "ge": ">= <", "eq": "== !=", "ne": "!= =="}
_TO_INTEGER = {"__floor__": "math.floor", "sign": "np.sign", "__bool__": "bool"}


@dataclass(frozen=True, eq=False)
class Step:
    form: str
    """An operator, or a template with a `{}` for each operand."""
    operands: tuple["Step", ...] = ()
    level: int = _ATOM
    constant: Fraction | None = None
    whole: bool = False
    """It may be one of Python's integers, whose quotient is a float."""


class Trace:
    def __init__(self) -> None:
        self._steps: dict[Any, Step] = {}
        self._numbers: dict[int, tuple[Any, Step]] = {}
        self._branches: dict[Step, None] = {}
        self._inside = False
        self.obstacle: str | None = None

    def _step(self, form: str, *operands: Step, level: int = _ATOM, constant: Any = None) -> Step:
        if len(self._steps) > _MOST_STEPS:
            self.obstacle = "it takes too many steps"
            raise Undecided(self.obstacle)
        wholes = [operand.whole for operand in operands] or [constant is not None]
        whole = any(wholes) if form.startswith(("max", "min")) else all(wholes)
        step = Step(form, operands, level, constant, whole and not form.startswith("Fraction"))
        return self._steps.setdefault((form, operands), step)

    def _note(self, number: Any, step: Step) -> Any:
        if isinstance(number, Exact):
            number = Exact(number)  # an operand may be returned as the result
            self._numbers[id(number)] = number, step
        return number

    def inputs(self, name: str, fractions: Any) -> Any:
        """Exact numbers that the trace knows by a variable's name."""
        numbers = np.empty(np.shape(fractions), dtype=object)
        for index, x in np.ndenumerate(fractions):
            numbers[index] = self._note(Exact(x), self._step(place(name, index)))
        return numbers

    def step_of(self, x: Any) -> Step:
        if id(x) in self._numbers:
            return self._numbers[id(x)][1]
        if isinstance(x, np.ndarray | list) and np.ndim(x):
            return self._step(f"[{', '.join(['{}'] * len(x))}]", *map(self.step_of, x))
        if isinstance(x, np.ndarray):
            return self.step_of(x[()])
        if isinstance(x, float) and abs(x) == np.inf:
            return self._step("math.inf" if x > 0 else "(-math.inf)")
        if not Exact(x).is_rational:
            self.obstacle = "it uses an irrational constant"
            return self._step("None")
        value = Exact(x).fraction()
        text = str(value) if value >= 0 else f"({value})"
        if value.denominator != 1:
            text = f"Fraction({value.numerator}, {value.denominator})"
        return self._step(text, constant=value)

    def _binary(self, name: str, left: Step, right: Step) -> Step:
        symbol, level = _BINARY[name]
        neutral = int(level != _SUM)
        if right.constant == neutral or (name == "mul" and left.constant == 0):
            return left
        if (left.constant == neutral and name in ("add", "mul")) or (
            name == "mul" and right.constant == 0
        ):
            return right
        if left.constant is not None and right.constant is not None and name != "pow":
            value = getattr(operator, name)(left.constant, right.constant)
            if max(abs(value.numerator), value.denominator) <= 12:
                return self.step_of(value)
        if name == "pow" and (right.constant is None or right.constant.denominator != 1):
            if right.constant == Fraction(1, 2):
                return self._step("sqrt({})", left)
            return self._step("exp(log({}) * ({}))", left, right)
        if name in ("truediv", "pow") and left.whole and right.whole:
            left = self._step("Fraction({})", left)
        return self._step(symbol, left, right, level=level)

    def _branch(self, form: str, *numbers: Any) -> None:
        steps = [self.step_of(x) for x in numbers]
        if len(set(steps)) == len(steps) and any(step.constant is None for step in steps):
            self._branches[self._step(form, *steps)] = None

    def _describe(self, name: str, result: Any, *args: Any) -> Any:
        word = name.strip("_")
        if word in _BINARY or word.removeprefix("r") in _BINARY:
            steps = [self.step_of(x) for x in (args if word in _BINARY else args[::-1])]
            return self._note(result, self._binary(word.removeprefix("r"), *steps))
        if word in _ORDERS:
            self._branch(f"{{}} {_ORDERS[word].split()[not result]} {{}}", *args)
        elif name in _TO_INTEGER:
            self._branch(f"{_TO_INTEGER[name]}({{}}) == {result}", *args)
        else:
            form = f"{_CALLS.get(name, name)}({', '.join(['{}'] * len(args))})"
            whole = self._step(
                form, *map(self.step_of, args), level=_PRODUCT if name == "__neg__" else _ATOM
            )
            if not isinstance(result, np.ndarray):
                return self._note(lift(result), whole)
            for index, x in np.ndenumerate(result):
                result[index] = self._note(x, self._step(place("{}", index), whole))
        return result

    def _heard(self, name: str, function: Callable[..., Any], *args: Any) -> Any:
        if self._inside:
            return function(*args)
        self._inside = True
        try:
            result = function(*args)
            if name == "__init__" and id(args[1]) in self._numbers:
                self._numbers[id(args[0])] = args[0], self.step_of(args[1])
            if result is NotImplemented or name in ("__init__", "is_rational"):
                return result
            return (
                result
                if name == "__lt__" and _validating()
                else self._describe(name, result, *args)
            )
        finally:
            self._inside = False

    @contextmanager
    def listening(self) -> Iterator[None]:
        def noting(name: str, method: Any) -> Any:
            return lambda *args: self._heard(name, method, *args)

        def read(number: Exact) -> Any:
            known = None if self._inside else self._numbers.get(id(number))
            if known is not None and known[1].constant is None:
                self.obstacle = "it uses a function that only rlverify computes exactly"
            return slot.__get__(number)

        slot, is_rational = vars(Exact)["value"], vars(Exact)["is_rational"].fget
        names = [f"__{side}{name}__" for name in _BINARY for side in ("", "r")]
        names += [*_CALLS, *_TO_INTEGER, *(f"__{name}__" for name in _ORDERS), "__init__"]
        methods = {name: noting(name, vars(Exact)[name]) for name in names}
        methods["value"] = property(read, slot.__set__)
        methods["is_rational"] = property(noting("is_rational", is_rational))
        with ExitStack() as stack:
            stack.enter_context(patch.multiple(Exact, **methods))
            stack.callback(LISTENER.reset, LISTENER.set(self._heard))
            yield

    def lines(self, numbers: list[Any], names: Mapping[str, Any]) -> list[str]:
        """The statements of a function that returns the two sides."""
        sides = [self.step_of(side) for side in numbers]
        if self.obstacle or all(side.constant is not None for side in sides):
            raise Undecided(self.obstacle or "its sides are computed in integers")
        given = {
            self._numbers[id(x)][1]: "_".join(map(str, (name, *index)))
            for name, value in names.items()
            for index, x in np.ndenumerate(np.asarray(value, dtype=object))
            if id(x) in self._numbers and name.isidentifier()
        }
        return _written(list(self._steps.values()), [*self._branches], sides, given)


def _validating() -> bool:
    """The script checks the domain itself, so the library's checks need not be repeated."""
    frame = inspect.currentframe()
    for _ in range(3):
        frame = frame.f_back if frame else None
    return frame is not None and frame.f_globals is vars(distributions)


def _written(
    steps: list[Step], branches: list[Step], sides: list[Step], names: Mapping[Step, str]
) -> list[str]:
    """A step that is used once is written where it is used, until the line is full."""
    uses = Counter([*branches, *sides])
    for step in reversed(steps):
        uses.update(step.operands if uses[step] else ())
    lines: list[str] = []
    texts: dict[Step, tuple[str, int]] = {}

    def name(step: Step) -> None:
        variable = names.get(step, f"_{len(lines) + 1}")
        lines.append(f"{variable} = {texts[step][0]}")
        texts[step] = variable, _ATOM

    def text_of(step: Step) -> str:
        parts = [texts[operand] for operand in step.operands]
        if "{}" in step.form or not parts:
            return step.form.format(*(text for text, _ in parts))
        floors = step.level + (step.level == _POWER), step.level + 1
        left, right = (
            t if k >= low else f"({t})" for (t, k), low in zip(parts, floors, strict=True)
        )
        return f"{left} {step.form} {right}"

    asserted = set(branches)
    for step in (step for step in steps if uses[step]):
        for operand in sorted(step.operands, key=lambda part: -len(texts[part][0])):
            if len(text_of(step)) > _WIDTH and len(texts[operand][0]) > 24:
                name(operand)
        texts[step] = text_of(step), step.level
        if step in asserted:
            lines.append(f"assert {texts[step][0]}")
        elif step.operands and (step in names or (uses[step] > 1 and len(texts[step][0]) > 12)):
            name(step)
    return [*lines, f"return {', '.join(texts[side][0] for side in sides)}"]
