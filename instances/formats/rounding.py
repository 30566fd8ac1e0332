"""Giving back to a distribution what rounding took from it, and nothing more.

Some distributions as they are written, and as they are read:

    0.333, 0.333, 0.333       thirds: small fractions lie within the last of three or more places,
                              and sum to 1. So are thirds in float32 or float64.
    0.1234, 0.4322, 0.4443    each divided by their sum: with four or more places, rounding
                              explains the miss, or it is at most 1e-6.
    0.333333, 0.666667        as written, since it sums to 1.
    0.33, 0.33, 0.33          refused, as is 0.5, 0.499.
"""

import functools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.limits import MAX_DENOMINATOR_DIGITS
from instances.processes.sparse.model import denominator_bits

_FLOAT_DECIMALS = 15
_SINGLE, _DOUBLE = fmpq(1, 2**23), fmpq(1, 2**49)


@functools.lru_cache(maxsize=4096)
def _decimals(denominator: int) -> int:
    """How many places a decimal with this denominator takes; 0 if it never ends."""
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(math.log(denominator >> twos, 5))
    return max(twos, fives) if 5**fives == denominator >> twos else 0


@functools.lru_cache(maxsize=4096)
def _nearest(numerator: int, denominator: int, largest: int) -> Any:
    return fmpq(*Fraction(numerator, denominator).limit_denominator(largest).as_integer_ratio())


def _small_fractions(row: Sequence[Any], places: int, relative: Any) -> list[Any] | None:
    """Such as thirds for 0.333, if each is within the last place and they sum to 1."""
    largest, unit, small = min(1000, math.isqrt(10**places) // 2), fmpq(1, 10**places), []
    for x in row:
        small.append(_nearest(int(x.p), int(x.q), largest))
        if abs(small[-1] - x) >= max(unit, relative * x):
            return None
    return small if sum(small) == 1 else None


def _snapped(row: Sequence[Any], total: Any) -> Sequence[Any] | None:
    places = max(_decimals(int(x.q)) for x in row)
    if total == 1:  # floats that were printed in full may sum to 1 by luck
        return (places >= _FLOAT_DECIMALS and _small_fractions(row, places, _DOUBLE)) or row
    if places >= 3 and (small := _small_fractions(row, places, _SINGLE)):
        return small
    miss, reach = abs(total - 1), fmpq(len(row), 2 * 10 ** min(places, 6))
    if places >= 4 and (miss * 10**6 <= 1 or miss < min(reach, fmpq(1, 1000))):
        return [x / total for x in row]
    return None


def summable_bits(numbers: Array, firsts: Array, describe: Callable[[int], str]) -> Array:
    """The length of each fraction. Refuses a run whose sum would take quadratic time."""
    bits = np.fromiter((x.height_bits() for x in numbers), int, len(numbers))
    most, ends = int(MAX_DENOMINATOR_DIGITS * math.log2(10)), np.append(firsts[1:], len(numbers))
    for run in np.flatnonzero(np.add.reduceat(bits, firsts) > most):
        if denominator_bits(numbers[firsts[run] : ends[run]], most) == math.inf:
            raise InvalidInput(
                f"{describe(firsts[run])} have a common denominator beyond the limit of "
                f"{MAX_DENOMINATOR_DIGITS:,} digits."
            )
    return bits


def snap(chances: Array, firsts: Array, describe: Callable[[int], str]) -> list[str]:
    """Make each run of `chances`, from one of `firsts` to the next, sum to 1, in place.

    `describe` names a run by its first entry. Returns a notice if any run was changed.
    """
    long = summable_bits(chances, firsts, describe) > 40
    totals, ends = np.add.reduceat(chances, firsts), np.append(firsts[1:], len(chances))
    changed = []
    for run in np.flatnonzero((totals != 1) | np.logical_or.reduceat(long, firsts)):
        entries = slice(firsts[run], ends[run])
        row = list(chances[entries])
        if (mended := _snapped(row, totals[run])) is None:
            total = f"{float(totals[run]):.12g}"
            total = f"{totals[run]!s:.60}" if total == "1" else total
            raise InvalidInput(f"{describe(firsts[run])} sum to {total}, not 1.")
        if mended != row:
            chances[entries] = mended
            changed.append(firsts[run])
    if not changed:
        return []
    others = f", as were {len(changed) - 1:,} more such rows" if changed[1:] else ""
    return [f"{describe(changed[0])} were off by rounding and were snapped to fractions{others}."]
