"""The commands that define macros and environments, and those that steer expansion."""

import re
from dataclasses import replace

from verify.manuscript.tex.machine import Commands, Machine, Macro, Meaning, Primitive, Reader
from verify.manuscript.tex.tokens import Fault, Token, key_values, lex, split, unbraced, written

COMMANDS = Commands[Machine]()
NO_VALUE = r"\NoValue"
KEEPS_A_MEANING = re.compile(r"\\let\s*(\\[A-Za-z@]+|\\csname[^\n]*\\endcsname)[\s=]*\Z")


def assign(machine: Machine, name: str, meaning: Meaning | None, at: Token) -> None:
    """Define a command, unless low-level code redefines one whose effect on numbers is built in."""
    is_unfollowed = at.place.in_style or (
        isinstance(meaning, Macro) and not machine.follows(meaning)
    )
    if name.startswith("\\") and not (name in machine.fixed and is_unfollowed):
        machine.define(name, meaning)
    machine.is_global = False


def is_defined(machine: Machine, name: str) -> bool:
    name = r"\c@chapter" if name == r"\chapter" else name
    return machine.meanings.get(name) not in (None, COMMANDS[r"\relax"])


def required(machine: Machine, at: Token) -> list[Token]:
    return machine.stream.argument()


def optional(default: list[Token], opening: str = "[", closing: str = "]") -> Reader:
    """Return the reader of an optional argument."""

    def read(machine: Machine, at: Token) -> list[Token]:
        if machine.stream.peek_past_space() != opening:
            return [token._replace(depth=at.depth + 1) for token in default]
        if opening == "{":
            return machine.stream.argument()
        return machine.stream.optional(opening, closing) or []

    return read


def delimited(delimiter: list[str]) -> Reader:
    """Return the reader of an argument that runs up to these tokens."""
    return lambda machine, at: unbraced(machine.stream.until(delimiter, at))


def flag(name: str) -> Reader:
    """Return the reader of an optional token, such as a star."""
    return lambda machine, at: [
        at.renamed(r"\BooleanTrue" if machine.stream.accept(name) else r"\BooleanFalse")
    ]


def command_argument(machine: Machine) -> str:
    """Take an argument that is a command, after any star, and return its name."""
    machine.stream.accept("*")
    return next((token.name for token in machine.stream.argument() if token.name != " "), "")


@COMMANDS("relax protect long outer protected noexpand makeatletter makeatother ignorespaces")
def _nothing(machine: Machine, at: Token) -> None:
    pass


@COMMANDS("global")
def _global(machine: Machine, at: Token) -> None:
    following = machine.stream.peek()
    machine.is_global = bool(re.fullmatch(r"\\(.?def|let|long|expandafter|@namedef)", following))


@COMMANDS("def gdef edef xdef protected@edef protected@xdef")
def _def(machine: Machine, at: Token) -> None:
    stream = machine.stream
    name = command_argument(machine)
    parts: list[list[str]] = [[]]
    while stream.peek() not in ("{", "}", "") and (token := stream.take()):
        if token.name != "#":
            parts[-1].append(token.name)
        elif stream.peek().isdigit():
            stream.take()
            parts.append([])
    is_global = machine.is_global or at.name[-4] in "gx"
    body = stream.argument()
    body = machine.expanded(body) if at.name[-4] in "ex" else body
    readers = tuple(delimited(part) if part else required for part in parts[1:])
    prefix = tuple(name for name in parts[0] if name != " ")
    machine.is_global = is_global
    assign(machine, name, Macro(tuple(body), readers, prefix), at)


@COMMANDS("let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy")
def _let(machine: Machine, at: Token) -> None:
    name = command_argument(machine)
    machine.stream.accept("=")
    if at.name == r"\let":
        other = machine.stream.peek_past_space()
        machine.stream.take()
    else:
        other = command_argument(machine)
    is_undefined = "undefined" in other.lower()
    assign(machine, name, None if is_undefined else machine.meanings.get(other, other), at)


def argument_count(machine: Machine, at: Token) -> int:
    count = written(machine.stream.optional() or []).strip() or "0"
    if not re.fullmatch("[0-9]", count):
        raise Fault(at, f"{at.name} needs 0 to 9 arguments, not {count[:20]}.")
    return int(count)


