"""Chains on which the bounds of Appendix G.4 are tight, or nearly so.

Between them, each of L, V_max, kappa, chi, C, H and the losses exceeds 1 where a bound is tight, so
that a bound with any less of it fails.
"""

from typing import Any

import numpy as np

from verify import example
from verify.claims import SearchedClaim

from ..setting import Example

STEEP: dict[str, Any] = {"slope": [0, 1, 1], "intercept": [-1, 0, 0], "g": 2}
"""L = 2. A reward of 1/2 keeps the return at V_max = 2, and less costs L (V_max + 1) times that."""
GENTLE: dict[str, Any] = {"slope": [1, 1, 1], "intercept": [0, "1/20", "1/10"], "g": 0}
"""A tenth of the cumulative return, so that chi is 100 and kappa is large too."""
TALL: dict[str, Any] = {"slope": [1, 1, 1], "intercept": [-2, 0, 2], "g": 0}
"""L = 4, and the return is near 0 for rewards near 1/2."""
WIDE: dict[str, Any] = {"slope": [0, "1/2", 1], "intercept": [-2, "-3/2", -1], "g": 2}
"""One step returns 3 u - 2, with L = 1 and V_max = 2, so that the losses can exceed 1."""

FIRST, SECOND, RARELY_FIRST = [1, 0], [0, 1], ["1/4", "3/4"]


def on_a_chain(H: int, *, slope: Any, intercept: Any, g: int, **tables: Any) -> Example:
    """Return an example with one state and two actions.

    A curve is given at 0, 1/2 and 1, and a table by action. What is given once holds at every step.
    """

    def spread(rows: Any, width: int) -> list[Any]:
        return list(np.broadcast_to(np.array(rows, dtype=object), (H, width)).tolist())

    names = {"truth": "mdp.rewards"} | {x: f"{x}.probabilities" for x in ("mu", "pi", "learned")}
    inputs: dict[str, Any] = {
        "mdp.transitions": [[[[1], [1]]]] * (H - 1),
        "sigma.slope": spread(slope, 3),
        "sigma.intercept": spread(intercept, 3),
        "sigma.terminal": g,
    }
    for name, rows in tables.items():
        inputs[names.get(name, name)] = [[row] for row in spread(rows, 2)]
    return example(H=H, S=1, A=2, **inputs)


def wrong_rewards(target: SearchedClaim) -> SearchedClaim:
    """Add critics that are exact for r, which is wrong by one amount wherever pi goes."""
    for H, sigma, truth, r, f, mu in (
        (3, STEEP, ["49/100", "1/2"], "1/2", 2, RARELY_FIRST),
        (1, STEEP, [0, "1/2"], "1/2", 2, RARELY_FIRST),
        (3, GENTLE, [1, 0], 0, 0, FIRST),
    ):
        on_a_chain(H, **sigma, truth=truth, r=r, f=f, mu=mu, pi=FIRST, learned=FIRST)(target)
    return target


def wrong_critic(mu: Any) -> Example:
    """Return the true reward, with a critic whose residual is 2 wherever pi goes."""
    return on_a_chain(3, **GENTLE, truth=0, r=0, f=[2, 0], mu=mu, pi=FIRST, learned=SECOND)


def drifting_rewards(target: SearchedClaim) -> SearchedClaim:
    """Add fake rewards that are off by one amount at every step, with r true, or else halfway."""
    for H, sigma, truth, halfway, fake in (
        (3, STEEP, "1/2", "499/1000", "498/1000"),
        (3, GENTLE, 0, "1/100", "2/100"),
        (3, GENTLE, 0, "1/2", 1),
        (3, TALL, "1/2", "501/1000", "502/1000"),
        (1, WIDE, 0, "1/2", 1),
    ):
        for r in (truth, halfway):
            on_a_chain(H, **sigma, truth=truth, r=r, fake=fake, mu=FIRST, pi=FIRST)(target)
    return target


def late_choices(target: SearchedClaim) -> SearchedClaim:
    """Add an r with wrong slopes before a last step, where pi earns V_max and mu loses as much."""
    steep = [0, 1, 1], [0, "1/2", 1], [-2, -1, 0], 2
    gentle = ["9/10", "19/20", 1], [0, 0, 0], ["-1/20", 0, "1/20"], 0
    for (slope, last_slope, last_intercept, g), right, wrong in (
        (steep, "1/2", "499/1000"),
        (steep, "1/2", 0),
        (gentle, 1, 0),
    ):
        fake, r = ([[x, x], [x, x], [0, 1]] for x in (right, wrong))
        slopes, intercepts = [slope, slope, last_slope], [[0, 0, 0], [0, 0, 0], last_intercept]
        tables = {"truth": fake, "fake": fake, "r": r, "mu": FIRST, "pi": SECOND}
        on_a_chain(3, slope=slopes, intercept=intercepts, g=g, **tables)(target)
    return target
