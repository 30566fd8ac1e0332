"""CSV logs of trajectories: a row for each step, with outcomes, step rewards or preferences."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats import cells
from instances.formats.episodes import Episodes
from instances.formats.mismatches import can_terminate, first_mismatch
from instances.formats.sheets import Sheet, read_sheet
from instances.formats.tables import indices_in
from instances.limits import MAX_STEP_PAIRS, check_limit
from instances.sparse.model import ENDED, SparseMDP

_STRUCTURE = ("episode", "step", "next_state", "terminated", "truncated")
_LABELS = ("reward", "outcome", "pair", "preferred")


@dataclass(frozen=True, eq=False)
class _Layout:
    """How a sheet's rows make up episodes."""

    sheet: Sheet
    rows: Array
    """The sheet's rows, by episode and then by step."""
    firsts: Array
    """Where each episode begins among them."""

    @property
    def lengths(self) -> Array:
        return np.diff(self.firsts, append=len(self.rows))

    @property
    def lasts(self) -> Array:
        return self.firsts + self.lengths - 1

    @property
    def steps(self) -> Array:
        return np.arange(len(self.rows)) - np.repeat(self.firsts, self.lengths)

    @property
    def inner(self) -> Array:
        """Whether the next row belongs to the same episode."""
        return np.append(self.steps[1:] > 0, False)

    def refuse_any(self, wrong: Array, cause: str, among: Array = slice(None)) -> None:
        if wrong.any():
            raise self.sheet.error(self.rows[among][wrong.argmax()], cause)

    def label(self, column: str, values: Array) -> Array:
        """The one value that an episode's rows give; they may also be blank."""
        values = values[self.rows]
        labels = np.fmax.reduceat(values, self.firsts)
        self.refuse_any(np.isnan(labels), f"this episode has no {column}", self.lasts)
        cause = f"{column} differs within this episode; repeat it on each row, or give it once"
        self.refuse_any(values < np.repeat(labels, self.lengths), cause)
        return labels


def read_log(
    file: str | Path, mdp: SparseMDP | None = None, *, horizon: int | None = None
) -> Episodes:
    """With an MDP, in its names and to its horizon; else by default to the longest episode's."""
    if horizon is not None and horizon < 1:
        raise InvalidInput(f"The horizon is a whole number from 1, not {horizon}.")
    sheet = read_sheet(Path(file), ("state", "action"), _STRUCTURE + _LABELS)
    state_names, states = sheet.names("state", mdp.states if mdp else ())
    action_names, actions = sheet.names("action", blanks=True)
    if mdp is not None:
        horizon, action_names = mdp.shape[0], list(mdp.actions)
        actions = indices_in(mdp, sheet, "action", blanks=True)
    whole = _layout(sheet)
    _check_continuity(whole, state_names, states, actions)
    acting = actions[whole.rows] >= 0
    layout = _Layout(sheet, whole.rows[acting], np.cumsum(acting)[whole.firsts] - 1)
    if mdp is not None:
        _check_pairs(layout, mdp, state_names, states, actions)
    H = int(layout.lengths.max()) if horizon is None else horizon
    check_limit(file, len(layout.firsts) * H, "steps, with those after an end", MAX_STEP_PAIRS)
    _check_lengths(whole, layout, H, mdp, states, actions)
    if mdp is None and (layout.lengths < H).any():
        state_names.append(ENDED)
    kept = layout.steps < H
    cell = np.repeat(np.arange(len(layout.firsts)), layout.lengths)[kept], layout.steps[kept]

    def padded(values: Array, filler: float) -> Array:
        table = np.full((len(layout.firsts), H), filler)
        table[cell] = values[kept]
        return table

    episodes = Episodes(
        str(file),
        state_names,
        action_names,
        padded(states[layout.rows], len(state_names) - 1),
        padded(actions[layout.rows], 0),
        padded(_rewards(whole, acting), 0.0) if "reward" in sheet else None,
        _outcomes(whole),
        _comparisons(whole),
        notices=sheet.notices,
    )
    if mdp is None or not (found := first_mismatch(mdp, episodes)):
        return episodes
    episode, h, cause = found
    row = layout.rows[min(layout.firsts[episode] + h, layout.lasts[episode])]
    mismatch = str(sheet.error(row, cause))
    return replace(episodes, mismatch=mismatch, notices=[*sheet.notices, mismatch])


def _layout(sheet: Sheet) -> _Layout:
    steps = sheet.steps() if "step" in sheet else None
    if "episode" in sheet:
        episodes = sheet.names("episode")[1]
    elif steps is not None:
        episodes = np.cumsum(steps == 0)
    elif "terminated" in sheet or "truncated" in sheet:
        over = sheet.flags("terminated") | sheet.flags("truncated")
        episodes = np.cumsum(over) - over
    else:
        raise InvalidInput(f"{sheet.source} has no column episode, to say where one ends.")
    if "pair" in sheet:
        episodes = sheet.names("pair")[1] * (episodes.max() + 1) + episodes
    rows = np.lexsort((episodes,) if steps is None else (steps, episodes))
    layout = _Layout(sheet, rows, np.flatnonzero(np.diff(episodes[rows], prepend=-1)))
    if steps is None:
        cause = "this episode's rows are not together, so the log needs a column step"
        layout.refuse_any((np.diff(rows, prepend=0) != 1) & (layout.steps > 0), cause)
    else:
        cause = "a step of this episode is missing or repeated"
        layout.refuse_any(steps[rows] != layout.steps, cause)
    return layout


