"""Running claims and their twins, in any number of processes, with the same results."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from verify.claims import Claim, RateClaim, SearchedClaim
from verify.claims.results import Effort, Failure, Result, Run, Verdict
from verify.engine.discovery import find, paper_titles
from verify.engine.examine import format_failure
from verify.engine.judge import judge_searched
from verify.engine.rates import judge_rate


def generator_for(claim_id: str, seed: int) -> np.random.Generator:
    """A stream that depends on neither the order of the claims nor the process that runs them."""
    return np.random.default_rng([seed, *hashlib.sha256(claim_id.encode()).digest()])


def check_alone(claim: Claim, effort: Effort, seed: int) -> Result:
    """One claim without its twins. Whatever it raises becomes its verdict."""
    started, rng = time.perf_counter(), generator_for(claim.id, seed)
    try:
        if isinstance(claim, RateClaim):
            result = judge_rate(claim, effort, rng)
        else:
            assert isinstance(claim, SearchedClaim)
            result = judge_searched(claim, effort, rng)
        if claim.about.formulas is not None:
            result.kind, result.formulas = "closed form", list(claim.about.formulas())
    except (Exception, SystemExit):
        failure = Failure(traceback=format_failure(claim), inputs={})
        evidence = failure.traceback.splitlines()[-1]
        result = Result(id=claim.id, verdict=Verdict.ERROR, evidence=evidence, failure=failure)
    result.summary, result.statement = claim.summary, claim.about.statement
    result.reading, result.expected = claim.about.reading, claim.expect
    result.source = None if claim.in_catalogue else str(claim.file)
    result.seconds = round(time.perf_counter() - started, 3)
    return _with_twins(result, [])


def _with_twins(result: Result, twins: list[Result]) -> Result:
    """A claim stands only if the procedure that attacked it could refute its twins."""
    result.twins = twins
    survivors = [twin.id for twin in twins if twin.verdict is not Verdict.REFUTED]
    if survivors and result.verdict.stands:
        result.verdict = Verdict.INCONCLUSIVE
        result.evidence = f"The twin {survivors[0]} was not refuted. {result.evidence}"
    refuted = result.verdict is Verdict.REFUTED
    result.as_expected = refuted if result.expected == "refuted" else result.verdict.stands
    return result


def check(claim: Claim, effort: Effort = "standard", seed: int = 0) -> Result:
    twins = [check_alone(twin, effort, seed) for twin in claim.twins]
    return _with_twins(check_alone(claim, effort, seed), twins)


def _check_by_name(source: str | None, claim_id: str, effort: Effort, seed: int) -> Result:
    return check_alone(find(claim_id, source), effort, seed)


def _in_processes(tasks: list[Claim], effort: Effort, seed: int, jobs: int) -> Iterator[Result]:
    from joblib import Parallel, delayed

    # Rates take longest, so they start first.
    ordered = sorted(tasks, key=lambda task: not isinstance(task, RateClaim))
    names = [(None if task.in_catalogue else str(task.file), task.id) for task in ordered]
    pool = Parallel(n_jobs=jobs, return_as="generator_unordered", batch_size=1)
    yield from pool(delayed(_check_by_name)(*name, effort, seed) for name in names)


def run(
    claims: Sequence[Claim],
    effort: Effort,
    seed: int,
    jobs: int = 1,
    on_result: Callable[[Result], None] = lambda result: None,
) -> Run:
    tasks = [task for claim in claims for task in (claim, *claim.twins)]
    if min(jobs, len(tasks)) > 1:
        results = _in_processes(tasks, effort, seed, min(jobs, len(tasks)))
    else:
        results = (check_alone(task, effort, seed) for task in tasks)
    done = {}
    for result in results:
        done[result.id] = result
        on_result(result)
    joined = [_with_twins(done[c.id], [done[twin.id] for twin in c.twins]) for c in claims]
    return Run(format=1, seed=seed, effort=effort, claims=joined, papers=paper_titles(claims))
