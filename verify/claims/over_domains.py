"""What the claims that range over domains share: their inputs, and twins on the same domains."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, overload

from instances.domains import Domain, Space
from instances.errors import InvalidInput
from verify.claims.base import Claim
from verify.claims.mutation import Mutation

Function = Callable[..., Any]


@dataclass(eq=False)
class DomainClaim(Claim):
    """A claim about every input in a space."""

    space: Space
    mutation: Mutation | None = field(default=None, kw_only=True)
    """If it is a near miss of its parent that was made by machine, the change."""
    supplied: ClassVar[tuple[str, ...]] = ()
    """The arguments that the engine gives, apart from the inputs."""

    def __post_init__(self) -> None:
        super().__post_init__()
        offered, self.inputs = self.space.sizes | self.space.domains, []
        for name, parameter in inspect.signature(self.function).parameters.items():
            if name in offered:
                self.inputs.append(name)
            elif parameter.kind is parameter.VAR_KEYWORD:
                self.inputs.extend(other for other in offered if other not in self.inputs)
            elif parameter.default is parameter.empty and name not in self.supplied:
                self._require_domain(name)

    def _require_domain(self, name: str) -> None:
        raise InvalidInput(f"{self.function.__name__} takes {name}, which has no domain.")

    def mutated(self, mutation: Mutation, function: Function | None = None) -> Self:
        """The claim with one change. A copy of a claim gives its changed `function` itself."""
        mutant = copy.copy(self)
        mutant.function = function or mutation.applied(self.function)
        mutant.parent, mutant.twins, mutant.mutation = self, [], mutation
        return mutant

    def _variant(self, function: Function, space: Space) -> Self:
        return type(self)(function, space, parent=self)

    @overload
    def twin(self, function: Function, /) -> Self: ...
    @overload
    def twin(self, /, **domains: Domain) -> Callable[[Function], Self]: ...
    def twin(self, function: Function | None = None, /, **domains: Domain) -> Any:
        """Declare a wrong version that the same search must refute, on these domains or others.

        If it survives, its claim is inconclusive. A twin takes no twin of its own.
        """

        def attach(wrong: Function) -> DomainClaim:
            twin = self._variant(wrong, Space(self.space.domains | domains))
            axes = {axis for table in twin.space.tables.values() for axis, _ in table.named_axes}
            known = {*self.space.sizes, *self.space.domains, *twin.inputs, *axes}
            if unknown := [name for name in domains if name not in known]:
                raise InvalidInput(
                    f"The twin {wrong.__name__} has a domain for {unknown[0]}, which is an input "
                    f"neither of it nor of {self.function.__name__}."
                )
            self.twins.append(twin)
            return twin

        return attach if function is None else attach(function)