def latex_signature(machine: Machine, at: Token) -> Macro:
    """Read `[count][default]`, as a macro that has no body yet."""
    readers: list[Reader] = [required] * argument_count(machine, at)
    if (default := machine.stream.optional()) is not None:
        readers[:1] = [optional(default)]
    return Macro((), tuple(readers), is_robust=default is not None)


def xparse_signature(machine: Machine, at: Token) -> Macro:
    """Read a specification such as `s O{x} m`, as a macro that has no body yet."""
    readers: list[Reader] = []
    absent = [at.renamed(NO_VALUE)]
    with machine.aside(machine.stream.argument()):
        stream = machine.stream
        while stream.peek_past_space():
            letter = stream.word()
            if letter in ("m", "v"):
                readers.append(required)
            elif letter in ("s", "t"):
                readers.append(flag("*" if letter == "s" else stream.word()))
            elif letter in ("o", "O", "g", "G", "d", "D", "r", "R"):
                pair = {"o": "[]", "g": "{}"}.get(letter.lower()) or (stream.word(), stream.word())
                default = stream.argument() if letter.isupper() else absent
                readers.append(optional(default, pair[0], pair[1]))
            elif letter in ("e", "E"):
                marks = [token.name for token in stream.argument() if token.name != " "]
                readers += [embellishment(mark, absent) for mark in marks]
            elif letter == "b":
                readers.append(environment_body)
    return Macro((), tuple(readers), is_robust=True)


def embellishment(mark: str, absent: list[Token]) -> Reader:
    return lambda machine, at: machine.stream.argument() if machine.stream.accept(mark) else absent


def environment_body(machine: Machine, at: Token) -> list[Token]:
    return machine.stream.body(machine.setting("environment"), at)


def xargs_signature(machine: Machine, at: Token) -> Macro:
    """Read `[count][1=default, 3=default]`, as a macro that has no body yet."""
    count = argument_count(machine, at)
    defaults = key_values(machine.stream.optional())
    readers = (optional(defaults[n]) if n in defaults else required for n in "123456789"[:count])
    return Macro((), tuple(readers), is_robust=True)


def signature(machine: Machine, at: Token) -> Macro:
    """Read a definition's arguments, in the syntax that the defining command's name implies."""
    if at.name.endswith("x"):
        return xargs_signature(machine, at)
    return (xparse_signature if "Document" in at.name else latex_signature)(machine, at)


@COMMANDS("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd")
@COMMANDS("NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand")
@COMMANDS("NewExpandableDocumentCommand newcommandx renewcommandx providecommandx")
def _newcommand(machine: Machine, at: Token) -> None:
    name = command_argument(machine)
    macro = replace(signature(machine, at), body=tuple(machine.stream.argument()))
    if not (at.name.lower().startswith(r"\provide") and is_defined(machine, name)):
        assign(machine, name, macro, at)


@COMMANDS("newenvironment renewenvironment provideenvironment NewDocumentEnvironment")
@COMMANDS("RenewDocumentEnvironment DeclareDocumentEnvironment")
def _newenvironment(machine: Machine, at: Token) -> None:
    machine.stream.accept("*")
    name = machine.name_argument()
    macro = signature(machine, at)
    opening, closing = machine.stream.argument(), machine.stream.argument()
    if "Document" in at.name:  # Its closing code sees the arguments too.
        opening = [*lex(rf"\def\@closing{{{written(closing)}}}", at), *opening]
        closing = [at.renamed(r"\@closing")]
    if not (at.name.startswith(r"\provide") and is_defined(machine, "\\" + name)):
        assign(machine, "\\" + name, replace(macro, body=tuple(opening)), at)
        assign(machine, r"\end" + name, Macro(tuple(closing)), at)


@COMMANDS("NewEnviron RenewEnviron")
def _new_environ(machine: Machine, at: Token) -> None:
    name = machine.name_argument()
    macro = latex_signature(machine, at)
    body = lex(f"#{len(macro.readers) + 1}", at)
    code: list[Token] = []
    for token in machine.stream.argument():
        if token.name != r"\BODY":
            code.append(token)
        elif KEEPS_A_MEANING.search(written(code[-100:])):
            code = [*lex(r"\def\BODY{", at), *body, *lex("}", at), *code, token]
        else:  # Put in place, the text is recorded as a statement's own.
            code += body
    assign(machine, "\\" + name, Macro(tuple(code), (*macro.readers, environment_body)), at)
    assign(machine, r"\end" + name, Macro(()), at)


