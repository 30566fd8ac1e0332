"""Which ends of its domain an O(.) bound is taken beyond.

A constant is only worth its name if it serves as a discount tends to 1 and as the sizes grow,
though a search needs ranges that stop short of that.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import TypeAlias

from instances.arithmetic import Exact, as_written
from instances.domains import Box, Simplex, Space
from instances.domains.regime import bounded_ends, input_called
from instances.errors import InvalidInput

End: TypeAlias = Fraction | float
"""The only floats are the infinities."""
Limits: TypeAlias = Mapping[str, float | tuple[float, float] | None]

_NEAR_ONE, _NEARER_ONE = Fraction(9, 10), Fraction(99, 100)
_USUAL_NAME = re.compile(r"gam|disc|beta|lam|rho|\b[gγβλ]\d?$", re.IGNORECASE)  # noqa: RUF001


@dataclass
class Openings:
    """The ends of a domain that a family may go beyond."""

    sizes: list[str] = field(default_factory=list)
    """Those that grow without end."""
    below: dict[str, End] = field(default_factory=dict)
    above: dict[str, End] = field(default_factory=dict)
    """What a Box's entries may tend to, without reaching it, in place of each declared end."""
    discounts: list[str] = field(default_factory=list)
    """The scalars that tend to 1 from below."""

    @property
    def boxes(self) -> list[str]:
        return list(self.above | self.below)

    def admits(self, name: str, box: Box, x: Exact) -> bool:
        """Say whether a number lies in a Box with its ends opened."""
        is_above = x > self.below[name] if name in self.below else x >= box.low
        return bool(is_above and (x < self.above[name] if name in self.above else x <= box.high))


def _discounts(space: Space) -> list[str]:
    """List the scalars that are discounts: by their roles, or by ranges that end just below 1.

    One that stops short of 0.99 must also have a chain beside it, or a usual name. A range such as
    0.05 to 0.95 keeps a probability from both ends, unless a chain has no other discount.
    """
    roles = space.roles()
    has_a_chain = any(type(x) is Simplex and len(x.axes) > 1 for x in space.tables.values())
    near = {
        name: x
        for name, x in space.tables.items()
        if type(x) is Box and not x.axes and roles.get(name, "discount") == "discount"
        if 0 <= x.low < x.high and _NEAR_ONE <= x.high <= 1 and (x.high < 1 or name in roles)
        if x.high >= _NEARER_ONE or has_a_chain or name in roles or _USUAL_NAME.search(name)
    }
    plain = [name for name, x in near.items() if name in roles or x.low + x.high != 1]
    is_alone = len(near) == 1 and "kernel" in roles.values() and "discount" not in roles.values()
    return list(near) if is_alone else plain


def _end(name: str, limit: object) -> End:
    if isinstance(limit, bool) or not isinstance(limit, Real | Exact) or limit != limit:
        raise InvalidInput(f"In limits, {name} is a number, two numbers or None, not {limit!r}.")
    return float(limit) if isinstance(limit, float) and math.isinf(limit) else as_written(limit)


def openings_of(space: Space, limits: Limits | None = None, regime: str | None = None) -> Openings:
    """Open the sizes and the discounts, then follow the user's limits. A regime closes its ends."""
    sizes = [name for name, size in space.sizes.items() if size.low < size.high]
    found = Openings(sizes, above=dict.fromkeys(_discounts(space), Fraction(1)))
    for word, limit in (limits or {}).items():
        name = input_called(word, {**space.sizes, **space.tables})
        found.sizes = [x for x in found.sizes if x != name]
        found.above.pop(name, None)
        ends = () if limit is None else limit if isinstance(limit, tuple | list) else (limit,)
        for end in (_end(word, x) for x in ends):
            _open(found, space, name, end)
    for name, is_upper in bounded_ends(space, regime) if regime else ():
        (found.above if is_upper else found.below).pop(name, None)
        found.sizes = [x for x in found.sizes if x != name or not is_upper]
    scalars = (name for name in found.above if not space.tables[name].axes)
    found.discounts = [name for name in scalars if found.above[name] == 1]
    return found


def _open(found: Openings, space: Space, name: str, end: End) -> None:
    if name in space.sizes:
        if end != math.inf:
            raise InvalidInput(f"In limits, the size {name} tends to math.inf, or is None.")
        found.sizes.append(name)
    elif type(box := space.tables[name]) is not Box:
        raise InvalidInput(f"Limits are for a Size or a Box, and {name} is {box}.")
    elif end <= box.low or end >= box.high:
        (found.below if end <= box.low else found.above)[name] = end
    else:
        raise InvalidInput(f"In limits, {name} tends to {end}, which is inside {box}.")
