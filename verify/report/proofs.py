"""What rests on what, and so where each main theorem is left by the verdicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from verify.claims.results import Result, Run, Verdict
from verify.report.outline import Section, counted, fails, is_twin, is_under, leading

_REPAIRED = "/repaired"


@dataclass(frozen=True)
class Theorem:
    id: str
    own: list[Result]
    """The claims at and below its id."""
    support: list[Result]
    """Those, and all that they rest on."""
    missing: list[str]
    """The ids that belong to its support, and that this run did not check."""
    state: str
    """absent, stands, repaired, doubtful, restated or fails."""
    status: str

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.support if fails(result)]

    @property
    def unsettled(self) -> list[Result]:
        return [result for result in self.support if not (result.as_expected or fails(result))]

    @property
    def stands(self) -> bool:
        return self.state in ("stands", "repaired", "restated")


class Proofs:
    """An id in `uses` is read as a selector is: with everything below it."""

    def __init__(self, run: Run) -> None:
        self.results = {result.id: result for result in run.claims if not is_twin(result)}
        self._left_out = [*run.deferred, *run.pending]
        self._main = [name for names in run.main_theorems.values() for name in names]
        self.at, self.theorem = cache(self._at), cache(self._theorem)
        self._users: dict[str, list[Result]] = {}
        for result in self.results.values():
            for used in self.used_by(result):
                self._users.setdefault(used.id, []).append(result)

    def repair(self, result: Result) -> Result | None:
        return self.results.get(result.id + _REPAIRED)

    def printed(self, result: Result) -> Result | None:
        """The statement that this one repairs."""
        is_repair = result.id.endswith(_REPAIRED)
        return self.results.get(result.id.removesuffix(_REPAIRED)) if is_repair else None

    def is_repaired(self, result: Result) -> bool:
        repair = self.repair(result)
        return fails(result) and repair is not None and repair.verdict.stands

    def _at(self, prefix: str) -> list[Result]:
        """A statement and its repair go together; our other remarks count only when named."""
        printed = prefix.removesuffix(_REPAIRED)
        return [
            result
            for name, result in self.results.items()
            if name in (prefix, printed)
            or (is_under(name, prefix) and (not result.ours or self.printed(result)))
        ]

    def first(self, name: str) -> Result:
        """Where a link to this id leads."""
        return self.results.get(name) or self.at(name)[0]

    def used_by(self, result: Result) -> list[Result]:
        used = {r.id: r for name in result.uses for r in self.at(name) if r is not result}
        return list(used.values())

    def support(self, results: Iterable[Result]) -> list[Result]:
        """These and whatever they rest on, in the run's order."""
        reached, waiting = set(), list(results)
        while waiting:
            if (result := waiting.pop()).id not in reached:
                reached.add(result.id)
                waiting += self.used_by(result)
        return [result for name, result in self.results.items() if name in reached]

    def users(self, result: Result) -> list[Result]:
        """The claims that name it, apart from its own repair."""
        return [user for user in self._users.get(result.id, []) if user is not self.repair(result)]

    def theorems_of(self, section: Section) -> list[Theorem]:
        return [self.theorem(name) for name in section.main]

    def theorems_on(self, result: Result) -> list[Theorem]:
        return [t for t in self.theorems_beside(result) if any(r is result for r in t.support)]

    def theorems_beside(self, result: Result) -> list[Theorem]:
        """The main theorems of its paper."""
        return [self.theorem(name) for name in self._main if is_under(name, leading(result.id, 1))]

    def _theorem(self, name: str) -> Theorem:
        own = self.at(name)
        support = self.support(own)
        used = dict.fromkeys(step for result in support for step in result.uses)
        missing = [step for step in used if not self.at(step)]
        missing += [i for i in self._left_out if is_under(i, name) and i not in missing]
        return Theorem(name, own, support, missing, *self._status(name, support))

    def _status(self, name: str, support: list[Result]) -> tuple[str, str]:
        if not support:
            return "absent", "not in this run"
        itself = self.results.get(name)
        failed = [result for result in support if fails(result)]
        if itself is not None and fails(itself):
            if all(r.as_expected for r in support) and all(map(self.is_repaired, failed)):
                return "restated", "fails as printed; stands once repaired"
            return "fails", "fails as printed"
        if not all(result.as_expected for result in support):
            return "doubtful", "in doubt"
        if not all(map(self.is_repaired, failed)):
            return "doubtful", "not refuted, but its proof has a gap"
        if failed:
            return "repaired", f"stands, with {counted(len(failed), 'repair')}"
        return "stands", "stands"

    def state(self, result: Result) -> str:
        """Its verdict, or `repaired` where it fails and its repair stands."""
        return "repaired" if self.is_repaired(result) else result.verdict.value

    def weakest(self, results: Iterable[Result]) -> Result:
        order = [Verdict.REFUTED, Verdict.ERROR, Verdict.INCONCLUSIVE, "repaired"]
        order += [Verdict.SUPPORTED, Verdict.PROVED]
        return min(results, key=lambda result: order.index(self.state(result)))
