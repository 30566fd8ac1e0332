"""Logs of trajectories: a row for each step, with outcomes, step rewards or preferences.

If every episode closes with a row that has no action, and rewards stand beside the states that they
led to, each reward is moved up a row. Rewards that only seem to be a row late are read as they
stand. Either way there is a notice. A step may count through the whole run.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from instances.arithmetic import UNSET, Array
from instances.errors import InvalidInput
from instances.formats import buffers, cells
from instances.formats.autoresets import without_resets
from instances.formats.delimited import read_sheet
from instances.formats.episodes import Episodes
from instances.formats.layouts import Layout, into_episodes
from instances.formats.mismatches import can_terminate, first_mismatch
from instances.formats.sheets import ENDS, Column, Sheet
from instances.formats.tables import indices_in
from instances.formats.vocabulary import Vocabulary
from instances.limits import MAX_STEP_PAIRS, check_limit
from instances.processes.sparse.model import ENDED, SparseMDP

_ORDER = ("episode", "step", "is_first", "is_last")
_OPTIONAL = (*_ORDER, *ENDS, "env", "next_state", "reward", "cost", "outcome", "pair", "preferred")


def read_log(
    file: str | Path,
    mdp: SparseMDP | None = None,
    *,
    horizon: int | None = None,
    pooled: bool = False,
    rename: str | None = None,
    autoreset: str | None = None,
) -> Episodes:
    """Read the episodes in a CSV or .npz file, a Minari dataset's folder, or `minari:ID`.

    With an MDP they are in its names and to its horizon; else by default to the longest episode's.
    With `pooled`, or an MDP that has no horizon, they are single transitions. `rename` is as for
    `read_mdp`. `autoreset` is "next-step", "same-step" or "disabled", and by default is inferred.
    """
    if horizon is not None and horizon < 1:
        raise InvalidInput(f"The horizon is a whole number from 1, not {horizon}.")
    if mdp is not None:
        horizon, pooled = mdp.horizon, mdp.horizon is None
    sheet = _sheet(Path(file), Vocabulary(rename))
    sheet.refuse_unknown_ends(by_any_name=pooled)
    names, states = sheet.names("state", mdp.states if mdp else ())
    targets = np.full(len(sheet), -1)
    if "next_state" in sheet:
        names, targets = sheet.names("next_state", names, blanks=True)
    action_names, actions = _actions(sheet, mdp)
    envs = sheet.names("env")[1] if "env" in sheet else np.zeros(len(sheet), dtype=int)
    rows, targets = without_resets(sheet, envs, states, actions, targets, autoreset)
    if pooled and "next_state" in sheet and (actions >= 0).all():
        whole = Layout(sheet, rows, np.arange(len(rows)))
    else:
        whole = into_episodes(sheet, rows, envs)
    targets = _continued(whole, states, actions, targets)
    acting = actions[whole.rows] >= 0
    layout = Layout(sheet, whole.rows[acting], np.cumsum(acting)[whole.firsts] - 1)
    H = 1 if pooled else horizon or int(layout.lengths.max())
    if mdp is not None:
        _check_pairs(layout, mdp, names, states, actions)
    ended = _ended(whole, layout, None if pooled else H, mdp, states, actions)
    rewards = np.zeros(len(sheet))
    if sheet.payment:
        rewards[layout.rows] = _rewards(whole, acting, sheet.payment)
        _doubt_rewards(layout, states, actions, rewards)
    stops = np.zeros(len(sheet), dtype=bool)
    stops[layout.rows[layout.lasts[ended]]] = True
    if pooled:
        layout = Layout(sheet, layout.rows, np.arange(len(layout.rows)))
    check_limit(file, len(layout.firsts) * H, "steps, with those after an end", MAX_STEP_PAIRS)
    # Each episode's row at each step. Past its end, the last one stands in.
    grid = layout.rows[np.minimum(layout.firsts[:, None] + np.arange(H), layout.lasts[:, None])]
    inside = np.arange(H) < layout.lengths[:, None]
    matters = pooled | (np.arange(H) < H - 1)
    after, onward = ~inside & stops[grid], inside & matters & ~stops[grid]
    names, index = _kept_names(names, mdp, states[grid], targets[grid][onward])
    if mdp is None and (stops[grid] & matters).any():
        names.append(ENDED)
    episodes = Episodes(
        str(file),
        names,
        action_names,
        np.where(after, len(names) - 1, index[states[grid]]),
        np.where(after, 0, actions[grid]),
        rewards[grid] * inside if sheet.payment else UNSET,
        UNSET if pooled else _outcomes(whole),
        UNSET if pooled else _comparisons(whole),
        notices=sheet.notices,
        targets=np.select(
            [onward, stops[grid] & matters], [index[targets[grid]], len(names) - 1], -1
        ),
        known=inside | after,
        pooled=pooled,
    )
    if mdp is None or not (found := first_mismatch(mdp, episodes)):
        return episodes
    episode, h, cause = found
    mismatch = str(sheet.error(grid[episode, h], cause))
    return replace(episodes, mismatch=mismatch, notices=[*sheet.notices, mismatch])


def _sheet(file: Path, vocabulary: Vocabulary) -> Sheet:
    if buffers.is_minari(file):
        return buffers.read_minari(file)
    if file.suffix.lower() == ".npz":
        return buffers.read_buffer(file, ("state", "action", *_OPTIONAL), vocabulary)
    return read_sheet(file, ("state", "action"), _OPTIONAL, vocabulary=vocabulary)


def _actions(sheet: Sheet, mdp: SparseMDP | None) -> tuple[list[str], Array]:
    """Return the names, and each row's action: -1 where the row only shows the final state."""
    names, actions = sheet.names("action", blanks=True)
    if (last := sheet.flags("is_last") & (actions >= 0)).any():  # as in RLDS, whose action is void
        paid = sheet.read(sheet.payment, cells.float_or_blank, float) if sheet.payment else 0
        sheet.refuse_any(
            last & (np.nan_to_num(paid) != 0),
            "is_last marks a final state, but this row has a reward; if its action was taken, "
            "give --rename is_last=done",
        )
        blanked = Column.of(np.array([*names, ""])[np.where(last, -1, actions)])
        sheet.notices.append(f"{sheet.source}: as in RLDS, a row with is_last takes no action.")
        sheet = replace(sheet, columns={**sheet.columns, "action": blanked})
        names, actions = sheet.names("action", blanks=True)
    if mdp is None:
        return names, actions
    return list(mdp.actions), indices_in(mdp, sheet, "action", blanks=True)


