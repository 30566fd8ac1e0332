"""What Section 2.1 and the proof of Lemma 3.1 draw from Assumption 2.1: Eq 4, 5 and 12."""

from typing import Any

import numpy as np

from instances import MDP, FeatureMaps, FeatureMDP, MDPs
from instances.arithmetic import Array, largest, like, table
from instances.domains import Composite
from instances.measures import inherent_bellman_error
from instances.measures.closedness import greedy_backup, interpolate, reward_weights, scores
from verify import Box, Size, assume, at_most, claim
from verify.claims import Comparison, about

ANY_MODEL = Composite(
    FeatureMDP,
    {"mdp": MDPs(), "features": FeatureMaps()},
    {"H": Size(2, 2), "S": Size(1, 3), "A": Size(1, 2), "d": Size(1, 2)},
)
EQ_4 = (
    r",\quad \sup_{\theta\in\mathcal B_{h+1}}\sup_{x,a}\left|\langle\phi_h(x,a),"
    r"\mathcal T_h^\circ\theta\rangle - \mathbb E_{x'}\max_{a'}\langle\phi_{h+1}(x',a'),\theta"
    r"\rangle\right| \le \varepsilon_{\mathsf{BE}}"
)


def three_in_a_row(reward: Any, survival: Any) -> FeatureMDP:
    """Three actions, the second midway between the others, survive with chances 1, `survival`
    and 0. Only the third is paid. The live next state has the features e_1 and -e_1."""
    features = np.zeros((2, 2, 3, 2), dtype=int)
    features[0], features[1, 0, :, 0] = [(2, 0), (1, 1), (0, 2)], (2, -2, 0)
    rows = [[1, 0], [survival, 1 - survival], [0, 1]]
    mdp = MDP([[rows, rows]], [[[0, 0, reward]] * 2, [[0, 0, 0]] * 2])
    return FeatureMDP(mdp, like(reward, table(features) / 2))


THREE_IN_A_ROW = Composite(three_in_a_row, {"reward": Box(0, 0.25), "survival": Box(0.5, 0.75)})


def without_rewards(model: FeatureMDP) -> FeatureMDP:
    return FeatureMDP(model.mdp.with_rewards(0 * model.mdp.rewards), model.features)


def transition_residual(model: FeatureMDP, *, in_ball: bool) -> Any:
    return inherent_bellman_error(without_rewards(model), in_ball=in_ball).value / 2


@about(
    "ibe/eq-4",
    r"\exists\,\mathcal T_h^\circ:\mathcal B_{h+1}\to\mathcal B_h" + EQ_4,
    reading="The map must land in B_h, as printed. eps is the least that Assumption 2.1 allows.",
    expect="refuted",
    consequence="The difference of two members of B_h need not be one, and the best map into B_h "
    "can miss by 7 eps / 6. Let it land in 2 B_h. Every theorem survives: Eq 9 does not use the "
    "range.",
)
@claim(model=THREE_IN_A_ROW)
def eq_4(model: FeatureMDP) -> Comparison:
    """The part of a greedy backup that comes from the transitions has a fit inside B_h."""
    eps = inherent_bellman_error(model).value
    return at_most(transition_residual(model, in_ball=True), eps)


@about(
    "ibe/eq-4/repaired",
    r"\exists\,\mathcal T_h^\circ:\mathcal B_{h+1}\to 2\mathcal B_h" + EQ_4,
    reading="The best fit is taken over all weights. One that misses a backup in [-1, 1] by at "
    "most 1 lies in 2 B_h, and zero misses by no more.",
    ours=True,
)
@claim(model=ANY_MODEL)
def eq_4_repaired(model: FeatureMDP) -> Comparison:
    """The part of a greedy backup that comes from the transitions is within eps of linear."""
    return at_most(transition_residual(model, in_ball=False), inherent_bellman_error(model).value)


@eq_4_repaired.twin(model=THREE_IN_A_ROW)
def half_the_error(model: FeatureMDP) -> Comparison:
    """Eq 3's eps / 2 is kept, as if the rewards could not cancel any of the residual."""
    eps = inherent_bellman_error(model).value
    return at_most(transition_residual(model, in_ball=False), eps / 2)


def reward_residual(model: FeatureMDP) -> Any:
    return largest(abs(model.mdp.rewards - scores(model, reward_weights(model))))


@about(
    "ibe/eq-5",
    r"\exists\,\theta_h^{\mathsf r}\in\mathcal B_h,\quad \sup_{x,a}\left|r_h(x,a)"
    r" - \langle\phi_h(x,a),\theta_h^{\mathsf r}\rangle\right| \le \varepsilon_{\mathsf{BE}}",
    reading="Eq 3 at theta = 0 gives even eps / 2, which is the tightness.",
)
@claim(model=ANY_MODEL)
def eq_5(model: FeatureMDP) -> Comparison:
    """The rewards are within eps of a linear function in B_h."""
    return at_most(reward_residual(model), inherent_bellman_error(model).value)


@eq_5.twin
def a_third_of_the_error(model: FeatureMDP) -> Comparison:
    """They are within eps / 3."""
    return at_most(reward_residual(model), inherent_bellman_error(model).value / 3)


def spanner_residual(model: FeatureMDP, direction: Array) -> Any:
    """Of the backup of the theta in this direction on the boundary of B_2."""
    reach = largest(abs(model.features[1] @ direction))
    assume(reach > 0)
    Q = greedy_backup(without_rewards(model), direction / reach)[0]
    return largest(abs(Q - model.features[0] @ interpolate(model.features[0], Q)))


@about(
    "ibe/eq-12",
    r"\left|Q(x,a,w) - \sum_{i=1}^k\alpha_i Q(x_i,a_i,w)\right|"
    r" \le (d+1)\,\varepsilon_{\mathsf{BE}}",
    reading="The MDPs have no rewards, so that they add nothing to eps.",
    uses=["ibe/eq-4/repaired"],
)
@claim(model=ANY_MODEL, direction=Box(-1, 1, "d"))
def eq_12(model: FeatureMDP, direction: Array, d: int) -> Comparison:
    """A greedy backup is nearly determined by its values on a barycentric spanner."""
    eps = inherent_bellman_error(without_rewards(model)).value
    return at_most(spanner_residual(model, direction), (d + 1) * eps)


@eq_12.twin
def as_good_as_the_best_fit(model: FeatureMDP, direction: Array) -> Comparison:
    """The spanner's residual is at most eps / 2."""
    eps = inherent_bellman_error(without_rewards(model)).value
    return at_most(spanner_residual(model, direction), eps / 2)
