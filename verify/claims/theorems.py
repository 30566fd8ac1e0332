"""What rests on what, and so where each main theorem is left by the verdicts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from verify.claims.results import Result, Run, Verdict

_REPAIRED = "/repaired"
State = Literal[
    "absent", "untested", "stands", "repaired", "doubtful", "restated", "fails", "unchecked",
    "waiting", "outdated",
]  # fmt: skip


def is_under(claim_id: str, prefix: str) -> bool:
    """Whether the id is this prefix, or lies below it."""
    return f"{claim_id}/".startswith(f"{prefix}/")


def leading(claim_id: str, parts: int) -> str:
    """The first parts of an id: 1 for its paper, 2 for its statement."""
    return "/".join(claim_id.split("/")[:parts])


def is_twin(result: Result) -> bool:
    """Whether the result is of a wrong version of another claim."""
    return "twin" in result.id.split("/")[2:-1]


def fails(result: Result) -> bool:
    """Refuted, and not a wrong version that was put up to be refuted."""
    put_up = is_twin(result) or (result.ours and result.expected == "refuted")
    return result.verdict is Verdict.REFUTED and not put_up


def is_unsettled(result: Result) -> bool:
    """Whether a claim was checked, and is neither as expected nor a failure."""
    return not (result.as_expected or fails(result) or result.is_stub)


def refutes(result: Result, theorem: str) -> bool:
    """Whether a failure is of this theorem's own statement, and not of a step or a detail."""
    is_grave = result.severity == "statement" and is_under(result.id, theorem)
    return fails(result) and not result.in_proof and (result.id == theorem or is_grave)


@dataclass(frozen=True)
class Theorem:
    """A main theorem, and where the verdicts on it and on its steps leave it."""

    id: str
    own: list[Result]
    """The claims at and below its id."""
    support: list[Result]
    """Those, and all that they rest on."""
    missing: list[str]
    """The ids that belong to its support, and that this run did not check."""
    state: State
    """It is `repaired` if a step needed a repair, and `restated` if the theorem itself did.

    It is `unchecked` if it has no claim yet, and `waiting` if something that it rests on has none.
    """

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.support if fails(result)]

    @property
    def unsettled(self) -> list[Result]:
        return list(filter(is_unsettled, self.support))

    @property
    def stubs(self) -> list[Result]:
        return [result for result in self.support if result.is_stub]

    @property
    def stands(self) -> bool:
        return self.state in ("stands", "repaired", "restated")


class Proofs:
    """The results of a run, linked by what each rests on.

    An id in `uses` is read as a selector is: with everything below it.
    """

    def __init__(self, run: Run) -> None:
        self.results = {result.id: result for result in run.claims if not is_twin(result)}
        self.headings = run.headings()
        self._left_out = [*run.deferred, *run.pending]
        self._main = [name for names in run.main_theorems.values() for name in names]
        self.at, self.theorem = cache(self._at), cache(self._theorem)
        self._severities: dict[str, set[str | None]] = {}
        for result in filter(fails, self.results.values()):
            self._severities.setdefault(self.cause(result).id, set()).add(result.severity)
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

    def cause(self, result: Result) -> Result:
        """Return the failure under which this one is counted: the end of its chain of `same_as`."""
        chain = {result.id: result}
        while (other := self.results.get(result.same_as or "")) and fails(other):
            if other.id in chain:  # a circle has no end, so its members agree on one of them
                return chain[min(list(chain)[list(chain).index(other.id) :])]
            chain[other.id] = result = other
        return result

    def severity(self, result: Result) -> Literal["statement", "slip"] | None:
        """Return the greatest severity that is declared for a failure's cause."""
        declared = self._severities.get(self.cause(result).id, ()) if fails(result) else ()
        return "statement" if "statement" in declared else "slip" if "slip" in declared else None

    def spares(self, result: Result, statement: str) -> bool:
        """Whether a failure at or below a numbered statement leaves that statement unrefuted."""
        if result.in_proof:
            return True
        itself = self.results.get(statement)
        return itself is not None and itself.verdict.stands and result.severity != "statement"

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

    def theorems(self, names: Iterable[str]) -> list[Theorem]:
        return [self.theorem(name) for name in names]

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
        state = self._state(name, support)
        # In a draft, what the run left out may have no claim at all.
        if missing and name in self.headings and state in ("stands", "repaired", "restated"):
            state = "fails" if state == "restated" else "waiting"
        missing += [i for i in self._left_out if is_under(i, name) and i not in missing]
        return Theorem(name, own, support, missing, state)

    def _state(self, name: str, support: list[Result]) -> State:
        if not support:
            return "absent"
        failed = [result for result in support if fails(result)]
        checked = [result for result in support if not result.is_stub]
        mended = all(r.as_expected for r in checked) and all(map(self.is_repaired, failed))
        if any(refutes(result, name) for result in failed):
            return "restated" if mended and len(checked) == len(support) else "fails"
        if (itself := self.results.get(name)) and (itself.is_stub or itself.is_out_of_date):
            return "unchecked" if itself.is_stub else "outdated"
        if not mended:
            return "doubtful"
        if len(checked) < len(support):
            return "waiting"
        if all(result.by_construction for result in support):
            return "untested"
        return "repaired" if failed else "stands"

    def state(self, result: Result) -> str:
        """Its verdict, or `repaired` where it fails and its repair stands."""
        return "repaired" if self.is_repaired(result) else result.verdict.value

    def weakest(self, results: Iterable[Result]) -> Result:
        order = [Verdict.REFUTED, Verdict.ERROR, Verdict.INCONCLUSIVE, "repaired"]
        order += [Verdict.SUPPORTED, Verdict.PROVED]
        return min(results, key=lambda result: order.index(self.state(result)))
