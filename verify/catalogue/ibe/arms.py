"""The arms on which Theorem 4.1 and Eq 39 are checked: the actor's gap there has a closed form."""

from typing import Any

import numpy as np

from instances.arithmetic import Value
from instances.domains import Domain
from instances.families.leaky_arms import LeakyArms
from instances.games import Bracket
from verify import Box, assume

from .assumptions import admitted
from .definition_4_2 import Parameters, definition

ARMS: dict[str, Domain] = {"p": Box(0.0001, 1), "final": Box(0.0001, 0.999)}
WITNESS: dict[str, Any] = {"H": 100, "p": "1/1000", "final": "1/1000"}
IN_THE_LIMIT = (
    "There is no Bellman error, the data cover every pair, and n tends to infinity: the critic is "
    "then exact, and the O term is 0, as in Remark 4.3. At each step two arms pay p and 0, and "
    "the run goes on with chance 1 - p. The mean gap of the T iterates lies "
    "within 1 / (2 T) of an integral. Refutations use the lower end, and support the upper."
)
THE_ARMS = (
    "At each of $H$ steps the live state has two actions, with the features $e_1$ and $e_2$, that "
    "pay $p$ and 0. After either, the run stays there with chance $1-p$, and otherwise ends in a "
    r"state with the feature 0. So $d=2$, $B=\sqrt2$ and $\varepsilon_{\mathsf{BE}}=0$. The data "
    r"cover both actions at every step, and $n\to\infty$. The input called final is "
    r"$\varepsilon_{\mathsf{final}}$, and $T$ and $\eta$ are those of Definition 4.2. Iterate $t$ "
    r"then loses $(1-(1-p)^H)\,\Phi(-(t-1)p/(\sqrt2\eta))$, where $\Phi$ is the normal "
    "distribution function."
)
IN_A_CUBE = (
    "For $d>2$ the actions are the corners of a cube in $d-1$ coordinates, beside one that is "
    "constant. Each has length 1, and pays $p$ times the share of its $d-1$ signs that are "
    "positive. The overlap is the inner product of opposite corners."
)


def admit_the_arms(p: Value) -> None:
    """Skip arms that miss a standing assumption. The steps are alike, so two will do."""
    assume(admitted(LeakyArms(2, p).model())[0] == 0)


def parameters(
    H: int, final: Value, longer: Value = 1, overlap: Value = 0, d: int = 2
) -> Parameters:
    """Return those of Definition 4.2, with T multiplied by `longer`.

    The constant coordinate of a feature has the square (1 + overlap) / 2, and each other has
    (1 - overlap) / (2 (d - 1)). The longest weights in B_h lie along one coordinate.
    """
    B = np.sqrt(2 * np.maximum(1 / (1 + overlap), (d - 1) / (1 - overlap)))
    return definition(B, H, d, final, 0 * final, longer)


def gap_under(chosen: Parameters, H: int, p: Value, overlap: Value, d: int) -> Bracket:
    """Return the mean gap of the iterates, for any T and eta.

    Each sign is chosen by itself, like one of two arms. Its weight in theta^r falls as the cube
    widens or gains dimensions, which is the same as more noise.
    """
    return LeakyArms(H, p).mean_gap(chosen.T, chosen.eta * np.sqrt((d - 1) * (1 - overlap)))


def mean_gap(
    H: int, p: Value, final: Value, longer: Value = 1, overlap: Value = 0, d: int = 2
) -> Bracket:
    """Return the mean gap of the iterates, with the parameters of Definition 4.2."""
    return gap_under(parameters(H, final, longer, overlap, d), H, p, overlap, d)
