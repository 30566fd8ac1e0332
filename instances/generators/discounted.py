"""Discounted MDPs, and tables over their states and actions. They share the sizes S and A."""

from typing import Any

from instances.domains import Ball, Box, Composite, Simplex, Size
from instances.errors import InvalidInput
from instances.generators.tabular import SIZES
from instances.processes.discounted import unchecked


def DiscountedMDPs(
    *, rewards: tuple[Any, Any] = (0, 1), gamma: tuple[Any, Any] = (0, 0.99)
) -> Composite:
    """Every discounted MDP, from any start, with its rewards and discount in the given ranges."""
    discounts = Box(*gamma, role="discount")
    if discounts.low < 0 or discounts.high >= 1:
        raise InvalidInput(f"gamma is at least 0 and below 1, so it cannot range over {discounts}.")
    parts = {
        "transitions": Simplex("S", "A", "S", role="kernel"),
        "rewards": Box(*rewards, "S", "A", role="reward"),
        "gamma": discounts,
        "start": Simplex("S", role="start"),
    }
    return Composite(unchecked, parts, {name: SIZES[name] for name in "SA"})


def Transitions() -> Simplex:
    """Kernels (S, A, S), for `mdp.with_transitions`."""
    return Simplex("S", "A", "S", role="kernel").sized(SIZES)


def StationaryPolicies() -> Simplex:
    """Arrays (S, A)."""
    return Simplex("S", "A").sized(SIZES)


def ValueFunctions(low: Any = 0, high: Any = 1, *, by_step: bool = False) -> Box:
    """Arrays (S,), or (H, S) by step."""
    return Box(low, high, *("HS" if by_step else "S")).sized(SIZES)


def QFunctions(low: Any = 0, high: Any = 1, *, by_step: bool = False) -> Box:
    """Arrays (S, A), or (H, S, A) by step."""
    return Box(low, high, *("HSA" if by_step else "SA")).sized(SIZES)


def Features(*, by_action: bool = False) -> Ball:
    """Vectors in the unit ball: (S, d), or (S, A, d) by action."""
    return Ball(*("SAd" if by_action else "Sd")).sized(SIZES | {"d": Size(1, 3)})