@COMMANDS("DeclareMathOperator")
def _math_operator(machine: Machine, at: Token) -> None:
    star = "*" * machine.stream.accept("*")
    name = command_argument(machine)
    body = lex(rf"\operatorname{star}{{{machine.stream.word()}}}", at)
    assign(machine, name, Macro(tuple(body)), at)


@COMMANDS("DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP")
def _paired_delimiter(machine: Machine, at: Token) -> None:
    """The star and the size are dropped, and the delimiters always grow."""
    name, word = command_argument(machine), machine.stream.word
    has_body, has_ends = "X" in at.name, at.name.endswith("PP")
    readers = latex_signature(machine, at).readers if has_body else (required,)
    before, left, right = word() if has_ends else "", word() or ".", word() or "."
    after, inside = word() if has_ends else "", word() if has_body else "#1"
    inside = re.sub(r"#([1-7])", lambda match: f"#{int(match[1]) + 2}", inside)
    body = lex(rf"{before}\left{left} {inside} \right{right}{after}", at)
    assign(machine, name, Macro(tuple(body), (flag("*"), optional([]), *readers), (), True), at)


@COMMANDS("g@addto@macro appto gappto apptocmd preto gpreto pretocmd")
def _add_to_macro(machine: Machine, at: Token) -> None:
    name, added = command_argument(machine), machine.stream.argument()
    macro = machine.meanings.get(name)
    if isinstance(macro, Primitive) and name.startswith(r"\end"):
        machine.define(f"{name} itself", macro, everywhere=True)
        macro = Macro((at.renamed(f"{name} itself"),))
    if isinstance(macro, Macro):
        body = (*added, *macro.body) if "pre" in at.name else (*macro.body, *added)
        machine.charge(len(body))
        machine.define(name, replace(macro, body=body), everywhere=at.name.startswith(r"\g"))


@COMMANDS("csname", expands=True)
def _csname(machine: Machine, at: Token) -> None:
    name = "\\"
    while (token := machine.take_expanded()) and token.name != r"\endcsname":
        name += token.name
    if token is None:
        raise Fault(at, r"\csname is never closed by \endcsname.")
    machine.push([at.renamed(name)])


@COMMANDS("expandafter", expands=True)
def _expandafter(machine: Machine, at: Token) -> None:
    first, second = machine.stream.take(), machine.stream.take()
    if second and not machine.expand_once(second):
        machine.push([second])
    machine.push([first] if first else [])


@COMMANDS("string detokenize", expands=True)
def _string(machine: Machine, at: Token) -> None:
    taken = machine.stream.argument() if at.name == r"\detokenize" else [machine.stream.take()]
    text = "".join(token.name for token in taken if token)
    machine.push([at.renamed(character) for character in text])


@COMMANDS("@for @tfor foreach forcsvlist")
def _loop(machine: Machine, at: Token) -> None:
    """Authors define whole alphabets of symbols in these loops."""
    stream = machine.stream
    after: list[Token] = []
    if at.name == r"\forcsvlist":
        before = stream.argument()
        items = split(stream.argument(), ",")
    else:
        head = stream.until(["i", "n"] if at.name == r"\foreach" else [":", "="], at)
        before = [at.renamed(r"\def"), *head[:1]]
        listed = stream.argument() if at.name == r"\foreach" else stream.until([r"\do"], at)
        after = stream.argument()
        if at.name == r"\@tfor":
            items = [[token] for token in listed if token.name not in "{ }"]
        elif letters := re.fullmatch(r"(\w),\s*\.\.\.,\s*(\w)", written(listed), re.ASCII):
            items = [[at.renamed(chr(c))] for c in range(ord(letters[1]), ord(letters[2]) + 1)]
        else:
            items = split(machine.expanded(listed), ",")
    for item in filter(None, reversed(items)):
        machine.push([*before, at.renamed("{"), *item, at.renamed("}"), *after])
