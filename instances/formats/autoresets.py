"""What a Gymnasium vector environment's automatic reset leaves in a log.

By default ("next-step") the step after an end only resets: it shows the final state, ignores its
action, pays 0 and leads to a start. With "same-step" the end's own next state is the new start.
The first kind of row is left out, and under the second the next state of a time-out is unknown.
With "disabled", every row is a step.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats import cells
from instances.formats.sheets import Sheet

MODES = ("next-step", "same-step", "disabled")
_CONVINCING = 10
"""A pattern that holds after this many ends is no accident."""


def without_resets(
    sheet: Sheet, envs: Array, states: Array, actions: Array, targets: Array, mode: str | None
) -> tuple[Array, Array]:
    """Return the rows that are steps, by environment, and the targets with -1 for each reset.

    Without a mode it is inferred. Notices go to the sheet's.
    """
    if mode not in (None, *MODES):
        raise InvalidInput(f"The autoreset is one of {', '.join(MODES)}, not {mode!r:.40}.")
    rows, paid = np.argsort(envs, kind="stable"), np.zeros(len(sheet), dtype=bool)
    if sheet.payment:
        paid = np.nan_to_num(sheet.read(sheet.payment, cells.float_or_blank, float)) != 0
    terminated, truncated = sheet.ends
    first = np.diff(envs[rows], prepend=-1) != 0
    columns = (states, targets, paid, terminated, terminated | truncated)
    stream = _Stream(sheet, first, *(column[rows] for column in columns))
    after = stream.after_an_end
    if mode is None and after.any() and sheet.payment and (actions >= 0).all():
        mode = stream.inferred_mode()
    if mode == "next-step":
        if stream.no_dummies.any():
            cause = "this row follows an end, and does more than reset"
            raise sheet.error(rows[stream.no_dummies.argmax()], cause)
        sheet.notices.append(
            f"{sheet.source}: the row after each end is an autoreset's dummy, and is left out "
            f"({after.sum():,} in all); --autoreset disabled keeps them."
        )
        return rows[~after], targets
    if mode == "same-step" and (truncated & ~terminated).any():
        cause = "the next state of a time-out is taken for the next start, and is not used"
        sheet.notices.append(f"{sheet.source}: {cause}; --autoreset disabled uses it.")
        return rows, np.where(truncated, -1, targets)
    return rows, targets


@dataclass(frozen=True, eq=False)
class _Stream:
    """A log's rows in the order in which each environment made them."""

    sheet: Sheet
    first: Array
    """Whether a row is its environment's first, and so certainly a start."""
    states: Array
    targets: Array
    paid: Array
    terminated: Array
    over: Array

    def below(self, marked: Array) -> Array:
        return np.roll(marked, 1) & ~self.first

    @cached_property
    def after_an_end(self) -> Array:
        return self.below(self.over)

    @cached_property
    def no_dummies(self) -> Array:
        """Whether a row follows an end, and yet pays, ends, or is not in that end's next state."""
        moved = self.below(self.targets >= 0) & (np.roll(self.targets, 1) != self.states)
        return cast(Array, self.after_an_end & (self.paid | self.over | moved))

    def inferred_mode(self) -> str | None:
        """Return the mode that the rows show. A doubt is a notice, or if strong a refusal."""
        after, states = self.after_an_end, self.states
        chained = (np.roll(self.targets, 1) == states)[after].all()
        starts, final = states[self.first], states[self.below(self.terminated)]
        restarts = np.isin(states[after], starts).all()
        if not restarts and not self.no_dummies.any():
            lands = np.isin(states[self.below(after)], starts)
            # The agent never acts in a state in which episodes terminate.
            idle = len(final) and not np.isin(final, states[~after]).any()
            many = len(lands) >= _CONVINCING
            numbered = "episode" in self.sheet or "step" in self.sheet
            likely = (
                (idle and lands.any())
                or (len(lands) and lands.all() and (chained or many))
                or (self.paid[~after].all() and (chained or idle or many))
            )
            if likely and (chained or many or not numbered):
                return "next-step"
            doubt = (
                f"{self.sheet.source}: the row after each end may be a start or an "
                f"autoreset's dummy; say which with --autoreset {'|'.join(MODES)}."
            )
            if chained and len(final):
                raise InvalidInput(doubt)
            if likely or chained or not numbered:
                self.sheet.notices.append(f"{doubt} It is read as a start.")
        return "same-step" if chained and (len(final) or (restarts and np.ptp(states))) else None
