"""Terms that the three proofs share, as functions of one run. Twins use them for what they keep."""

from typing import Any

import numpy as np

from instances.arithmetic import Value

from ..lemma_8 import regret_bound
from .run import Run


def remainder(run: Run, steps: int) -> Any:
    """xi: twice the deviation of the policy loss, and 2 `steps` times the root of eps_F."""
    return 2 * run.slacks.policy + 2 * steps * np.sqrt(run.eps_F) + run.rounding


def statistical_error(run: Run, coverage: Value, steps: int) -> Any:
    """The right side of Eq 65 and 71, and of Eq 103 after Young's inequality."""
    return coverage / run.beta + run.beta / 2 * run.slacks.total + remainder(run, steps)


def actor_error(run: Run) -> Any:
    """The right side of Eq 54 and 94, with V_max = H."""
    return regret_bound(run.H, run.H, run.K, run.mdp.shape[2])
