"""From a list of transitions, whatever held it, to a checked MDP."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from flint import fmpq

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats import cells
from instances.formats.rounding import snap, summable_bits
from instances.formats.sheets import Sheet
from instances.formats.vocabulary import advice, suggests_a_start
from instances.limits import MAX_LISTED_STEPS, MAX_STATES, MAX_TRANSITIONS, check_limit
from instances.processes.sparse.model import ENDED, Layer, SparseMDP, zeros

REQUIRED = ("state", "action", "next_state", "probability", "reward")
OPTIONAL = ("terminated", "done", "not_done", "step", "cost", "start")


@dataclass(frozen=True, eq=False)
class Transitions:
    """Transitions as parallel arrays, in the source's order."""

    states: Array
    actions: Array
    targets: Array
    """-1 where the episode terminates."""
    chances: Array
    rewards: Array
    place: Callable[[int], str]
    steps: Array | None = None


def mdp_of_sheet(sheet: Sheet) -> SparseMDP:
    """Return the MDP that a sheet of transitions lists, or raise `InvalidInput` at a faulty row."""
    states, sources = sheet.names("state")
    check_limit(sheet.source, len(states), "states", MAX_STATES)
    actions, taken = sheet.names("action")
    named, targets = sheet.names("next_state", states, blanks=True)
    chances, ended = sheet.read("probability", cells.probability), np.logical_or(*sheet.ends)
    if "idstateto" in sheet.header and (idle := targets >= len(states)).any():
        sheet.notices.append(f"{sheet.source}: as in CRAAM, a state without rows is terminal.")
        ended |= idle
    for heading in filter(suggests_a_start, () if "start" in sheet else sheet.unknown):
        cause = f"{heading!r:.40} looks like a start; {advice(heading, 'start')}"
        raise InvalidInput(f"{sheet.source}: {cause}.")
    sheet.refuse_unknown_ends(by_any_name=True)
    steps = sheet.steps() if "step" in sheet else None
    sheet.refuse_any((targets < 0) & ~ended, "next_state is empty")
    continues = ~ended & (chances != 0) & (True if steps is None else steps < steps.max())
    when = 0 if steps is None else steps * len(named)
    later = 0 if steps is None else len(named)
    sheet.refuse_any(
        continues & ~np.isin(when + later + targets, when + sources),
        lambda row: (
            f"next_state {named[targets[row]]!r} has no rows of its own"
            f"{'' if steps is None else ' at the next step'}; add them, or mark this row true "
            "in a column terminated"
        ),
    )
    # Nothing follows the last step, so a state that is first named there needs no index.
    targets = np.where(ended, -1, np.where(targets < len(states), targets, sources))
    paid = sheet.read(sheet.payment or "reward", cells.fraction)
    listed = Transitions(sources, taken, targets, chances, paid, sheet.place, steps)
    mdp = assemble(sheet.source, states, actions, listed, costs="cost" in sheet)
    mdp.notices.extend(sheet.notices)
    if "start" not in sheet:
        return mdp
    given = sheet.read(
        "start", lambda x: fmpq(0) if cells.is_blank(x) else cells.fraction_or_truth(x)
    )
    weights = zeros(len(states))
    np.maximum.at(weights, sources, given)
    sheet.refuse_any((given != 0) & (given != weights[sources]), "start differs within this state")
    law = {states[state]: weights[state] for state in np.flatnonzero(weights)}
    return replace(mdp, start=start_law(mdp, law, f"{sheet.source}, start"))


def assemble(
    source: str,
    states: Sequence[str],
    actions: Sequence[str],
    listed: Transitions,
    *,
    costs: bool = False,
) -> SparseMDP:
    """Build the MDP, which starts in the first state listed. With `costs`, rewards change sign."""
    check_limit(source, len(listed.states), "transitions", MAX_TRANSITIONS)
    steps = np.zeros(len(listed.states), dtype=int) if listed.steps is None else listed.steps
    count = int(steps.max()) + 1
    check_limit(source, count, "steps", MAX_LISTED_STEPS)
    if len(absent := np.setdiff1d(np.arange(count), steps)):
        row = int(np.argmin(np.where(steps > absent[0], steps, count)))
        raise InvalidInput(f"{source}, {listed.place(row)}: the step before this has no rows.")
    states = [*states, ENDED] if (listed.targets < 0).any() else states
    order = np.lexsort((listed.actions, listed.states, steps))
    keys = np.stack([steps, listed.states, listed.actions])[:, order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))

    def describe(entry: int, what: str = "probabilities") -> str:
        pair = f"state {states[keys[1, entry]]!r}, action {actions[keys[2, entry]]!r}"
        return f"{source}, {listed.place(order[entry])}: the {what} of {pair}"

    chances, rewards = listed.chances[order], listed.rewards[order]
    summable_bits(rewards, firsts, lambda entry: describe(entry, "rewards"))
    notices = snap(chances, firsts, describe)
    if costs:
        rewards = -rewards
        notices.append(f"{source} has costs, so each reward and value is minus a cost.")
    columns = keys[1], keys[2], listed.targets[order] % len(states), chances, rewards
    kept = np.flatnonzero(chances != 0)
    shape = len(states), len(actions)
    layers = []
    for rows in np.split(kept, np.searchsorted(keys[0, kept], np.arange(1, count))):
        entries = [column[rows] for column in columns]
        if states[-1] == ENDED:
            absorbing = (len(states) - 1, 0, len(states) - 1, fmpq(1), fmpq(0))
            entries = [np.append(x, last) for x, last in zip(entries, absorbing, strict=True)]
        layers.append(_layer(shape, *entries))
    start = zeros(len(states))
    start[listed.states[steps.argmin()]] += 1
    horizon = None if listed.steps is None else count
    return SparseMDP(source, states, actions, layers, start, horizon, notices=notices, costs=costs)


def _layer(
    shape: tuple[int, int],
    states: Array,
    actions: Array,
    targets: Array,
    chances: Array,
    rewards: Array,
) -> Layer:
    """Build one step's layer from its rows. Those of one pair that share a next state add up."""
    pairs = states * shape[1] + actions
    firsts, paid = np.flatnonzero(np.diff(pairs, prepend=-1)), rewards.astype(float)
    order = np.lexsort((targets, pairs))
    merged = np.flatnonzero(np.diff([pairs[order], targets[order]], prepend=-1).any(axis=0))
    return Layer(
        shape,
        states[firsts],
        actions[firsts],
        np.add.reduceat(chances * rewards, firsts),
        np.column_stack([np.minimum.reduceat(paid, firsts), np.maximum.reduceat(paid, firsts)]),
        np.searchsorted(merged, np.append(firsts, len(pairs))),
        targets[order][merged],
        np.add.reduceat(chances[order], merged),
    )


def start_law(mdp: SparseMDP, weights: Mapping[str, object], where: str) -> Array:
    """The distribution that gives each named state its weight."""
    index = {mdp.states[state]: state for state in np.unique(mdp.layer(0).states)}
    law = zeros(len(mdp.states))
    for state, weight in weights.items():
        try:
            name, chance = cells.name(state), cells.probability(str(weight))
        except InvalidInput as error:
            raise InvalidInput(f"{where}: the entry for {state!r:.40} {error}.") from None
        if name not in index:
            raise InvalidInput(f"{where}: {name!r:.40} is no state of the first step.")
        law[index[name]] += chance
    mdp.notices.extend(snap(law, np.array([0]), lambda _: f"{where}: the probabilities"))
    return law
