"""Fixing a claim's MDP to a user's, so that the search ranges over its other inputs."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from instances.arithmetic import Array, Ring, entrywise, to_float
from instances.domains import Composite, Domain, Simplex, Size, Space
from instances.domains.base import Rng, Shape, Table
from instances.domains.kernels import Kernels
from instances.domains.roles import Role, roles_of
from instances.domains.text import read_number, read_numbers, write_numbers
from instances.errors import InvalidInput
from verify.claims import Claim, SearchedClaim
from verify.engine.evaluating.certify import exact_space
from verify.engine.evaluating.exact_copy import exact_version

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from instances.processes.sparse.model import SparseMDP

MAX_FIXED_ENTRIES = 50_000
_USUAL_ENTRIES = 400
"""A larger MDP makes each case dearer, and gets fewer of them."""
_LEAST_BUDGET = 0.03
"""Even at quick effort, this leaves enough cases for a verdict."""
_STEPS = ("h", "t", "horizon", "steps")


class NotApplicable(InvalidInput):
    """The MDP is outside the claim's domain, so it can neither support nor refute it."""


class NoMDP(NotApplicable):
    """The claim has no MDP to fix."""


class Fixed(Table):
    """A domain with one member."""

    def __init__(self, name: str, like: Table, fractions: Array) -> None:
        super().__init__(like.axes, like.role)
        self.name, self.cell_rank = name, len(like.axes)
        self.fractions, self.floats = fractions, np.asarray(to_float(fractions))

    def sample(self, rng: Rng, shape: Shape) -> Array:
        return np.broadcast_to(self.floats, shape)

    def mutate(self, rng: Rng, batch: Array) -> Array:
        return batch

    def strategy(self, shape: Shape) -> SearchStrategy[Array]:
        from hypothesis.strategies import just

        return just(self.floats)

    def symbols(self, ring: Ring, shape: Shape) -> Any:
        return np.asarray(entrywise(ring.constant, self.fractions), dtype=object)

    def rationalise(self, floats: Array) -> Array:
        return self.fractions

    def check(self, name: str, fractions: Array) -> None:
        if fractions is not self.fractions and not np.array_equal(fractions, self.fractions):
            raise InvalidInput(f"{name} differs from the MDP that was fixed.")

    def rounded(self, fractions: Array, denominator: int) -> Array:
        return self.fractions

    def simple_cells(self, cell: Any) -> Iterator[Any]:
        return iter(())

    def __str__(self) -> str:
        return f"Fixed({self.name!r})"


def _narrowed(space: Space, fixed: Mapping[str, Any]) -> Space:
    """Return the space with these sizes and tables fixed.

    A size may exceed its range, which only bounds the search; nothing else may leave its own.
    """
    sizes = {name: int(read_number(name, fixed[name])) for name in space.sizes if name in fixed}
    for name, size in sizes.items():
        declared = space.sizes[name]
        if size < declared.low or declared.low == declared.high != size:
            raise NotApplicable(f"{name} is {size}, which is outside {declared}.")

    def rebuilt(name: str, domain: Domain) -> Any:
        if isinstance(domain, Composite):
            parts = {key: rebuilt(f"{name}.{key}", part) for key, part in domain.parts.items()}
            return replace(domain, parts=parts)
        if name not in fixed or not isinstance(domain, Table):
            return domain
        fractions = read_numbers(name, fixed[name], domain.shape(space.smallest() | sizes))
        domain.check(name, fractions)
        if isinstance(domain, Kernels):
            domain.member(fractions)
        return Fixed(name, domain, fractions)

    domains = {name: rebuilt(name, domain) for name, domain in space.domains.items()}
    return Space(domains | {name: Size(size, size) for name, size in sizes.items()})


@contextlib.contextmanager
def fixing(claim: Claim, fixed: Mapping[str, Any]) -> Iterator[None]:
    """Inside the block, the claim and its exact copy have these inputs fixed."""
    if not fixed:
        yield
        return
    assert isinstance(claim, SearchedClaim)
    versions = {claim}
    with contextlib.suppress(Exception):  # certifying says why there is no exact copy
        versions.add(exact_version(claim))
    before = [(version, dict(vars(version))) for version in versions]
    try:
        for version in versions:
            version.space, version.examples = _narrowed(version.space, fixed), []
        entries = claim.space.entries(claim.space.largest())
        usual = claim.settings.budget
        budget = min(usual, max(usual * _USUAL_ENTRIES / entries, _LEAST_BUDGET))
        claim.settings = replace(claim.settings, budget=budget, prove_up_to=None, algebraic=False)
        yield
    finally:
        for version, fields in before:
            vars(version).update(fields)


