"""The result of a maximisation that is enumerated where that is feasible, and else bracketed."""

from dataclasses import dataclass
from typing import Any

from instances.arithmetic import Array, is_float

WORK_LIMIT = 3 * 10**7
"""Corners times features, over the distinct steps; a few seconds."""
EXACT_WORK_LIMIT = 3 * 10**5
"""Beyond this, exact tables are enumerated in floats."""
MAX_RANK = 6
"""Qhull's time depends on more than the count of corners above it."""


@dataclass(frozen=True, eq=False)
class Bounds:
    """A lower and an upper bound on a maximum."""

    low: Any
    """Attained."""
    high: Any
    """Never exceeded."""

    @property
    def exact(self) -> bool:
        """Whether the bounds meet. If they are floats, that is up to rounding."""
        return self.low is self.high or bool(self.low == self.high)

    @property
    def value(self) -> Any:
        """The maximum itself; None where there is only a bracket."""
        return self.low if self.exact else None


def closed_up(low: float, high: float) -> float:
    """The upper end of a bracket in floats: the lower one if only rounding parts them."""
    return low if high - low <= 1e-12 * max(1, low) else high


def is_rational(*tables: Array) -> bool:
    """Say whether every entry of the tables is an exact rational."""
    return all(not is_float(t) and all(x.is_rational for x in t.flat) for t in tables)
