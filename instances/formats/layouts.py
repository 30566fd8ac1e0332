"""How the rows of a log make up episodes."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats.sheets import ENDS, Sheet


@dataclass(frozen=True, eq=False)
class Layout:
    """A sheet's rows, grouped into episodes."""

    sheet: Sheet
    rows: Array
    """The sheet's rows, by episode and then by step."""
    firsts: Array
    """Where each episode begins among them."""

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.firsts, append=len(self.rows))

    @property
    def lasts(self) -> Array:
        return cast(Array, self.firsts + self.lengths - 1)

    @cached_property
    def steps(self) -> Array:
        return cast(Array, np.arange(len(self.rows)) - np.repeat(self.firsts, self.lengths))

    @property
    def inner(self) -> Array:
        """Whether the next row belongs to the same episode."""
        return np.append(self.steps[1:] > 0, False)

    def anywhere(self, flags: Array) -> Array:
        """Return whether each episode has a row with the flag."""
        return np.logical_or.reduceat(flags[self.rows], self.firsts)

    def refuse_any(self, wrong: Array, cause: str, among: Array | slice = slice(None)) -> None:
        if wrong.any():
            raise self.sheet.error(self.rows[among][wrong.argmax()], cause)

    def label(self, column: str, values: Array) -> Array:
        """Return the one value that each episode's rows give; they may also be blank."""
        values = values[self.rows]
        labels = np.fmax.reduceat(values, self.firsts)
        self.refuse_any(np.isnan(labels), f"this episode has no {column}", self.lasts)
        cause = f"{column} differs within this episode; repeat it on each row, or give it once"
        self.refuse_any(values < np.repeat(labels, self.lengths), cause)
        return labels


def into_episodes(sheet: Sheet, rows: Array, envs: Array) -> Layout:
    """Group these rows, which are in the order of their environments."""
    marked = any(name in sheet for name in (*ENDS, "is_first", "is_last"))
    steps, fresh = sheet.steps()[rows] if "step" in sheet else None, np.diff(envs[rows], prepend=-1)
    # A step that never goes back counts through the whole run, and not within an episode.
    clock = steps is not None and (np.diff(steps) > 0)[fresh[1:] == 0].all()
    recounted = clock or len(rows) < len(sheet)
    if "episode" in sheet:
        episodes = sheet.names("episode")[1][rows]
    elif steps is not None and not (recounted and marked):
        episodes = np.cumsum(steps == 0)
    elif marked:
        over = (np.logical_or(*sheet.ends) | sheet.flags("is_last"))[rows]
        episodes = np.cumsum(np.roll(over, 1) | sheet.flags("is_first")[rows])
    else:
        bare = "; for bare transitions give --discount" if "next_state" in sheet else ""
        raise InvalidInput(f"{sheet.source} has no column episode, to say where one ends{bare}.")
    for group in (envs, *([sheet.names("pair")[1]] if "pair" in sheet else [])):
        episodes = group[rows] * (episodes.max() + 1) + episodes
    order = np.lexsort((episodes,) if steps is None else (steps, episodes))
    layout = Layout(sheet, rows[order], np.flatnonzero(np.diff(episodes[order], prepend=-1)))
    if steps is None:
        cause = "this episode's rows are not together, so the log needs a column step or env"
        layout.refuse_any((np.diff(order, prepend=0) != 1) & (layout.steps > 0), cause)
    else:
        origins = np.repeat(steps[order][layout.firsts], layout.lengths) if recounted else 0
        cause = "a step of this episode is missing or repeated"
        layout.refuse_any(steps[order] - origins != layout.steps, cause)
    return layout
