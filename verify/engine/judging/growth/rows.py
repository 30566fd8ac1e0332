"""Whether a short row of constants, along an author's family or a declared size, still grows."""

import math
from collections.abc import Sequence

import numpy as np

from verify.claims.results import Growth

_POINTS = 4
_STEEPEST_FAMILY = 0.1
_STEEPEST_SIZE = 0.4
"""Small sizes are far from their limit: (S - 1) / S still has a slope of 0.36 from 3 to 5."""
_FLAT = 0.03
"""A last step that adds less than this share is within the luck of the search."""
_SLOWEST_DECAY = 0.75
"""A row settles if its rise for each doubling falls as this power, or faster. A log's stays put."""


def exponent(points: Sequence[float], needed: Sequence[float]) -> float | None:
    """The slope of log(needed) against log(point), over the later half of the points."""
    x, y = (np.array(values, dtype=float)[(len(points) - 1) // 2 :] for values in (points, needed))
    if len(x) < 2 or min(x) <= 0 or min(y) <= 0:
        return None
    return round(float(np.polyfit(np.log(x), np.log(y), 1)[0]), 3) + 0.0


def _still_rises(needed: Sequence[float]) -> bool:
    """Say whether the last point needs plainly more than any before it."""
    *earlier, last = needed or [0]
    return bool(earlier) and last > (1 + _FLAT) * max(*earlier, 0)


def keeps_growing(growth: Growth) -> bool:
    """Say whether neither a known limit nor the row itself gives reason to expect one."""
    if growth.limit is not None:
        return False
    if not growth.label and len(growth.needed) > 2 and not _still_rises(growth.needed[:-1]):
        return False  # one jump in a searched row is as likely one lucky search
    if (growth.exponent or 0) > (_STEEPEST_FAMILY if growth.label else _STEEPEST_SIZE):
        return True
    if not _still_rises(growth.needed):
        return False
    if len(growth.points) < 3:
        return True
    x = np.log(growth.points[-_POINTS:])
    rises = np.diff(growth.needed[-_POINTS:]) / np.diff(x)
    decay = math.exp(-_SLOWEST_DECAY * (x[-1] - x[-3]) / 2)
    # After a rise that quickened, one small step may be a stair or an unlucky search.
    return bool((np.diff(rises) > 0).any() or rises[-1] > decay * rises[-2])


def rise(growth: Growth) -> float:
    """Return how many times its least positive value the last one is."""
    return growth.needed[-1] / min(y for y in growth.needed if y > 0)
