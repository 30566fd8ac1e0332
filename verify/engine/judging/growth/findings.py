"""A survey's courses as the records that a result stores."""

from collections.abc import Iterator
from fractions import Fraction

from instances.arithmetic.germs import Order
from verify.claims import SearchedClaim
from verify.claims.on_constants import UNNAMED
from verify.claims.results import Growth, Need, OpenConstant
from verify.engine.judging.growth.courses import Course, plain_number
from verify.engine.judging.growth.laws import Trend
from verify.engine.judging.growth.needs import Shortfall, shortfalls, slack
from verify.engine.judging.growth.rows import exponent
from verify.engine.judging.growth.stated import stated_order
from verify.engine.judging.growth.survey import Survey


def as_need(claim: SearchedClaim, shortfall: Shortfall) -> Need:
    """Return a shortfall as it is stored, beside the power that the right side states."""
    quantity, power, logs = shortfall.factor
    stated = stated_order(claim, quantity)
    return Need(
        quantity=str(quantity),
        power=str(power),
        logs=plain_number(logs),
        certified=shortfall.course.refutes and (power, logs) > Order(),
        claimed=None if stated is None else str(stated.power),
        claimed_logs=0 if stated is None else plain_number(stated.logs),
    )


def opened(claim: SearchedClaim) -> dict[str, list[str]]:
    """Return what each Box was taken towards, as stored numbers."""
    openings = claim.openings()
    return {
        name: [
            str(x[name]).replace("inf", "oo") for x in (openings.below, openings.above) if name in x
        ]
        for name in openings.boxes
    }


def _growth(course: Course, shortfall: Shortfall | None) -> Iterator[Growth]:
    """Yield a course's row, against a quantity that grows along it or else against 1/t."""
    if len(course.rungs) > 1:
        quantity = shortfall and shortfall.factor.quantity
        is_n = quantity is not None and course.quantities.get(quantity) == Order(Fraction(1))
        sizes = " = ".join(course.template.growing)
        is_a_horizon = is_n and quantity and quantity.form == "1/(1-{})"
        variable = sizes or (str(quantity) if is_a_horizon else "1/t")
        points, needed = (list(map(float, column)) for column in zip(*course.rungs, strict=True))
        slope, limit = exponent(points, needed), "oo" if course.refutes else None
        yield Growth(
            variable=variable, points=points, needed=needed, exponent=slope, limit=limit,
            certified=course.refutes,
        )  # fmt: skip


def record(survey: Survey, found: OpenConstant) -> None:
    """Put into a result the powers that the survey found needed, its worst family, and its rows."""
    claim, courses = survey.claim, survey.believed()
    lacking = shortfalls(claim, courses)
    spare = slack(claim, courses, [each.factor for each in lacking])
    found.needs = [as_need(claim, each) for each in (*lacking, *spare)]
    found.opened = opened(claim)
    rising = [course for course in courses if course.trend is not Trend.SETTLES]
    rows = {each.course: each for each in reversed((*lacking, *spare))}
    if rising:
        binding = [each.course for each in lacking]
        worst = max(
            [*binding, *rising],
            key=lambda x: (x.refutes, x in binding, x.trend.value, x not in binding and x.height),
        )
        shown = survey.illustrated(worst)
        found.family = family = shown.as_divergence()
        if family.power is not None and not lacking:  # no quantity has a name along it
            power, logs = family.power, family.logs
            need = Need(quantity=UNNAMED, power=power, logs=logs, certified=shown.refutes)
            found.needs.insert(0, need)
        found.growths += _growth(shown, rows.pop(worst, None))
    for course, each in reversed(rows.items()):
        found.growths += _growth(course if course.rungs else survey.illustrated(course), each)
