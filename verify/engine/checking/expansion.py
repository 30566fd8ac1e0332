"""Identities on fixed shapes, where the solution of a linear system is a formula in the inputs."""

from collections.abc import Sequence

from instances.errors import Undecided
from verify.engine.checking.coefficients import Ratio
from verify.engine.checking.scalars import Tower
from verify.engine.checking.terms import Term
from verify.engine.checking.theory import Theory


def expands_to_zero(theory: Theory, term: Term) -> bool:
    """Say whether a term vanishes as a rational function of the inputs."""
    tower = Tower(theory)
    for unknowns, equations in _needed(theory, term):
        # Being linear, the equations are known by their values at zero and at each unit vector.
        columns = []
        for unit in (*unknowns, None):
            tower.solved |= {x.factor or (): tower.one * int(x is unit) for x in unknowns}
            columns.append([tower.of_term(equation) for equation in equations])
        rows = [[*(x - row[-1] for x in row[:-1]), -row[-1]] for row in zip(*columns, strict=True)]
        tower.solved |= dict(
            zip((x.factor or () for x in unknowns), _solved(theory, rows), strict=True)
        )
    return not tower.of_term(term)


def _needed(theory: Theory, term: Term) -> list[tuple[list[Term], list[Term]]]:
    """List the systems that the term depends on, each after those that it does."""
    atoms: set[int] = set()

    def include(x: Term) -> None:
        for number in {factor[0] for monomial in x.parts for factor in monomial} - atoms:
            atoms.add(number)
            for arg in theory.atoms[number].args:
                include(arg)

    include(term)
    needed = []
    for unknowns, equations in reversed(theory.systems):
        if any(x.atom.number in atoms for x in unknowns) and not any(x.free for x in equations):
            needed.append((unknowns, equations))
            for equation in equations:
                include(equation)
    return needed[::-1]


def _solved(theory: Theory, rows: Sequence[list[Ratio]]) -> list[Ratio]:
    rows = list(rows)
    for k in range(len(rows)):
        pivot = next((j for j in range(k, len(rows)) if rows[j][k]), None)
        if pivot is None:
            raise Undecided("a linear system is singular")
        rows[k], rows[pivot] = rows[pivot], rows[k]
        _pay_for_products(theory, rows[k][k], rows[k])
        rows[k] = [x / rows[k][k] for x in rows[k]]
        for j, row in enumerate(rows):
            if j != k and row[k]:
                _pay_for_products(theory, row[k], [*row, *rows[k]])
                rows[j] = [x - row[k] * y for x, y in zip(row, rows[k], strict=True)]
    return [row[-1] for row in rows]


def _pay_for_products(theory: Theory, factor: Ratio, row: Sequence[Ratio]) -> None:
    """Spend in advance, since one greatest common divisor can take longer than a whole budget."""
    sizes = [len(x.top) + len(x.bottom) for x in (factor, *row)]
    theory.spend(sum(size * size for size in sizes) * sizes[0] // 64)
