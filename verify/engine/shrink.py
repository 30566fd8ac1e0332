"""Making a witness small and plain. Every step is certified, so the result is still a witness."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from instances.arithmetic import to_float
from instances.domains import Case, Sizes
from instances.domains.base import DENOMINATORS, complexity
from verify.claims import SearchedClaim
from verify.engine.certify import Witness, certify, exact_space, rationalise
from verify.engine.examine import Examiner
from verify.engine.floats import ALARM, score_batch, score_case
from verify.engine.search import Search, budget_of

_ATTEMPTS = 5_000


def shrink(claim: SearchedClaim, witness: Witness, rng: np.random.Generator) -> Witness:
    """The fewest states, actions and steps that can be found, and then small fractions."""
    shrinker = _Shrinker(claim, witness, rng)
    shrinker.reduce_sizes()
    shrinker.widen_margin()
    return shrinker.polish()


def simplify(claim: SearchedClaim, witness: Witness, keeps: Callable[[Witness], bool]) -> Witness:
    """As `shrink`, by steps that keep some quality of the witness, and with no fresh search."""
    return _Shrinker(claim, witness, np.random.default_rng(0), keeps).polish()


class _Shrinker:
    def __init__(
        self,
        claim: SearchedClaim,
        witness: Witness,
        rng: np.random.Generator,
        keeps: Callable[[Witness], bool] = lambda witness: True,
    ) -> None:
        self.claim, self.witness, self.rng, self._keeps = claim, witness, rng, keeps
        self.space = exact_space(claim)
        self._attempts = _ATTEMPTS // (10 if claim.settings.exact_only else 1)
        self._screen = self._alarms(witness.case)

    def polish(self) -> Witness:
        while True:
            before = self.witness
            self.drop_indices()
            self.round_tables()
            self.simplify_cells()
            if self.witness is before:
                return before

    @property
    def case(self) -> Case:
        return self.witness.case

    def _alarms(self, case: Case) -> bool:
        if self.claim.settings.exact_only:
            return False
        return score_case(self.claim, self.space.map(to_float, case))[0] > ALARM

    def _accept_first(self, candidates: Iterable[Case]) -> bool:
        for case in candidates:
            if self._attempts <= 0:
                break
            self._attempts -= 1
            if self._screen and not self._alarms(case):
                continue
            certificate = certify(self.claim, case)
            if certificate.violations and self._keeps(Witness(case, certificate)):
                self.witness = Witness(case, certificate)
                return True
        return False

    def _reducible(self) -> list[str]:
        return [name for name, size in self.space.sizes.items() if self.case[name] > size.low]

    def drop_indices(self) -> None:
        def smaller() -> Iterator[Case]:
            for name in self._reducible():
                for index in reversed(range(max(1, min(self.case[name], 20)))):
                    yield self.space.without(self.case, name, index)

        while self._accept_first(smaller()):
            pass

    def reduce_sizes(self) -> None:
        """Deleting a state rarely keeps a violation, so also search afresh at smaller shapes."""
        # Nobody quotes the witness of a catalogue's twin, and there are hundreds.
        brief = self.claim.in_catalogue and self.claim.parent is not None
        budget = budget_of(self.claim, "quick") // (10 if brief else 2)
        while self.space.tables:
            self.drop_indices()
            if not self._reducible():
                return
            examiner = Examiner(self.claim)
            Search(examiner, self.rng, self._smaller_sizes).run(budget)
            if examiner.findings.witness is None:
                return
            self.witness = examiner.findings.witness

    def _smaller_sizes(self) -> Sizes:
        reducible, sizes = self._reducible(), self.space.sizes_of(self.case)
        certain = reducible[self.rng.integers(len(reducible))]
        for name in reducible:
            if name == certain or self.rng.random() < 0.3:
                sizes[name] = int(self.rng.integers(self.space.sizes[name].low, sizes[name]))
        return sizes

    def widen_margin(self) -> None:
        """A violation with room to spare survives coarser rounding."""
        if not self._screen or not self.space.tables:
            return
        width, space = 32 if self.claim.settings.batched else 4, self.claim.space
        best, stages = self.witness.certificate.excess, [space.map(to_float, self.case)]
        for _ in range(min(150, budget_of(self.claim, "quick") // (2 * width))):
            if best >= 0.1:
                break
            parents = space.map(lambda x: np.repeat(x[None], width, axis=0), stages[-1])
            children = space.mutate(self.rng, parents)
            scores = np.nan_to_num(score_batch(self.claim, children, width).excess, nan=-1)
            if scores.max() > 1.01 * best:
                best = scores.max()
                stages.append(space.select(children, scores.argmax()))
        self._accept_first(rationalise(self.claim, case) for case in stages[:0:-1][:8])

    def round_tables(self) -> None:
        tables = self.space.tables
        for names in [list(tables), *([name] for name in tables)]:
            self._accept_first(self._roundings([name for name in names if self.case[name].size]))

    def _roundings(self, names: list[str]) -> Iterator[Case]:
        def ugliness(case: Case) -> int:
            return max((complexity(case[name])[0] for name in names), default=0)

        for denominator in DENOMINATORS:
            grid = {n: self.space.tables[n].rounded(self.case[n], denominator) for n in names}
            if ugliness(grid) < ugliness(self.case):
                yield self.case | grid

    def simplify_cells(self) -> None:
        for name, table in self.space.tables.items():
            shape = self.case[name].shape
            for index in np.ndindex(shape[: len(shape) - table.cell_rank]):
                self._accept_first(self._with_simpler_cell(name, index))

    def _with_simpler_cell(self, name: str, index: tuple[int, ...]) -> Iterator[Case]:
        cell = self.case[name][index]
        options = {tuple(np.ravel(x)): x for x in self.space.tables[name].simple_cells(cell)}
        for option in sorted(options.values(), key=complexity):
            if complexity(option) < complexity(cell):
                values = self.case[name].copy()
                values[index] = option
                yield self.case | {name: values}
