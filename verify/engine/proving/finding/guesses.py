"""Lemmas that often help, and tangents to the logarithm. Each is a guess until it is proved."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from verify.engine.checking.coefficients import End, Ratio
from verify.engine.checking.orders import order_of
from verify.engine.checking.terms import (
    SORTS,
    Atom,
    Monomial,
    Term,
    bound_in,
    index,
    renamed,
    sort_of,
)
from verify.engine.checking.theory import LOOPS, Theory
from verify.engine.proving.finding.facts import atoms_in, equation_of


def _ends(theory: Theory, term: Term) -> tuple[End, End]:
    """Guess the least and the greatest value of a term, from the ranges of its atoms."""
    low: End = Fraction(0)
    high: End = Fraction(0)
    for monomial, c in term.parts.items():
        ends: list[End] = [
            c.number if c.number is not None else Fraction(theory.region.sign(c).direction)
        ]
        for atom in (theory.atoms[factor[0]] for factor in monomial):
            if not (atom.simplex or atom.kind == "next"):
                own = max(atom.low, Fraction(0)) if atom.nonnegative else atom.low, atom.high
                ends = [x * y if x and y else Fraction(0) for x in ends for y in own]
        low, high = low + min(ends), high + max(ends)
    return low, high


def bounds(theory: Theory, atoms: Sequence[Atom]) -> Iterator[Term]:
    """Yield terms that may never be negative, each of which bounds one atom."""
    kinds = {atom.kind for atom in atoms}
    for atom in atoms:
        x = theory.term(atom)
        if atom.kind in ("value", "state") and not atom.simplex and kinds & {"abs", "next", "sqrt"}:
            yield from _bounds_on_a_value(theory, atom)
        elif (
            atom.kind == "supremum"
            and atom.nonnegative
            and "reciprocal" in kinds
            and not atom.variables
            and not atom.args[0].factor
        ):
            yield 1 - x
        elif atom.kind == "supremum" and "reciprocal" in kinds and not atom.variables:
            values = (y for y in atoms if y.kind == "value")
            yield from (
                bound + theory.term(y) - x
                for y in itertools.islice(values, 1)
                for bound in itertools.islice(_bounds_on_a_value(theory, y), 1)
            )


def balances(theory: Theory, atoms: Sequence[Atom]) -> Iterator[Term]:
    """Yield terms that may be zero: if x sums to 0, each of its parts sums to half of |x|."""
    for atom in (atom for atom in atoms if atom.kind == "abs"):
        for i in (i for i in atom.variables if not atom.args[0].summed(i)):
            half = theory.term(atom).summed(i) * Fraction(1, 2)
            yield from (atom.parts[part].summed(i) - half for part in ("plus", "minus"))


def extremes_by_distance(theory: Theory, atoms: Sequence[Atom]) -> Iterator[Term]:
    """Yield 2 max(x, y) - x - y - |x - y|, or the like for a minimum, where the claim has both."""
    distances = [atom for atom in atoms if atom.kind == "abs"]
    for atom in (atom for atom in atoms if atom.kind == "extreme" and len(atom.args) == 2):
        x, y = atom.args
        for other in (d for d in distances if d.args[0].key in ((x - y).key, (y - x).key)):
            yield (
                theory.term(atom) * 2 - x - y - theory.term(other) * (1 if atom.detail == 1 else -1)
            )


def orders(theory: Theory, atoms: Sequence[Atom]) -> Iterator[Term]:
    """Yield the difference of two value functions, each way round."""
    values = [theory.term(atom) for atom in atoms if atom.kind == "value" and atom.variables]
    if 1 < len(values) <= 4 and any(
        atom.kind in ("optimal", "selector", "choice") for atom in theory.atoms
    ):
        yield from (x - y for x, y in itertools.permutations(values, 2))


def _bounds_on_a_value(theory: Theory, atom: Atom) -> Iterator[Term]:
    x, equation = theory.term(atom), equation_of(theory, atom, "Bellman", "backward", "forward")
    if equation is None:
        return
    own = {
        m: c
        for m, c in equation.parts.items()
        if any(theory.atoms[f[0]].family == atom.family for f in m)
    }
    low, high = _ends(theory, Term(theory, own) - equation)
    if atom.kind == "value":
        gamma = -sum((c for m, c in own.items() if len(m) > 1), theory.region.one * 0)
        horizon = (
            theory.constant((-gamma + 1) ** -1) if theory.region.is_positive(-gamma + 1) else None
        )
    else:
        horizon = _steps_taken(theory, atom, step_of(atom))
    if horizon is not None and high < math.inf:
        yield horizon * Fraction(max(high, 0)) - x
    if horizon is not None and -math.inf < low < 0:
        yield x - horizon * Fraction(low)


def step_of(state: Atom) -> int:
    """Return the variable of a recurrence's state that counts its steps."""
    return next(i for i in state.variables if i // SORTS > LOOPS)


def _steps_taken(theory: Theory, state: Atom, h: int) -> Term:
    order = order_of(theory, sort_of(h))
    is_backward = equation_of(theory, state, "backward") is not None
    return (order.remaining(h) if is_backward else order.position(h)) + 1


def adjoint_of(theory: Theory, term: Term) -> tuple[Term, Term] | None:
    """For a term that is linear in a backward recursion, return its dual's start and kernel."""
    for state in (theory.atoms[k] for k in sorted(atoms_in([term]))):
        equation = equation_of(theory, state, "backward") if state.kind == "state" else None
        if equation is not None and state.variables[0] == step_of(state):
            later, count = state.variables, len(state.variables)
            moved = equation.instance({i: i - count * SORTS for i in later})
            start, kernel = (_coefficient_of(theory, x, state) for x in (term, -moved))
            kernel = Term(
                theory,
                {
                    m: c
                    for m, c in kernel.parts.items()
                    if any(theory.atoms[f[0]].kind == "next" for f in m)
                },
            )
            start = -start if (-start).is_nonnegative() else start
            if start.free == sorted(later) and kernel and start.is_nonnegative():
                return start, kernel
    return None


def telescoped(theory: Theory, weights: Term, atoms: Sequence[int]) -> Iterator[Term]:
    """Yield terms that are zero: each state's equation against the dual's, and its mass less 1."""
    free, flow = weights.free, equation_of(theory, weights.atom, "adjoint")
    yield weights.summed(*free[1:]) - 1
    for state in (theory.atoms[k] for k in atoms if theory.atoms[k].variables == tuple(free)):
        if flow and (equation := equation_of(theory, state, "backward")):
            yield (weights * equation - flow * theory.term(state)).summed(*free)


def _coefficient_of(theory: Theory, term: Term, atom: Atom) -> Term:
    """Return the weights with which a term sums an atom over all of its axes."""
    total = theory.zero
    for monomial, c in term.parts.items():
        found = [f for f in monomial if f[0] == atom.number]
        if len(found) == 1 and len(bound_in(found)) == len(atom.variables):
            names = dict(zip(found[0][1:], atom.variables, strict=True))
            total += theory.product(renamed((f for f in monomial if f is not found[0]), names)) * c
    return total


def at_every_step(theory: Theory, term: Term, state: Atom) -> Term | None:
    """Return a term in the last states of a loop as one in those of any step.

    The loop's length, wherever it stands, becomes the number of steps taken so far.
    """
    sort = sort_of(step_of(state))
    end = "first" if equation_of(theory, state, "backward") is not None else "last"
    h, total = index(min([0, *term.free]) // SORTS - 1, sort), theory.zero
    for monomial, c in term.parts.items():
        marks = [
            f
            for f in monomial
            if theory.atoms[f[0]].kind == end and sort_of(f[1]) == sort and f[1] >= 0
        ]
        rest = renamed((f for f in monomial if f not in marks), {f[1]: h for f in marks})
        if (
            any(sort_of(i) == sort and i != h for f in rest for i in f[1:])
            or c.bottom.degrees()[sort] > 0
        ):
            return None
        for powers, k in c.top.terms():
            scalar = Ratio(
                c.top.context().term(k, [n * (j != sort) for j, n in enumerate(powers)]), c.bottom
            )
            steps = [_steps_taken(theory, state, h)] * int(powers[sort])
            total += math.prod(steps, start=theory.product(rest) * scalar)
    return total if h in total.free else None


def means_under_roots(theory: Theory, goal: Term) -> Iterator[Term]:
    """Yield root -+ the mean of e, for each e whose square is summed under a root of the goal."""
    products = {tuple(f for f in m if theory.atoms[f[0]].kind == "sqrt") for m in goal.parts}
    for roots in sorted(
        x for x in products if x and not bound_in(x) and all(len(f) == 1 for f in x)
    ):
        for monomial in (m for factor in roots for m in theory.atoms[factor[0]].args[0].parts):
            for e in dict.fromkeys(f for f in monomial if monomial.count(f) == 2 and len(f) > 1):
                names = {i: index(k - len(e) + 1, sort_of(i)) for k, i in enumerate(e[1:])}
                entry = theory.product(renamed([e], names))
                own = theory.product(renamed((f for f in monomial if f != e and len(f) > 1), names))
                for law in [_aligned(x, entry) for x in _covered(theory, roots)] or [own]:
                    if law is not None and not (law.summed(*entry.free) - 1):
                        mean = (law * entry).summed(*entry.free)
                        yield from (theory.product(roots) + mean * sign for sign in (-1, 1))


def _covered(theory: Theory, roots: Monomial) -> list[Term]:
    """List the numerators of the ratios whose maxima stand under these roots."""
    atoms = [theory.atoms[factor[0]] for factor in roots]
    for atom in atoms:
        atoms += [
            theory.atoms[k] for k in sorted(atoms_in(atom.args)) if theory.atoms[k] not in atoms
        ]
    return [atom.args[0] for atom in atoms if atom.kind == "quotient"]


def _aligned(x: Term, model: Term) -> Term | None:
    """Return x with the free indices of the model, if they have the same sorts."""
    own, wanted = (sorted(term.free, key=lambda i: (sort_of(i), i)) for term in (x, model))
    if list(map(sort_of, own)) != list(map(sort_of, wanted)):
        return None
    return x.instance(dict(zip(own, wanted, strict=True)))


def _opened(theory: Theory, monomial: Monomial) -> Term:
    """Return a monomial's summand, with new free indices in place of its own and its bound ones."""
    indices = list(dict.fromkeys(i for factor in monomial for i in factor[1:]))
    return theory.product(
        renamed(monomial, {i: index(-1 - k, sort_of(i)) for k, i in enumerate(indices)})
    )


def _inverse(theory: Theory, x: Term) -> Term | None:
    ((monomial, c),) = x.parts.items()
    inverses = [theory.atoms[factor[0]].inverse for factor in monomial]
    if None in inverses:
        return None
    return theory.product((n or 0, *f[1:]) for n, f in zip(inverses, monomial, strict=True)) * c**-1


def tangents(theory: Theory, atoms: Sequence[Atom]) -> Iterator[tuple[Term, Term]]:
    """Yield pairs p, q for which p log(p / q) >= p - q may help."""
    logs = [atom.args[0] for atom in atoms if atom.kind == "log"]
    laws = [x for x in logs if x.factor and x.atom.simplex]
    points = [x for x in logs if x.is_positive() and x.scalar is None]
    points += [theory.term(atom) for atom in atoms if atom.kind == "exp"]
    divisors = (atom for atom in atoms if atom.kind == "name" and atom.inverse)
    for atom in (atom for atom in divisors if len(atom.args[0].parts) == 1):
        ((monomial, c),) = atom.args[0].parts.items()
        if len(bound := bound_in(monomial)) == 1:  # weights over their sum
            (i,), share = bound, theory.product([(atom.inverse or 0, *atom.variables)]) * c
            summand = renamed(monomial, {i: index(-len(atom.variables) - 1, sort_of(i))})
            prior = [f for f in summand if theory.atoms[f[0]].simplex]
            tilt = theory.product(summand) * share
            flat = theory.constant(theory.size(sort_of(i)) ** -1)
            base = theory.product(prior) if prior else flat
            yield from ((tilt, base), (base, tilt))
            yield from ((law, tilt) for x in laws if (law := _aligned(x, tilt)))
            points.append(theory.product(f for f in summand if f not in prior) * share)
    for p, other in itertools.permutations(laws, 2):
        if q := _aligned(other, p):
            yield p, q
            if inverse := _inverse(theory, q):
                yield p, p * p * inverse
    for p in laws:
        yield from (
            (p, theory.constant(theory.size(sort_of(p.atom.variables[-1])) ** -1)),
            (p, p * p),
        )
    for x in points:
        yield theory.one, x
        if inverse := _inverse(theory, x):
            yield theory.one, inverse
    positive = [x for x in logs if x.is_positive()]
    for x, other in itertools.permutations(positive, 2) if len(positive) <= 3 else ():
        if (y := _aligned(other, x) or (other if not other.free else None)) and (
            inverse := _inverse(theory, y)
        ):
            yield theory.one, x * inverse
