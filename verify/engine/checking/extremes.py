"""What is known of absolute values, maxima, minima and comparisons.

An extreme is on the right side of each entry, and some *selector* attains it. A selector is a
distribution, so it can weigh other facts, and no case need be split inside a sum.
"""

from collections.abc import Sequence

from verify.engine.checking.terms import Term, index, sort_of
from verify.engine.checking.theory import INNER, Theory


def _is_nonnegative(theory: Theory, x: Term) -> bool:
    return theory.is_known(x, ">=")


def magnitude(theory: Theory, x: Term) -> Term:
    """Return |x|: x or -x if its sign is known, and else an atom with its two parts."""

    def describe(result: Term, value: Term) -> None:
        atom = result.atom
        atom.nonnegative = True
        above, below = (
            theory.fresh(k, atom.variables, nonnegative=True) for k in ("plus", "minus")
        )
        sign = theory.fresh("sign", atom.variables)
        for part in (above, below, sign):
            part.atom.args = (value,)
        atom.parts = {"plus": above, "minus": below, "sign": sign}
        theory.know(above - below - value, "=", "parts", atom)
        theory.know(result - above - below, "=", "sum of parts", atom)
        theory.know(result - value, ">=", "magnitude", atom)
        theory.know(result + value, ">=", "magnitude", atom)
        theory.know(sign * value - result, ">=", "signed", atom)
        theory.know(1 - sign, ">=", "sign", sign.atom)
        theory.know(1 + sign, ">=", "sign", sign.atom)
        if len(value.parts) < 4:
            theory.know(result * result - value * value, "=", "squared", atom)
        first = Term(
            theory, {m: c for m, c in value.parts.items() if theory.region.is_nonnegative(c)}
        )
        if first and first.is_nonnegative() and (first - value).is_nonnegative():
            shared = atom.parts["shared"] = theory.fresh("shared", atom.variables, nonnegative=True)
            shared.atom.args = (first, first - value)
            theory.know(first - above - shared, "=", "overlap", atom)

    if _is_nonnegative(theory, x) or _is_nonnegative(theory, -x):
        return x if _is_nonnegative(theory, x) else -x
    is_known = ("abs", None, theory.key_of([-x])) in theory.made
    return theory.defined("abs", [-x if is_known else x], describe)


def extreme(theory: Theory, terms: Sequence[Term], sense: int) -> Term:
    """Return the greatest of some terms if the sense is 1, and the least if it is -1."""

    def describe(result: Term, *values: Term) -> None:
        atom, some = result.atom, any if sense > 0 else all
        atom.nonnegative = some(_is_nonnegative(theory, x) for x in values)
        atom.positive = some(theory.is_known(x, ">") for x in values)
        picks = [theory.fresh("pick", atom.variables, nonnegative=True) for _ in values]
        for k, (pick, x) in enumerate(zip(picks, values, strict=True)):
            atom.parts[str(k)], pick.atom.args, pick.atom.detail = pick, (result, x), k
            theory.know((result - x) * sense, ">=", "extreme", atom)
        attained = sum((pick * x for pick, x in zip(picks, values, strict=True)), theory.zero)
        theory.know((attained - result) * sense, ">=", "attained", atom)
        theory.know(sum(picks, theory.zero) - 1, "=", "one is picked", atom)

    kept: list[Term] = []
    for x in sorted(terms, key=lambda term: term.key):
        if not any(_is_nonnegative(theory, (y - x) * sense) for y in kept):
            kept = [*(y for y in kept if not _is_nonnegative(theory, (x - y) * sense)), x]
    return kept[0] if len(kept) == 1 else theory.defined("extreme", kept, describe, sense)


def supremum(theory: Theory, x: Term, over: Sequence[int], counted: Term, sense: int) -> Term:
    """Return the extreme of x over some indices, among the entries where `counted` is 1.

    There must be such an entry. The selector of the first index, alone, is the first that attains.
    """
    inner = {i: index(INNER - k, sort_of(i)) for k, i in enumerate(over)}

    def describe(result: Term, value: Term, mask: Term) -> None:
        atom, weight = result.atom, theory.one
        atom.nonnegative, atom.positive = (
            _is_nonnegative(theory, value),
            theory.is_known(value, ">"),
        )
        for k, i in enumerate(inner.values()):
            selector = atom.parts[str(k)] = theory.fresh("selector", (*atom.variables, i))
            selector.atom.args, selector.atom.detail = (result,), k
            theory.make_simplex(selector.atom, one_hot=True)
            weight *= selector
        theory.know((result - value) * mask * sense, ">=", "extreme", atom)
        theory.know(
            ((weight * value).summed(*inner.values()) - result) * sense, ">=", "attained", atom
        )
        theory.know(weight * (1 - mask), "=", "counted", atom)
        if sense > 0 and value.factor and value.atom.kind == "abs":
            for side in (1, -1):
                entry = theory.at(value.factor, value.atom.args[0])
                theory.know((result - entry * side) * mask, ">=", "norm", atom)

    args = [x.instance(inner), counted.instance(inner)]
    return theory.defined("supremum", args, describe, (sense, *inner.values()))


def selector_of(theory: Theory, result: Term, at: int) -> Term:
    """Return 1 at the first index that attains a supremum over one index, and 0 at any other."""
    assert result.factor is not None
    return theory.product([(result.atom.parts["0"].atom.number, *result.factor[1:], at)])


def is_positive(theory: Theory, x: Term) -> tuple[Term, Term]:
    """Return the two terms that are 1 where x > 0 and where it is not, and 0 elsewhere."""

    def describe(yes: Term, value: Term) -> None:
        no = yes.atom.parts["not"] = theory.fresh("not", yes.atom.variables, nonnegative=True)
        no.atom.args, yes.atom.nonnegative = (value,), True
        yes.atom.opposite, no.atom.opposite = no.atom.number, yes.atom.number
        theory.know(yes + no - 1, "=", "either", yes.atom)
        theory.know(yes * value, ">=", "holds", yes.atom)
        theory.know(-no * value, "=" if _is_nonnegative(theory, value) else ">=", "fails", yes.atom)

    if theory.is_known(x, ">") or _is_nonnegative(theory, -x):
        return (theory.one, theory.zero) if theory.is_known(x, ">") else (theory.zero, theory.one)
    yes = theory.defined("indicator", [x], describe)
    return yes, theory.at(yes.factor or (), yes.atom.parts["not"])
