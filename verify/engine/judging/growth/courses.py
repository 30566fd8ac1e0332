"""What lhs / rhs does along one family: proved on germs if it can be, and else observed."""

import contextlib
import math
from dataclasses import dataclass, field, replace
from fractions import Fraction

from instances.arithmetic import precision
from instances.arithmetic.germs import Germ, Order
from instances.errors import InvalidInput, Undecided
from verify.claims import SearchedClaim
from verify.claims.comparisons import Inadmissible
from verify.claims.factors import Quantity
from verify.claims.results import Divergence
from verify.claims.templates import Template
from verify.engine.evaluating.limits.divergence import Limit, limit_along
from verify.engine.evaluating.limits.leading import Leading, growing_forms
from verify.engine.evaluating.limits.routes import OnTemplate
from verify.engine.judging.growth.ladders import exact_instance, ladder, needs_its_sizes
from verify.engine.judging.growth.laws import FEWEST_RUNGS, Trend, law_of, law_of_a_short_row

_AGREEMENT = 0.01


@dataclass(frozen=True, eq=False)
class Course:
    """Whether lhs / rhs settles or grows along one family, by what law, and on what evidence."""

    template: Template
    trend: Trend
    order: Order | None
    """In 1/t. None if no law fits."""
    quantities: dict[Quantity, Order]
    """Those that grow along the family."""
    height: float
    """The coefficient of the leading term, or the greatest ratio that was observed."""
    is_certified: bool = False
    guard: Fraction | None = None
    """A small constant on which it depends whether the ratio diverges."""
    rungs: list[tuple[int, float]] = field(default_factory=list)
    instance: tuple[int, float] | None = None

    @classmethod
    def of(cls, template: Template, limit: Limit) -> "Course":
        leading = limit.leading
        trend = Trend.GROWS if limit.refutes else Trend.UNSETTLED if limit.guard else Trend.SETTLES
        order = None if limit.guard else leading.order
        facts = leading.quantities, leading.coefficient
        return cls(template, trend, order, *facts, is_certified=not limit.guard, guard=limit.guard)

    @property
    def rests_on_a_size(self) -> bool:
        return any(x.name in self.template.growing for x in self.quantities)

    @property
    def refutes(self) -> bool:
        return self.is_certified and self.trend is Trend.GROWS

    @property
    def plateau(self) -> float:
        """The constant that a family which settles is known to need."""
        at_infinity = self.is_certified and self.order == Order()
        return max([self.height * at_infinity, *(ratio for _, ratio in self.rungs)])

    def as_divergence(self) -> Divergence:
        is_recurrence = self.template.has_growing_tables
        return Divergence(
            template=self.template,
            power=None if self.order is None else str(self.order.power),
            logs=0 if self.order is None else plain_number(self.order.logs),
            coefficient=self.height if self.is_certified else None,
            method=("recurrence" if is_recurrence else "infinitesimal") if self.refutes else None,
            instance=self.instance,
        )


def plain_number(x: Fraction) -> int | float:
    """Return a fraction as JSON holds it: an integer if it is whole, and else a float."""
    return int(x) if x.denominator == 1 else float(x)


def certified(claim: SearchedClaim, template: Template) -> Course | None:
    """Return a family's course by its run on germs, if that is decided."""
    with contextlib.suppress(Undecided, Inadmissible, InvalidInput):
        return Course.of(template, limit_along(OnTemplate(claim, template)))
    return None


def as_proposed(template: Template, leading: Leading) -> Course:
    """Return the course that a leading term gives, before any check of it."""
    return Course.of(template, Limit(leading))


def _quantities(template: Template) -> dict[Quantity, Order]:
    t = Germ.power_of_t(1)
    scalars = {x: table for x, table in template.tables.items() if not table.axes}
    with precision():
        values = Template(tables=scalars).listed_at(t)
        named = {**dict.fromkeys(template.growing, 1 / t), **values}
        return dict(form for pair in named.items() for form in growing_forms(*pair))


def observed(claim: SearchedClaim, template: Template, most_work: float) -> Course | None:
    """Return a family's course by its ladder; None if that shows nothing, or only rounding."""
    rungs = ladder(claim, template, most_work)
    row = [(rung.n, rung.ratio) for rung in rungs]
    if (law := (law_of if len(row) >= FEWEST_RUNGS else law_of_a_short_row)(row)) is None:
        return None
    course = Course(template, *law, _quantities(template), max(y for _, y in row), rungs=row)
    if law.trend is Trend.SETTLES:
        return course
    if template.growing and not needs_its_sizes(claim, template, rungs, most_work):
        others = {x: y for x, y in course.quantities.items() if x.name not in template.growing}
        course = replace(course, quantities=others)
    if (found := exact_instance(OnTemplate(claim, template), rungs)) is None:
        return course
    rung, ratio = found
    is_real = math.isclose(ratio, rung.ratio, rel_tol=_AGREEMENT)
    return replace(course, instance=(rung.n, ratio)) if is_real else None


def with_its_numbers(claim: SearchedClaim, course: Course, most_work: float) -> Course:
    """Add a row of ratios and an exact instance to a course that lacks them."""
    if course.instance is not None or course.guard:
        return course
    rungs = ladder(claim, course.template, most_work)
    found = exact_instance(OnTemplate(claim, course.template), rungs)
    instance = (found[0].n, found[1]) if found and found[1] else None
    return replace(course, rungs=course.rungs or [(x.n, x.ratio) for x in rungs], instance=instance)
