"""What MDPs share whose transitions do not depend on the step, whatever their objective."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, Self, cast

import numpy as np

from instances.arithmetic import Array, alike, is_float, table, to_float
from instances.arithmetic.steps import identity
from instances.errors import InvalidInput
from instances.probability.distributions import check_distributions


def checked_tables(
    transitions: Array, payments: Array, start: Array | None, *, paid: str = "reward", ends: int = 0
) -> tuple[Array, Array, Array]:
    """Return a user's tables as arrays that fit each other, or raise `InvalidInput`.

    `ends` counts the outcomes of a transition that are no states.
    """
    transitions, payments = table(transitions), table(payments)
    if payments.ndim < 2 or 0 in payments.shape:
        raise InvalidInput(f"{paid.title()}s have shape (S, A), not {payments.shape}.")
    S, A = payments.shape[-2:]
    start = table(identity(S)[0] if start is None else start)
    rows = (S, A, S + ends if ends else S)
    for name, array, shape in (("transitions", transitions, rows), ("start", start, (S,))):
        if array.shape[-len(shape) :] != shape:
            raise InvalidInput(
                f"With {paid}s {(S, A)}, {name} has shape {shape}, not {array.shape}."
            )
        check_distributions(name, array)
    if is_float(payments) and not np.isfinite(payments).all():
        raise InvalidInput(f"Every {paid} must be a finite number.")
    return transitions, payments, start


@dataclass(frozen=True, eq=False)
class StationaryMDP:
    """The transitions of such an MDP, and what follows from them alone."""

    transitions: Array
    """(S, A, S): the law of the next state."""

    def _fill(self, *parts: Array) -> Self:
        for field, part in zip(fields(self), parts, strict=True):
            object.__setattr__(self, field.name, part)
        return self

    @classmethod
    def _unchecked(cls, *parts: Array) -> Self:
        """Build it without checks from a domain's parts, which are valid and in one arithmetic."""
        return object.__new__(cls)._fill(*parts)

    @property
    def shape(self) -> tuple[int, int]:
        """(S, A)."""
        S, A = self.transitions.shape[-3:-1]
        return S, A

    @property
    def _moves(self) -> Array:
        """(S, A, S): the chance of each next state."""
        return self.transitions

    def with_transitions(self, transitions: Array) -> Self:
        return replace(self, transitions=transitions)

    def floats(self) -> Self:
        return self._unchecked(*(to_float(getattr(self, field.name)) for field in fields(self)))

    def _paired_with(self, entries: Any, name: str, rank: int) -> tuple[Self, Array]:
        """This MDP and a table over its states, or pairs, in one arithmetic."""
        array = table(entries)
        if array.shape[-rank:] != self.shape[:rank]:
            raise InvalidInput(f"{name} has shape {self.shape[:rank]} here, not {array.shape}.")
        if is_float(array) == is_float(self.transitions):
            return self, array
        return self.floats(), to_float(array)

    def chain(self, policy: Array) -> Array:
        """P_pi: (S, S)."""
        mdp, pi = self._paired_with(policy, "A policy", 2)
        return cast(Array, np.einsum("...sa,...sat->...st", pi, mdp._moves))

    def expected_next(self, values: Array) -> Array:
        """E[values(s') | s, a]: from (S,) to (S, A)."""
        mdp, v = self._paired_with(values, "A value function", 1)
        return cast(Array, np.einsum("...sat,...t->...sa", mdp._moves, v))

    def _mean(self, policy: Array, q: Array) -> Array:
        _, pi = self._paired_with(policy, "A policy", 2)
        return cast(Array, np.einsum("...a,...a->...", *alike(pi, q)))
