"""What an attempt at a proof yields."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from pydantic import JsonValue

from instances.domains import Sizes, Space
from instances.errors import Undecided
from verify.claims.results import Passage, ProofRecord
from verify.engine.proving.points import Point

Arguments = ParamSpec("Arguments")
Attempt = TypeVar("Attempt")


@dataclass(frozen=True)
class Proof:
    """A proof if it has a `scope`, and otherwise the `obstacle` to one."""

    scope: str | None = None
    """What is covered, in a few words, if the claim is proved."""
    grounds: str = ""
    """How it was proved, as a sentence without its full stop."""
    points: Sequence[Point] = ()
    """The proof's reading of the claim, which must still be held to the exact sides."""
    counter_shape: Sizes | None = None
    """A shape at which the polynomials differ."""
    obstacle: str | None = None
    """Why there is no proof, or none for more sizes, worded to follow "because"."""
    crashed: bool = False
    """The obstacle is a fault in the prover."""
    all_sizes: bool = False
    """It covers sizes without end, and not only the declared ones."""
    partial: bool = False
    """It leaves out some declared sizes, so the search must go on."""
    proves_its_steps: bool = False
    """It also proves all that the claim states with `have`."""
    steps: Sequence[str] = ()
    passages: Sequence[Passage] = ()
    assumes: Sequence[str] = ()
    certificate: dict[str, JsonValue] | None = None
    """These four are stored as they are, in the result's `proof`."""


def showing_obstacles(prover: Callable[Arguments, Attempt]) -> Callable[Arguments, Attempt | Proof]:
    """Make whatever a prover raises its obstacle, and tell a refusal from a crash."""

    @functools.wraps(prover)
    def attempt(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Attempt | Proof:
        try:
            return prover(*args, **kwargs)
        except Undecided as error:
            return Proof(obstacle=str(error))
        except (Exception, SystemExit) as error:
            fault = f"the prover failed with {type(error).__name__}: {error}"
            return Proof(obstacle=fault, crashed=True)

    return attempt


def ranges(space: Space, highs: Mapping[str, int] | None = None) -> str:
    """The sizes as text, up to their declared ends unless others are given."""
    ends = (
        (name, size.low, (highs or {}).get(name, size.high)) for name, size in space.sizes.items()
    )
    return ", ".join(
        f"{name} = {low}" if low == high else f"{low} ≤ {name} ≤ {high}" for name, low, high in ends
    )


def record_of(method: str, proof: Proof, space: Space) -> ProofRecord:
    """Return a proof as a result stores it."""
    return ProofRecord(
        method=method,
        all_sizes=proof.all_sizes or not space.sizes,
        whole_domain=not proof.partial,
        steps=list(proof.steps),
        passages=list(proof.passages),
        assumes=list(proof.assumes),
        certificate=proof.certificate,
    )
