"""Numbers as text: how inputs are typed in examples and stored in counterexamples."""

import math
import re
from fractions import Fraction
from numbers import Real
from typing import Any

import numpy as np

from instances.arithmetic import Array, Entries, Exact, as_written, entrywise
from instances.domains.base import Shape
from instances.errors import InvalidInput, place

MAX_DIGITS = 4000
_NUMBER = re.compile(r"[+-]?(\d+/0*[1-9]\d*|(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?)", re.IGNORECASE)


def write_numbers(values: Entries) -> Any:
    """Return an array as nested lists of text; infinity is `oo`."""

    def text(x: Any) -> str:
        return str(x).replace("inf", "oo") if isinstance(x, float) else str(x)

    return np.asarray(entrywise(text, values), dtype=object).tolist()


def _is_finite_number(entry: Any) -> bool:
    return isinstance(entry, Real) and not isinstance(entry, bool) and entry - entry == 0


def read_number(where: str, entry: Any) -> Fraction:
    """Return the fraction that a number or its text stands for, or raise `InvalidInput`."""
    if isinstance(entry, str):
        text = "".join(entry.split()) if "/" in entry else entry.strip()
        if len(text) > MAX_DIGITS:
            raise InvalidInput(f"{where} is longer than the limit of {MAX_DIGITS:,} digits.")
        if _NUMBER.fullmatch(text):
            return Fraction(text)
    elif isinstance(entry, Exact) or _is_finite_number(entry):
        return as_written(entry)
    raise InvalidInput(f"{where} is {entry!r:.40}, not a number such as 3/4 or 0.75.")


def read_numbers(name: str, entries: Any, shape: Shape) -> Array:
    """An array of fractions with the given shape."""
    given = np.array(entries, dtype=object)
    if given.shape != shape and (given.size or math.prod(shape)):
        raise InvalidInput(f"{name} has the shape {given.shape}, not {shape}.")
    fractions = np.empty(shape, dtype=object)
    for index, entry in np.ndenumerate(given):
        fractions[index] = read_number(place(name, index), entry)
    return fractions
