"""The MDP in a counterexample's inputs: found by the tables' axes, and drawn as SVG or text."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from html import escape
from typing import Any

import numpy as np

from instances.domains.roles import Role, axes_in, roles_of
from verify.claims.results import Counterexample
from verify.claims.sides import printed

_MOST_STATES, _MOST_ARROWS, _MOST_PAIRS = 8, 120, 16
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#7f7f7f")
_RADIUS, _LINE = 20, 15


@dataclass(frozen=True)
class Model:
    """An MDP, a chain or a game among a witness's inputs, with its numbers as text."""

    name: str
    kernels: Any
    """(steps, S, A, S) of text, or S + 1 with a goal. A stationary model has one step."""
    rewards: Any
    """(steps, S, A) of text, with one step more than a finite-horizon model's kernels; or None."""
    by_step: bool
    has_actions: bool
    symbol: str = "r"
    """What the rewards are called: "c" if they are costs."""
    replies: int = 0
    """In a game, the second player's B actions. The tables then run over all A B pairs."""
    costs: Sequence[Any] = ()
    """Tables (S, A) of text that are paid beside the rewards."""
    notes: Sequence[str] = ()
    """What else defines the model, such as a budget or a temperature."""

    @property
    def kind(self) -> str:
        return "game" if self.replies else "MDP" if self.has_actions else "chain"

    @property
    def actions(self) -> list[tuple[str, int]]:
        """The name of each action or pair, with the first player's part in it."""
        pairs = (divmod(k, self.replies or 1) for k in range(self.kernels.shape[2]))
        return [(f"a{a}" * self.has_actions + f" b{b}" * bool(self.replies), a) for a, b in pairs]

    @property
    def nodes(self) -> list[str]:
        """The names of the states, and then of the goal if there is one."""
        S, _, outcomes = self.kernels.shape[1:]
        return [f"s{state}" for state in range(S)] + ["goal"] * (outcomes - S)

    def moves(self, step: int) -> Iterator[tuple[int, int, str, dict[int, str]]]:
        """Each state and action, with a label of what it pays and the next states' chances."""
        for state, action in np.ndindex(self.kernels.shape[1:3]):
            row = self.kernels[step, state, action] if step < len(self.kernels) else []
            paid = None if self.rewards is None else self.rewards[step, state, action]
            labels = [f"{self.symbol} = {paid}"] * bool(paid) + [
                f"{_cost_name(k, self.costs)} = {cost[state, action]}"
                for k, cost in enumerate(self.costs)
            ]
            yield state, action, ", ".join(labels), {t: p for t, p in enumerate(row) if p != "0"}

    @property
    def steps(self) -> range:
        return range(len(self.kernels if self.rewards is None else self.rewards))


def _cost_name(index: int, costs: Sequence[object]) -> str:
    return f"c{index}" if len(costs) > 1 else "c"


def _is_stochastic(table: Any) -> bool:
    try:
        rows = [[Fraction(x) for x in row] for row in table.reshape(-1, table.shape[-1])]
    except (ValueError, TypeError, ZeroDivisionError):
        return False
    return all(min(row) >= 0 and sum(row) == 1 for row in rows)


def models(
    inputs: Mapping[str, object],
    domain: Mapping[str, str],
    declared: Mapping[str, Role],
    computed: Mapping[str, object],
) -> list[Model]:
    """Find the tables (S, A, S), (H, S, A, S), (A, S, S) or (S, S) that are transition kernels.

    A last axis that is declared one longer than the states' ends in a goal. A table that is
    declared (S, A, B, S) is a game's.
    """
    tables = {name: np.array(value, dtype=object) for name, value in inputs.items()}
    tables = {name: table for name, table in tables.items() if _is_plain(table)}
    roles = roles_of({name: domain.get(name, "") for name in tables}, declared)
    paid = [name for name, role in roles.items() if role in ("reward", "cost") and name in tables]
    result = []
    for name, table in tables.items():
        owner = name.rpartition(".")[0]
        payments = [x for x in paid if x.rpartition(".")[0] == owner]
        payment = next(iter(payments), "")
        rewards, symbol = tables.get(payment), "c" if roles.get(payment) == "cost" else "r"
        if not table.size and rewards is not None and rewards.ndim == 3:
            table = np.empty((0, *rewards.shape[1:], rewards.shape[1]), dtype=object)
        if roles.get(name) != "kernel" or table.ndim not in (2, 3, 4):
            continue
        axes, replies = axes_in(domain.get(name, "")), 0
        if table.ndim == len(axes) == 4 and axes[0] == axes[3] not in axes[1:3] and table.size:
            S, A, replies, _ = table.shape
            if rewards is not None:
                rewards = rewards.reshape(S, -1) if rewards.shape == (S, A, replies) else None
            table, axes = table.reshape(S, A * replies, -1), []
        axes = axes[-3:]
        origin = -2 if len(axes) == 3 and axes[0] != axes[1] == axes[2] else -3
        kernels = table[:, None] if table.ndim == 2 else np.moveaxis(table, origin, -3)
        kernels = kernels if table.ndim == 4 else kernels[None]
        _, S, A, following = kernels.shape
        has_goal = bool(axes) and axes[-1].replace(" ", "") == f"{axes[0]}+1"
        if following - has_goal == S > 0 and A and _is_stochastic(kernels):
            fitted = _fitted(rewards, kernels, by_step=table.ndim == 4)
            model = Model(name, kernels, fitted, table.ndim == 4, table.ndim > 2, symbol, replies)
            costs = [tables[x] for x in payments[1:] if roles[x] == "cost"]
            result.append(_with_setting(model, costs[:1], {**computed, **inputs}))
    return result


