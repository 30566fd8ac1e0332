"""What takes the place of claims that cannot be run: unwritten ones, and those of a broken file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from instances.errors import InvalidInput
from verify.claims.base import Claim
from verify.claims.results import Failure, Reason, Result, Verdict


def _nothing() -> None:
    pass


@dataclass(eq=False, kw_only=True)
class StandIn(Claim, ABC):
    """A claim that is never run and never stands, since its result is known beforehand."""

    function: Callable[..., Any] = field(default=_nothing)

    @abstractmethod
    def result(self) -> Result: ...


@dataclass(eq=False, kw_only=True)
class Stub(StandIn):
    """Stands in for the claim of a draft's statement that has none."""

    advice: str

    def result(self) -> Result:
        evidence = f"Not yet checked. {self.advice}"
        return Result(
            id=self.id, verdict=Verdict.INCONCLUSIVE, reason=Reason.NOT_CHECKED, evidence=evidence
        )


@dataclass(eq=False, kw_only=True)
class BrokenFile(StandIn):
    """Stands in for all the claims of a file that raised as it was imported."""

    path: Path
    cause: str
    """The file and the line at fault, and what was raised."""

    @property
    def file(self) -> Path:
        return self.path

    def result(self) -> Result:
        evidence = f"{self.path.name} could not be imported. {self.cause}"
        failure = Failure(traceback=self.cause, inputs={})
        return Result(id=self.id, verdict=Verdict.ERROR, evidence=evidence, failure=failure)


def require_no_broken_file(claims: Iterable[Claim]) -> None:
    """Raise `InvalidInput` with the cause of the first broken file among these, if there is one."""
    causes = list(dict.fromkeys(claim.cause for claim in claims if isinstance(claim, BrokenFile)))
    if causes:
        others = len(causes) - 1
        raise InvalidInput(causes[0] + f" (and {others} more in other files)" * bool(others))
