"""Exact expectations over a small process in which chance and an adversary take turns.

The process is a list of levels. At a node the adversary takes an action, or stops if it may, and
then an outcome is drawn. The greatest expectation over *all* of its strategies is

    v(node) = max(payoff(node) if it may stop, max over a of sum over o of P(o | node, a) v(child))

from the last level to the first. A randomised strategy is a mixture of these, and does no better.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import ClassVar, cast

import numpy as np

from instances.arithmetic import Array, Entries, Exact, entrywise, is_float, largest, to_float
from instances.arithmetic.tape import Symbolic
from instances.errors import InvalidInput
from instances.probability.distributions import check_distributions

MAX_PATHS = 100_000
_NODES_TOLD = 5


@dataclass(frozen=True)
class Adversary:
    """Every strategy of some kind at once. The worst is computed, and is not searched for."""

    chooses: bool
    stops: bool

    def __call__(self, *_: object) -> None:
        raise InvalidInput(
            "An adversary is not called: write every_dataset(n, law, against=adversary), "
            "or paths.choose(adversary)."
        )


@dataclass(frozen=True)
class Level:
    """One turn of a process: an action at each node, and then an outcome."""

    shape: tuple[int, int, int]
    """Its nodes, the actions at each, and the outcomes of each action."""
    chances: Array | None = None
    """They broadcast to `shape`. None if there is nothing to draw."""
    children: Array | None = None
    """Of that shape, places in the next level. None if every child is a node of its own."""
    stops: slice | None = None
    """The endings that are reached by stopping here, if the adversary may."""

    def by_action(self, later: Array) -> Array:
        """Return (nodes, actions, entries) expectations of the next level's (nodes, entries)."""
        is_tree = self.children is None
        values = later.reshape(*self.shape, later.shape[-1]) if is_tree else later[self.children]
        if self.chances is None:
            return values[:, :, 0]
        weights = self.chances[..., None]
        is_proof = any(isinstance(x, Symbolic) and x.is_for_proof for x in (weights, values))
        if not is_proof and (isinstance(weights, Symbolic) or not np.all(weights != 0)):
            values = np.where(weights != 0, values, 0)  # what cannot happen need not be defined
        return cast(Array, (weights * values).sum(axis=2))


