"""What is known of the solutions of linear systems, and of an optimal policy.

A matrix is inverted only if it is shown to be I - gamma P for a stochastic P or its transpose, or
to be positive definite, or if a hypothesis keeps its determinant from zero.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar, cast

from instances.errors import Undecided
from verify.engine.checking.coefficients import Ratio
from verify.engine.checking.extremes import magnitude
from verify.engine.checking.tensors import Tensor, einsum, identity
from verify.engine.checking.terms import Term
from verify.engine.checking.theory import Theory

Made = TypeVar("Made")


class Discounted(NamedTuple):
    """The matrix I - gamma P, for a stochastic P and a gamma below 1."""

    gamma: Ratio
    moves: Tensor
    """gamma P."""


def once(theory: Theory, key: Hashable, make: Callable[[], Made]) -> Made:
    """Return what the theory has under a key, which is made if it is not yet there."""
    if key not in theory.made:
        theory.made[key] = make()
    return cast(Made, theory.made[key])


def _scaled(x: Tensor, c: Ratio) -> Tensor:
    return x.map(lambda term: term * c)


def _is_nonnegative(x: Tensor) -> bool:
    return all(x.theory.shows(term, ">=") for term in x.terms)


def _common_total(rows: Tensor) -> Ratio | None:
    """Return the scalar that every row is shown to sum to, if there is one."""
    theory, totals = rows.theory, rows.summed(-1).terms
    guess = theory.region.one * 0
    # The guess puts each distribution over a fixed axis on its first entry, and takes each other
    # product for 1, as that of weights and the reciprocal of their sum is.
    for monomial, c in totals[0].parts.items() if totals else ():
        atoms = [theory.atoms[factor[0]] for factor in monomial]
        places = [
            x.detail[-1] for x in atoms if x.high == 1 and isinstance(x.detail, tuple) and x.detail
        ]
        guess += c * int(not any(places))
    return guess if all(theory.shows(x - guess, "=") for x in totals) else None


def are_distributions(rows: Tensor) -> bool:
    """Say whether the rows along the last axis are shown to be distributions."""
    totals = rows.summed(-1).terms
    return _is_nonnegative(rows) and all(rows.theory.shows(x - 1, "=") for x in totals)


def _as_discounted(matrix: Tensor) -> Discounted | None:
    theory = matrix.theory
    moves = identity(theory, matrix.shape[0]) - matrix
    gamma = _common_total(moves)
    if gamma is None or not theory.region.is_positive(-gamma + 1) or not _is_nonnegative(moves):
        return None
    return Discounted(gamma, moves)


def _visits(system: Discounted) -> Tensor:
    """Return (1 - gamma) (I - gamma P)^-1, each row of which is a distribution."""

    def make() -> Tensor:
        theory, moves = system.moves.theory, system.moves
        visits = Tensor.fresh(theory, "visits", moves.shape, moves.outer)
        visits.make_distributions()
        start = _scaled(identity(theory, moves.shape[0]), -system.gamma + 1)
        (visits - visits @ moves - start).determines(visits, "visits forward")
        (visits - moves @ visits - start).know("=", "visits backward", visits)
        return visits

    return once(system.moves.theory, ("visits", system.moves.key), make)


def _values(system: Discounted, reward: Tensor) -> Tensor:
    def make() -> Tensor:
        values = Tensor.fresh(
            reward.theory, "value", reward.shape, reward.outer | system.moves.outer
        )
        is_nonnegative = all(term.is_nonnegative() for term in reward.terms)
        for term in values.terms:
            term.atom.nonnegative = is_nonnegative
        (values - reward - system.moves @ values).determines(values, "Bellman")
        gap = _scaled(values, -system.gamma + 1) - _visits(system) @ reward
        gap.know("=", "by visits", values)
        return values

    return once(reward.theory, ("value", system.moves.key, reward.key), make)


def _occupancy(system: Discounted, start: Tensor) -> Tensor:
    """Return start (I - gamma P)^-1, for a start with one row."""
    theory, mass = start.theory, _common_total(start)
    is_law = mass is not None and theory.region.is_positive(mass) and _is_nonnegative(start)
    scale = mass if mass is not None and is_law else theory.region.one
    start = _scaled(start, scale**-1)

    def make() -> Tensor:
        law = Tensor.fresh(theory, "occupancy", start.shape, start.outer | system.moves.outer)
        if is_law:
            law.make_distributions()
        for term in law.terms:
            term.atom.nonnegative = is_law or all(x.is_nonnegative() for x in start.terms)
        (law - _scaled(start, -system.gamma + 1) - law @ system.moves).determines(law, "flow")
        (law - start @ _visits(system)).know("=", "by visits", law)
        return law

    law = once(theory, ("occupancy", system.moves.key, start.key), make)
    return _scaled(law, scale / (-system.gamma + 1))


def determinant(matrix: Tensor) -> Term:
    """Return an atom for a determinant, of which only hypotheses say anything."""

    def make() -> Term:
        return matrix.theory.fresh("determinant", sorted(matrix.outer))

    return once(matrix.theory, ("determinant", matrix.key), make)


def _is_definite(matrix: Tensor) -> bool:
    """Say whether it is symmetric, and x' M x is at least c |x|^2 for a c > 0 on its diagonal."""
    theory, unit = matrix.theory, identity(matrix.theory, matrix.shape[0])
    if matrix.transposed().key != matrix.key or not unit.terms:
        return False
    least = matrix.terms[0].parts.get(next(iter(unit.terms[0].parts)))
    if least is None or not theory.region.is_positive(least):
        return False
    x = Tensor.fresh(theory, "any", matrix.shape[:1])
    return theory.shows(einsum("i,ij,j->", x, matrix - _scaled(unit, least), x).terms[0], ">=")


