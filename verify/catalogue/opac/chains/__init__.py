"""The inequalities that prove Theorems 1, 3 and 6, link by link, on real runs of the algorithms.

Each slack eps is the least that makes its concentration bound true of the run at hand. The chain
must then hold on every dataset, so no run is excused as unlucky. Eq 58 and 69 set these slacks
against the printed ones.
"""

from instances import MDPs, Policies
from instances.domains import Box, Composite, Domain, Size
from verify import settings
from verify.catalogue.opac.chains.runs import Experiment
from verify.catalogue.opac.setting import SMALL, UNIT

EXPERIMENTS = Composite(
    Experiment,
    {
        "mdp": MDPs(),
        "mu": Policies(),
        "pi": Policies(),
        "rival": UNIT,
        "errors": Box(-1, 1, 3, "H", "S", "A"),
        "misfit": Box(0, 1),
        "log2_beta": Box(-3, 10),
        "log2_n": Box(0, 24),
        "draw": Box(0, 1),
    },
)
RUNS: dict[str, Domain] = {**SMALL, "A": Size(2, 2), "K": Size(1, 6), "e": EXPERIMENTS}
LONG_RUNS: dict[str, Domain] = RUNS | {"K": Size(1, 24)}
LONG_BANDIT_RUNS: dict[str, Domain] = {"H": Size(1, 1), "S": Size(1, 1), "K": Size(16, 24)}
SHORT_BANDIT_RUNS: dict[str, Domain] = {"H": Size(1, 1), "K": Size(1, 6)}
ON_RUNS = settings(budget=0.06)
READING = (
    "On real runs with two actions, two rewards and three critics at each step, against any "
    "comparator of finite C. Each slack is the least "
    "that the run allows, and 1e-9 is added for the solver's rounding."
)
BY_DEFINITION = " The step is then true by the slacks' definition, if its algebra is right."
