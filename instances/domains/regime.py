"""A regime, such as "gamma >= 0.9, S <= 3": narrower ranges for some of the inputs."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

from instances.domains.base import Composite, Domain, Size, Table
from instances.domains.box import Box
from instances.domains.space import Space
from instances.domains.text import read_number
from instances.errors import InvalidInput

_LONGEST = 1000
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "=": "="}


def within(space: Space, regime: str) -> Space:
    """The part of a space that lies in the regime. A bound on an array holds for each entry."""
    if len(regime) > _LONGEST:
        raise InvalidInput(f"A regime may have at most {_LONGEST:,} characters.")
    ranges: dict[str, Size | Table] = {**space.sizes, **space.tables}
    for word, relation, bound in _conditions(regime):
        name = input_called(word, ranges)
        ranges[name] = _narrowed(name, ranges[name], relation, bound)

    def rebuilt(name: str, domain: Domain) -> Domain:
        if not isinstance(domain, Composite):
            return ranges[name]
        parts = {key: rebuilt(f"{name}.{key}", part) for key, part in domain.parts.items()}
        return replace(domain, parts=parts)  # type: ignore[arg-type]

    sizes = {name: ranges[name] for name in space.sizes}
    return Space(sizes | {name: rebuilt(name, domain) for name, domain in space.domains.items()})


def bounded_ends(space: Space, regime: str) -> Iterator[tuple[str, bool]]:
    """Yield each input that a regime bounds, with whether it does so from above."""
    for word, relation, _ in _conditions(regime):
        name = input_called(word, {**space.sizes, **space.tables})
        yield from (
            (name, is_upper) for is_upper in (False, True) if "<>"[is_upper] not in relation
        )


def _conditions(regime: str) -> Iterator[tuple[str, str, Fraction]]:
    text = regime.replace("≥", ">=").replace("≤", "<=")
    for clause in filter(str.strip, re.split(r"[,;]|\band\b", text, flags=re.IGNORECASE)):
        parts = [part.strip() for part in re.split(r"(<=|>=|==|[<>=])", clause)]
        triples = list(zip(parts[::2], parts[1::2], parts[2::2], strict=False))
        if not triples or any(_is_name(a) == _is_name(b) for a, _, b in triples):
            raise InvalidInput(f"{clause.strip()!r} is no regime; write one like gamma >= 0.9.")
        for left, relation, right in triples:
            if not _is_name(left):
                left, relation, right = right, _MIRRORED[relation], left
            yield left, relation, read_number(f"The bound on {left}", right)


def _is_name(word: str) -> bool:
    return all(part.isidentifier() for part in word.split("."))


def input_called(word: str, ranges: Mapping[str, Size | Table]) -> str:
    """Return an input's full name: `gamma` will do for `mdp.gamma`, and `Gamma` for either."""
    for spelt in (str, str.lower):
        exact = [name for name in ranges if spelt(name) == spelt(word)]
        found = exact or [name for name in ranges if spelt(name).endswith(f".{spelt(word)}")]
        if len(found) > 1:
            raise InvalidInput(f"{word} could be {' or '.join(found)}; say which.")
        if found:
            return found[0]
    raise InvalidInput(f"The claim has no input {word}; it has {', '.join(ranges)}.")


def _narrowed(name: str, domain: Size | Table, relation: str, bound: Fraction) -> Size | Box:
    above = below = bound
    if isinstance(domain, Size):
        above = Fraction(math.floor(bound) + 1 if relation == ">" else math.ceil(bound))
        below = Fraction(math.ceil(bound) - 1 if relation == "<" else math.floor(bound))
    elif type(domain) is not Box:
        raise InvalidInput(f"A regime bounds a Size or a Box, and {name} is {domain}.")
    elif "=" not in relation:  # a Box is closed, so its end moves just inside
        nudge = (domain.high - domain.low or 1) / Fraction(10**9)
        above, below = bound + nudge, bound - nudge
    low = domain.low if "<" in relation else max(domain.low, above)
    high = domain.high if ">" in relation else min(domain.high, below)
    if low > high:
        raise InvalidInput(f"No value of {name} in {domain} is {relation} {bound}.")
    return (
        Size(int(low), int(high))
        if isinstance(domain, Size)
        else Box(low, high, *domain.axes, role=domain.role)
    )
