"""Terms as formulas, in the claim's own names wherever it has them."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from flint import fmpq_mpoly

from verify.engine.checking.coefficients import Ratio, as_fraction
from verify.engine.checking.reading import Reading
from verify.engine.checking.terms import (
    MOST_BOUND,
    SORTS,
    Atom,
    Factor,
    Monomial,
    Term,
    bound_in,
    index,
    sort_of,
)
from verify.engine.checking.theory import FIXED
from verify.engine.graph.nodes import Node
from verify.engine.proving.finding.facts import equation_of
from verify.engine.proving.writing.styles import Text, unbracketed

Names = Mapping[int, str]
"""How each index is written."""

_LETTERS = {"S": "stuvwxyz", "A": "abcefg", "H": "hklmn", "T": "tklmn"}
_PARTS = {"transitions": "P", "rewards": "r", "costs": "c"}
_SYMBOLS = {
    "value": "V", "occupancy": "d", "visits": "W", "state": "X", "inverse": "R", "half": "B",
    "optimal": "best", "choice": "greedy", "supremum": "M", "extreme": "m", "quotient": "rho",
    "plus": "up", "minus": "down", "sign": "sgn", "shared": "both", "pick": "w", "name": "z",
    "abs": "D", "sqrt": "root", "exp": "E", "log": "L", "constant": "c", "unknown": "g", "any": "x",
    "eigenvalue": "eig", "eigenvector": "v", "determinant": "det", "adjoint": "D",
    "stationary": "mu", "limit": "L", "deviation": "D", "moves": "P", "arrivals": "N", "total": "V",
}  # fmt: skip
_NEVER_NAMED = ("reciprocal", "delta", "position", "remaining", "selector")
_LONGEST_INLINE = 3
"""How many factors the argument of a function may have, if it is to be written in place."""


class Notation:
    """The symbols of one proof, each given out when it is first written."""

    def __init__(self, read: Reading, variables: Mapping[Node, str], style: Text) -> None:
        self.theory, self.style = read.theory, style
        self.used: dict[int, Atom] = {}
        """The atoms that were written by a name that needs explaining, by family."""
        self.short: dict[str, str] = {}
        """For the parts of an input such as `mdp.rewards`, their short names."""
        self._names: dict[int, str] = {}
        self._laws = {atom.number for atom in self.theory.atoms if atom.simplex}
        self._variables = set(variables.values())
        self._own: dict[str, str] = {}
        self._taken = {
            *variables.values(),
            *self.theory.region.names,
            *(x.name for x in self.theory.atoms),
        }
        for x, name in variables.items():
            terms = read.read[x].terms if x in read.read else []
            if x.op == "input" and "." in str(x.params[0]):
                self._own[str(x.params[0])] = name
            if terms and all(term.factor and term.atom.kind != "input" for term in terms):
                is_whole = len({term.atom.family for term in terms}) == 1
                if is_whole and terms[0].atom.kind not in _NEVER_NAMED:
                    is_free = name not in self._names.values()  # a helper may use it too
                    if terms[0].atom.family not in self._names:
                        self._names[terms[0].atom.family] = name if is_free else self._unused(name)

    def _unused(self, name: str) -> str:
        options = itertools.chain((name, f"{name}'"), (f"{name}{k}" for k in itertools.count(2)))
        chosen = next(x for x in options if x not in self._taken)
        self._taken.add(chosen)
        return chosen

    def input(self, name: str) -> str:
        """Return the symbol of an input, which is a short one for a part such as `mdp.rewards`."""
        owner, dot, part = name.rpartition(".")
        if dot and name not in self.short:
            self.short[name] = (
                owner
                if part == "probabilities"
                else self._own.get(name) or self._unused(_PARTS.get(part, part))
            )
        return self.style.name(self.short.get(name, name))

    def name(self, atom: Atom) -> str:
        """Return an atom's symbol, and note that it is to be explained."""
        if atom.kind in ("input", "curve"):
            return self.input(atom.name)
        if atom.family not in self._names:
            symbol = _SYMBOLS.get(atom.kind, "f")
            if atom.kind == "state" and equation_of(self.theory, atom, "backward"):
                symbol = {2: "V", 3: "Q"}.get(len(atom.variables), symbol)
            self._names[atom.family] = self._unused(
                "d" if atom.number in self._laws and symbol == "X" else symbol
            )
        self.used.setdefault(atom.family, atom)
        return self.style.name(self._names[atom.family])

    def letters(self, indices: Sequence[int], given: Names | None = None) -> dict[int, str]:
        """Return the given names, with a new letter for each of these indices that has none."""
        names = dict(given or {})
        for i in (i for i in indices if i not in names):
            options = (
                *_LETTERS.get(self.theory.region.names[sort_of(i)], ""),
                *"ijklmn",
                *(f"i{k}" for k in range(70)),
            )
            spelt = (self.style.name(x) for x in options if x not in self._taken)
            is_fixed = i // SORTS <= FIXED
            names[i] = next(
                x
                for x in (map(self.style.starred, spelt) if is_fixed else spelt)
                if x not in names.values()
            )
        return names

    def term(self, term: Term, names: Names | None = None) -> str:
        names = self.letters(term.free, names)
        parts = [self._product(c, monomial, names) for monomial, c in term.parts.items()]
        return self.signed_sum(parts)

    @staticmethod
    def signed_sum(parts: Sequence[tuple[bool, str]]) -> str:
        """Join parts, each with whether it is subtracted. Those that are added come first."""
        ordered = sorted(parts, key=lambda part: part[0])
        text = " ".join(f"{'-' if is_negative else '+'} {body}" for is_negative, body in ordered)
        return text[2:] if text[:1] == "+" else f"-{text[2:]}" if text else "0"

    def bracketed(self, term: Term, names: Names) -> str:
        text = self.term(term, names)
        return text if term.factor or text.isalnum() else f"({text})"

    def polynomial(self, x: fmpq_mpoly, variable: Callable[[int], str]) -> str:
        parts = []
        for powers, c in sorted(x.terms(), key=lambda term: sum(term[0])):
            factors = [self.raised(variable(k), int(n)) for k, n in enumerate(powers) if n]
            number = [str(abs(c))] * (abs(c) != 1 or not factors)
            parts.append((c < 0, self.style.times.join(number + factors)))
        return self.signed_sum(parts)

    def raised(self, base: str, n: int) -> str:
        return base if n == 1 else self.style.power(base, str(n))

    def factored(
        self, c: Ratio, variable: Callable[[int], str]
    ) -> tuple[Fraction, list[str], list[str]]:
        """Return a number, and the factors above and below the line."""
        content, factors = c.factors()
        above, below = list[str](), list[str]()
        for polynomial, n in factors:
            is_ours = polynomial.context() is self.theory.region.ring
            sign = self.theory.region.sign(Ratio(polynomial)).direction if is_ours else 0
            lowest = as_fraction(min(polynomial.terms(), key=lambda t: sum(t[0]))[1])
            if len(polynomial) > 1 and (sign or lowest) < 0:
                polynomial, content = -polynomial, content * (-1) ** abs(n)
            text = self.polynomial(polynomial, variable)
            (above if n > 0 else below).append(
                self.raised(f"({text})" if len(polynomial) > 1 else text, abs(n))
            )
        return content, above, below

    def scaled(self, content: Fraction, above: Sequence[str], below: Sequence[str]) -> str:
        """Write the size of a number, times some factors over others."""
        top = [str(abs(content.numerator))] * (abs(content.numerator) != 1) + list(above)
        bottom = [str(content.denominator)] * (content.denominator != 1) + list(below)
        return self.style.fraction(top, bottom) if bottom else self.style.times.join(top)

    def scalar(self, k: int) -> str:
        return self.input(self.theory.region.names[k])

    def _product(self, c: Ratio, monomial: Monomial, given: Names) -> tuple[bool, str]:
        content, above, below = self.factored(c, self.scalar)
        names, rest, summed = self.placed(monomial, given)
        inner: tuple[list[str], list[str]] = [], []
        for factor in dict.fromkeys(sorted(rest, key=self._rank)):
            atom = self.theory.atoms[factor[0]]
            is_below = atom.kind == "reciprocal"
            text = self.factor((atom.inverse or 0, *factor[1:]) if is_below else factor, names)
            side = (
                inner[is_below] if bound_in([factor]) and summed else below if is_below else above
            )
            side.append(self.raised(text, rest.count(factor)))
        pieces = [self.scaled(content, above, below)]
        if summed:
            pieces += [self.style.over("sum", summed), self.scaled(Fraction(1), *inner) or "1"]
        return content < 0, self.style.times.join(filter(None, pieces)) or "1"

    def _rank(self, factor: Factor) -> tuple[bool, int]:
        """Weights come first, in the order in which their indices are drawn."""
        return not self.theory.atoms[factor[0]].simplex, len(bound_in([factor]))

    def placed(
        self, monomial: Monomial, given: Names
    ) -> tuple[dict[int, str], list[Factor], list[str]]:
        """Name the bound indices. One that a selector fixes is written as its value."""
        atoms, rest = self.theory.atoms, list(monomial)
        fixing: dict[int, Factor] = {}
        for factor in monomial:
            if atoms[factor[0]].kind in ("first", "last", "next", "selector"):
                places = factor[:0:-1] if atoms[factor[0]].kind == "next" else factor[-1:]
                target = next(
                    (
                        i
                        for i in places
                        if i >= 0 and i not in fixing and not _leads_to(fixing, factor, i)
                    ),
                    None,
                )
                if target is not None:
                    fixing[target] = factor
                    rest.remove(factor)
        summed = [
            i
            for i in dict.fromkeys(i for f in sorted(monomial, key=self._rank) for i in f[1:])
            if i >= 0 and i not in fixing
        ]
        names = self.letters(
            summed, {i: name for i, name in given.items() if i < 0} | _in_use(given)
        )
        while pending := [i for i in fixing if i not in names]:
            for i in (i for i in pending if all(j in names or j == i for j in fixing[i][1:])):
                names[i] = self._selected(fixing[i], i, names)
        return names, rest, [names[i] for i in summed]

    def _selected(self, factor: Factor, i: int, names: Names) -> str:
        atom, others = self.theory.atoms[factor[0]], [names[j] for j in factor[1:] if j != i]
        if atom.kind == "next":
            return f"{others[0]}{'+' if factor[2] == i else '-'}1"
        if atom.kind == "selector":
            self.used.setdefault(atom.args[0].atom.family, atom.args[0].atom)
            return self.selector(atom) + (f"({','.join(others)})" if others else "")
        return "0" if atom.kind == "first" else f"{self.scalar(sort_of(i))}-1"

    def selector(self, atom: Atom) -> str:
        if atom.family not in self._names:
            letter = _LETTERS.get(self.theory.region.names[sort_of(atom.variables[-1])], "i")[0]
            self._names[atom.family] = next(
                x for k in itertools.count(1) if (x := f"{letter}{k}") not in self._taken
            )
            self._taken.add(self._names[atom.family])
        return self.style.name(self._names[atom.family])

    def factor(self, factor: Factor, names: Names) -> str:
        """Write one factor: as a condition, as its formula, or by its name."""
        atom, style, at = self.theory.atoms[factor[0]], self.style, [names[i] for i in factor[1:]]
        if atom.kind == "position":
            return at[0] if at[0].isalnum() or at[0][-1] == "*" else f"({at[0]})"
        if atom.kind == "remaining":
            step = at[0] if at[0].isalnum() or at[0][-1] == "*" else f"({at[0]})"
            return f"({self.scalar(sort_of(factor[1]))} - 1 - {step})"
        if atom.kind in ("first", "last", "next", "selector"):
            spare = index(MOST_BOUND, sort_of(factor[-1]))
            return style.iverson(
                f"{at[-1]} = {self._selected((*factor[:-1], spare), spare, names)}"
            )
        if atom.kind == "delta":
            return style.iverson(" = ".join(at))
        inner = _in_use(names) | dict(zip(atom.variables, at, strict=True))
        if self.is_inline(atom) and (text := self.formula(atom, inner)):
            return f"({text})" if atom.kind == "supremum" else text
        return self.applied(atom, at)

    @property
    def has_invented_names(self) -> bool:
        """Whether what was written so far would need its legend."""
        return any(self._names.get(family) not in self._variables for family in self.used)

    def has_name(self, atom: Atom) -> bool:
        return atom.family in self._names

    def is_inline(self, atom: Atom) -> bool:
        """Say whether an atom's formula is written in its place."""
        is_short = atom.kind != "name" and self._length(atom) <= _LONGEST_INLINE
        return atom.kind == "curve" or (
            not self.has_name(atom) and (is_short or atom.kind in ("indicator", "not"))
        )

    def _length(self, atom: Atom) -> int:
        def of(factor: Factor) -> int:
            inner = self.theory.atoms[factor[0]]
            has_formula = inner.kind in (*_WITH_FORMULAS, "supremum") and self.is_inline(inner)
            return self._length(inner) + (inner.kind == "supremum") if has_formula else 1

        args = atom.args[:1] if atom.kind == "supremum" else atom.args
        return sum(sum(map(of, m)) or 1 for arg in args for m in arg.parts)

    def applied(self, atom: Atom, at: Sequence[str]) -> str:
        """Return an atom by its name, with its fixed positions among its indices."""
        indices, is_entry = list(at), isinstance(atom.detail, tuple) and atom.kind != "supremum"
        if atom.args:  # in the order in which its definition has them
            seen = [i for arg in atom.args for m in arg.parts for f in m for i in f[1:]]
            places = [seen.index(i) if i in seen else len(seen) for i in atom.variables]
            indices = [x for _, x in sorted(zip(places, at, strict=True))]
        cells = atom.detail if isinstance(atom.detail, tuple) and is_entry else ()
        outer = len(indices) - cells.count(None)
        own = iter(indices[outer:])
        indices[outer:] = (
            [next(own) if k is None else str(k) for k in cells] if cells else indices[outer:]
        )
        if atom.kind in ("value", "occupancy"):  # solved for as a matrix of one column or row
            del indices[-1 if atom.kind == "value" else -2]
        return self.name(atom) + (f"({','.join(indices)})" if indices else "")

    def formula(self, atom: Atom, names: Names) -> str | None:
        """Return what an atom stands for, if that is one formula."""
        style, kind = self.style, atom.kind
        if kind == "supremum" and isinstance(atom.detail, tuple):
            sense, *inner = atom.detail
            names = self.letters(inner, names)
            body = self.bracketed(atom.args[0], names)
            return f"{style.over('max' if sense > 0 else 'min', [names[i] for i in inner])} {body}"
        if kind == "curve":
            place = atom.args[1].atom.detail if atom.args[1].factor else None
            fixed = [str(place[0])] if isinstance(place, tuple) else []
            which = [names[i] for i in atom.args[1].free] or fixed
            return f"{self.name(atom)}({', '.join([*which, self.term(atom.args[0], names)])})"
        if kind not in _WITH_FORMULAS:
            return None
        args = [unbracketed(self.term(arg, names)) for arg in atom.args]
        if kind in ("indicator", "not"):
            return style.iverson(
                f"0 < {args[0]}" if kind == "indicator" else f"{args[0]} {style.relations['>=']} 0"
            )
        if kind in ("name", "power"):
            base = self.bracketed(atom.args[0], names)
            return base if kind == "name" else style.power(base, args[1])
        return style.function(
            {"extreme": "max" if atom.detail == 1 else "min"}.get(kind, kind), args
        )


_WITH_FORMULAS = (
    "abs", "exp", "log", "sqrt", "extreme", "indicator", "not", "name", "power", "floor", "sin",
    "cos", "erf", "ndtr", "arctan",
)  # fmt: skip


def _in_use(names: Names) -> dict[int, str]:
    """Return the same letters under numbers that are no index, so that they are not given out."""
    return {-(10**6) - k: letter for k, letter in enumerate(names.values())}


def _leads_to(fixing: Mapping[int, Factor], factor: Factor, target: int) -> bool:
    """Say whether the other indices of a selector are themselves fixed by way of the target."""
    others = [i for i in factor[1:] if i != target]
    return len(others) < len(factor) - 2 or any(_depends(fixing, i, target) for i in others)


def _depends(fixing: Mapping[int, Factor], i: int, target: int) -> bool:
    sources = [j for j in fixing.get(i, (0,))[1:] if j != i]
    return target in sources or any(_depends(fixing, j, target) for j in sources)