def _continued(layout: Layout, states: Array, actions: Array, targets: Array) -> Array:
    """Check that each episode runs on from row to row, and return the state that each leads to.

    A last row without an action is the state in which the episode ended.
    """
    rows, inner = layout.rows, layout.inner
    layout.refuse_any((actions[rows] < 0) & (inner | (layout.steps == 0)), "action is empty")
    goes_on, over = inner & (np.roll(actions[rows], -1) >= 0), np.logical_or(*layout.sheet.ends)
    layout.refuse_any(over[rows] & goes_on, "the episode ends here, but has further steps")
    following, targets = np.roll(states[rows], -1), targets.copy()
    differs = inner & (targets[rows] >= 0) & (targets[rows] != following)
    layout.refuse_any(differs, "next_state is not the state of this episode's next row")
    targets[rows[inner]] = following[inner]
    return targets


def _kept_names(
    names: list[str], mdp: SparseMDP | None, states: Array, targets: Array
) -> tuple[list[str], Array]:
    """Drop the states that only close an episode. Return the rest, and each old one's index."""
    kept = np.arange(len(mdp.states)) if mdp else np.union1d(states, targets[targets >= 0])
    index = np.full(len(names) + 1, -1)
    index[kept] = np.arange(len(kept))
    return [names[state] for state in kept], index


def _check_pairs(
    layout: Layout, mdp: SparseMDP, names: list[str], states: Array, actions: Array
) -> None:
    rows, steps = layout.rows, layout.steps.clip(max=len(mdp.layers) - 1)
    unknown = np.zeros(len(states), dtype=bool)
    unknown[rows] = states[rows] >= len(mdp.states)
    layout.sheet.refuse_any(
        unknown, lambda row: f"{mdp.source} has no state {names[states[row]]!r}"
    )
    for h, layer in enumerate(mdp.layers):
        now = np.flatnonzero((steps == h) & (layout.steps < (mdp.horizon or np.inf)))
        missing = layer.find(states[rows[now]], actions[rows[now]]) < 0
        layout.refuse_any(missing, f"in {mdp.source} this state does not have this action", now)


