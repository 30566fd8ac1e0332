"""What a worker is asked to do: one part of one claim, or its mutants, within limits."""

from collections.abc import Callable, Generator
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

from verify.claims.results import Effort, Failure, Result, Verdict

TIMEOUTS: dict[Effort, float] = {"quick": 120, "standard": 900, "deep": 7_200}
WITH_MUTANTS = 10
"""How many times as long as a claim its mutants may take, by default."""
MEMORY_GIB = 4.0


class Task(BaseModel):
    """One request to a worker, which travels as a line of JSON."""

    model_config = ConfigDict(frozen=True)

    id: str
    """Empty if the source is only to be loaded."""
    source: str | None
    """The file or folder of its paper; None if the id is enough."""
    effort: Effort = "standard"
    seed: int = 0
    part: int = 0
    known: list[dict[str, Any]] = []
    fixed: dict[str, Any] = {}
    sharpen: bool = False
    """It is the claim's mutants that are to be judged, and not the claim."""
    timeout: float
    memory_gib: float
    folder: str | None = None
    """Where to work, if the source is a copy."""

    def lost(self, cause: str, trace: str = "", seconds: float = 0) -> Result:
        """Return the error that stands for a result that no worker gave."""
        return Result(
            id=self.id,
            verdict=Verdict.ERROR,
            evidence=cause,
            failure=Failure(traceback=f"{trace}\n{cause}".lstrip("\n"), inputs={}),
            seconds=round(seconds, 3),
        )


Wants: TypeAlias = Callable[[Task], bool]
Finished: TypeAlias = Generator[tuple[Task, Result], None, None]
