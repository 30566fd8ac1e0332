"""The loop that expands macros, carries out the commands that it knows and copies the others."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from verify.manuscript import limits
from verify.manuscript.limits import PastLimit
from verify.manuscript.tex.stream import Stream
from verify.manuscript.tex.tokens import Place, Token, joined, lex, written

M = TypeVar("M", bound="Machine")
Reader = Callable[["Machine", Token], list[Token]]
"""Takes one argument of a macro from the stream."""

TAKES_ONE_TOKEN = re.compile(
    r"\\(wide)?(hat|tilde|bar|check)|\\(vec|dot|sqrt|overline|underline|bm|boldsymbol|math\w+)"
)
NUMBERING = re.compile(
    r"\\(begin|end|@startsection|input|label|ref|numberwithin|@addtoreset|the[a-z]{4,}|c@\w+"
    r"|\w*counter\w*|\w*theorem\w*)"
)


@dataclass(frozen=True)
class Macro:
    """A command that is replaced by its body, after its `readers` have taken its arguments."""

    body: tuple[Token, ...]
    readers: tuple[Reader, ...] = ()
    prefix: tuple[str, ...] = ()
    """The tokens that must follow its name."""
    is_robust: bool = False
    """Whether it stays as it is inside an `edef`."""


@dataclass(frozen=True)
class Primitive:
    """A command that is carried out in Python."""

    run: Callable[[Any, Token], None]
    expands: bool = False
    """Whether it only replaces tokens by others."""
    is_conditional: bool = False


@dataclass(eq=False)
class Counter:
    value: int = 0
    resets: list["Counter"] = field(default_factory=list)


Meaning = Macro | Primitive | Counter | str
"""A string is the name of a character, or of a command that is not known here."""


def size(tokens: Sequence[Token]) -> int:
    """Count tokens, and a long name or space as several."""
    return 1 + len(tokens) + sum([len(token.text) for token in tokens]) // 16


class Commands(dict[str, Primitive], Generic[M]):
    """A table of primitives, and the decorator that adds one under each of several names."""

    def __call__(
        self, names: str, *, expands: bool = False, is_conditional: bool = False
    ) -> Callable[[Callable[[M, Token], None]], Callable[[M, Token], None]]:
        def add(run: Callable[[M, Token], None]) -> Callable[[M, Token], None]:
            primitive = Primitive(run, expands or is_conditional, is_conditional)
            self.update({"\\" + name: primitive for name in names.split()})
            return run

        return add


@dataclass
class Group:
    """An open brace or environment, with the meanings that its end restores."""

    opener: Token
    environment: str | None = None
    owner: str = ""
    """The command whose argument it may be."""
    saved: dict[str, Meaning | None] = field(default_factory=dict)
    on_close: list[Callable[[], None]] = field(default_factory=list)


class Machine:
    """The meanings of the commands, the open groups, the input and the output."""

    def __init__(self, primitives: dict[str, Primitive], left: dict[str, Meaning]) -> None:
        self.meanings: dict[str, Meaning] = {**primitives, **left}
        self.left = left
        """The commands that are left as written, whatever defines them."""
        self.fixed = set(primitives)
        """The commands whose redefinition by a style is ignored."""
        self.stream = Stream()
        self.groups: list[Group] = []
        self.output: list[str] = []
        self.warnings: dict[str, None] = {}
        self.site = Token(" ", "", Place("", 0))
        """The last command that was read in the paper's own text."""
        self.is_global = False
        self.guesses = 0
        """The number of conditionals that could not be decided since the file was last read."""
        self.calls: dict[int, Token] = {}
        """The last macro that was expanded at each depth since then."""
        self.made = self._made_at_once = self._nesting = 0

    def warn(self, place: Place, message: str) -> None:
        self.warnings[f"{place}: {message}"] = None

    def define(self, name: str, meaning: Meaning | None, *, everywhere: bool = False) -> None:
        """Give a command its meaning until the group ends, or take its meaning away."""
        if everywhere or self.is_global:
            for group in self.groups:
                group.saved.pop(name, None)
        elif self.groups:
            self.groups[-1].saved.setdefault(name, self.meanings.get(name))
        self.is_global = False
        self._set(name, meaning)

    def _set(self, name: str, meaning: Meaning | None) -> None:
        if name in self.left:
            return
        if meaning is None:
            self.meanings.pop(name, None)
        else:
            self.meanings[name] = meaning

    def setting(self, name: str) -> str:
        """Return a text that is kept among the meanings, so that a group's end restores it."""
        return value if isinstance(value := self.meanings.get(name), str) else ""

    def open_group(self, opener: Token, environment: str | None = None) -> Group:
        if len(self.groups) >= limits.MAX_GROUPS:
            self.site = self.site if opener.depth else opener
            raise self.past(f"Groups nest deeper than the limit of {limits.MAX_GROUPS}")
        self.groups.append(Group(opener, environment))
        return self.groups[-1]

    def close_group(self) -> None:
        while self.groups[-1].on_close:
            self.groups[-1].on_close.pop()()
        for name, meaning in self.groups.pop().saved.items():
            self._set(name, meaning)

    def past(self, message: str) -> PastLimit:
        """Return the error for a limit that is passed at the current place."""
        return PastLimit(f"{self.site.place}: {message}.")

    def charge(self, count: int) -> None:
        """Count what macros produce against the limits."""
        self.made += count
        self._made_at_once += count
        if self._made_at_once > limits.MAX_TOKENS_AT_ONCE:
            limit = limits.MAX_TOKENS_AT_ONCE
            raise self.past(f"{self.site.name} expands to more than the limit of {limit:,} tokens")
        if self.made > limits.MAX_TOKENS:
            raise self.past(f"Macros expand to more than the limit of {limits.MAX_TOKENS:,} tokens")

    def push(self, tokens: Sequence[Token]) -> None:
        self.charge(size(tokens))
        self.stream.push(tokens)

    def push_text(self, text: str, at: Token) -> None:
        self.push(lex(text, at))

    def later(self, action: Callable[[], None], at: Token) -> Token:
        """Return a token that carries out the action when it is read."""
        self.charge(1)
        name = f"\\then {self.made}"

        def run(machine: Machine, _: Token) -> None:
            action()

        self.meanings[name] = Primitive(run)
        return Token(name, "", at.place, at.depth + 1)

    def run(self) -> None:
        """Read to the end of the stream."""
        while token := self.stream.take(begins_command=True):
            if self.stream.from_file:
                self._made_at_once = self.guesses = 0
                self.calls.clear()
            if token.is_command and not token.depth and token.place.file:
                self.site = token
            self.carry_out(token)

    def carry_out(self, token: Token) -> None:
        """Run, expand or copy one token, by its meaning."""
        meaning = self.meanings.get(token.name)
        if isinstance(meaning, Primitive):
            meaning.run(self, token)
        elif isinstance(meaning, Macro) and self.follows(meaning):
            self.expand(token, meaning)
        elif isinstance(meaning, Counter):
            self.push([token.renamed(r"\@assign"), token])
        else:
            is_alias = isinstance(meaning, str) and meaning != token.name
            self.output.append(str(meaning) if is_alias else token.text)

    def follows(self, macro: Macro) -> bool:
        """Whether to expand a macro. One that only typesets, with LaTeX's internals, is copied."""
        names = [token.name for token in macro.body if token.is_command]
        is_low_level = any("@" in name and name not in self.meanings for name in names)
        if not is_low_level or any(map(NUMBERING.fullmatch, names)):
            return True
        self.charge(len(macro.body) // 8)
        return any(map(self._is_wrapped_numbering, set(names) - self.fixed))

    def _is_wrapped_numbering(self, name: str) -> bool:
        """Whether a command sets a counter or is a theorem, as one kept with `let` often does."""
        meaning = self.meanings.get(name)
        if isinstance(meaning, Macro):
            self.charge(len(meaning.body) // 8)
            return any(token.name.endswith("counter") for token in meaning.body)
        return isinstance(meaning, Primitive) and not meaning.expands

    def expand(self, token: Token, macro: Macro) -> None:
        """Take a macro's arguments, and put its body next in the stream."""
        if token.depth >= limits.MAX_MACRO_DEPTH:
            limit = limits.MAX_MACRO_DEPTH
            raise self.past(f"{token.name} calls macros deeper than the limit of {limit}")
        self.calls[token.depth] = token
        if not all(self.stream.accept(name) for name in macro.prefix):
            self.output.append(token.text)
            return
        tokens = self.substitute(macro, [read(self, token) for read in macro.readers], token)
        is_argument = self.output and TAKES_ONE_TOKEN.fullmatch(self.output[-1].strip())
        if is_argument and len(tokens) > 1 and not macro.readers:
            tokens = [token.renamed("{"), *tokens, token.renamed("}")]
        self.stream.push(tokens)

    def substitute(self, macro: Macro, arguments: list[list[Token]], at: Token) -> list[Token]:
        """Return the macro's body with the arguments in place of #1 to #9."""
        result: list[Token] = []
        body, depth = iter(macro.body), at.depth + 1
        self.charge(size(macro.body))
        for token in body:
            if token.name == "#":
                token = next(body, token)
                if token.name in "123456789"[: len(arguments)]:
                    self.charge(size(argument := arguments[int(token.name) - 1]))
                    result += argument
                    continue
            result.append(Token(token.name, token.text, token.place, depth))
        return result

    def expand_once(self, token: Token) -> bool:
        """Replace a token by its expansion, if it has one."""
        meaning = self.meanings.get(token.name)
        if isinstance(meaning, Macro) and not meaning.is_robust and self.follows(meaning):
            self.expand(token, meaning)
        elif isinstance(meaning, Primitive) and meaning.expands:
            with self.nested():
                meaning.run(self, token)
        else:
            return False
        return True

    def take_expanded(self) -> Token | None:
        """Expand until a token comes that has no expansion, and take it."""
        while (token := self.stream.take()) and self.expand_once(token):
            pass
        return token

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Count a call of the machine from within itself, before Python's own limit is met."""
        if self._nesting >= (limit := limits.MAX_NESTED_ARGUMENTS):
            raise self.past(f"Commands nest deeper than the limit of {limit}")
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1

    @contextmanager
    def aside(self, tokens: Sequence[Token] = ()) -> Iterator[None]:
        """Give the machine other input and an empty output, and then return to its own."""
        outer = self.stream, self.output
        self.stream, self.output = Stream(), []
        try:
            with self.nested():
                self.push(tokens)
                yield
        finally:
            self.stream, self.output = outer

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        """Expand all that can be expanded and carry out nothing, as `edef` does."""
        result: list[Token] = []
        with self.aside(tokens):
            while token := self.take_expanded():
                if token.name in (r"\noexpand", r"\protect", r"\unexpanded"):
                    result += self.stream.argument()
                else:
                    result.append(token)
        return result

    def text_of(self, tokens: Sequence[Token]) -> str:
        """Carry out the tokens, and return their output."""
        with self.aside(tokens):
            self.run()
            return joined(self.output).strip()

    def name_argument(self) -> str:
        """Take an argument that names something, such as a file or a label, and expand it."""
        return " ".join(written(self.expanded(self.stream.argument())).split())

    def in_math(self) -> bool:
        return bool(self.setting("math mode"))