def _ended(
    whole: Layout,
    layout: Layout,
    H: int | None,
    mdp: SparseMDP | None,
    states: Array,
    actions: Array,
) -> Array:
    """Return whether each episode terminated before the horizon. Other short ones were cut off."""
    sheet, lengths, lasts = layout.sheet, layout.lengths, layout.lasts
    ended, truncated = map(whole.anywhere, sheet.ends)
    flags = {name for name in ENDS if name in sheet}
    if H is None and ended.any() and not flags & {"terminated", "truncated"}:
        doubt = "each done is read as an end; if some are time-outs, mark them truncated"
        sheet.notices.append(f"{sheet.source}: {doubt}.")
    if H is not None:
        short, labelled = lengths < H, "outcome" in sheet or "preferred" in sheet
        cause = f"this episode is longer than the horizon {H}, and its label is for all of it"
        layout.refuse_any((lengths > H) & labelled, cause, lasts)
        if (lengths > H).any():
            sheet.notices.append(
                f"{sheet.source}: only the first {H} steps of an episode are used."
            )
        if mdp is None and not flags:
            cause = f"this episode has fewer than {H} steps; say in a column terminated whether it"
            layout.refuse_any(short, f"{cause} ended", lasts)
        if flags <= {"truncated"} and any(name in sheet for name in _ORDER):
            ended = ~truncated
        cut, ended = short & ~ended, short & ended
        cause = f"this episode stops before the horizon {H} without terminating; a time-out is no"
        advice = "end, and its label is not for a whole episode, so remove it or lower --horizon"
        layout.refuse_any(cut & labelled, f"{cause} {advice}", lasts)
        if cut.any():
            sheet.notices.append(
                f"{sheet.source}: {cut.sum():,} of {len(cut):,} episodes were cut off before the "
                f"horizon {H}; nothing is assumed of what would have followed."
            )
    if mdp is not None:
        final = layout.rows[lasts[ended]]
        possible = can_terminate(mdp, lengths[ended] - 1, states[final], actions[final])
        cause = f"this episode stops here, where {mdp.source} cannot terminate"
        layout.refuse_any(~possible, f"{cause}; mark a time-out as truncated", lasts[ended])
    return ended


def _doubt_rewards(layout: Layout, states: Array, actions: Array, rewards: Array) -> None:
    """Leave a notice if the step before explains each reward, and the row's own step does not."""
    rows, later = layout.rows, layout.steps > 0
    if rewards[rows[~later]].any() or not later.any():
        return
    pairs = states[rows] * (actions.max() + 1) + actions[rows]
    before = np.roll(pairs, 1) * (states.max() + 1) + states[rows]

    def explain(causes: Array, paid: Array) -> bool:
        _, firsts, codes = np.unique(causes, return_index=True, return_inverse=True)
        return len(firsts) < len(causes) and bool((paid == paid[firsts][codes]).all())

    if explain(before[later], rewards[rows[later]]) and not explain(pairs, rewards[rows]):
        layout.sheet.notices.append(
            f"{layout.sheet.source}: the rewards may be one row late, as each episode's first is 0 "
            "and the rest follow from the row above; they are read as they stand."
        )


def _rewards(layout: Layout, acting: Array, column: str) -> Array:
    """Return the reward of each row that has an action, though a log may write it a row late."""
    sheet = layout.sheet
    rewards = sheet.read(column, cells.float_or_blank, float)[layout.rows]
    first, closed = rewards[layout.firsts], ~acting[layout.lasts]
    paid_on_closing = ~acting & (np.nan_to_num(rewards) != 0)
    late = paid_on_closing.any() or np.isnan(first).all()
    if late and closed.all() and not np.nan_to_num(first).any():
        sheet.notices.append(f"{sheet.source}: each reward is taken to be for the row above it.")
        rewards = np.roll(rewards, -1)
    else:
        layout.refuse_any(paid_on_closing, "this row has a reward but no action")
    cause = f"{column} is empty; it belongs on the row of the action that earned it"
    layout.refuse_any(acting & np.isnan(rewards), cause)
    if column == "cost":
        sheet.notices.append(f"{sheet.source} has costs, so each reward is minus a cost.")
    return -rewards[acting] if column == "cost" else rewards[acting]


def _outcomes(layout: Layout) -> Array:
    if "outcome" not in layout.sheet:
        return UNSET
    return layout.label("outcome", layout.sheet.read("outcome", cells.float_or_blank, float))


def _comparisons(layout: Layout) -> Array:
    sheet = layout.sheet
    if "preferred" not in sheet:
        return UNSET
    if "pair" not in sheet:
        raise InvalidInput(f"{sheet.source} has no column pair, to say which episodes compete.")
    given = sheet.read("preferred", lambda x: np.nan if cells.is_blank(x) else cells.flag(x), float)
    won = layout.label("preferred", given)
    pairs = sheet.names("pair")[1][layout.rows[layout.firsts]]
    uneven = (np.bincount(pairs) != 2) | (np.bincount(pairs, won) != 1)
    cause = "a pair needs two episodes, of which one is preferred"
    layout.refuse_any(uneven[pairs], cause, layout.firsts)
    return np.lexsort((-won, pairs)).reshape(-1, 2)
