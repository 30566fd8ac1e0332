"""The sentences on one result, which every form of the report shares."""

import shlex

from verify.claims.evidence import states_its_cases
from verify.claims.results import Counterexample, Growth, Reason, Result, Run, Verdict
from verify.claims.theorems import fails, leading
from verify.report.outline import counted, is_by_construction, verdict_of

_STANDING_LIMITS = {
    "rate": "This judges one experiment, on fixed instances and with the stated parameters. It "
    "does not prove the theorem, and cannot see logarithmic factors.",
    "open constant": "The constant was measured in the domain and along the families tried, and "
    "could grow elsewhere.",
    "minimax": "The game's value is certified at the sizes tried, and at no others.",
}


def scope(result: Result) -> str:
    """What a proof covers; empty for any other verdict. Older results say it in their evidence."""
    if result.verdict is not Verdict.PROVED:
        return ""
    return result.scope or result.evidence.split(". ")[0].removesuffix(".")


def scoped_verdict(result: Result) -> str:
    """The verdict, with what a proof covers or with the news that a prover crashed."""
    if is_by_construction(result):
        return f"{result.verdict} by construction"
    if result.in_proof and fails(result):
        return "a step of the proof is refuted"
    if result.reason is Reason.PROVER_CRASHED:
        return f"{result.verdict} (a prover crashed)"
    return f"{result.verdict} ({scope(result)})" if scope(result) else verdict_of(result)


def limits(result: Result) -> str:
    """What the verdict does not say."""
    if is_by_construction(result):
        return "It is true by the way it is encoded, and is not counted as evidence."
    if result.verdict is Verdict.PROVED:
        return "The proof is of the encoding, and reaches as far as the evidence says."
    if result.verdict is Verdict.SUPPORTED:
        if result.sampled:
            return "The interval is for the worst instance found; a worse one may exist."
        searched = "This is no proof, and nothing outside the domain below was tried."
        exact = "The sides are irrational, and were compared to a finite precision."
        return _STANDING_LIMITS.get(result.kind, searched if result.domain else exact)
    if result.verdict is not Verdict.REFUTED:
        return "This shows neither that the statement holds nor that it fails."
    if result.counterexample:
        return "The witness is exact. It refutes the statement as it is read and encoded here."
    if result.constant and result.constant.family:
        return "The divergence is proved. It refutes the statement as it is read and encoded here."
    if result.constant:
        return "The formula is checked at the listed points, and is taken to hold beyond them."
    return "The verdict is statistical, and is about the experiment as it is encoded here."


def effort_spent(result: Result) -> str:
    """The counts of cases that the evidence does not give."""
    told = states_its_cases(result) or result.cases <= 1
    parts = [] if told else [counted(result.cases, "run" if result.rate else "case")]
    if result.skipped:
        parts.append(f"{result.skipped:,} skipped")
    if result.dismissed:
        parts.append(f"{counted(result.dismissed, 'alarm')} dismissed as rounding")
    return f"{', '.join(parts)}." if parts else ""


def tightness(ratio: float) -> str:
    """Give a tightness with its meaning."""
    return f"{ratio:.6g}, the greatest certified ratio of the lesser side to the greater."


def command(run: Run, result: Result) -> str:
    """Spell the command that checks this claim again as the run did."""
    on = f" --on {run.on}" if run.on else ""  # it is stored quoted, with its flags
    sharpen = " --sharpen" * result.sharpened
    if sharpen and run.sharpen_effort not in (None, run.effort):
        sharpen = f" --sharpen-effort {run.sharpen_effort}"
    selector = result.source or result.id
    if (statement := leading(result.id, 2)) in run.headings():
        selector += statement.removeprefix(leading(statement, 1))
    selector = shlex.quote(selector)
    return f"rlverify run {selector}{on} --effort {run.effort} --seed {run.seed}{sharpen}"


def on_origin(found: Counterexample) -> str:
    """Say how a witness was found."""
    origins = {"search": "The search found it.", "example": "It is a known example."}
    origin = origins.get(found.found_by, "An earlier run found it.")
    return f"{origin} It was sought where {found.regime}." if found.regime else origin


def on_divergence(growth: Growth) -> str:
    """Say why no constant will do along a family."""
    ground = "A run on an infinitesimal proves that" if growth.certified else "By its formula,"
    return f"{ground} the constant needed grows without bound with {growth.variable}."


def on_limit(growth: Growth) -> str:
    """Write the sentence that leads into a family's formula."""
    limits = {None: "has no known limit", "oo": "grows without bound"}
    fate = limits.get(growth.limit, f"tends to {growth.limit}")
    return f"Along “{growth.label}”, the constant needed {fate} as {growth.variable} grows. It is"


def on_quantile(ratio: float) -> str:
    """Say how close the sides of a sampled claim are at its quantile."""
    return f"At the claimed quantile, the ratio of the sides is about {ratio:.3g}."
