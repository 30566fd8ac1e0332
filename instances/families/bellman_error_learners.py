"""Every learner on the family of `bellman_error`, in the quantities of the proof of Lemma 5.3.

The data are the same for every member, so a learner is a law over Markov policies. Two components,
one for each first action, lose nothing. Actions that copy action 0 are merged with it. Values are
the paper's divided by alpha, and arrays may carry leading batch axes.
"""

import functools
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, aligned, is_float, to_float
from instances.domains import Box, Composite, Simplex, Size
from instances.families.bellman_error import BellmanErrorFamily


@functools.cache
def _rewards(levels: int, floats: bool) -> tuple[Array, Array]:
    """By reward bit: at the t-states, (2, 2, L + 1, 2), and at the s-states, (2, L, 4)."""
    family, level = BellmanErrorFamily(levels), np.arange(levels + 1)
    paid = np.stack([family.rewards(bit)[1] for bit in (0, 1)])
    paid = to_float(paid) if floats else paid
    sides = np.stack([family.t(side, level) for side in (0, 1)])
    return paid[:, sides, :2], paid[:, family.s(level[1:])]


def _choose(bit: Any, if_clear: Array, if_set: Array) -> Array:
    return np.where(aligned(np.asarray(bit, dtype=bool), if_clear), if_set, if_clear)


@dataclass(frozen=True, eq=False)
class Learner:
    """A mixture of two Markov policies on the family."""

    weights: Array
    """(2,): of the components."""
    first: Array
    """(2,): each one's chance of action 0 at t_1."""
    at_t: Array
    """(2, 2, L + 1): its chance of action 0 at the t-state of each side and level."""
    at_s: Array
    """(2, L, 4): its law at the s-state of each level."""

    @property
    def levels(self) -> int:
        return int(self.at_s.shape[-2])

    @cached_property
    def start_bit(self) -> Array:
        """b_init: an action at t_1 that the learner takes at most half of the time."""
        return cast(Array, 2 * (self.weights * self.first).sum(axis=-1) > 1)

    @cached_property
    def astray(self) -> Array:
        """(2,): the chance of drawing a component and then missing b_init. Its sum is Z_0."""
        return self.weights * _choose(self.start_bit, 1 - self.first, self.first)

    @property
    def z(self) -> Array:
        return cast(Array, self.astray.sum(axis=-1))

    @cached_property
    def own_side(self) -> Array:
        """(2, 2, L + 1): pi(e | t_(2, e)^level)."""
        return np.stack([self.at_t[..., 0, :], 1 - self.at_t[..., 1, :]], axis=-2)

    @cached_property
    def rho_by_side(self) -> Array:
        """(2, L + 1)."""
        total = (self.astray[..., None, None] * self.own_side).sum(axis=-3)
        return cast(Array, total / aligned(self.z, total))

    @property
    def rho(self) -> Array:
        return cast(Array, self.rho_by_side.sum(axis=-2))

    @cached_property
    def drift(self) -> Array:
        """The mean over the levels of eta-bar plus gamma-bar."""
        eta = (self.own_side[..., 0, 1:] - self.own_side[..., 1, 1:]).sum(axis=-1)
        gamma = (self.at_s[..., 1] - self.at_s[..., 3]).sum(axis=-1)
        total = (self.astray * eta + (self.weights - self.astray) * gamma).sum(axis=-1)
        return cast(Array, total / self.levels)

    def t_values(self, reward_bit: Any) -> Array:
        """(2, 2, L + 1), from the family's tables."""
        by_bit = _rewards(self.levels, is_float(self.at_t))[0]
        return _choose(
            reward_bit, *(self.at_t * r[..., 0] + (1 - self.at_t) * r[..., 1] for r in by_bit)
        )

    def s_values(self, reward_bit: Any) -> Array:
        """(2, L)."""
        by_bit = _rewards(self.levels, is_float(self.at_t))[1]
        return _choose(reward_bit, *((self.at_s * r).sum(axis=-1) for r in by_bit))

    def reached_t_values(self, reward_bit: Any, shifts: Array) -> Array:
        """(2, L): summed over the sides, where `shifts[e, l - 1]` is the bit b_(l, e)."""
        values = self.t_values(reward_bit)
        return cast(
            Array, np.where(shifts[..., None, :, :], values[..., :-1], values[..., 1:]).sum(axis=-2)
        )

    def value(self, reward_bit: Any, shifts: Array | None = None) -> Array:
        """On the member with these bits and `start_bit`; by default no level is shifted."""
        shifts = np.zeros((2, self.levels), dtype=bool) if shifts is None else shifts
        lost = self.astray * self.reached_t_values(reward_bit, shifts).sum(axis=-1) / 2
        found = (self.weights - self.astray) * self.s_values(reward_bit).sum(axis=-1)
        return cast(Array, (lost + found).sum(axis=-1) / self.levels)


def Learners() -> Composite:
    """Every learner on the family with L = 2 `half` levels."""

    def build(weights: Array, first: Array, root: Array, at_t: Array, at_s: Array) -> Learner:
        above = at_t.reshape(*at_t.shape[:-2], -1)
        shared = np.stack([root, root], axis=-1)[..., None]
        at_s = at_s.reshape(*at_s.shape[:-3], -1, 4)
        return Learner(weights, first, np.concatenate([shared, above], axis=-1), at_s)

    parts = {
        "weights": Simplex(2),
        "first": Box(0, 1, 2),
        "root": Box(0, 1, 2),
        "at_t": Box(0, 1, 2, 2, "half", 2),
        "at_s": Simplex(2, "half", 2, 4),
    }
    return Composite(build, parts, {"half": Size(1, 4)})
