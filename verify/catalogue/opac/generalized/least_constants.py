"""The constants in the bounds of Appendix G.4, each the least that an instance allows.

kappa is taken at the one pair (r, r*), which is the least that any class holding both allows.
"""

from instances import MDP, Policy
from instances.arithmetic import Array
from instances.domains import Domain
from instances.experience.losses import reward_loss, squared_norm
from instances.processes.aggregations import AffineAggregation

from ..setting import CONTRACTIVE, LEARNED, finite_ratio, lipschitz, sup, value_range

SETTING: dict[str, Domain] = {**LEARNED, "sigma": CONTRACTIVE}
LEAST = (
    "L, V_max and kappa are the least that the instance allows, and V_max covers the terminal "
    "constant g as well as the critic."
)


def kappa(mdp: MDP, mu: Policy, r: Array, sigma: AffineAggregation) -> Array:
    return finite_ratio(squared_norm(mdp, mu, r - mdp.rewards), reward_loss(mdp, mu, r, sigma))


def lipschitz_and_range(mdp: MDP, f: Array, sigma: AffineAggregation) -> tuple[Array, Array]:
    """Return L and V_max."""
    return lipschitz(sigma, sup(f), mdp.horizon), value_range(sigma, f)
