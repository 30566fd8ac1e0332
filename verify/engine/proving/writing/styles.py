"""The two ways in which a formula is spelt. A user's name stays a name in both."""

import re
import unicodedata
from collections.abc import Sequence

_GREEK = (
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda",
    "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "phi", "chi", "psi", "omega",
    "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega",
)  # fmt: skip
_SHORT = {"eps": "epsilon", "lam": "lambda"}


class Text:
    """Plain text, for a terminal."""

    relations = {">=": "≤", ">": "<", "=": "="}  # noqa: RUF012
    infinity, times, within, at_least = "∞", " ", "in", "≥"

    def math(self, formula: str) -> str:
        return formula

    def name(self, word: str) -> str:
        return word

    def starred(self, name: str) -> str:
        return f"{name}*"

    def power(self, base: str, exponent: str) -> str:
        return base + {"2": "²", "3": "³"}.get(
            exponent, f"^{exponent}" if exponent.isalnum() else f"^({exponent})"
        )

    def fraction(self, top: Sequence[str], bottom: Sequence[str]) -> str:
        below = bottom[0] if len(bottom) == 1 else f"({' '.join(bottom)})"
        return f"{' '.join(top) or '1'}/{below}"

    def over(self, operator: str, indices: Sequence[str]) -> str:
        below = indices[0] if len(indices) == 1 else f"{{{','.join(indices)}}}"
        return f"{'Σ' if operator == 'sum' else operator}_{below}"

    def function(self, name: str, args: Sequence[str]) -> str:
        return f"|{args[0]}|" if name == "abs" else f"{name}({', '.join(args)})"

    def iverson(self, condition: str) -> str:
        return f"[{condition}]"


class Latex(Text):
    """LaTeX, for a page or a paper."""

    relations = {">=": r"\le", ">": "<", "=": "="}  # noqa: RUF012
    infinity, times, within, at_least = r"\infty", r"\, ", r"\in", r"\ge"

    def math(self, formula: str) -> str:
        return f"${formula}$"

    def name(self, word: str) -> str:
        primes = len(word) - len(word := word.rstrip("'"))
        found = re.fullmatch(r"([^\W\d_]+)_?(\d+|(?<=_)\w+)?", word)
        head, tail = found.groups() if found else (word, None)
        return _word(head) + (f"_{{{_word(tail)}}}" if tail else "") + "'" * primes

    def starred(self, name: str) -> str:
        return f"{{{name}}}^*"

    def power(self, base: str, exponent: str) -> str:
        return f"{{{base}}}^{{{exponent}}}"

    def fraction(self, top: Sequence[str], bottom: Sequence[str]) -> str:
        above, below = (unbracketed(self.times.join(x)) for x in (top, bottom))
        return rf"\frac{{{above or 1}}}{{{below}}}"

    def over(self, operator: str, indices: Sequence[str]) -> str:
        return rf"\{operator}_{{{','.join(indices)}}}"

    def function(self, name: str, args: Sequence[str]) -> str:
        if name in ("abs", "sqrt"):
            return rf"\left|{args[0]}\right|" if name == "abs" else rf"\sqrt{{{args[0]}}}"
        return rf"\operatorname{{{name}}}({', '.join(args)})"


def unbracketed(formula: str) -> str:
    """Return a formula without a pair of brackets around the whole of it."""
    depths = [formula[:k].count("(") - formula[:k].count(")") for k in range(1, len(formula))]
    return formula[1:-1] if formula[:1] == "(" and 0 not in depths else formula


def _word(word: str) -> str:
    if len(word) == 1 and (spelt := unicodedata.name(word, "").split())[:1] == ["GREEK"]:
        word = spelt[-1].replace("LAMDA", "LAMBDA").lower()
        word = word.capitalize() if "CAPITAL" in spelt else word
    if _SHORT.get(word, word) in _GREEK:
        return f"{{\\{_SHORT.get(word, word)}}}"
    plain = "".join(
        x if x.isascii() and x.isalnum() else r"\_" if x in "_." else f"u{ord(x):x}" for x in word
    )
    return plain if len(plain) == 1 or plain.isdigit() else rf"\mathit{{{plain}}}"
