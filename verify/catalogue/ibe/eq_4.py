"""Eq 4: what Section 2.1 draws from Assumption 2.1 about the transitions alone."""

from typing import Any

import numpy as np

from instances import MDP, FeatureMDP
from instances.arithmetic import Exact, like, table
from instances.domains import Composite
from instances.measures import inherent_bellman_error
from verify import Box, at_most, claim, example
from verify.claims import Comparison, about

from .assumptions import SYMBOLS, admitted
from .models import IN_A_PLANE, PLANAR_LATER, as_example, one_more_than_a_basis, without_rewards

EQ_4 = (
    r",\quad \sup_{\theta\in\mathcal B_{h+1}}\sup_{x,a}\left|\langle\phi_h(x,a),"
    r"\mathcal T_h^\circ\theta\rangle - \mathbb E_{x'}\max_{a'}\langle\phi_{h+1}(x',a'),\theta"
    r"\rangle\right| \le \varepsilon_{\mathsf{BE}}"
)


def three_in_a_row(reward: Any, survival: Any) -> FeatureMDP:
    """Three actions, the second midway between the others, survive with chances 1, `survival`
    and 0. Only the third is paid. The live next state has the features e_1 and -e_1, and one that
    nothing reaches has e_2, which keeps B finite."""
    features = np.zeros((2, 3, 3, 2), dtype=int)
    features[0], features[1, 0, :, 0], features[1, 2, :, 1] = (
        [(2, 0), (1, 1), (0, 2)],
        (2, -2, 0),
        2,
    )
    rows = [[1, 0, 0], [survival, 1 - survival, 0], [0, 1, 0]]
    mdp = MDP([[rows] * 3], [[[0, 0, reward]] * 3, [[0, 0, 0]] * 3])
    return FeatureMDP(mdp, like(reward, table(features) / 2))


THREE_IN_A_ROW = Composite(three_in_a_row, {"reward": Box(0, 0.25), "survival": Box(0.5, 0.75)})
WITNESS = as_example(three_in_a_row(Exact("1/5"), Exact("2/3")))


def transition_residual(model: FeatureMDP, *, in_ball: bool) -> Any:
    return inherent_bellman_error(without_rewards(model), in_ball=in_ball).value / 2


@about(
    "ibe/eq-4",
    r"\exists\,\mathcal T_h^\circ:\mathcal B_{h+1}\to\mathcal B_h" + EQ_4,
    reading=r"The map must land in $\mathcal B_h$, as printed.",
    definitions=f"{SYMBOLS} Here $H=d=2$. At the first step three actions have the features "
    "$(1,0)$, $(1/2,1/2)$ and $(0,1)$, pay 0, 0 and the given reward, and reach the live state "
    "with chances 1, the given survival, and 0. The live state has the features $e_1$, $-e_1$ and "
    "0; otherwise the next feature is 0. A third state, which nothing reaches, has $e_2$. The "
    r"second step pays nothing. The left side is the least miss at $\theta=e_1$, whose backups "
    "are the three chances.",
    expect="refuted",
    severity="slip",
    consequence=r"The difference of two members of $\mathcal B_h$ need not be one, and the best "
    r"map into $\mathcal B_h$ can miss by $7\varepsilon_{\mathsf{BE}}/6$. Let it land in "
    r"$2\mathcal B_h$. Every theorem survives.",
    answer="The authors may reply that Eq 9 never uses the range of the map. That is so, which "
    "makes this a slip; the range that is printed does not follow from Assumption 2.1.",
)
@claim(model=THREE_IN_A_ROW)
def eq_4(model: FeatureMDP) -> Comparison:
    """The part of a greedy backup that comes from the transitions has a fit inside B_h."""
    eps, _ = admitted(model)
    return at_most(transition_residual(model, in_ball=True), eps)


@about(
    "ibe/eq-4/repaired",
    r"\exists\,\mathcal T_h^\circ:\mathcal B_{h+1}\to 2\mathcal B_h" + EQ_4,
    reading="The best fit is taken over all weights. One that misses a backup in [-1, 1] by at "
    f"most 1 lies in 2 B_h, and zero misses by no more. {IN_A_PLANE}",
    ours=True,
)
@example(**WITNESS)
@example(**as_example(one_more_than_a_basis(2, Exact("1/5"), Exact("1/5"))))
@claim(model=PLANAR_LATER)
def eq_4_repaired(model: FeatureMDP) -> Comparison:
    """The part of a greedy backup that comes from the transitions is within eps of linear."""
    return at_most(transition_residual(model, in_ball=False), inherent_bellman_error(model).value)


@example(**WITNESS)
@eq_4_repaired.twin
def half_the_error(model: FeatureMDP) -> Comparison:
    """Eq 3's eps / 2 is kept, as if the rewards could not cancel any of the residual."""
    eps = inherent_bellman_error(model).value
    return at_most(transition_residual(model, in_ball=False), eps / 2)


@example(**WITNESS)
@eq_4_repaired.twin
def into_the_ball(model: FeatureMDP) -> Comparison:
    """The fit lies in B_h, as Eq 4 is printed."""
    return at_most(transition_residual(model, in_ball=True), inherent_bellman_error(model).value)
