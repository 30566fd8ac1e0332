"""What is known of a sort whose members have an order, as the steps of a horizon do.

`next[h, k]` is 1 where k = h + 1. An axis that is one short of its size is held as a whole one,
whose last entry is there but is not counted.
"""

from collections.abc import Callable
from typing import NamedTuple

from instances.errors import Undecided
from verify.engine.checking.terms import (
    SORTS,
    Atom,
    Factor,
    Term,
    bound_in,
    index,
    renamed,
    sort_of,
)
from verify.engine.checking.theory import LOOPS, Theory
from verify.engine.graph.lengths import Length

_SPARE = LOOPS - 10


class Order(NamedTuple):
    """The atoms of an ordered sort. `first`, `last` and `next` are 1 where they hold, else 0."""

    theory: Theory
    first_atom: Atom
    last_atom: Atom
    next_atom: Atom
    position_atom: Atom
    remaining_atom: Atom

    def first(self, i: int) -> Term:
        return self.theory.product([(self.first_atom.number, i)])

    def last(self, i: int) -> Term:
        return self.theory.product([(self.last_atom.number, i)])

    def next(self, i: int, j: int) -> Term:
        return self.theory.product([(self.next_atom.number, i, j)])

    def position(self, i: int) -> Term:
        return self.theory.product([(self.position_atom.number, i)])

    def remaining(self, i: int) -> Term:
        """Return how many steps come after this one."""
        return self.theory.product([(self.remaining_atom.number, i)])

    def shifted(self, x: Term, i: int, by: int) -> Term:
        """Return x with i + by in place of i, and 0 where that is off the axis."""
        other = index(0, sort_of(i))
        for _ in range(abs(by)):
            link = (self.next_atom.number, *((i, other) if by > 0 else (other, i)))
            x = x.instance({i: other}, [link], [other])
        return x


def order_of(theory: Theory, sort: int) -> Order:
    """Return the order of a sort. Its atoms and their facts are made at the first call."""
    known = theory.made.get(("order", sort))
    if isinstance(known, Order):
        return known
    h, k, size = index(-2, sort), index(-1, sort), theory.size(sort)
    kinds = ("first", "last", "position", "remaining")
    first, last, position, remaining = (theory.new_atom(kind, [k]) for kind in kinds)
    order = Order(theory, first, last, theory.new_atom("next", [h, k]), position, remaining)
    theory.made["order", sort] = order
    for end in (first, last):
        theory.make_simplex(end, one_hot=True)
    order.next_atom.nonnegative = order.next_atom.one_hot = True
    order.next_atom.parts = {"first": order.first(k), "last": order.last(k)}
    for atom, count, way in ((position, order.position, 1), (remaining, order.remaining, -1)):
        atom.nonnegative = True
        opening, closing = (order.first(k), order.last(k))[::way]
        theory.know(order.next(h, k) * (count(k) - count(h) - way), "=", "position", atom)
        theory.know(opening * count(k), "=", "position", atom)
        theory.know(closing * (count(k) + 1 - size), "=", "position", atom)
        theory.know(count(k).summed(k) - size * (size - 1) / 2, "=", "position", atom)
    theory.know(order.position(k) + order.remaining(k) + 1 - size, "=", "position", position)
    return order


def sort_for(theory: Theory, length: Length) -> int:
    """Return the sort of an open axis, which must have a size's length or be one short of it."""
    if length.offset not in (0, -1) or length.least < 1:
        raise Undecided(f"it has an axis of length {length}, for {length.size} from {length.least}")
    return theory.region.names.index(length.size)


def counted(theory: Theory, length: Length, i: int) -> Term:
    """Return 1 at the entries that an axis of this length has, and 0 at the one that it lacks."""
    return 1 - order_of(theory, sort_of(i)).last(i) if length.offset else theory.one


def entrywise(theory: Theory, function: Callable[..., Term], *args: Term) -> Term:
    """Apply a function that is defined everywhere, so that f(x[h + 1]) is f(x)[h + 1].

    The same goes for the first and the last step. One entry then has one atom, however it is read.
    """
    for monomial in (m for x in args for m in x.parts):
        for link in monomial:
            kind = theory.atoms[link[0]].kind
            if kind in ("first", "last", "next") and sum(i >= 0 for i in link[1:]) == 1:
                return _through(theory, function, args, link)
    return function(*args)


def _through(
    theory: Theory, function: Callable[..., Term], args: tuple[Term, ...], link: Factor
) -> Term:
    (target,) = bound_in([link])
    place, sort = link.index(target, 1), sort_of(target)
    taken = {i for x in args for i in x.free}
    spare = next(i for k in range(9) if (i := index(_SPARE - k, sort)) not in taken)
    moved = [_split(theory, x, link, place, spare) for x in args]
    weight = theory.product([(*link[:place], spare, *link[place + 1 :])])
    inside = entrywise(theory, function, *(reached + others for reached, others in moved))
    nowhere = 1 - weight.summed(spare)
    outside = entrywise(theory, function, *(others for _, others in moved)) if nowhere else nowhere
    return (weight * inside).summed(spare) + nowhere * outside


def _split(theory: Theory, x: Term, link: Factor, place: int, spare: int) -> tuple[Term, Term]:
    """Return the part of x that reads through the link, at `spare`; and the rest."""
    reached, others = theory.zero, {}
    pattern = link[:place] + link[place + 1 :]
    for monomial, c in x.parts.items():
        found = [f for f in monomial if f[:place] + f[place + 1 :] == pattern and f[place] >= 0]
        if found:
            rest = renamed((f for f in monomial if f is not found[0]), {found[0][place]: spare})
            reached += theory.one.instance({}, rest, bound_in(monomial) - {found[0][place]}) * c
        else:
            others[monomial] = c
    return reached, Term(theory, others)


def forward_weights(theory: Theory, start: Term, kernel: Term) -> Term:
    """Return the D with D[y] = start[y] + the sum over x of D[x] kernel[x, y].

    The indices x are those of the start, moved back by as many places as it has. There is such a D,
    and only one, because the kernel leads from each step to the next.
    """
    later = start.free
    earlier = [i - len(later) * SORTS for i in later]
    link = (
        (order_of(theory, sort_of(later[0])).next_atom.number, earlier[0], later[0])
        if later
        else ()
    )
    is_in_place = [i // SORTS for i in later] == list(range(-len(later), 0))
    if not (
        is_in_place
        and set(kernel.free) <= {*earlier, *later}
        and all(link in m for m in kernel.parts)
    ):
        raise Undecided("a kernel does not lead from each step to the next")
    weights = theory.fresh(
        "adjoint", later, nonnegative=start.is_nonnegative() and kernel.is_nonnegative()
    )
    inflow = (weights.instance(dict(zip(later, earlier, strict=True))) * kernel).summed(*earlier)
    theory.know(weights - start - inflow, "=", "adjoint", weights.atom)
    return weights
