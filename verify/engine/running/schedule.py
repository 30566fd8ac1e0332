"""A run's tasks, and its results so far, in whatever order they arrive."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from verify.claims import Claim, RateClaim, SearchedClaim
from verify.claims.evidence import worded
from verify.claims.over_domains import DomainClaim
from verify.claims.results import Effort, Result, Run, Verdict
from verify.claims.stand_ins import StandIn
from verify.engine.loading.fingerprints import Sources, digest, our_code
from verify.engine.running.parts import count_parts, merged, settles
from verify.engine.running.runner import described, with_mutants, with_twins
from verify.engine.running.supervision import on_this_machine
from verify.engine.running.tasks import MEMORY_GIB, TIMEOUTS, WITH_MUTANTS, Task


@dataclass
class Schedule:
    """Lists the tasks of a run, takes their results in any order, and assembles the run."""

    claims: Sequence[Claim]
    effort: Effort
    seed: int
    known: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """An earlier witness, by id."""
    on: str | None = None
    fixed: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """The inputs that the MDP `on` fixes, by id."""
    timeout: float | None = None
    memory_gib: float = MEMORY_GIB
    sharpen: Effort | None = None
    """The effort to spend on each mutant, if mutants are sought."""

    def __post_init__(self) -> None:
        self._members = {c.id: c for claim in self.claims for c in (claim, *claim.twins)}
        self._counts = {name: count_parts(c, self.effort) for name, c in self._members.items()}
        self._parts: dict[str, dict[int, Result]] = {name: {} for name in self._members}
        self._last_wanted = {name: count - 1 for name, count in self._counts.items()}
        self._results: dict[str, Result] = {}
        self._mutants: dict[str, Result] = {}
        self._our_code, self._sources = our_code(), functools.cache(Sources)
        self._fingerprint = functools.cache(self._source_fingerprint)
        for stand_in in (claim for claim in self.claims if isinstance(claim, StandIn)):
            self.record(self._task(stand_in, 0), stand_in.result())

    def _task(self, claim: Claim, part: int) -> Task:
        reuses = claim.parent is None and not part and claim.id in self.known
        return Task(
            id=claim.id,
            source=claim.source,
            effort=self.effort,
            seed=self.seed,
            part=part,
            known=[self.known[claim.id]] if reuses else [],
            fixed=self.fixed.get(claim.id, {}),
            timeout=self.timeout or TIMEOUTS[self.effort],
            memory_gib=self.memory_gib,
        )

    def _sharpening(self, claim: Claim, effort: Effort) -> Task:
        timeout = self.timeout or TIMEOUTS[effort] * WITH_MUTANTS
        changes: dict[str, Any] = {
            "sharpen": True,
            "effort": effort,
            "known": [],
            "timeout": timeout,
        }
        return self._task(claim, 0).model_copy(update=changes)

    def _awaits_mutants(self, name: str) -> bool:
        """Say whether the claim is to be sharpened, as far as is known, and has not been."""
        claim, result = self._members[name], self._results.get(name)
        has_some = isinstance(claim, DomainClaim) and claim.parent is None
        may_stand = result is None or result.verdict.stands
        return bool(self.sharpen) and has_some and may_stand and name not in self._mutants

    def remaining(self) -> list[Task]:
        """List the tasks that are still wanted, in the order in which to start them.

        Rates take longest, so they start early, but apart: each finds more kernels compiled.
        """
        members = list(self._members.values())
        rates = [c for c in members if isinstance(c, RateClaim) and c.parent is None]
        controls = [c for c in members if isinstance(c, RateClaim) and c.parent is not None]
        claims = [c for c in members if not isinstance(c, RateClaim)]
        spacing = len(claims) // (2 * len(rates) + 1)
        claims[len(rates) * spacing : len(rates) * spacing] = controls
        for place, rate in enumerate(rates):
            claims.insert(place * (spacing + 1), rate)
        tasks = [self._task(c, part) for c in claims for part in range(self._counts[c.id])]
        if self.sharpen:  # last, by when it is known which claims stand
            tasks += [self._sharpening(claim, self.sharpen) for claim in self.claims]
        return [task for task in tasks if self.wants(task)]

    def wants(self, task: Task) -> bool:
        """Say whether a task's result is missing, and can still matter."""
        if task.sharpen:
            return self._awaits_mutants(task.id)
        return task.part <= self._last_wanted[task.id] and task.part not in self._parts[task.id]

    def _source_fingerprint(self, claim: Claim) -> str:
        return self._sources(claim.paper.root if claim.paper else claim.file).of(claim)

    def key(self, task: Task) -> str:
        """Return a digest that changes whenever anything that the task's result rests on does."""
        asked = task.model_dump_json(exclude={"timeout", "memory_gib", "source"})
        claim = self._members[task.id]
        read = (claim, *claim.twins) if task.sharpen else (claim,)  # for the twins' examples
        parts = (self._our_code, *map(self._fingerprint, read), asked)
        return digest(part.encode() for part in parts)

    def record(self, task: Task, result: Result) -> None:
        """Take a task's result, unless it no longer matters."""
        if not self.wants(task):
            return
        if task.sharpen:
            self._mutants[task.id] = result
            return
        self._parts[task.id][task.part] = result
        if settles(result):
            self._last_wanted[task.id] = task.part
        if (whole := merged(self._parts[task.id], self._counts[task.id])) is not None:
            self._results[task.id] = described(whole, self._members[task.id])
            if task.fixed:
                self._mark_as_fixed(whole, task.fixed)

    def _mark_as_fixed(self, result: Result, fixed: Mapping[str, Any]) -> None:
        claim = self._members[result.id]
        assert isinstance(claim, SearchedClaim)
        oversized = [
            (name, fixed[name], str(size))
            for name, size in claim.space.sizes.items()
            if name in fixed and fixed[name] > size.high
        ]
        worded(result, fixed_by=self.on, fixed=list(fixed), oversized=oversized)
        if (witness := result.counterexample) is not None:
            for each in filter(None, (witness, witness.worst)):
                each.fixed = list(fixed)
        if result.verdict is not Verdict.REFUTED:  # an erratum need not show on every MDP
            result.expected = "stands"

    @property
    def progress(self) -> tuple[int, int]:
        """How many claims and twins are finished, and how many there are."""
        return sum(map(self._is_finished, self._results)), len(self._members)

    def _is_finished(self, name: str) -> bool:
        return name in self._results and not self._awaits_mutants(name)

    def run(self) -> Run:
        """Return the run so far. A claim is pending until its twins and mutants are finished."""
        done, pending = [], []
        for claim in self.claims:
            if all(self._is_finished(member.id) for member in (claim, *claim.twins)):
                twins = [self._results[twin.id] for twin in claim.twins]
                result = self._results[claim.id].model_copy()
                if claim.id in self._mutants and result.verdict.stands:
                    with_mutants(result, self._mutants[claim.id])
                done.append(with_twins(result, twins))
            else:
                pending.append(claim.id)
        titled = (claim for claim in self.claims if claim.paper and claim.paper.title)
        papers = sorted({c.id.split("/")[0]: c.paper for c in titled if c.paper}.items())
        return Run(
            format=1,
            seed=self.seed,
            effort=self.effort,
            sharpen_effort=self.sharpen,
            claims=done,
            papers={name: paper.title or name for name, paper in papers},
            citations={name: paper.citation for name, paper in papers if paper.citation},
            main_theorems={name: list(paper.main) for name, paper in papers},
            unchecked={name: dict(paper.unchecked) for name, paper in papers},
            galleries=[name for name, paper in papers if paper.is_gallery],
            drafts={paper.name: paper.draft for _, paper in papers if paper.draft},
            pending=pending,
            on=self.on,
        )


def run(claims: Sequence[Claim], effort: Effort, seed: int, jobs: int = 1) -> Run:
    """Check each claim in a supervised process."""
    schedule = Schedule(claims, effort, seed)
    for task, result in on_this_machine(schedule.remaining(), schedule.wants, jobs):
        schedule.record(task, result)
    return schedule.run()
