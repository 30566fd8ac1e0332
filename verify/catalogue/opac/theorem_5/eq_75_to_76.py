"""Eq 75 and 76: from learning to testing, and Le Cam's inequality."""

from typing import Any

import numpy as np

from instances.arithmetic import Array
from instances.games import Bracket, minimax_risk
from instances.tails import every_dataset
from verify import Simplex, Size, at_least, claim, minimax_at_least, settings
from verify.claims import Comparison, about

from ..lower_bound_families import RISK
from .statement import game


@about(
    "opac/eq-75",
    RISK + r"\tfrac12\inf_{\hat\theta}\max_{i\in\{0,1\}} \mathbb{P}_{\theta_i}(\hat\theta \ne"
    r" \theta_i)",
    reading="Both games are solved by linear programs, for H + n <= 5.",
    uses=["opac/lemma-19"],
)
@claim(H=Size(1, 3), n=Size(1, 3))
def eq_75(H: int, n: int) -> Comparison:
    """Learning is at least half as hard as testing between two members."""
    return minimax_at_least(game(H, n, 2**H), game(H, n, 2).high / 2)


@eq_75.twin
def beyond_twice(H: int, n: int) -> Comparison:
    """It is at least 9/4 as hard. At these sizes the best factor is 2."""
    return minimax_at_least(game(H, n, 2**H), 9 * game(H, n, 2).low / 4)


def two_point_test(laws: Array, n: int) -> tuple[Bracket, Any]:
    """The least worst chance of naming the wrong law, and the total variation."""
    p, q = (every_dataset(n, law).chances() for law in laws)
    return minimax_risk(laws, 1 - np.eye(2, dtype=int), n), abs(p - q).sum() / 2


@about(
    "opac/eq-76",
    r"\inf_{\hat\theta}\max_{i\in\{0,1\}} \mathbb{P}_{i}(\hat\theta \ne \theta_i)"
    r" \ge \tfrac12\left(1 - \mathrm{TV}(P_0^{\otimes n}, P_1^{\otimes n})\right)",
    reading="For any two laws on up to three points. It is set against the risk of the best test "
    "that a linear program finds.",
)
@settings(exact_only=True, budget=0.4)
@claim(X=Size(2, 3), n=Size(1, 4), laws=Simplex(2, "X"))
def eq_76(laws: Array, n: int) -> Comparison:
    """Le Cam's inequality."""
    value, distance = two_point_test(laws, n)
    return at_least(value.high, (1 - distance) / 2)


@eq_76.twin
def squared_distance(laws: Array, n: int) -> Comparison:
    """The distance is squared."""
    value, distance = two_point_test(laws, n)
    return at_least(value.high, (1 - distance**2) / 2)
