"""Cases a second on plain NumPy claims: the search against a Python loop over the same function.

    python benchmarks/search.py [FILE ...]

The loop draws sizes and uniform inputs, calls the claim, and compares its sides. The search is the
one of standard effort, tracing included, but it does not stop at a violation. Both are timed in CPU
seconds in this one process.
"""

import statistics
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from instances.domains import Simplex
from verify.claims.comparisons import Inadmissible
from verify.engine.evaluating.batching import why_not_batched
from verify.engine.loading.discovery import select
from verify.engine.searching.budgets import budget_of
from verify.engine.searching.examine import Examiner
from verify.engine.searching.search import Search

LEMMAS = Path(__file__).parent / "claims" / "lemmas.py"


def drawing(table, rng):
    if isinstance(table, Simplex):
        return lambda shape: rng.dirichlet(np.ones(shape[-1]), shape[:-1])
    low, high = float(table.low), float(table.high)
    return lambda shape: rng.uniform(low, high, shape or None)


def plain_loop(claim, cases=3000):
    rng, space = np.random.default_rng(0), claim.space
    draws = {name: drawing(table, rng) for name, table in space.tables.items()}
    shapes = [space.sample_sizes(rng) for _ in range(50)]
    plans = [(x, {name: t.shape(x) for name, t in space.tables.items()}) for x in shapes]
    violations = 0
    for number in range(cases):
        sizes, tables = plans[number % len(plans)]
        case = sizes | {name: draws[name](shape) for name, shape in tables.items()}
        with suppress(Inadmissible, np.linalg.LinAlgError):
            parts = claim.function(**{name: case[name] for name in claim.inputs})
            for part in parts if isinstance(parts, tuple) else [parts]:
                violations += np.any(part.lhs > part.rhs + 1e-9)
    return cases


class Unalarmed(Examiner):
    """An examiner that certifies no violation, so that a search spends its whole budget."""

    def _follow_alarm(self, case):
        pass


def search(claim):
    examiner = Unalarmed(claim)
    Search(examiner, np.random.default_rng(0), budget_of(claim, "standard")).run()
    return examiner.spent


def cases_a_second(method, claim):
    started = time.process_time()
    with np.errstate(all="ignore"):
        return method(claim) / (time.process_time() - started)


if __name__ == "__main__":
    claims = [claim for claim in select(sys.argv[1:] or [str(LEMMAS)]) if claim.space.tables]
    ratios, traced = [], 0
    for claim in claims:
        plain, ours = cases_a_second(plain_loop, claim), cases_a_second(search, claim)
        ratios.append(ours / plain)
        traced += (obstacle := why_not_batched(claim)) is None
        print(f"{claim.id:52} {plain:8,.0f} {ours:10,.0f} {ratios[-1]:6.1f}x  {obstacle or ''}")
    print(
        f"median {statistics.median(ratios):.1f} times the loop; {traced} of {len(claims)} traced"
    )
