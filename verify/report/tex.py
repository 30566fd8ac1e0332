"""Text and formulas for a document that TeX, or a code host's imitation of it, will run."""

import re
import unicodedata

# ruff: noqa: RUF001
GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ", "eta": "η",
    "theta": "θ", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "pi": "π",
    "rho": "ρ", "sigma": "σ", "tau": "τ", "phi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω",
    "Delta": "Δ", "Lambda": "Λ", "Sigma": "Σ", "Phi": "Φ",
}  # fmt: skip
_LATEX_ESCAPES = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{letter: f"$\\{name}$" for name, letter in GREEK.items()},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "≈": r"$\approx$",
    "≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "∞": r"$\infty$", "“": "``", "”": "''",
    "Π": r"$\Pi$", "’": "'", "–": r"\textendash{}", "—": r"\textemdash{}",
}  # fmt: skip
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))

_MACROS = set(
    """
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi
    varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi
    Pi Sigma Upsilon Phi Psi Omega ell infty partial nabla emptyset varnothing top bot perp prime
    forall exists nexists neg lnot dagger star ast circ bullet cdot cdots ldots dots vdots ddots
    sharp times div pm mp otimes oplus odot wedge vee land lor cap cup setminus bmod pmod colon
    le leq ge geq ne neq leqslant geqslant ll gg approx sim simeq cong equiv asymp propto lesssim
    gtrsim prec succ preceq succeq in notin ni subset subseteq supset supseteq mid parallel not
    triangleq to mapsto gets leftarrow rightarrow Leftarrow Rightarrow leftrightarrow Leftrightarrow
    longrightarrow Longrightarrow Longleftrightarrow uparrow downarrow implies iff
    sum prod int bigcup bigcap bigotimes bigoplus arg cos cosh coth det dim exp inf ker lim liminf
    limsup ln log max min Pr sin sinh sup tan tanh arctan arcsin arccos operatorname limits nolimits
    frac tfrac dfrac binom tbinom sqrt hat widehat tilde widetilde bar overline underline check
    dot ddot vec overset underset stackrel underbrace overbrace substack
    left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr langle rangle lfloor rfloor
    lceil rceil lvert rvert lVert rVert vert Vert lbrace rbrace
    mathbb mathbf mathcal mathfrak mathit mathrm mathsf mathtt boldsymbol text textrm textit textbf
    mathscr mathop mathbin mathrel quad qquad displaystyle textstyle begin end
    """.split()  # noqa: SIM905
)
PREAMBLE = "% Needs amsmath and amssymb.\n\\providecommand{\\mathscr}{\\mathcal}\n"
"""What a passage with plain formulas needs, in someone else's document."""
_ENVIRONMENTS = {"aligned", "align*", "cases", "matrix", "pmatrix", "bmatrix", "array"}
_PAIRS = {"{": "}", r"\left": r"\right", r"\begin": r"\end"}


def latex_text(text: str) -> str:
    """Escape text for LaTeX. A letter that it has no glyph for is given by its code point."""
    flat = " ".join(text.split())
    return "".join(_LATEX_ESCAPES.get(c) or _glyph(c) for c in flat)


def _glyph(char: str) -> str:
    parts = unicodedata.normalize("NFD", char)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return char if " " <= char <= "~" else f"[U+{ord(char):04X}]"


def is_plain(latex: str) -> bool:
    """Say whether a formula is balanced, and has only standard macros that just typeset."""
    tokens = re.findall(r"\\[A-Za-z]+|\\.?|\^\^|.", " ".join(latex.split()))
    closers: list[str] = []
    for token in tokens:
        if token in _PAIRS:
            closers.append(_PAIRS[token])
        elif token in _PAIRS.values() and (not closers or closers.pop() != token):
            return False
        if not _is_harmless(token) or (token == "&" and r"\end" not in closers):
            return False
    environments = re.findall(r"\\(?:begin|end)\b\s*(?:\{(.*?)\})?", latex)
    return not closers and _ENVIRONMENTS.issuperset(environments)


def _is_harmless(token: str) -> bool:
    if token.startswith("\\"):
        return token[1:] in _MACROS or token[1:] in set(r"\{}|,;:! %#&_$")
    return token != "^^" and token not in "$%#" and " " <= token <= "~"


def text(words: object) -> str:
    """Escape text for LaTeX, and keep two hyphens from becoming a dash."""
    return re.sub("-(?=-)", "-{}", latex_text(str(words)))


def between_formulas(words: str) -> str:
    """Escape text, and keep the space at each of its ends."""
    inner = text(words)
    return " " * words[:1].isspace() + inner + " " * (bool(inner) and words[-1].isspace())


def formula(latex: str) -> str:
    """In-line mathematics, which TeX may break; anything but a plain formula stays text."""
    if not is_plain(latex):
        return rf"\texttt{{{text(latex)}}}"
    source = " ".join(latex.replace("{align*}", "{aligned}").split())
    return "$\\displaystyle {}$".format(re.sub(r"\\q?quad\b", r"\g<0>\\allowbreak ", source))
