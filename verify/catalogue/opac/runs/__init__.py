"""The inequalities that prove Theorems 1, 3 and 6, link by link, on real runs of the algorithms.

Each slack eps is the least that makes its concentration bound true of the run at hand. The chain
must then hold on every dataset, so no run is excused as unlucky. Eq 58 and 69 set these slacks
against the printed ones.
"""

from fractions import Fraction
from typing import Any

from instances import MDPs, Policies
from instances.domains import Box, Composite, Domain, Size
from instances.domains.base import Table
from verify import example

from ..setting import SMALL, UNIT, Example
from .run import Experiment

_PARTS: dict[str, Table | Composite] = {
    "mdp": MDPs(),
    "mu": Policies(),
    "pi": Policies(),
    "rival": UNIT,
    "errors": Box(-1, 1, 3, "H", "S", "A"),
    "misfit": Box(0, 1),
    "log2_beta": Box(-3, 10),
    "log2_n": Box(0, 24),
    "draw": Box(0, 1),
}
RUNS: dict[str, Domain] = {
    **SMALL,
    "A": Size(2, 2),
    "K": Size(1, 6),
    "e": Composite(Experiment, _PARTS),
}
LONG_RUNS: dict[str, Domain] = RUNS | {
    "K": Size(1, 24),
    "e": Composite(Experiment, _PARTS | {"log2_beta": Box(-3, 14)}),
}
READING = (
    "On real runs with two actions, two rewards and three critics at each step, against any "
    "comparator of finite C. Each slack is the least "
    "that the run allows, and 1e-9 is added for the solver's rounding."
)
BY_DEFINITION = " The step is then true by the slacks' definition, if its algebra is right."


def bandit(truth: list[Any], rival: list[Any], chance: str, log2_beta: int, **more: int) -> Example:
    """An example with two arms, exact classes, n = 2^24 and K = 24.

    The comparator takes the first arm, which the data take with this chance.
    """
    parts = {
        "mdp.transitions": [],
        "mdp.rewards": [[truth]],
        "mu.probabilities": [[[chance, str(1 - Fraction(chance))]]],
        "pi.probabilities": [[[1, 0]]],
        "rival": [[rival]],
        "errors": [[[[0, 0]]]] * 3,
        "misfit": 0,
        "log2_beta": log2_beta,
        "log2_n": 24,
        "draw": 0,
    }
    return example(H=1, S=1, A=2, K=24, **{f"e.{name}": x for name, x in parts.items()}, **more)


def wide_gap(**more: int) -> Example:
    """Only the actor's term is left: C = 2, a gap of 1, and a large beta."""
    return bandit([1, 0], [1, 0], "1/2", 14, **more)


def rare_best_arm(**more: int) -> Example:
    """C = 10,000, and at beta = 1,024 pessimism still prefers a rival that denies the best arm."""
    return bandit([1, "1/2"], [0, "1/2"], "1/10000", 10, **more)
