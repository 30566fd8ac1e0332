"""The one form to which every linear program is brought."""

from enum import IntEnum
from typing import NamedTuple

from instances.arithmetic.conversion import Array


class Status(IntEnum):
    """How a linear program ended, by the numbers that SciPy uses."""

    OPTIMAL = 0
    INFEASIBLE = 2
    UNBOUNDED = 3
    FAILED = 4
    """Only in floats."""


class Program(NamedTuple):
    """Minimise cost @ x, where lows <= (x, matrix @ x) <= highs.

    The n entries of x and the m of matrix @ x are together its *quantities*. Each has a
    *multiplier*: the rate at which the least cost moves with the bound that the quantity is at.
    """

    cost: Array
    matrix: Array
    lows: Array
    highs: Array
