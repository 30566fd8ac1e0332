"""Classes of critics and rewards, other than the tabular default."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from instances import InvalidInput
from instances.arithmetic import Array, to_float


def tables(name: str, members: Sequence[Array] | Array, shape: tuple[int, ...]) -> Array:
    """The members as one float array, once each has the shape."""
    shapes = {members.shape[1:]} if isinstance(members, np.ndarray) else set(map(np.shape, members))
    if len(members) == 0 or shapes != {shape}:
        raise InvalidInput(f"{name} needs one or more tables of shape {shape}.")
    stacked = to_float(np.array(members))
    if not np.isfinite(stacked).all():
        raise InvalidInput(f"{name} has an entry that is not finite.")
    return stacked


@dataclass(frozen=True, eq=False)
class LinearClass:
    """Critics in [0, H - h] and rewards in [0, 1] that are linear in `features`, (H, S, A, d)."""

    features: Array

    def bases(self, shape: tuple[int, int, int]) -> list[Array]:
        """For each step, an orthonormal basis of the functions: (S A, rank)."""
        (phi,) = tables("A linear class", [self.features], (*shape, *np.shape(self.features)[3:4]))
        if phi.ndim != 4:
            raise InvalidInput(f"Features have shape (H, S, A, d), not {phi.shape}.")
        bases = [orth(layer.reshape(shape[1] * shape[2], -1)) for layer in phi]
        return [basis if basis.size else np.zeros((len(basis), 1)) for basis in bases]


@dataclass(frozen=True, eq=False)
class FiniteClass:
    """`critics[h]` lists the tables (S, A) of F_h, and `rewards` the tables (H, S, A) of R."""

    critics: Sequence[Sequence[Array]] | Array
    rewards: Sequence[Array] | Array

    def layers(self, shape: tuple[int, int, int]) -> list[Array]:
        if len(self.critics) != shape[0]:
            raise InvalidInput(f"A finite class needs critics for each of the {shape[0]} steps.")
        return [tables(f"critics[{h}]", layer, shape[1:]) for h, layer in enumerate(self.critics)]
