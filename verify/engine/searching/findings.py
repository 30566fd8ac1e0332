"""What the examination of one claim has found so far."""

from dataclasses import dataclass, field

from instances.domains import Case, Sizes
from verify.claims.results import Failure
from verify.engine.evaluating.certify import Outcome, Status, Witness

FEWEST_CASES = 30
"""A search that judges fewer supports nothing."""


@dataclass
class Findings:
    """The counts of cases, and the first witness, failure and doubt among them."""

    cases: int = 0
    skipped: int = 0
    dismissed: int = 0
    flat: int = 0
    """Cases at the floor of the score, as when a regret is zero. No climb learns from them."""
    certified: int = 0
    """Cases that exact arithmetic decided."""
    enclosed: int = 0
    """Those among them on which the sides were only indistinguishable."""
    coarse: bool = False
    """Some of those were so only to the width of a convex program's enclosure."""
    unjudged: int = 0
    """Alarms that exact arithmetic could not settle, and that are small enough to be noise."""
    candidate: tuple[float, Case] | None = None
    """The loudest of the other alarms that it could not settle, after its excess."""
    informative: bool = False
    """Some side was certainly not zero."""
    visible: bool = False
    """Some side was large enough for floats to judge."""
    relations: set[str] = field(default_factory=set)
    tightness: float | None = None
    witness: Witness | None = None
    doubt: str | None = None
    """Why an alarm could be neither certified nor dismissed."""
    doubted: Status | None = None
    """The status of the case behind that doubt."""
    obstacle: str | None = None
    """Why a case that raised no alarm could not be run exactly."""
    failure: Failure | None = None
    exhausted: list[Sizes] = field(default_factory=list)
    """The shapes at which every deterministic instance was tried."""

    def note_doubt(self, outcome: Outcome) -> None:
        """Keep the first doubt, unless this is a misreading, which outranks every other."""
        if self.doubt is None or outcome.status is Status.MISREAD:
            self.doubt, self.doubted = outcome.reason, outcome.status