class Process(ABC):
    """What a claim's sides run over: each has a first axis with one entry for each ending."""

    _NODES: ClassVar[str]
    """What its nodes are called."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def levels(self) -> Sequence[Level]: ...

    @abstractmethod
    def _node(self, depth: int, place: int) -> object:
        """Return what has happened on the way to a node."""

    @property
    def is_contested(self) -> bool:
        """Whether an adversary has a say."""
        return any(level.shape[1] > 1 or level.stops for level in self.levels())

    def expect(self, values: Array) -> Array:
        """Return the expectation of values whose first axis runs over the endings."""
        if self.is_contested:
            raise InvalidInput(
                "An expectation depends on the adversary here; state it with "
                "in_expectation(comparison, over=...), which takes the worst one."
            )
        return self.greatest(values)

    def greatest(self, values: Array) -> Array:
        """Return, entry by entry, the greatest expectation that any strategy has."""
        totals = self._backwards(self._payoffs(values))
        return totals.reshape(np.shape(values)[1:])[()]

    def _backwards(self, payoffs: Array) -> Array:
        later = self._at_the_end(payoffs)
        for level in reversed(self.levels()):
            options = level.by_action(later)
            later = _best(options) if level.shape[1] > 1 else options[:, 0]
            if level.stops:
                later = _best(np.stack([later, payoffs[level.stops]], axis=1))
        return later

    def _payoffs(self, values: Array) -> Array:
        values = as_array(values)
        if values.shape[:1] != (len(self),):
            raise InvalidInput(
                f"The values need a first axis of {len(self):,} paths or datasets, "
                f"and have the shape {values.shape}."
            )
        return values.reshape(len(self), math.prod(values.shape[1:]))

    def _at_the_end(self, payoffs: Array) -> Array:
        last = self.levels()[-1] if self.levels() else Level((1, 1, 1))
        count = math.prod(last.shape) if last.children is None else int(last.children.max()) + 1
        return payoffs[len(self) - count :]

    def attack(self, values: Array) -> str:
        """Describe a strategy that attains `greatest`, for the entry where that is highest."""
        with np.errstate(all="ignore"):
            moves = list(self._moves(np.nan_to_num(_in_floats(self._payoffs(values)))))
        places: dict[str, list[str]] = {}
        for move, node in moves:
            places.setdefault(move, []).append(node)
        actions = (move for move in places if move != "stop")
        usual = max(actions, key=lambda move: len(places[move]), default="go on")
        rules = [
            f"{move} at {self._NODES} {', '.join(nodes[:_NODES_TOLD])}"
            + f" and {len(nodes) - _NODES_TOLD:,} more" * (len(nodes) > _NODES_TOLD)
            for move, nodes in places.items()
            if move != usual
        ]
        return "; ".join([*rules, f"{'else' if rules else 'always'} {usual}"])

    def _moves(self, payoffs: Array) -> Iterator[tuple[str, str]]:
        """Yield the best move at each node that those moves can reach. Going on is not told."""
        levels = [
            x if x.chances is None else replace(x, chances=_in_floats(x.chances))
            for x in self.levels()
        ]
        later, best = self._at_the_end(payoffs), list[Array]()
        for level in reversed(levels):
            options = level.by_action(later)
            if level.stops:
                options = np.concatenate([options, payoffs[level.stops, None]], axis=1)
            later = options.max(axis=1)
            # Stopping wins a tie, unless there is nothing to gain either way.
            stops = level.stops is not None and (options[:, -1] == later) & (later != 0)
            best.insert(0, np.where(stops, level.shape[1], options.argmax(axis=1)))
        entry, reached = int(later[0].argmax()), np.zeros(1, dtype=int)
        for depth, (level, choices) in enumerate(zip(levels, best, strict=True)):
            actions = choices[reached, entry]
            goes_on = actions < level.shape[1]
            for place, action, is_going in zip(reached, actions, goes_on, strict=True):
                if not is_going or level.shape[1] > 1:
                    move = f"take {action}" if is_going else "stop"
                    yield move, str(self._node(depth, int(place)))
            children = level.children
            if children is None:
                children = np.arange(math.prod(level.shape)).reshape(level.shape)
            possible = np.broadcast_to(level.chances is None or level.chances > 0, level.shape)
            taken = reached[goes_on], actions[goes_on]
            reached = np.unique(children[taken][possible[taken]])


def _best(options: Array) -> Array:
    is_whole = isinstance(options, np.ndarray) and options.dtype.kind in "iu"
    return cast(Array, options.max(axis=1)) if is_whole else largest(options, axis=1)


def _in_floats(values: Array) -> Array:
    """Return floats, with NaN for whatever is undefined."""

    def one(x: object) -> float:
        return float(to_float(cast(Array, x))) if isinstance(x, Exact | Real) else math.nan

    return np.asarray(entrywise(one, values) if values.dtype == object else values, dtype=float)


def as_array(entries: Entries) -> Array:
    """Return nested lists as an array, which is traced if any entry is."""
    if isinstance(entries, Symbolic):
        return cast(Array, entries)
    array = np.asarray(entries)
    for x in array.flat if array.dtype == object else ():
        if isinstance(x, Symbolic):
            return cast(Array, x.operation("array", array))
    return array.astype(int) if array.dtype == bool else array


class Paths(Process):
    """Every path of a process, run side by side as a simulation runs its draws.

    Each call of `draw` or `choose` takes the next step, and returns what happened there on each
    path. Nothing later is shown, so no step can depend on the future.
    """

    _NODES = "the histories"

    def __init__(self, widths: Sequence[int]) -> None:
        self._widths, self._levels = list(widths), list[Level]()

    def __len__(self) -> int:
        return math.prod(self._widths)

    def draw(self, law: Entries) -> Array:
        """Return the step's outcome on each path. `law` is (outcomes,), or (paths, outcomes)."""
        (nodes, width), chances = self._next_step(), as_array(law)
        if chances.shape not in ((width,), (len(self), width)):
            raise InvalidInput(
                f"The law of step {len(self._levels)} has the shape {chances.shape}, "
                f"and not ({width},) or ({len(self)}, {width})."
            )
        if chances.ndim == 2:
            rows, chances = chances, chances[:: len(self) // nodes]
            if is_float(rows) and np.ptp(rows.reshape(nodes, -1, width), axis=1).max() > 1e-9:
                raise InvalidInput(f"The law of step {len(self._levels)} depends on later steps.")
        check_distributions(f"the law of step {len(self._levels)}", chances)
        return self._take(Level((nodes, 1, width), chances[..., None, :]))

    def choose(self, adversary: Adversary) -> Array:
        """Return the step's action on each path. The adversary has seen every earlier step."""
        if not isinstance(adversary, Adversary):
            raise InvalidInput("choose takes an input whose domain is AdaptiveActions().")
        return self._take(Level((*self._next_step(), 1)))

    def chances(self) -> Array:
        """Return the probability of each path, if no adversary has a say."""
        if self.is_contested:
            raise InvalidInput("The chance of a path depends on the adversary here.")
        reached = np.ones(1, dtype=int)
        for level in self.levels():
            if level.chances is not None:
                reached = (reached[:, None, None] * level.chances).reshape(math.prod(level.shape))
        return reached

    def _next_step(self) -> tuple[int, int]:
        if (depth := len(self._levels)) == len(self._widths):
            raise InvalidInput(f"every_path was given {depth} steps, and the claim takes more.")
        return math.prod(self._widths[:depth]), self._widths[depth]

    def _take(self, level: Level) -> Array:
        width = self._widths[len(self._levels)]
        self._levels.append(level)
        return np.arange(len(self)) // (len(self) // math.prod(level.shape)) % width

    def levels(self) -> Sequence[Level]:
        if len(self._levels) < len(self._widths):
            raise InvalidInput(
                f"every_path was given {len(self._widths)} steps, "
                f"and the claim has taken {len(self._levels)}."
            )
        return self._levels

    def _node(self, depth: int, place: int) -> object:
        return list(map(int, np.unravel_index(place, self._widths[:depth])))


def every_path(widths: Sequence[int]) -> Paths:
    """Return the tree of a process whose steps have so many outcomes or actions each.

    `every_path([K, 2] * T)` is T rounds of one of K arms and then one of two rewards.
    """
    if not isinstance(widths, list | tuple) or not all(
        isinstance(x, Integral) and int(x) > 0 for x in widths
    ):
        raise InvalidInput("every_path takes a list of positive integers, as in [K, 2] * T.")
    if (bits := sum(math.log2(x) for x in widths)) > math.log2(MAX_PATHS) + 1e-9:
        count = f"{round(2**bits):,}" if bits < 40 else f"about 2^{bits:.0f}"
        raise InvalidInput(f"There are {count} paths to sum; the limit is {MAX_PATHS:,}.")
    return Paths([int(x) for x in widths])