def _with_setting(model: Model, tables: list[Any], known: Mapping[str, object]) -> Model:
    """Add a table of costs that fits, and the budgets, radius or temperature beside the kernel."""
    prefix, pairs = model.name[: model.name.rfind(".") + 1], model.kernels.shape[1:3]
    fitting = [x for x in tables if x.shape[-2:] == pairs and x.ndim <= 3 and not model.by_step]
    costs = [cost for x in fitting for cost in x.reshape(-1, *pairs)]
    budgets, notes = known.get(f"{prefix}budgets"), []
    if isinstance(budgets, list):
        notes = [
            f"budget of {_cost_name(k, costs)} = {printed(str(budget))}"
            for k, budget in enumerate(budgets[: len(costs)])
        ]
    sets = known.get(f"{prefix}sets")
    for word, unit in (("radius", f" ({sets})" * isinstance(sets, str)), ("temperature", "")):
        if isinstance(number := known.get(prefix + word), str):
            notes.append(f"{word} = {printed(number)}{unit}")
    return replace(model, costs=costs, notes=[note[:60] for note in notes])


def _is_plain(table: Any) -> bool:
    """Say whether a table is small and holds only short texts; a stored file may hold anything."""
    return table.size < 10_000 and all(
        isinstance(x, str) and len(x) < 100 and "e" not in x.lower() for x in table.flat
    )


def _fitted(rewards: Any, kernels: Any, *, by_step: bool) -> Any:
    steps, S, A, _ = kernels.shape
    if rewards is None:
        return None
    if by_step and rewards.shape in ((steps, S, A), (steps + 1, S, A)):
        return rewards
    if rewards.shape in ((S,), (S, A)):
        return np.broadcast_to(rewards.reshape(S, -1), (steps, S, A))
    return None


def mdp_lines(
    inputs: Mapping[str, object],
    domain: Mapping[str, str],
    roles: Mapping[str, Role],
    computed: Mapping[str, object] | None = None,
) -> list[str]:
    """One line for each state and action."""
    lines = []
    for model in models(inputs, domain, roles, computed or {}):
        rows, names, actions = [], model.nodes, model.actions
        for step in model.steps:
            for state, action, reward, chances in model.moves(step):
                label = list(filter(None, [actions[action][0], reward]))
                ends = ", ".join(names[t] + f" ({p})" * (p != "1") for t, p in chances.items())
                start = f"step {step}: " * model.by_step + f"s{state}"
                rows.append((f"{start} --{' ' * bool(label)}{', '.join(label)}", ends or "end"))
        if 0 < len(rows) <= _MOST_ARROWS:
            width = max(len(left) for left, _ in rows) + 1
            lines += ["", f"The {model.kind} of {model.name}", *(f"  {x}" for x in model.notes)]
            lines += [f"  {left + ' ':-<{width}}--> {right}" for left, right in rows]
    return lines


def witness_lines(found: Counterexample) -> list[str]:
    """One line for each state and action of a witness."""
    return mdp_lines(found.inputs, found.domain, found.roles, found.values)