def inputs_on(claim: Claim, mdp: SparseMDP) -> dict[str, Any]:
    """The claim's sizes and tables that the MDP fixes, as a counterexample would store them."""
    if type(claim) is not SearchedClaim:
        raise NoMDP("it is no identity or inequality over MDPs.")
    space = exact_space(claim)
    tables = _tables_on(space, mdp)
    fixed: dict[str, Any] = {}
    for name, values in tables.items():
        axes = zip(space.tables[name].named_axes, np.shape(values), strict=True)
        fixed |= {axis: length - offset for (axis, offset), length in axes if axis}
    fixed |= {name: write_numbers(values) for name, values in tables.items()}
    try:
        _narrowed(space, fixed)
    except InvalidInput as error:
        raise NotApplicable(str(error)) from error
    return fixed


def _first_kernel(space: Space) -> str:
    """Return the name of the kernel to fix: an MDP's own comes before a second model's."""
    kernels = [name for name, role in space.roles().items() if role == "kernel"]
    # One with a kernel's name and other axes comes last, to be refused for its axes.
    named = [name for name in space.tables if roles_of({name: ""}, {}).get(name) == "kernel"]
    for name in [*sorted(kernels, key=lambda name: "." not in name), *named]:
        if isinstance(table := space.tables[name], Simplex) and len(table.axes) in (3, 4):
            return name
    raise NoMDP("it takes no MDP.")


def _layout(name: str, kernel: Table) -> tuple[bool, bool]:
    """Say whether a kernel has an axis of steps, and whether its action comes before its state.

    Only the declared axes count: sizes that happen to agree would fit a game or an ensemble too.
    """
    *leading, first, second, target = kernel.named_axes
    others = {size for size, _ in (first, second, target)}
    steps = [
        size and size not in others and (size.lower() in _STEPS or offset == -1)
        for size, offset in leading
    ]
    if (first == target) == (second == target) or not all(steps):
        raise NotApplicable(
            f"the axes of {name}, {kernel}, are not plainly (S, A, S) or (A, S, S), alone or "
            "after an axis of steps named H or T."
        )
    return bool(leading), second == target


def _tables_on(space: Space, mdp: SparseMDP) -> dict[str, Array]:
    name = _first_kernel(space)
    prefix, axes = name[: name.rfind(".") + 1], space.tables[name].named_axes
    stepped, by_action = _layout(name, space.tables[name])
    if stepped and mdp.horizon is None:
        raise NotApplicable("it needs --horizon.")
    if not stepped and len(mdp.layers) > 1:
        raise NotApplicable("it needs transitions that do not depend on the step.")
    H, S, A = (mdp.horizon or 1) if stepped else 1, len(mdp.states), len(mdp.actions)
    if (entries := math.prod((H, S, A, S))) > MAX_FIXED_ENTRIES:
        raise NotApplicable(
            f"its transitions would have {entries:,} entries; the limit is {MAX_FIXED_ENTRIES:,}."
        )
    order, layers = state_order(mdp), [mdp.layer(h) for h in range(H)]
    kernel = np.stack([layer.dense_kernel()[order][..., order] for layer in layers])
    kernel = kernel.swapaxes(1, 2) if by_action else kernel
    rewards = np.stack([layer.rewards[layer.stand_ins()][order] for layer in layers])
    tables = {name: kernel[: H + min(axes[0][1], 0)] if stepped else kernel[0]}

    def offer(wanted: Role, values: Array, *shape: str | None) -> bool:
        for key, role in space.roles().items():
            fits = [axis for axis, _ in space.tables[key].named_axes] == list(shape)
            if role == wanted and fits and key[: key.rfind(".") + 1] == prefix:
                tables[key] = values
                return True
        return False

    state, action = axes[-1][0], axes[-3 if by_action else -2][0]
    steps = (axes[0][0],) if stepped else ()
    offer("reward", rewards if stepped else rewards[0], *steps, state, action)
    if mdp.discount != 1:
        offer("discount", np.array(mdp.discount))
    takes_start = offer("start", mdp.start[order], state)
    if prefix and not takes_start and mdp.start.max() != 1:
        raise NotApplicable("its MDP starts in one state; name one with --start.")
    return tables


def state_order(mdp: SparseMDP) -> Array:
    """The MDP's states as claims number them: a fixed first state is 0."""
    return np.argsort(mdp.start != 1, kind="stable")
