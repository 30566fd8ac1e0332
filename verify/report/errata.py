"""One failure as a LaTeX document, to send on its own."""

from verify.claims.results import Run
from verify.claims.theorems import Proofs
from verify.report.outline import sections
from verify.report.pages import fill
from verify.report.streams import printable


def erratum(run: Run, claim_id: str) -> str | None:
    """Write a claim's statement, witness and repair; None unless the run has it as a failure."""
    for section in sections(run):
        for result in (x for x in section.failures if x.id == claim_id):
            context = {"run": run, "section": section, "proofs": Proofs(run), "r": result}
            return printable(fill("one_erratum.tex", context))
    return None