def _inverse(matrix: Tensor) -> Tensor:
    theory = matrix.theory
    is_definite = _is_definite(matrix)
    if not is_definite:
        volume = determinant(matrix)
        is_assumed = ("not zero", theory.key_of([volume])) in theory.made
        if not is_assumed and not theory.shows(volume, ">"):
            theory.require(magnitude(theory, volume), ">", "that a matrix can be inverted")
    inverse = Tensor.fresh(theory, "inverse", matrix.shape, matrix.outer)
    unit = identity(theory, matrix.shape[0])
    (inverse @ matrix - unit).determines(inverse, "inverse")
    (matrix @ inverse - unit).know("=", "inverse", inverse)
    if is_definite:
        (inverse - inverse.transposed()).know("=", "symmetric", inverse)
        (inverse - inverse.transposed() @ matrix @ inverse).know("=", "definite", inverse)
        einsum("ii->i", inverse).know(">", "definite", inverse)
        half = Tensor.fresh(theory, "half", matrix.shape, matrix.outer)
        (inverse - half.transposed() @ half).know("=", "definite", inverse)
    return inverse


def solution(matrix: Tensor, right: Tensor) -> Tensor:
    """Return the x with matrix @ x = right."""
    theory = matrix.theory
    if len(matrix.shape) + len(right.shape) != 4 or (matrix.mask() - 1):
        raise Undecided("it solves a stack of linear systems")
    if system := once(theory, ("system", matrix.key), lambda: _as_discounted(matrix)):
        if right.shape[1] == 1:
            return _values(system, right)
        return _scaled(_visits(system) @ right, (-system.gamma + 1) ** -1)
    flipped = matrix.transposed()
    if system := once(theory, ("system", flipped.key), lambda: _as_discounted(flipped)):
        if right.shape[1] == 1:
            return _occupancy(system, right.transposed()).transposed()
        return _scaled(_visits(system).transposed() @ right, (-system.gamma + 1) ** -1)
    return once(theory, ("inverse", matrix.key), lambda: _inverse(matrix)) @ right


def extreme_eigenvalue(matrix: Tensor, sense: int) -> Tensor:
    """Return the greatest eigenvalue of a symmetric matrix if the sense is 1, else the least."""
    theory = matrix.theory
    if len(matrix.shape) != 2 or (matrix.mask() - 1) or matrix.transposed().key != matrix.key:
        raise Undecided("it takes the eigenvalues of a matrix that is not plainly symmetric")

    def make() -> Tensor:
        value = Tensor.fresh(theory, "eigenvalue", (), matrix.outer)
        vector = Tensor.fresh(theory, "eigenvector", matrix.shape[:1], matrix.outer)
        half = Tensor.fresh(theory, "half", matrix.shape, matrix.outer)
        value.terms[0].atom.detail = sense
        (einsum("i,ij,j->", vector, matrix, vector) - value).know("=", "eigenvector", value)
        (einsum("i,i->", vector, vector) - Tensor.full(theory.one)).know("=", "unit", vector)
        gap = _scaled(value * identity(theory, matrix.shape[0]) - matrix, theory.region.one * sense)
        (gap - half.transposed() @ half).know("=", "semidefinite", value)
        return value

    return once(theory, ("eigenvalue", matrix.key, sense), make)


def optimal_policy(transitions: Tensor, rewards: Tensor, gamma: Tensor) -> Tensor:
    """Return a deterministic policy that no action improves on: the library's contract."""
    theory = rewards.theory
    if (
        len(transitions.shape) != 3
        or len(rewards.shape) != 2
        or gamma.shape
        or (transitions.mask() - 1)
    ):
        raise Undecided("it solves a stack of MDPs")

    def make() -> Tensor:
        moves = transitions * gamma
        if _common_total(moves) is None or not _is_nonnegative(moves):
            raise Undecided("it solves an MDP whose transitions may not be distributions")
        outer = moves.outer | rewards.outer
        policy = Tensor.fresh(theory, "optimal", rewards.shape, outer)
        policy.make_distributions(one_hot=True)
        system = _as_discounted(
            identity(theory, rewards.shape[0]) - einsum("sa,sat->st", policy, moves)
        )
        if system is None:
            raise Undecided("it solves an MDP whose discount may be 1")
        values = _values(
            system, einsum("sa,sa->s", policy, rewards).reshaped((rewards.shape[0], 1))
        )
        lookahead = rewards + einsum("sat,t->sa", moves, values.reshaped(rewards.shape[:1]))
        (values - lookahead).know(">=", "optimal", values)
        return policy

    return once(theory, ("optimal", transitions.key, rewards.key, gamma.key), make)
