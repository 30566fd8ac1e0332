"""Tables over an MDP's pairs: policies, features, and classes of rewards or critics."""

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats import cells
from instances.formats.rounding import snap
from instances.formats.sheets import Sheet
from instances.processes.sparse.model import SparseMDP, Steps, zeros
from instances.processes.sparse.planning import check_table_size

KEYS = ("state", "action", "step")


def indices_in(mdp: SparseMDP, sheet: Sheet, column: str, *, blanks: bool = False) -> Array:
    """Each row's state or action, which the MDP must have."""
    known = mdp.actions if column == "action" else mdp.states
    names, codes = sheet.names(column, known, blanks=blanks)
    sheet.refuse_any(
        codes >= len(known), lambda row: f"{mdp.source} has no {column} {names[codes[row]]!r}"
    )
    return codes


def _placed(mdp: SparseMDP, sheet: Sheet) -> list[tuple[Array, Array]]:
    """For each step, or once for all of them, the sheet's rows and their pairs."""
    states, actions = indices_in(mdp, sheet, "state"), indices_in(mdp, sheet, "action")
    groups = [np.arange(len(sheet))] * len(mdp.layers)
    if "step" in sheet:
        steps = sheet.steps()
        if mdp.horizon is None or steps.max() + 1 < mdp.horizon:
            needed = f"the horizon is {mdp.horizon}" if mdp.horizon else "there is no horizon"
            raise InvalidInput(f"{sheet.source} has {steps.max() + 1:,} steps, but {needed}.")
        check_table_size(mdp)
        order = np.argsort(steps, kind="stable")
        groups = np.split(order, np.searchsorted(steps[order], np.arange(mdp.horizon) + 1))[:-1]
    placed, wanted, used = [], np.zeros(len(sheet), bool), np.zeros(len(sheet), bool)
    for h, rows in enumerate(groups):
        pairs = mdp.layer(h).find(states[rows], actions[rows])
        wanted[rows] = True
        rows, pairs = rows[pairs >= 0], pairs[pairs >= 0]
        used[rows] = True
        if len(again := np.delete(rows, np.unique(pairs, return_index=True)[1])):
            raise sheet.error(again[0], "this state and action were listed before")
        placed.append((rows, pairs))
    if "probability" in sheet:  # a full matrix has zeros for the actions that are missing
        wanted &= sheet.read("probability", cells.probability) != 0
    sheet.refuse_any(wanted & ~used, f"in {mdp.source} this state does not have this action")
    return placed


def policy_of_sheet(mdp: SparseMDP, sheet: Sheet) -> tuple[Steps, list[str]]:
    """The policy, which is uniform in a state without rows, and notices."""
    chances = zeros(len(sheet)) + 1
    if "probability" in sheet:
        chances = sheet.read("probability", cells.probability)
    policy, notices, unlisted = [], list(sheet.notices), []
    for h, (rows, pairs) in enumerate(_placed(mdp, sheet)):
        layer, order = mdp.layer(h), np.argsort(pairs)
        rows, pairs = rows[order], pairs[order]
        given, states = chances[rows], layer.states[pairs]

        def describe(entry: int, rows: Array = rows, states: Array = states) -> str:
            where = f"{sheet.source}, {sheet.place(rows[entry])}"
            return f"{where}: the probabilities of the actions in {mdp.states[states[entry]]!r}"

        if len(rows):
            notices += snap(given, np.flatnonzero(np.diff(states, prepend=-1)), describe)
        weights = zeros(len(layer.states))
        weights[pairs] = given
        policy.append(layer.shares(weights))
        choosing = np.flatnonzero(np.bincount(layer.states) > 1)
        unlisted += np.setdiff1d(choosing, states)[:1].tolist()
    if unlisted:
        example = mdp.states[unlisted[0]]
        notices.append(f"{sheet.source} acts uniformly where it has no rows, as in {example!r}.")
    return policy, notices


def vectors_of_sheet(mdp: SparseMDP, sheet: Sheet) -> Steps:
    """(P, d): the columns other than the keys. After an episode has ended they are zero.

    Notices go to the MDP's.
    """
    columns = []
    for name in (name for name in sheet.columns if name not in KEYS):
        if sheet.typed and all(map(cells.is_prose, sheet.columns[name].texts)):
            mdp.notices.append(
                f"{sheet.source}: ignored the column {name!r}, as it has no numbers."
            )
        else:
            columns.append(sheet.read(name, cells.fraction_or_truth))
    if not columns:
        raise InvalidInput(f"{sheet.source} has no columns of numbers.")
    numbers, steps = np.column_stack(columns), []
    for h, (rows, pairs) in enumerate(_placed(mdp, sheet)):
        count = len(mdp.layer(h).states)
        if len(missing := np.setdiff1d(np.arange(count - mdp.can_end), pairs)):
            when = f" at step {h}, counting from 0" if "step" in sheet else ""
            raise InvalidInput(f"{sheet.source} has no row for {mdp.name(h, missing[0])}{when}.")
        steps.append(zeros((count, len(columns))))
        steps[-1][pairs] = numbers[rows]
    return steps
