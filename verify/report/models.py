"""The MDPs among a witness's inputs: found by the tables' axes, and listed move by move."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from instances.domains.roles import Role, axes_in, roles_of
from verify.claims.results import Counterexample
from verify.claims.sides import printed

MOST_ARROWS = 120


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
        """The word for it."""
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
        """The steps that have moves of their own."""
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
        if 0 < len(rows) <= MOST_ARROWS:
            width = max(len(left) for left, _ in rows) + 1
            lines += ["", f"The {model.kind} of {model.name}", *(f"  {x}" for x in model.notes)]
            lines += [f"  {left + ' ':-<{width}}--> {right}" for left, right in rows]
    return lines


def witness_lines(found: Counterexample) -> list[str]:
    """One line for each state and action of a witness."""
    return mdp_lines(found.inputs, found.domain, found.roles, found.values)
