"""Running claims and their twins, in any number of processes, with the same results."""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from verify.claims import Claim, OpenConstantClaim, RateClaim, SampledClaim, SearchedClaim
from verify.claims.results import Effort, Failure, Result, Run, Verdict
from verify.engine.discovery import find, papers_of
from verify.engine.examine import format_failure
from verify.engine.exhibits import encoding
from verify.engine.judge import judge_searched
from verify.engine.rates import judge_rate


def generator_for(claim_id: str, seed: int) -> np.random.Generator:
    """A stream that depends on neither the order of the claims nor the process that runs them."""
    return np.random.default_rng([seed, *hashlib.sha256(claim_id.encode()).digest()])


def _judge(
    claim: Claim, effort: Effort, rng: np.random.Generator, known: Sequence[Mapping[str, Any]]
) -> Result:
    # sympy and SciPy's statistics are slow to import, so only the kinds that need them do.
    if isinstance(claim, RateClaim):
        return judge_rate(claim, effort, rng)
    if isinstance(claim, SampledClaim):
        from verify.engine.sampled import judge_sampled

        return judge_sampled(claim, effort, rng)
    if isinstance(claim, OpenConstantClaim):
        from verify.engine.open_constant import judge_open_constant

        return judge_open_constant(claim, effort, rng)
    assert isinstance(claim, SearchedClaim)
    return judge_searched(claim, effort, rng, known)


def check_alone(
    claim: Claim, effort: Effort, seed: int, known: Sequence[Mapping[str, Any]] = ()
) -> Result:
    """One claim without its twins. Whatever it raises becomes its verdict."""
    started = time.perf_counter()
    try:
        result = _judge(claim, effort, generator_for(claim.id, seed), known)
        if claim.about.formulas is not None:
            result.formulas = list(claim.about.formulas())
            if result.kind in ("identity", "inequality"):
                result.kind = "closed form"
    except (Exception, SystemExit):
        failure = Failure(traceback=format_failure(claim), inputs={})
        evidence = failure.traceback.splitlines()[-1]
        result = Result(id=claim.id, verdict=Verdict.ERROR, evidence=evidence, failure=failure)
    result.summary, result.statement = claim.summary, claim.about.statement
    result.reading, result.expected = claim.about.reading, claim.expect
    result.uses, result.ours = list(claim.about.uses), claim.about.ours
    result.note, result.consequence = claim.about.note, claim.about.consequence
    result.encoding = encoding(claim)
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
    papers = papers_of(claims).items()
    return Run(
        format=1,
        seed=seed,
        effort=effort,
        claims=joined,
        papers={name: paper.TITLE for name, paper in papers},
        main_theorems={name: list(getattr(paper, "MAIN", [])) for name, paper in papers},
        unchecked={name: getattr(paper, "UNCHECKED", {}) for name, paper in papers},
    )
