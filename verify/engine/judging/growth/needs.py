"""From the courses of families to the power of each quantity that a right side lacks.

Several repairs may mend one bound. A family's growth is put down to the first quantity that grows
along it, in this order: sizes, opened inputs, shown values, other inputs, the right side itself.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from instances.arithmetic.germs import Order
from verify.claims import SearchedClaim
from verify.claims.factors import RIGHT_SIDE, Factor, Quantity
from verify.engine.evaluating.limits.leading import NEGLIGIBLE
from verify.engine.judging.growth.courses import Course
from verify.engine.judging.growth.stated import stated_order


class Shortfall(NamedTuple):
    """A factor that a right side lacks or, if its power is negative, has to spare."""

    factor: Factor
    course: Course
    """The family that needs the most."""


def _ranked(claim: SearchedClaim, courses: Iterable[Course]) -> list[Quantity]:
    space, boxes = claim.space, claim.openings().boxes
    # Of sizes that grow together, the one that the bound has least of is the likeliest lost.
    sizes = sorted(
        space.sizes, key=lambda x: abs((stated_order(claim, Quantity(x)) or Order()).power)
    )
    names = [*sizes, *boxes]

    def rank(quantity: Quantity) -> tuple[int, int, bool]:
        name = quantity.name
        group = 0 if name in names else 3 if name == RIGHT_SIDE else 1 + (name in space.tables)
        return group, names.index(name) if name in names else 0, quantity.form == "{}"

    growing = (x for course in courses for x, order in course.quantities.items() if order.power)
    return sorted(dict.fromkeys(growing), key=rank)


def _pace(course: Course, quantity: Quantity) -> Order:
    return course.quantities.get(quantity, Order())


def left_over(course: Course, factors: Iterable[Factor]) -> Order:
    """Return the order of a course's ratio once the right side has these factors."""
    order = course.order or Order()
    for quantity, power, logs in factors:
        if (pace := _pace(course, quantity)).power:
            order = order.plus(pace.times(-power)).plus(Order(logs=-logs))
    return order


def _most(courses: Sequence[Course], quantity: Quantity, given: list[Factor]) -> Shortfall:
    """Return the least factor in one quantity that bounds all these courses."""

    def factor(course: Course) -> Factor:
        left, pace = left_over(course, given), _pace(course, quantity)
        power = left.power / pace.power
        return Factor(quantity, power, left.logs - power * pace.logs)

    course = max(courses, key=lambda x: (factor(x)[1:], x.is_certified))
    return Shortfall(factor(course), course)


def shortfalls(claim: SearchedClaim, courses: Iterable[Course]) -> list[Shortfall]:
    """Return what the right side lacks, the most telling quantity first."""
    lawful = [course for course in courses if course.order is not None]
    ranked, found = _ranked(claim, lawful), list[Shortfall]()
    for quantity in reversed(ranked):
        given = [each.factor for each in found]
        own = [
            course
            for course in lawful
            if left_over(course, given) > Order()
            and quantity == next((x for x in ranked if _pace(course, x).power), None)
        ]
        most = _most(own, quantity, given) if own else None
        # To divide the right side by the whole of itself is no repair.
        if most and not (quantity.name == RIGHT_SIDE and most.factor.power >= 1):
            found.insert(0, most)
    return found


def slack(
    claim: SearchedClaim, courses: Sequence[Course], lacking: list[Factor]
) -> list[Shortfall]:
    """Return the power, zero or less, that each other size or opened input was seen to need."""
    openings, found = claim.openings(), []
    parameters = {*openings.sizes, *openings.boxes} - {each.quantity.name for each in lacking}
    for quantity in (x for x in _ranked(claim, courses) if x.name in parameters):
        own = [course for course in courses if _pace(course, quantity).power]
        if not _is_at_a_limit(claim, quantity) or any(course.order is None for course in own):
            continue
        if own := [course for course in own if course.order != NEGLIGIBLE]:
            # A repair in another quantity must not pass for slack in this one.
            settled = [course for course in own if course.order and course.order <= Order()]
            candidates = [
                _most(own, quantity, lacking),
                *([_most(settled, quantity, [])] if settled else []),
            ]
            most = max(candidates, key=lambda each: each.factor[1:])
            is_slack = most.factor[1:] < Order() and _could_be_spared(claim, most.factor)
            found.append(most if is_slack else most._replace(factor=Factor(quantity, Fraction(0))))
    return found


def _could_be_spared(claim: SearchedClaim, factor: Factor) -> bool:
    """Say whether the right side has such a factor. A family may also fade for its own reasons."""
    stated = stated_order(claim, factor.quantity)
    return stated is not None and (stated < Order() or stated.plus(Order(*factor[1:])) >= Order())


def _is_at_a_limit(claim: SearchedClaim, quantity: Quantity) -> bool:
    """Say whether a form grows as its input tends to an opened end, and not to a declared one."""
    openings, name = claim.openings(), quantity.name
    ends = {openings.below.get(name), openings.above.get(name)}
    return quantity.form == "{}" or {"1/{}": 0, "1/(1-{})": 1}[quantity.form] in ends
