"""The findings that keep a searched claim from standing, and the verdict that each gives."""

from typing import NamedTuple

from verify.claims.results import Reason, Verdict
from verify.engine.evaluating.certify import Status
from verify.engine.searching.findings import FEWEST_CASES, Findings

_IN_FLOATS = "It does not run in exact arithmetic"


class Flaw(NamedTuple):
    """A verdict other than proved or supported."""

    verdict: Verdict
    reason: Reason | None = None
    finding: str = ""


def doubt(reason: Reason, finding: str = "") -> Flaw:
    """An inconclusive verdict."""
    return Flaw(Verdict.INCONCLUSIVE, reason, finding)


def flaw_in(findings: Findings, exhaustive: bool, cancels: bool = False) -> Flaw | None:
    """The gravest flaw, if there is one. With `cancels`, sides of zero count as a test."""
    if found := violation_or_error(findings):
        return found
    if findings.doubt is not None:
        reason = _reason_for_doubt(findings)
        opening = _IN_FLOATS if reason is Reason.FLOATS_ONLY else "A case could not be settled"
        return doubt(reason, f"{opening}: {findings.doubt}.")
    if findings.cases < (1 if exhaustive else FEWEST_CASES):
        return doubt(Reason.TOO_FEW_CASES)
    if not findings.certified:
        why = findings.obstacle or "the cases tried miss a hypothesis exactly"
        return doubt(Reason.FLOATS_ONLY, f"{_IN_FLOATS}: {why}.")
    if not (findings.informative or findings.visible or cancels):
        finding = "Both sides were zero in every case, by construction, so nothing was tested."
        return doubt(Reason.NOTHING_TESTED, finding)
    return None


def violation_or_error(findings: Findings) -> Flaw | None:
    """The flaw that no further search can change, if there is one."""
    if findings.witness is not None:
        finding = "A witness meets every hypothesis and violates it exactly."
        return Flaw(Verdict.REFUTED, finding=finding)
    if findings.failure is not None:
        return Flaw(Verdict.ERROR, finding=findings.failure.traceback.splitlines()[-1])
    return None


def _reason_for_doubt(findings: Findings) -> Reason:
    if findings.doubted is Status.MISREAD:
        return Reason.MISREAD
    if findings.doubted is Status.ARTEFACT:
        return Reason.TOLERANCE
    is_exact = findings.certified or findings.doubted is Status.AMBIGUOUS
    return Reason.UNSETTLED if is_exact else Reason.FLOATS_ONLY
