"""The inequalities that prove Theorems 1, 3 and 6, link by link, on real runs of the algorithms.

Each slack eps is the least that makes its concentration bound true of the run at hand. The chain
must then hold on every dataset, so no run is excused as unlucky. Eq 58 and 69 set these slacks
against the printed ones.
"""

import numpy as np

from instances import MDPs, Policies
from instances.domains import Box, Composite, Domain, Size
from instances.domains.base import Table
from instances.families.chain import gap_chain

from ..setting import SMALL, UNIT
from .runs import Experiment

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
LONG_RUNS: dict[str, Domain] = RUNS | {"K": Size(1, 24)}
READING = (
    "On real runs with two actions, two rewards and three critics at each step, against any "
    "comparator of finite C. Each slack is the least "
    "that the run allows, and 1e-9 is added for the solver's rounding."
)
BY_DEFINITION = " The step is then true by the slacks' definition, if its algebra is right."


def on_an_easy_bandit(K: Size, log2_beta: Box) -> dict[str, Domain]:
    """A wide gap, exact classes and a million samples, so that no slack hides a missing term."""
    arms = Composite(lambda gap: gap_chain(np.array([0]), gap), {"gap": Box(0.5, 1)})
    easy: dict[str, Table | Composite] = _PARTS | {
        "misfit": Box(0, 0),
        "log2_n": Box(20, 24),
        "log2_beta": log2_beta,
        "mdp": arms,
    }
    return {"H": Size(1, 1), "S": Size(1, 1), "K": K, "e": Composite(Experiment, easy)}


FEW_STEPS = on_an_easy_bandit(Size(1, 6), Box(5, 10))
SMALL_BETA = on_an_easy_bandit(Size(16, 24), Box(-3, 0))
