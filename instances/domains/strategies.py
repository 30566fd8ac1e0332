"""Domains as Hypothesis strategies, for a user's own `@given`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from instances.domains.base import Domain, Size
from instances.domains.space import Space

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def strategy(domain: Domain, /, **sizes: Size) -> SearchStrategy[Any]:
    """Members of a domain, in floats. Within one test, sizes of one name and range agree."""
    from hypothesis import strategies as st

    space = Space({**sizes, "value": domain})
    shared = {
        name: st.shared(st.integers(size.low, size.high), key=("rlverify", name, size))
        for name, size in space.sizes.items()
    }
    if isinstance(domain, Size):
        return st.integers(domain.low, domain.high)
    cases = st.fixed_dictionaries(shared).flatmap(space.strategy_at)
    return cases.map(lambda case: space.arguments(case, ["value"])["value"])
