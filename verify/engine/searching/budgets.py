"""How many evaluations a claim gets. Budgets never count seconds."""

from verify.claims import SearchedClaim
from verify.claims.results import Effort
from verify.engine.evaluating.floats import runs_in_batches

_BUDGETS: dict[Effort, int] = {"quick": 4_000, "standard": 20_000, "deep": 200_000}
_BATCH = 128


def budget_of(claim: SearchedClaim, effort: Effort, *, exactly: bool = False) -> int:
    """The evaluations of one case that a search may spend."""
    settings = claim.settings
    factor = 1 / 25 if exactly or settings.exact_only else 30 if runs_in_batches(claim) else 1
    return max(1, round(_BUDGETS[effort] * factor * settings.budget))


def width_of(claim: SearchedClaim, *, exactly: bool = False) -> int:
    """Return the number of cases in one generation of a climb."""
    return 1 if exactly else _BATCH if runs_in_batches(claim) else 4