def _check_continuity(layout: _Layout, names: list[str], states: Array, actions: Array) -> None:
    """A last row without an action is the state in which the episode ended."""
    sheet, rows, inner = layout.sheet, layout.rows, layout.inner
    layout.refuse_any((actions[rows] < 0) & (inner | (layout.steps == 0)), "action is empty")
    goes_on = inner & (np.roll(actions[rows], -1) >= 0)
    over = sheet.flags("terminated") | sheet.flags("truncated")
    layout.refuse_any(over[rows] & goes_on, "the episode ends here, but has further steps")
    if "next_state" in sheet:
        targets = sheet.names("next_state", names, blanks=True)[1][rows]
        differs = inner & (targets >= 0) & (targets != np.roll(states[rows], -1))
        layout.refuse_any(differs, "next_state is not the state of this episode's next row")


def _check_pairs(
    layout: _Layout, mdp: SparseMDP, names: list[str], states: Array, actions: Array
) -> None:
    rows, steps = layout.rows, layout.steps.clip(max=len(mdp.layers) - 1)
    unknown = np.zeros(len(states), dtype=bool)
    unknown[rows] = states[rows] >= len(mdp.states)
    layout.sheet.refuse_any(
        unknown, lambda row: f"{mdp.source} has no state {names[states[row]]!r}"
    )
    for h, layer in enumerate(mdp.layers):
        now = np.flatnonzero((steps == h) & (layout.steps < mdp.shape[0]))
        missing = layer.find(states[rows[now]], actions[rows[now]]) < 0
        layout.refuse_any(missing, f"in {mdp.source} this state does not have this action", now)
    del names[len(mdp.states) :]  # states that only close an episode


def _check_lengths(
    whole: _Layout, layout: _Layout, H: int, mdp: SparseMDP | None, states: Array, actions: Array
) -> None:
    """Only an episode that terminated may be short: a time-out hides what would have followed."""
    sheet, lengths, lasts = layout.sheet, layout.lengths, layout.lasts
    if (lengths > H).any():
        if "outcome" in sheet or "preferred" in sheet:
            cause = f"this episode is longer than the horizon {H}, and its label is for all of it"
            layout.refuse_any(lengths > H, cause, lasts)
        sheet.notices.append(f"{sheet.source}: only the first {H} steps of an episode are used.")
    terminated, truncated = (
        np.logical_or.reduceat(sheet.flags(column)[whole.rows], whole.firsts)
        for column in ("terminated", "truncated")
    )
    short = lengths < H
    stopped = short & ~terminated & (truncated | ("terminated" in sheet))
    cause = f"this episode stops before the horizon {H} without terminating; a time-out is no end"
    layout.refuse_any(stopped, f"{cause}, so remove the episode or lower --horizon", lasts)
    final = layout.rows[lasts]
    if mdp is not None:
        possible = can_terminate(mdp, (lengths - 1).clip(max=H - 1), states[final], actions[final])
        cause = f"this episode stops before the horizon {H}, where {mdp.source} cannot terminate"
        layout.refuse_any(short & ~possible, cause, lasts)
    elif "terminated" not in sheet and "truncated" not in sheet:
        cause = (
            f"this episode has fewer than {H} steps; say in a column terminated whether it ended"
        )
        layout.refuse_any(short, cause, lasts)


def _rewards(layout: _Layout, acting: Array) -> Array:
    """Of each row that has an action. Some logs write a reward beside the state that it led to."""
    sheet = layout.sheet
    rewards = sheet.read("reward", cells.float_or_blank, float)[layout.rows]
    first, closed = rewards[layout.firsts], ~acting[layout.lasts]
    paid_on_closing = ~acting & (np.nan_to_num(rewards) != 0)
    late = paid_on_closing.any() or np.isnan(first).all()
    if late and closed.all() and not np.nan_to_num(first).any():
        sheet.notices.append(f"{sheet.source}: each reward is taken to be for the row above it.")
        rewards = np.roll(rewards, -1)
    else:
        layout.refuse_any(paid_on_closing, "this row has a reward but no action")
    cause = "reward is empty; it belongs on the row of the action that earned it"
    layout.refuse_any(acting & np.isnan(rewards), cause)
    return rewards[acting]


def _outcomes(layout: _Layout) -> Array:
    if "outcome" not in layout.sheet:
        return None
    return layout.label("outcome", layout.sheet.read("outcome", cells.float_or_blank, float))


def _comparisons(layout: _Layout) -> Array:
    sheet = layout.sheet
    if "preferred" not in sheet:
        return None
    if "pair" not in sheet:
        raise InvalidInput(f"{sheet.source} has no column pair, to say which episodes compete.")
    given = sheet.read("preferred", lambda x: np.nan if cells.is_blank(x) else cells.flag(x), float)
    won = layout.label("preferred", given)
    pairs = sheet.names("pair")[1][layout.rows[layout.firsts]]
    uneven = (np.bincount(pairs) != 2) | (np.bincount(pairs, won) != 1)
    cause = "a pair needs two episodes, of which one is preferred"
    layout.refuse_any(uneven[pairs], cause, layout.firsts)
    return np.lexsort((-won, pairs)).reshape(-1, 2)
