"""Eq 5: the rewards are nearly linear."""

from typing import Any

from instances import FeatureMDP
from instances.arithmetic import largest
from instances.measures import inherent_bellman_error
from instances.measures.closedness import reward_weights, scores
from verify import at_most, claim
from verify.claims import Comparison, about

from .models import IN_A_PLANE, PLANAR_LATER


def reward_residual(model: FeatureMDP) -> Any:
    return largest(abs(model.mdp.rewards - scores(model, reward_weights(model))))


@about(
    "ibe/eq-5",
    r"\exists\,\theta_h^{\mathsf r}\in\mathcal B_h,\quad \sup_{x,a}\left|r_h(x,a)"
    r" - \langle\phi_h(x,a),\theta_h^{\mathsf r}\rangle\right| \le \varepsilon_{\mathsf{BE}}",
    reading=f"Eq 3 at theta = 0 gives even eps / 2, which is the tightness. {IN_A_PLANE}",
)
@claim(model=PLANAR_LATER)
def eq_5(model: FeatureMDP) -> Comparison:
    """The rewards are within eps of a linear function in B_h."""
    return at_most(reward_residual(model), inherent_bellman_error(model).value)


@eq_5.twin
def a_third_of_the_error(model: FeatureMDP) -> Comparison:
    """They are within eps / 3."""
    return at_most(reward_residual(model), inherent_bellman_error(model).value / 3)