def mdp_svg(counterexample: Counterexample) -> str | None:
    """Inline SVG of each MDP among the inputs; None if there is none small enough to read."""
    inputs, domain, roles = counterexample.inputs, counterexample.domain, counterexample.roles
    panels = [
        (model, step)
        for model in models(inputs, domain, roles, counterexample.values)
        for step in model.steps
        if model.kernels.shape[1] <= _MOST_STATES and model.kernels.shape[2] <= _MOST_PAIRS
        if model.actions[-1][1] < len(_COLOURS)
    ]
    arrows = sum(max(1, len(move[3])) for model, step in panels for move in model.moves(step))
    if not 0 < arrows <= _MOST_ARROWS:
        return None
    drawn = [_panel(model, step) for model, step in panels]
    width, height = max(panel[1] for panel in drawn), max(panel[2] for panel in drawn)
    columns = min(len(drawn), max(1, int(900 // width)))
    groups = [
        f'<g transform="translate({k % columns * width:.0f} {k // columns * height:.0f})">'
        f"{body}</g>"
        for k, (body, _, _) in enumerate(drawn)
    ]
    width, height = columns * width, math.ceil(len(drawn) / columns) * height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:.0f}" '
        f'height="{height:.0f}" color="#1f2328" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" '
        'style="max-width:100%;height:auto;background:white" '
        f'font-family="sans-serif" font-size="12" fill="currentColor">'
        f"<title>{escape(chr(10).join(witness_lines(counterexample)).strip())}</title>"
        f"{''.join(groups)}</svg>"
    )


def _panel(model: Model, step: int) -> tuple[str, float, float]:
    """States in a row, each with its rewards beneath. Arrows arch over them or loop back."""
    states, A, S = model.kernels.shape[1:]
    moves, actions = list(model.moves(step)), model.actions

    def row(action: int, text: str) -> tuple[int, str]:
        name, colour = actions[action]
        return colour, f"{name}: " * bool(name) + text

    labels: dict[tuple[int, int], list[tuple[int, str]]] = {}
    for state, action, _, chances in moves:
        for following, chance in chances.items():
            labels.setdefault((state, following), []).append(row(action, chance))
    for arrow, rows in labels.items():  # a game has too many pairs to repeat one chance for each
        chances_of_all = {text.rpartition(": ")[2] for _, text in rows}
        if model.replies and len(rows) == A > 1 and len(chances_of_all) == 1:
            labels[arrow] = [(len(_COLOURS) - 1, f"any pair: {chances_of_all.pop()}")]
    rewards = [[row(a, r) for s, a, r, _ in moves if s == state and r] for state in range(S)]
    # Chances have half of the gap between two states, and rewards all of it.
    widths = [14 * len(text) + 54 for rows in labels.values() for _, text in rows]
    gap = max([180, *widths, *(7 * len(text) + 40 for rows in rewards for _, text in rows)])
    lane = _LINE * (max(map(len, labels.values())) if model.replies else A) + 14
    rise = max([1 + t - s for s, t in labels if t > s] + [1.5 * bool(labels)]) * lane + 50
    rise += _LINE * len(model.notes)
    back = max([s - t for s, t in labels] + [0])
    fall = (back - 0.4 * (back == 1)) * lane + 20
    centres = [complex(gap * (state + 0.5), rise) for state in range(S)]
    title = model.name + f", step {step}" * model.by_step
    parts = [f'<text x="8" y="16" font-weight="bold">{escape(title[:60])}</text>']
    for line, note in enumerate(model.notes, 1):
        parts.append(f'<text x="8" y="{16 + _LINE * line}">{escape(note)}</text>')
    for (state, following), rows in labels.items():
        parts.append(_arrow(centres[state], centres[following], lane, gap, rows))
    for state, centre in enumerate(centres):
        parts += [
            f'<circle cx="{centre.real:.0f}" cy="{rise:.0f}" r="{radius}" fill="none" '
            'stroke="currentColor" stroke-width="1.5"/>'
            for radius in [_RADIUS] + [_RADIUS - 3] * (state >= states)
        ]
        parts += [
            _text(centre + 4j, model.nodes[state], "currentColor"),
            _label(centre + (fall + _LINE + 8) * 1j, rewards[state]),
        ]
    width = max([gap * S, *(7 * len(note) + 16 for note in model.notes)])
    return "".join(parts), width, rise + fall + _LINE * (A * bool(rewards[0]) + 1) + 14


def _arrow(
    start: complex, end: complex, lane: float, gap: float, rows: list[tuple[int, str]]
) -> str:
    """Points are complex numbers. Forward arrows pass above the states, and backward ones below."""
    hops = round((end - start).real / gap)
    if hops == 0:
        tail, head = start + _RADIUS * (-0.5 - 0.87j), end + _RADIUS * (0.5 - 0.87j)
        first, second = tail - 16 - 32j, head + 16 - 32j
        anchor = start - (_RADIUS + 26 + _LINE * (len(rows) - 1)) * 1j
    else:
        side = 1 if hops > 0 else -1
        leaning = (0.94 - 0.34j) if abs(hops) == 1 else (0.77 - 0.64j)
        tail, head = start + side * _RADIUS * leaning, end - side * _RADIUS * leaning.conjugate()
        height = 10 if abs(hops) == 1 else lane * (hops if hops > 0 else -hops - 1) + 16
        pull = (head - tail) / 4
        first, second = (p - side * height * 4j / 3 for p in (tail + pull, head - pull))
        apex = (tail + head) / 2 - side * height * 1j
        anchor = apex + (-5 - _LINE * (len(rows) - 1) if hops > 0 else _LINE) * 1j
    heading = (head - second) / abs(head - second)
    tip = [head, head - heading * (9 + 3.5j), head - heading * (9 - 3.5j)]
    return (
        f'<path d="M{_points(tail)} C{_points(first, second, head)}" fill="none" '
        f'stroke="currentColor"/><polygon points="{_points(*tip)}"/>{_label(anchor, rows)}'
    )


def _points(*points: complex) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _label(first: complex, rows: list[tuple[int, str]]) -> str:
    return "".join(
        _text(first + _LINE * line * 1j, text, _COLOURS[colour])
        for line, (colour, text) in enumerate(rows)
    )


def _text(at: complex, text: str, colour: str) -> str:
    place = f'x="{at.real:.0f}" y="{at.imag:.0f}" text-anchor="middle"'
    return f'<text {place} fill="{colour}">{escape(text)}</text>'
