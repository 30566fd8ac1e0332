"""What the text of one cell means. Each error is a phrase that follows the column's name.

A number may have a decimal comma, but 1,500 is refused as ambiguous. As names, 7.0 and 7.000e+00
are the same as 7, and two that differ only in letter case are taken for a slip. NA, NaN and their
like are blanks, and so are no names.
"""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from flint import fmpq

from instances.domains.text import MAX_DIGITS
from instances.errors import InvalidInput
from instances.limits import MAX_MAGNITUDE
from instances.processes.sparse.model import ENDED

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_FRACTION = re.compile(r"([+-]?\d+) */ *(0*[1-9]\d*)", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_WHOLE_WITH_POINT = re.compile(r"-?\d{1,40}(\.0+|(\.\d{1,40})?[eE][+-]\d\d)", re.ASCII)
_MISSING = frozenset(("", "NA", "NaN", "nan", "NAN", "N/A", "n/a", "#N/A", "<NA>"))
"""As R, pandas, NumPy and spreadsheets write an empty cell."""
_FAILED_FORMULA = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_FLAGS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), False
)


def is_blank(text: str) -> bool:
    """Say whether a cell is empty, or has a usual mark for a missing value."""
    return text.strip() in _MISSING


def _plain(text: str) -> str:
    """Return a number's text in ASCII forms, with a decimal point for a decimal comma."""
    text = unicodedata.normalize("NFKC", text).strip().replace("\N{MINUS SIGN}", "-")
    if _GROUPED.fullmatch(text):
        readings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise InvalidInput(f"is {text!r}, which is ambiguous; write {readings}")
    return text.replace(",", ".")


def fraction(text: str) -> Any:
    """Read a number exactly as written: 3/4, 0.75, 7.5e-1, 0,75 or 75%."""
    if len(text) > MAX_DIGITS:
        raise InvalidInput(f"is longer than the limit of {MAX_DIGITS:,} digits")
    plain = text if _DECIMAL.fullmatch(text) else _plain(text)
    digits = plain.removesuffix("%").rstrip()
    if _DECIMAL.fullmatch(digits):
        number = fmpq(*Decimal(digits).as_integer_ratio())
    elif parts := _FRACTION.fullmatch(digits):
        number = fmpq(int(parts[1]), int(parts[2]))
    else:
        shown = f"{text.strip()!r:.40}" if plain else "empty"
        raise InvalidInput(f"is {shown}, not a number such as 3/4 or 0.75")
    if abs(number) > MAX_MAGNITUDE:
        raise InvalidInput(f"is {plain:.40}, beyond the limit of {MAX_MAGNITUDE:.0e}")
    return number if digits == plain else number / 100


def probability(text: str) -> Any:
    """Read a number that is not negative. One above 1 is left to the check of its row."""
    if (number := fraction(text)) < 0:
        raise InvalidInput(f"is {text.strip():.40}, which is negative")
    return number


def fraction_or_truth(text: str) -> Any:
    """Read a number, or true as 1 and false as 0, as in one-hot features."""
    word = text.strip().lower()
    return fmpq(int(word == "true")) if word in ("true", "false") else fraction(text)


def is_prose(text: str) -> bool:
    """Whether it is no number, and no failed attempt at one."""
    word = text.strip().lower()
    return word not in ("true", "false", "inf", "-inf") and not re.search(r"[\d#]", word)


def float_or_blank(text: str) -> float:
    """Read a number as a float; NaN for an empty cell."""
    if _DECIMAL.fullmatch(text) and len(text) < 40 and abs(number := float(text)) < MAX_MAGNITUDE:
        return number
    return float("nan") if is_blank(text) else float(fraction_or_truth(text))


def whole(text: str) -> int:
    """Read a whole number from 0."""
    number = fraction(text)
    if number.q != 1 or not 0 <= number < 2**31:
        raise InvalidInput(f"is {text.strip():.40}, not a whole number from 0")
    return int(number.p)


def _without_point(text: str) -> str:
    """Return 7 for 7.0, and for 7.000000000000000000e+00 and 7e+00 as NumPy and R write numbers."""
    if not _WHOLE_WITH_POINT.fullmatch(text):
        return text
    number, denominator = Decimal(text).as_integer_ratio()
    return str(number) if denominator == 1 else text


def flag(text: str) -> bool:
    """Read true or false, in any usual spelling. An empty cell is false."""
    if is_blank(text):
        return False
    if (word := _without_point(_plain(text)).lower()) not in _FLAGS:
        raise InvalidInput(f"is {text.strip()!r:.40}, not true or false")
    return _FLAGS[word]


def name_or_blank(text: str) -> str:
    """Read the name of a state or an action in its normal form; "" for an empty cell."""
    if is_blank(text):
        return ""
    if text.isascii() and text.isalnum():
        return text
    tidy = " ".join(unicodedata.normalize("NFC", text).split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in tidy):
        raise InvalidInput(f"is {tidy!r:.40}, which has a control character in it")
    if _FAILED_FORMULA.fullmatch(tidy):
        raise InvalidInput(f"is {tidy}, a formula that failed")
    if tidy == ENDED:
        raise InvalidInput(f"is {ENDED!r}, a name that is kept for episodes that have ended")
    return _without_point(tidy)


def name(text: str) -> str:
    """Read the name of a state or an action, which may not be empty."""
    if not (tidy := name_or_blank(text)):
        raise InvalidInput(f"is {text.strip()}, a missing value" if text.strip() else "is empty")
    return tidy


def likeness(label: str) -> str:
    """Return a key that is the same for names that differ only by a slip of typing."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
