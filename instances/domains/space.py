"""All the inputs of one claim.

A *case* maps each size to an integer and each table to an array; the parts of a composite go by
dotted names such as `mdp.rewards`. A *batch* is a case whose float arrays have a leading axis.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from instances.arithmetic import Array, Ring, aligned
from instances.domains.adversaries import Strategies
from instances.domains.base import Composite, Domain, Rng, Size, Table, log_uniform
from instances.domains.discrete import Picks
from instances.domains.roles import Role, roles_of
from instances.domains.text import read_number, read_numbers, write_numbers
from instances.errors import InvalidInput
from instances.limits import MAX_INPUT_ENTRIES

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Case: TypeAlias = dict[str, Any]
Sizes: TypeAlias = dict[str, int]


def _hint(mistake: Any) -> str:
    if callable(mistake) and (name := getattr(mistake, "__name__", None)):
        return f"{name} is not a domain until it is called: write {name}(...)."
    return f"{mistake!r} is not a domain, such as Size, Box or Simplex."


def _built(name: str, domain: Domain, case: Case) -> Any:
    # Not a closure: one that calls itself would hold its case until the next garbage collection.
    if isinstance(domain, Composite):
        parts = domain.parts.items()
        return domain.build(**{key: _built(f"{name}.{key}", part, case) for key, part in parts})
    return domain.wrap(case[name]) if isinstance(domain, Table) else case[name]


class Space:
    """A claim's domains, flattened into sizes and tables, with the operations on whole cases."""

    def __init__(self, domains: Mapping[str, Domain]) -> None:
        self.domains = dict(domains)
        self.sizes: dict[str, Size] = {}
        self.tables: dict[str, Table] = {}
        for name, domain in domains.items():
            self._add(name, domain)
        self._check_axes()
        written = {name: str(table) for name, table in self.tables.items()}
        self._partners = {
            name: [other for other in written if other != name and written[other] == own]
            for name, own in written.items()
        }

    def _add(self, name: str, domain: Domain) -> None:
        if isinstance(domain, Size):
            self.sizes[name] = domain
            return
        if not isinstance(domain, Table | Composite):
            raise InvalidInput(f"{name}={_hint(domain)}")
        for size_name, size in domain.sizes.items():
            self.sizes.setdefault(size_name, size)
        if isinstance(domain, Table):
            self.tables[name] = domain
            return
        for part_name, part in domain.parts.items():
            self._add(f"{name}.{part_name}", part)

    def _check_axes(self) -> None:
        for name, table in self.tables.items():
            for axis, _ in table.named_axes:
                if axis and axis not in self.sizes:
                    raise InvalidInput(f"{name} has the axis {axis!r}, but no Size has that name.")
            least = table.shape(self.smallest())
            if any(length < 0 for length in least) or (table.cell_rank and not least[-1]):
                raise InvalidInput(f"{name} would have the impossible shape {least}.")
        if (entries := self.entries(self.largest())) > MAX_INPUT_ENTRIES:
            raise InvalidInput(
                f"The inputs may have at most {MAX_INPUT_ENTRIES:,} entries in all, "
                f"and have {entries:,} at their largest sizes."
            )

    def smallest(self) -> Sizes:
        return {name: size.low for name, size in self.sizes.items()}

    def largest(self) -> Sizes:
        return {name: size.high for name, size in self.sizes.items()}

    def entries(self, sizes: Sizes) -> int:
        return sum(math.prod(map(int, table.shape(sizes))) for table in self.tables.values())

    def count_shapes(self) -> int:
        return math.prod(size.high - size.low + 1 for size in self.sizes.values())

    def shapes(self, limits: Mapping[str, int] | None = None) -> Iterator[Sizes]:
        """Every choice of the sizes, up to the limits."""
        highs = self.largest() | dict(limits or {})
        ranges = [range(size.low, highs[name] + 1) for name, size in self.sizes.items()]
        return (dict(zip(self.sizes, pick, strict=True)) for pick in itertools.product(*ranges))

    def sizes_of(self, case: Case) -> Sizes:
        return {name: case[name] for name in self.sizes}

    def sample_sizes(self, rng: Rng) -> Sizes:
        return {name: size.sample(rng) for name, size in self.sizes.items()}

    def map(self, function: Callable[[Array], Any], case: Case) -> Case:
        return case | {name: np.asarray(function(case[name])) for name in self.tables}

    def select(self, batch: Case, index: Any) -> Case:
        """Some cases of a batch, copied so that keeping one does not keep them all in memory."""
        return self.map(lambda values: np.array(values[index]), batch)

    def join(self, first: Case, second: Case) -> Case:
        return first | {name: np.concatenate([first[name], second[name]]) for name in self.tables}

    def sample(self, rng: Rng, sizes: Sizes, count: int) -> Case:
        batch: Case = dict(sizes)
        for name, table in self.tables.items():
            batch[name] = table.sample(rng, (count, *table.shape(sizes)))
            # Perturbation bounds are tight where two inputs of one kind nearly agree.
            if earlier := [other for other in self._partners[name] if other in batch]:
                partner = batch[earlier[rng.integers(len(earlier))]]
                distance = np.where(rng.random(count) < 0.3, log_uniform(rng, 4, count), 1)
                share = aligned(distance, partner)
                batch[name] = share * batch[name] + (1 - share) * partner
        return batch

    def mutate(self, rng: Rng, batch: Case) -> Case:
        movable = [name for name in self.tables if batch[name].size]
        changed = dict(batch)
        for _ in range(rng.geometric(0.7) if movable else 0):
            name = movable[rng.integers(len(movable))]
            changed |= self._mutate_table(rng, changed, name)
        return changed

    def _mutate_table(self, rng: Rng, batch: Case, name: str) -> Case:
        old, partners, move = batch[name], self._partners[name], rng.random()
        new = self.tables[name].mutate(rng, old)
        if not partners or move < 0.6:
            return {name: new}
        other = partners[rng.integers(len(partners))]
        moved = new != old
        if self.tables[name].cell_rank:
            moved = moved.any(axis=-1, keepdims=True)
        if move < 0.75:
            return {name: new, other: np.where(moved, new, batch[other])}
        if move < 0.9:
            return {name: np.where(moved, batch[other], old)}
        if move > 0.95 and not self.tables[name].cell_rank:
            gap = old - batch[other]
            size = aligned(np.abs(gap).reshape(len(gap), -1).mean(axis=1), gap)
            return {name: self.tables[name].confined(batch[other] + size * np.sign(gap))}
        share = aligned(log_uniform(rng, 1, len(old)), old)
        return {name: share * old + (1 - share) * batch[other]}

    def extrapolate(self, rng: Rng, earlier: Case, batch: Case) -> Case:
        """Each case goes on the way that it came, which follows a ridge that no axis does."""
        count = len(batch[next(iter(self.tables))])
        length, further = 4 * log_uniform(rng, 1.5, count), dict(batch)
        for name, table in self.tables.items():
            step = batch[name] - earlier[name]
            further[name] = table.confined(batch[name] + aligned(length, step) * step)
        return further

    def strategy(self) -> SearchStrategy[Case]:
        """Float cases: Hypothesis's own arrays, and the structured starts that it rarely draws."""
        from hypothesis import strategies as st

        ranges = {name: st.integers(size.low, size.high) for name, size in self.sizes.items()}
        return st.fixed_dictionaries(ranges).flatmap(self.strategy_at if self.tables else st.just)

    def strategy_at(self, sizes: Sizes) -> SearchStrategy[Case]:
        from hypothesis import strategies as st

        own = {name: table.strategy(table.shape(sizes)) for name, table in self.tables.items()}
        structured = st.integers(0, 2**32).map(
            lambda seed: self.select(self.sample(np.random.default_rng(seed), sizes, 1), 0)
        )
        return structured | st.fixed_dictionaries(own).map(lambda case: sizes | case)

    def symbols(self, ring: Ring, sizes: Sizes) -> Case:
        tables = self.tables.items()
        return sizes | {name: table.symbols(ring, table.shape(sizes)) for name, table in tables}

    def rationalise(self, case: Case) -> Case:
        return case | {name: table.rationalise(case[name]) for name, table in self.tables.items()}

    def check(self, case: Case) -> None:
        """Raise `InvalidInput` unless every table of a case of fractions lies in its domain."""
        for name, table in self.tables.items():
            table.check(name, case[name])

    def read(self, inputs: Mapping[str, Any]) -> Case:
        """The case of fractions that typed or stored inputs stand for, checked."""
        names = [*self.sizes, *self.tables]
        if missing := [name for name in names if name not in inputs]:
            raise InvalidInput(f"The input {missing[0]} is missing.")
        if unknown := [name for name in inputs if name not in names]:
            raise InvalidInput(f"The claim has no input {unknown[0]!r}.")
        case: Case = {}
        for name, size in self.sizes.items():
            value = read_number(name, inputs[name])
            if value.denominator != 1 or not size.low <= value <= size.high:
                raise InvalidInput(f"{name} is {value}, which is outside {size}.")
            case[name] = int(value)
        for name, table in self.tables.items():
            read = table.read if isinstance(table, Picks) else read_numbers
            case[name] = read(name, inputs[name], table.shape(case))
        self.check(case)
        return case

    def write(self, case: Case) -> dict[str, Any]:
        return self.sizes_of(case) | {
            name: table.write(case[name]) if isinstance(table, Picks) else write_numbers(case[name])
            for name, table in self.tables.items()
        }

    def without(self, case: Case, size: str, index: int) -> Case:
        """The case of fractions with one state, action or step removed."""
        smaller = case | {size: case[size] - 1}
        for name, table in self.tables.items():
            for axis, (axis_name, _) in enumerate(table.named_axes):
                if axis_name == size:
                    last = smaller[name].shape[axis] - 1
                    smaller[name] = table.without(smaller[name], axis, min(index, last))
        return smaller

    def resized(self, rng: Rng, case: Case, size: str, length: int) -> Case:
        """A case of floats with random states, actions or steps removed or repeated."""
        while case[size] != length:
            index, step = rng.integers(max(case[size], 1)), 1 if case[size] < length else -1
            case = case | {size: case[size] + step}
            for name, table in self.tables.items():
                values, shape = case[name], table.shape(case)
                if not values.size:
                    case[name] = table.sample(rng, (1, *shape))[0]
                    continue
                for axis in np.flatnonzero(np.not_equal(values.shape, shape)):
                    at = min(index, values.shape[axis] - 1)
                    # A new outcome has no mass, and a new coordinate no length.
                    within_cell = axis >= values.ndim - table.cell_rank
                    new = 0 if within_cell else values.take(at, axis)
                    grown = np.insert(values, at + 1, new, axis)
                    values = grown if step > 0 else np.delete(values, at, axis)
                case[name] = table.confined(values) if values.size else values
        return case

    def arguments(self, case: Case, names: Iterable[str]) -> dict[str, Any]:
        """The objects that a claim receives."""
        known = self.sizes | self.domains
        return {name: _built(name, known[name], case) for name in names}

    def shown(self, case: Case) -> dict[str, Any]:
        """Return what the objects of a case show beside their parts, by dotted names."""
        return {
            f"{name}.{attribute}": getattr(_built(name, domain, case), attribute)
            for name, domain in self.domains.items()
            if isinstance(domain, Composite)
            for attribute in domain.shown
        }

    def roles(self) -> dict[str, Role]:
        """Return the role of each table that has one. The first of each role is the MDP's."""
        declared = {name: table.role for name, table in self.tables.items() if table.role}
        return roles_of({name: str(table) for name, table in self.tables.items()}, declared)

    def describe(self) -> dict[str, str]:
        adversaries = {name: x for name, x in self.domains.items() if isinstance(x, Strategies)}
        return {name: str(x) for name, x in (self.sizes | self.tables | adversaries).items()}
