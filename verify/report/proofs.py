"""A stored proof as text, as a LaTeX environment, or as parts for a page to typeset."""

from collections.abc import Iterator

from verify.claims.results import Passage, ProofRecord, Result, StoredProof
from verify.report import tex


def as_text(found: Result | StoredProof, proof: ProofRecord) -> str:
    """Write a proof's steps, and what it takes on trust, for a terminal."""
    heading = [f"{found.id}: proved for {found.scope}", *filter(None, [found.summary]), ""]
    trusted = (
        ["", "It takes on trust:", *(f"  {x}" for x in proof.assumes)] if proof.assumes else []
    )
    closing = "This is what was recorded; `rlverify replay FILE` checks its certificate again."
    ending = ["", closing] if proof.file or proof.certificate else []
    return "\n".join([*heading, *proof.steps, *trusted, *ending])


def pieces(words: str) -> Iterator[tuple[str, bool]]:
    """Yield the parts of a passage's words, each with whether it is a formula."""
    return ((part, k % 2 == 1) for k, part in enumerate(words.split("$")) if part)


def _words(words: str) -> str:
    return "".join(
        _formula(part) if is_formula else tex.between_formulas(part)
        for part, is_formula in pieces(words)
    )


def _formula(latex: str) -> str:
    return f"${latex}$" if tex.is_plain(latex) else tex.formula(latex)


def _passage(passage: Passage) -> Iterator[str]:
    # Formulas in running text, and not a display, since TeX then breaks the long ones.
    indent = min(max(passage.depth, 0), 6)
    if passage.words:
        yield rf"{{\leftskip={indent}em {_words(passage.words)}\par}}"
    for link in passage.links:
        line = tex.formula(f"{{}}{link.relation} {link.formula}" if link.relation else link.formula)
        why = rf"\quad{{\small (by {_words(link.reason)})}}" if link.reason else ""
        yield rf"{{\leftskip={indent + 1}em\hangindent=2em {line}{why}\par}}"


def body_in_latex(proof: ProofRecord) -> str:
    """Write a proof's paragraphs, which need amsmath and amssymb."""
    trusted = [rf"It takes on trust: {tex.text(' '.join(proof.assumes))}\par"] * bool(proof.assumes)
    return "\n".join(
        [*(line for passage in proof.passages for line in _passage(passage)), *trusted]
    )


def as_latex(found: Result | StoredProof, proof: ProofRecord) -> str:
    """Write a `proof` environment, for a document that loads amsmath and amsthm."""
    lines = [
        rf"\begin{{proof}}[Proof of {{{tex.text(found.id)}}}]",
        r"\raggedright\setlength{\parskip}{0.5ex}",
        rf"It holds for {tex.text(found.scope or '')}.\par",
        body_in_latex(proof),
        r"\end{proof}",
    ]
    return "\n".join(lines)
