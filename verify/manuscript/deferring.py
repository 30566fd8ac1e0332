"""apxproof, which moves proofs and other text to an appendix that it adds at the document's end.

With `appendix=strip` the text is read all the same: it changes no printed number, and it says what
the statements use.
"""

import re

from verify.manuscript.paper import Paper
from verify.manuscript.tex.machine import Commands
from verify.manuscript.tex.tokens import Source, Token, lex
from verify.manuscript.theorems import mark_copy
from verify.manuscript.wording import kind_of

COMMANDS = Commands[Paper]()


@COMMANDS("noproofinappendix")
def _no_proof(paper: Paper, at: Token) -> None:
    paper.define("proof is moved", "", everywhere=True)


@COMMANDS("nosectionappendix")
def _no_section(paper: Paper, at: Token) -> None:
    paper.define("section is new", "", everywhere=True)


def enter(paper: Paper, name: str, at: Token) -> bool:
    """Move an environment's body to the appendix if apxproof does, and say whether it is moved."""
    options = paper.setting("loaded apxproof")
    if not options or "inline" in options or paper.setting("in moved text"):
        return False
    is_repeated = name.endswith("rep") and bool(paper.setting(f"repeated {name[:-3]}"))
    if is_repeated or paper.setting(f"repeated {name}"):
        paper.define("proof is moved", "yes" * is_repeated, everywhere=True)
        if is_repeated:  # Its second printing has no number, but opens the section.
            _move(paper, [], at)
        return False
    is_proof = name in ("proof", "claimproof") and bool(paper.setting("proof is moved"))
    if is_proof or name == "appendixproof":
        _no_proof(paper, at)
        _move(paper, _body(paper, name, at), at, is_proof=True)
    elif name == "toappendix":
        _move(paper, _body(paper, name, at), at)
    else:
        return False
    paper.define("copied", str(len(paper.groups)))
    return True


def _body(paper: Paper, name: str, at: Token) -> Source | list[Token]:
    """Take an environment's body, unlexed where it stands in a file, since it may be verbatim."""
    return paper.stream.excerpt(rf".*?(?=\\end\s*\{{{re.escape(name)}\}})") or paper.stream.body(
        name, at
    )


def _move(paper: Paper, body: Source | list[Token], at: Token, *, is_proof: bool = False) -> None:
    """Have a text read at the document's end, as if it followed the last result so far."""
    results = (
        p for p in reversed(paper.passages) if p.role == "statement" and kind_of(p.name) == "result"
    )
    macro = ""
    if body and (result := next(results, None)):
        result.repeats = macro = result.repeats or f"moved {len(paper.passages)}"
    opens_section = paper.setting("section is new")
    _no_section(paper, at)

    def read() -> None:
        paper.push_text(r"\end{proof}" * is_proof, at)
        if isinstance(body, Source):
            paper.stream.open(body)
        else:
            paper.push(body)
        paper.push_text(r"\begin{proof}" * is_proof, at)
        has_section = opens_section and paper.stream.peek_past_space() != r"\section"
        heading = lex(r"\section{}", at) if has_section else []
        mark = [paper.later(lambda: mark_copy(paper, macro), at)] if macro else []
        paper.push([*heading, *mark])

    if "moved" not in paper.hooks:
        begin = paper.later(lambda: paper.define("in moved text", "yes", everywhere=True), at)
        paper.hooks["moved"] = [begin, at.renamed(r"\appendix")]
    paper.hooks["moved"].append(paper.later(read, at))
