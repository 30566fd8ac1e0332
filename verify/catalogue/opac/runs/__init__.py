"""Real runs of the algorithms, on which the proofs of Theorems 1, 3 and 6 are checked link by link.

Each slack eps is the least that makes its concentration bound true of the run at hand. The chain
must then hold on every dataset, so no run is excused as unlucky. Eq 58 and 69 set these slacks
against the printed ones.
"""

from instances import MDPs, Policies
from instances.domains import Box, Composite, Domain, Size
from instances.domains.base import Table

from ..setting import SMALL, UNIT
from .experiment import Experiment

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
    "H": Size(1, 32),
    "K": Size(1, 24),
    "e": Composite(Experiment, _PARTS | {"log2_beta": Box(-3, 27), "log2_n": Box(0, 36)}),
}
READING = (
    "On real runs with two actions, two rewards and three critics at each step, against any "
    "comparator of finite C. Each slack is the least "
    "that the run allows, and 1e-9 is added for the solver's rounding."
)
AT_LONG_HORIZONS = (
    " After three steps the moves and both policies are deterministic. If H > 3, K is at most "
    "80 / H, the class gains a critic for each iterate, and the allowance for rounding grows with "
    "beta H^3. A run whose policy never moves is the same at every K, and is judged at K = 2^40."
)
BY_DEFINITION = " The step is then true by the slacks' definition, if its algebra is right."
