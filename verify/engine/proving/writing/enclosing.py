"""A proof in a few real variables, written out. Plain halving is summed up in one sentence."""

import math
from collections.abc import Iterator
from fractions import Fraction

from verify.claims.results import Passage
from verify.engine.checking.calculus import Problem, simpler
from verify.engine.checking.certificates import Piece
from verify.engine.checking.coefficients import End, Ratio
from verify.engine.checking.terms import Term
from verify.engine.proving.writing.notation import Names, Notation

_LONGEST = 400


def _boxes(step: Piece) -> int | None:
    """Count the boxes of a proof that only cuts and encloses; None for any other."""
    if step.by in ("sign", "absurd"):
        return 1
    counts = [_boxes(x) for x in step.then]
    return sum(filter(None, counts)) if step.by == "split" and None not in counts else None


class _Teller:
    def __init__(self, notation: Notation, names: Names, problem: Problem) -> None:
        self._notation, self._names, self._tower = notation, names, problem.tower
        self._style = notation.style

    def generator(self, k: int) -> str:
        (kind, args, detail), notation = self._tower.generators[k], self._notation
        if isinstance(detail, int) and not args:
            return notation.scalar(detail)
        if isinstance(detail, tuple) and not args:
            factors = detail if isinstance(detail[0], tuple) else (detail,)
            return notation.bracketed(
                Term(notation.theory, {factors: notation.theory.region.one}), self._names
            )
        if kind == "indicator":
            return self._style.iverson(f"0 < {self.expression(args[0])}")
        name = {"extreme": "max" if detail == 1 else "min"}.get(kind, kind)
        return self._style.function(name, [self.expression(x) for x in args])

    def expression(self, x: Ratio) -> str:
        content, above, below = self._notation.factored(x, self.generator)
        if len(above) == 1 and not below and x.bottom.is_one() and x.factors()[1][0][1] == 1:
            return self._notation.polynomial(x.top, self.generator)
        return "-" * (content < 0) + (self._notation.scaled(content, above, below) or "1")

    def number(self, x: End) -> str:
        if isinstance(x, float):
            return "-" * (x < 0) + self._style.infinity
        return (
            f"{float(x):.10g}"
            if x == Fraction(f"{float(x):.10g}") and 1e-4 <= abs(x) < 1e10
            else str(x)
        )

    def interval(self, low: End, high: End) -> str:
        opening, closing = "(" if low == -math.inf else "[", ")" if high == math.inf else "]"
        return f"{opening}{self.number(low)}, {self.number(high)}{closing}"

    def goal(self, problem: Problem) -> str:
        formula, style = self.expression(problem.f), self._style
        relation = style.relations[">" if problem.strict else ">="]
        if len(formula) > _LONGEST:
            return f"the sign of an expression of {len(problem.f.top)} terms"
        ranges = [
            f"{self.generator(k)} {style.within} {self.interval(*problem.box[k])}"
            for k in self._tower.closure(problem.f)
            if k in problem.box
        ]
        return style.math(f"0 {relation} {formula}") + (
            f" for {', '.join(map(style.math, ranges))}" if ranges else ""
        )

    def passages(self, problem: Problem, step: Piece, depth: int, lead: str) -> Iterator[Passage]:
        opening = f"{lead} {self.goal(problem)}."
        if (count := _boxes(step)) is not None:
            how = (
                "The hypotheses rule this out."
                if step.by == "absurd"
                else "Each factor keeps its sign there."
            )
            how = f"Interval arithmetic shows that on each of {count} boxes." if count > 1 else how
            yield Passage(depth=depth, words=f"{opening} {how if problem.f else ''}".strip())
            return
        words, leads = self._said(problem, step)
        yield Passage(depth=depth, words=f"{opening} {words}")
        for k, (part, following) in enumerate(zip(simpler(problem, step), step.then, strict=True)):
            yield from self.passages(
                part, following, depth + (len(step.then) > 1), leads[min(k, len(leads) - 1)]
            )

    def _said(self, problem: Problem, step: Piece) -> tuple[str, list[str]]:
        """Return the words for a step, and those that lead each problem that it leaves."""
        math_of = self._style.math
        if step.by in ("split", "monotone", "convex", "solve"):
            x = math_of(self.generator(step.which))
            point = math_of(
                self.number(step.point)
                if step.at
                else self.generator(step.way)
                if step.by == "convex"
                else ""
            )
            return {
                "split": (f"Cut the range of {x} at {point}.", ["Show"]),
                "monotone": (
                    f"It {'rises' if step.way > 0 else 'falls'} with {x}, so is least at an end.",
                    ["At that end,", f"For the derivative in {x},"],
                ),
                "convex": (
                    f"It is convex in {x}, and its derivative vanishes where that is {point}.",
                    ["There,", "For the second derivative,"],
                ),
                "solve": (
                    f"A hypothesis bounds {x}, which is rescaled to run from that bound.",
                    ["Show"],
                ),
            }[step.by]
        return {
            "strip": ("Leave out the factors whose sign is plain.", ["It remains that"]),
            "isolate": (
                "Divide by the coefficient of a logarithm or an exponential.",
                ["It remains that"],
            ),
            "branch": (
                "Take each way in which its maximum, minimum or comparison comes out.",
                ["In one case,"],
            ),
            "root": (
                "It is A + B times a root"
                + (
                    ", where neither is negative."
                    if step.way == 0
                    else ", and one part outweighs the other, as their squares show."
                ),
                ["First,", "Second,"],
            ),
        }[step.by]


def in_scalars(
    notation: Notation, names: Names, problem: Problem, step: Piece, depth: int
) -> Iterator[Passage]:
    """Yield the passages of a checked proof in a few real variables."""
    return _Teller(notation, names, problem).passages(problem, step, depth, "That is,")
