"""Groups and environments, and the faults in how they nest."""

import re
from collections import Counter

from verify.manuscript import deferring, numbering, theorems
from verify.manuscript.paper import Paper
from verify.manuscript.tex.machine import Commands, Group, Macro, Primitive
from verify.manuscript.tex.tokens import Fault, Token

COMMANDS = Commands[Paper]()
VERBATIM = re.compile(r"[BL]?[vV]erbatim\*?|lstlisting|minted|filecontents\*?|CCSXML|tikzpicture")
AS_WRITTEN = re.compile(r"(itemize|enumerate|description|figure|table|abstract|tabular|center)\*?")
"""With the displays, these are copied whatever is made of them, as by NeurIPS's line numbers."""


def unbalanced(paper: Paper, token: Token, message: str) -> None:
    """Refuse a stray brace or $ in a statement's own text. Elsewhere it changes no number."""
    if not token.by_author:
        return
    counts = Counter(t.name for recording in paper.stream.recordings[-1:] for t in recording.tokens)
    paper.charge(counts.total() // 8)
    if counts["{"] != counts["}"] or counts["$"] % 2:
        raise Fault(token, message)
    paper.warn(token.place, message)


def _open_brace(paper: Paper, at: Token) -> None:
    is_text = paper.output and re.fullmatch(
        r"\\(text(?!color|style)\w*|[mh]box) *", paper.output[-1]
    )
    paper.open_group(at).owner = paper.owner
    if is_text:
        paper.define("math mode", "")
    paper.output.append("{")


def _close_brace(paper: Paper, at: Token) -> None:
    if paper.groups and paper.groups[-1].environment is None:
        paper.owner = paper.groups[-1].owner
        paper.close_group()
        paper.output.append("}")
    else:
        unbalanced(paper, at, "This } closes no {.")


def _dollar(paper: Paper, at: Token) -> None:
    mode, sign = paper.setting("math mode"), "$"
    if mode != "$" and paper.stream.peek() == "$":
        paper.stream.take()
        sign = "$$"
    paper.define("math mode", "" if mode else sign)
    paper.last_dollar = at
    paper.output.append(sign)


COMMANDS.update(
    {"{": Primitive(_open_brace), "}": Primitive(_close_brace), "$": Primitive(_dollar)}
)


@COMMANDS("( ) [ ]")
def _math_delimiter(paper: Paper, at: Token) -> None:
    paper.define("math mode", at.name if at.name[1] in "([" else "")
    paper.output.append(at.name)


@COMMANDS("ensuremath")
def _ensuremath(paper: Paper, at: Token) -> None:
    opening, closing = "{}" if paper.in_math() else "$$"
    if formula := paper.stream.argument():
        paper.push([at.renamed(opening), *formula, at.renamed(closing)])


@COMMANDS("xspace")
def _xspace(paper: Paper, at: Token) -> None:
    if not paper.in_math() and paper.stream.peek() not in "\n .,;:!?'/)-~}":
        paper.output.append(" ")


@COMMANDS("begingroup bgroup")
def _begingroup(paper: Paper, at: Token) -> None:
    paper.open_group(at._replace(depth=at.depth + 1))


@COMMANDS("endgroup egroup")
def _endgroup(paper: Paper, at: Token) -> None:
    if paper.groups and paper.groups[-1].environment is None:
        paper.close_group()


@COMMANDS("verb Verb lstinline url nolinkurl href")
def _verb(paper: Paper, at: Token) -> None:
    braced = r"(\[[^\]\n]*\])?\{[^{}\n]*\}|" * (at.name != r"\verb")
    text = paper.stream.verbatim(braced + r"\*?(?P<end>[^\w\s{\\])[^\n]*?(?P=end)", at)
    paper.output.append(at.text + (text or ""))


@COMMANDS("comment verbatim")
def _comment(paper: Paper, at: Token) -> None:
    """It is an environment, or the opening code of one; elsewhere it is a package's command."""
    is_inside = paper.setting("environment") not in ("", "document")
    if at.depth and is_inside and paper.stream.peek() not in ("{", "["):
        paper.stream.skip_body(paper.setting("environment"), at)


@COMMANDS("excludecomment excludeversion includecomment includeversion")
def _exclude(paper: Paper, at: Token) -> None:
    name = paper.name_argument()
    paper.define(f"shown {name}", "no" if "exclude" in at.name else "yes")
    paper.define("\\" + name, Macro(()))


@COMMANDS("lstnewenvironment DefineVerbatimEnvironment newtcblisting NewTCBListing")
def _new_verbatim(paper: Paper, at: Token) -> None:
    paper.stream.optional()
    paper.define(f"verbatim {paper.name_argument()}", "yes", everywhere=True)
    paper.stream.optional(), paper.stream.optional()
    for _ in range(1 if at.name == r"\newtcblisting" else 2):
        paper.stream.argument()


@COMMANDS("AtBeginDocument AtEndPreamble AfterEndPreamble AtEndDocument AtAppendix")
@COMMANDS("AtBeginEnvironment BeforeBeginEnvironment AtEndEnvironment AfterEndEnvironment")
def _hook(paper: Paper, at: Token) -> None:
    name = paper.name_argument() if "Environment" in at.name else "document"
    is_end = "End" in at.name and "Preamble" not in at.name
    key = "appendix" if at.name == r"\AtAppendix" else f"{'end' if is_end else 'begin'} {name}"
    paper.hooks.setdefault(key, []).extend(paper.stream.argument())


@COMMANDS("@appendixhook")
def _appendix_hook(paper: Paper, at: Token) -> None:
    paper.push(paper.hooks.get("appendix", []))


def begin_document(paper: Paper, at: Token) -> None:
    """Run the hooks of the document's opening, and then leave the preamble."""

    def begin() -> None:
        paper.in_preamble = False
        paper.open_group(at, "document")
        paper.define("environment", "document")

    hook = [] if paper.setting("environment") else paper.hooks.get("begin document", [])
    paper.push([*hook, paper.later(begin, at)])


@COMMANDS("begin")
def _begin(paper: Paper, at: Token) -> None:
    name = paper.name_argument()
    if name == "document":
        begin_document(paper, at)
        return
    group = paper.open_group(at, name)
    paper.define("environment", name)
    if hook := paper.hooks.get(f"begin {name}"):
        paper.push([*hook, paper.later(lambda: enter(paper, name, group), at)])
    else:
        enter(paper, name, group)


def enter(paper: Paper, name: str, group: Group) -> None:
    """Carry out the opening of an environment, or copy it if its code is not known."""
    at = group.opener._replace(name="\\" + name, text="", depth=group.opener.depth + 1)
    meaning = paper.meanings.get(at.name)
    shown = paper.setting(f"shown {name}")
    if shown == "no" or (name == "comment" and not shown):
        paper.stream.skip_body(name, at)
    elif paper.setting(f"verbatim {name}") or (
        # If one macro begins it and another ends it, its end cannot be found without expansion.
        VERBATIM.fullmatch(name) and (not group.opener.depth or paper.stream.ends_in_macro(name))
    ):
        text = paper.stream.skip_body(name, at)
        paper.output.append(rf"\begin{{{name}}}{text}\end{{{name}}}" * paper.in_statement())
    elif deferring.enter(paper, name, at) or theorems.enter(paper, name, at):
        pass
    elif not (AS_WRITTEN.fullmatch(name) or numbering.DISPLAY.fullmatch(name)) and (
        isinstance(meaning, Primitive) or (isinstance(meaning, Macro) and paper.follows(meaning))
    ):
        paper.push([at])
    else:
        paper.output.append(rf"\begin{{{name}}}")
        paper.define("copied", str(len(paper.groups)))
        group.on_close.append(lambda: paper.output.append(rf"\end{{{name}}}"))
        numbering.enter(paper, name, at)


@COMMANDS("end")
def _end(paper: Paper, at: Token) -> None:
    if paper.stream.peek_past_space() != "{":
        return
    name = paper.name_argument()
    if name != "document" and any(group.environment == name for group in paper.groups):
        check_closed(paper)
    code = list(paper.hooks.get(f"end {name}", []))
    if name == "document":
        is_subfile = sum(group.environment == name for group in paper.groups) > 1
        code = [] if is_subfile else [*paper.hooks.pop("moved", []), *code]
    closing = at._replace(name=r"\end" + name, text="", depth=at.depth + 1)
    if closing.name in paper.meanings and paper.setting("copied") != str(len(paper.groups)):
        code.append(closing)
    paper.push([*code, paper.later(lambda: leave(paper, name, at), at)])


def check_closed(paper: Paper) -> None:
    """Look for an open brace or formula before an environment's closing code ends a statement."""
    group = paper.groups[-1]
    if group.environment is None:
        unbalanced(paper, group.opener, "This { is never closed by }.")
    elif paper.setting("math mode").startswith("$") and "math mode" in group.saved:
        unbalanced(paper, paper.last_dollar, "This $ is never closed.")


def leave(paper: Paper, name: str, at: Token) -> None:
    """Close the groups up to the environment's own."""
    if all(group.environment != name for group in paper.groups):
        if at.by_author:
            inner = next((g for g in reversed(paper.groups) if g.environment), None)
            raise mismatch(paper, inner, name, at)
        return
    while (group := paper.groups[-1]).environment != name:
        if group.environment is None:
            unbalanced(paper, group.opener, "This { is never closed by }.")
        elif group.opener.by_author or paper.setting(f"theorem {group.environment}"):
            raise mismatch(paper, group, name, at)
        paper.close_group()
    paper.close_group()
    if name == "document" and paper.setting("environment"):
        paper.push([at.renamed(r"\endinput")])
    elif name == "document":
        paper.stream.frames.clear()


def mismatch(paper: Paper, group: Group | None, name: str, at: Token) -> Fault:
    """Return the error for an `end` that does not match the innermost environment."""
    if group is None or group.environment == "document":
        return Fault(at, rf"\end{{{name}}} has no \begin.")
    return unended(paper, group, rf"is ended by \end{{{name}}} at {at.place}")


def unended(paper: Paper, group: Group, how: str) -> Fault:
    """Return the error for an open environment, whose own code may have been read past its end."""
    code = f"\\{group.environment}"
    suspect = code * isinstance(paper.meanings.get(code), Macro)
    return Fault(group.opener, rf"\begin{{{group.environment}}} {how}.", suspect)


def check_all_ended(paper: Paper) -> None:
    """Refuse a paper that ends with an environment or a statement still open."""
    for group in reversed(paper.groups):
        if group.environment is None:
            unbalanced(paper, group.opener, "This { is never closed by }.")
        elif group.opener.by_author or paper.open:
            raise unended(paper, group, "is never ended")
    if paper.in_statement():
        raise Fault(
            paper.site._replace(place=paper.open[0].place), "This statement is never ended."
        )
