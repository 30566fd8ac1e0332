"""Stored numbers, read back from their text: compared, and rounded once for print.

A number is a fraction, a ball such as `[0.149 +/- 1e-20]`, or `oo`. All the work is in decimals,
since a side may overflow a float, or have more digits than Python will read as an integer.
"""

import decimal
import operator
import re
from dataclasses import dataclass
from decimal import Decimal

DIGITS = 10
"""How many digits a rounded number has, unless a comparison needs more."""
MOST_DIGITS = 60
_LONGEST_EXACT = 30
_LONGEST_READ = 300_000
_GREATEST_POWER = 10**15
"""Of ten. Decimals reach a little further, and exp(exp(50)) much further."""

_DECIMAL = r"-?\d+(?:\.\d*)?(?:e[+-]?\d{1,4000})?"
_BALL = re.compile(rf"\[(?P<middle>{_DECIMAL})? ?\+/- (?!-)(?P<radius>{_DECIMAL})\]", re.ASCII)
_PLAIN = re.compile(rf"{_DECIMAL}|-?oo", re.ASCII)
_FRACTION = re.compile(r"(-?\d+)(?:/(0*[1-9]\d*))?", re.ASCII)
_RELATIONS = {
    "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip


def _context(digits: int) -> decimal.Context:
    return decimal.Context(prec=digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[])


@dataclass(frozen=True)
class Enclosure:
    """Two decimals around a number. For a fraction they are one, and longer than its text."""

    low: Decimal
    high: Decimal
    shift: int = 0
    """Both are in units of ten to this power."""

    def rounded(self, digits: int) -> Decimal:
        """Round to about this many digits, and to none that the enclosure leaves in doubt."""
        if self.low <= 0 <= self.high:
            return Decimal(0)
        for count in (digits, digits + 1, *range(digits - 1, 0, -1)):
            context = _context(count)
            if (low := context.normalize(self.low)) == context.normalize(self.high):
                break
        return low


def _shift_of(text: str) -> int:
    """The power of ten that must be taken out of a number, for a decimal to hold it."""
    power = re.search(r"\de([+-]?\d{1,4000})", text, re.ASCII)
    return int(power[1]) if power and abs(int(power[1])) > _GREATEST_POWER else 0


def _decimal(text: str, shift: int) -> Decimal:
    """Read a decimal in units of a power of ten. One that is negligible there keeps its sign."""
    digits, _, power = text.partition("e")
    power_left = min(max(int(power or 0) - shift, -2 * _GREATEST_POWER), 2 * _GREATEST_POWER)
    return Decimal(f"{digits}e{power_left}")


def enclose(text: str, beside: str | None = None) -> Enclosure | None:
    """Read a stored number, so that it compares with one `beside` it; None for any other text."""
    if len(text) > _LONGEST_READ:
        return None
    beside = text if beside is None else beside[:_LONGEST_READ]
    # With this many digits, two fractions round alike only if they are equal.
    context = _context(len(text) + len(beside) + 2 * MOST_DIGITS)
    shift = max(_shift_of(text), _shift_of(beside))
    if ball := _BALL.fullmatch(text):
        middle, radius = (_decimal(ball[part] or "0", shift) for part in ("middle", "radius"))
        return Enclosure(context.subtract(middle, radius), context.add(middle, radius), shift)
    if fraction := _FRACTION.fullmatch(text):
        value = context.divide(_decimal(fraction[1], shift), Decimal(fraction[2] or 1))
    elif _PLAIN.fullmatch(text):
        value = Decimal(text.replace("oo", "inf")) if "oo" in text else _decimal(text, shift)
    else:
        return None
    return Enclosure(value, value, shift)


@dataclass(frozen=True)
class Printed:
    text: str
    is_rounded: bool = False

    def __str__(self) -> str:
        return "≈" * self.is_rounded + self.text


def in_digits(number: Enclosure, digits: int) -> Printed:
    """Write a number as a decimal, with an exponent if it is very large or small."""
    value = number.rounded(digits)
    text = format(value, "f" if -5 < value.adjusted() < digits else "e")
    if number.shift and value:
        text = f"{format(value, 'e').partition('e')[0]}e{value.adjusted() + number.shift:+}"
    return Printed(text, is_rounded=not number.low == value == number.high)


def printed(text: str, digits: int = DIGITS) -> Printed:
    """Keep a short fraction, infinity or a word as it is, and round any other number."""
    is_short = len(text) <= _LONGEST_EXACT and _FRACTION.fullmatch(text)
    number = None if is_short or text.endswith("oo") else enclose(text)
    return Printed(text) if number is None else in_digits(number, digits)


class Sides:
    """Two stored numbers, with what their text shows about their order."""

    def __init__(self, lhs: str, rhs: str) -> None:
        self._texts = lhs, rhs
        self._left, self._right = enclose(lhs, beside=rhs), enclose(rhs, beside=lhs)
        self.gap = self._difference()
        """Around lhs - rhs; None if a side is no number, or the digits leave its sign open."""

    def _difference(self) -> Enclosure | None:
        left, right = self._left, self._right
        if left is None or right is None:
            return None
        if left.low == left.high == right.low == right.high:
            return Enclosure(Decimal(0), Decimal(0))
        if left.low <= right.high and right.low <= left.high:
            return None
        subtract = _context(MOST_DIGITS).subtract
        return Enclosure(subtract(left.low, right.high), subtract(left.high, right.low), left.shift)

    def satisfy(self, relation: str) -> bool | None:
        """Whether `lhs relation rhs` is true; None if the stored text does not say."""
        if self.gap is None or relation not in _RELATIONS:
            return None
        return bool(_RELATIONS[relation](self.gap.low, 0))

    @property
    def digits(self) -> int:
        """How many digits show the difference between the sides to three places."""
        if not (self.gap and self._left and self._right and self.gap.low):
            return DIGITS
        scale = max(self._left.low.copy_abs(), self._right.low.copy_abs())
        return max(DIGITS, scale.adjusted() - self.gap.low.adjusted() + 3)

    @property
    def are_close(self) -> bool:
        return self.digits > DIGITS

    def printed(self) -> tuple[Printed, Printed]:
        """Write both sides. Close ones become decimals, told apart if a line has room for that."""
        if not (self.are_close and self._left and self._right):
            return printed(self._texts[0]), printed(self._texts[1])
        digits = self.digits if self.digits <= MOST_DIGITS else DIGITS
        return in_digits(self._left, digits), in_digits(self._right, digits)

    def hidden_gap(self) -> Printed | None:
        """Round lhs - rhs, if the printed sides do not show its sign."""
        shown = Sides(*(side.text for side in self.printed()))
        if self.gap is None or all(shown.satisfy(order) == self.satisfy(order) for order in "<>"):
            return None
        return in_digits(self.gap, 3)

    def ratio(self) -> str | None:
        """Round lhs / rhs, if both are positive and finite and it is plainly above 1."""
        if not (self._left and self._right and 0 < self._right.low < self._left.low):
            return None
        if self._left.low.is_infinite() or self.are_close or any(map(_shift_of, self._texts)):
            return None
        context = _context(MOST_DIGITS)
        ratio = context.divide(self._left.low, self._right.low)
        digits = max(4, 2 - context.subtract(ratio, 1).adjusted())
        return in_digits(Enclosure(ratio, ratio), digits).text
