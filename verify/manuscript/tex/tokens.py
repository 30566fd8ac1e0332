"""Tokens, and the file that they are taken from one at a time."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker
from pylatexenc.macrospec import LatexContextDb

from instances.errors import InvalidInput

PLAIN = re.compile(r"[^\\%{}$]+")
SPACE = re.compile(r"\s+")
AT_NAME = re.compile(r"(\\[A-Za-z]*@[A-Za-z@]*)[ \t]*(?:\n[ \t]*+(?!\n))?")
WORD_AT_END = re.compile(r"\\[A-Za-z@]+\Z")


class Place(NamedTuple):
    file: str
    line: int
    in_style: bool = False
    """In a class or a package, whose low-level code is followed only as far as it can be."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Token(NamedTuple):
    name: str
    """A command with its backslash, or a character: " " for space, a newline for a blank line."""
    text: str
    """As written, with the space that follows a command."""
    place: Place
    depth: int = 0
    """The number of macros through which it came."""

    @property
    def is_command(self) -> bool:
        return self.name[0] == "\\"

    @property
    def by_author(self) -> bool:
        """Whether it stands in the paper's own text, so that a fault in it is not the reader's."""
        return not self.depth and not self.place.in_style

    def renamed(self, name: str) -> "Token":
        return Token(name, name, self.place, self.depth)


class Fault(InvalidInput):
    """LaTeX that cannot be read. `suspect` names a command that may have been misread."""

    def __init__(self, at: Token, message: str, suspect: str = "") -> None:
        super().__init__(f"{at.place}: {message}")
        self.at, self.suspect = at, suspect


def joined(pieces: Iterable[str]) -> str:
    """Join pieces of LaTeX, with a space wherever a command would run into a letter."""
    result: list[str] = []
    for piece in filter(None, pieces):
        if result and piece[0].isalpha() and WORD_AT_END.match(result[-1]):
            result.append(" ")
        result.append(piece)
    return "".join(result)


def written(tokens: Iterable[Token]) -> str:
    return joined(token.text for token in tokens)


class Source:
    """A file, lexed on demand, since a command may make what follows it verbatim."""

    def __init__(self, text: str, file: str, *, in_style: bool = False) -> None:
        self.text, self.file, self.in_style = text + "\n", file, in_style
        self.position, self.end = 0, len(self.text)
        self._breaks = [match.start() for match in re.finditer("\n", self.text)]
        self._walker = LatexWalker(self.text, latex_context=LatexContextDb())
        self._state = self._walker.make_parsing_state()

    def take(self, *, whole_text: bool = False) -> Token | None:
        """Return the next token past any comments, or with `whole_text` a run of plain text."""
        text = self.text
        while (start := self.position) < self.end:
            place = Place(self.file, bisect_left(self._breaks, start) + 1, self.in_style)
            first = text[start]
            if first not in "\\%":
                run = (PLAIN if whole_text else SPACE).match(text, start)
                self.position = run.end() if run else start + 1
                piece = text[start : self.position]
                if first.isspace():
                    first = "\n" if piece.count("\n") > 1 else " "
                return Token(first, piece, place)
            # The library takes no @ for a letter, and outside a style no name is followed by one.
            if internal := AT_NAME.match(text, start):
                self.position = internal.end()
                return Token(internal[1], text[start : self.position], place)
            found = self._walker.get_token(start, environments=False, parsing_state=self._state)
            self.position = start + found.len
            if found.tok != "comment":
                name = "\\" + found.arg if found.tok == "macro" else found.arg
                return Token(name, text[start : self.position], place)
        return None

    def verbatim(self, pattern: str) -> str | None:
        """Take the text that a pattern matches here, without lexing it."""
        if match := re.compile(pattern, re.DOTALL).match(self.text, self.position, self.end):
            self.position = match.end()
        return match[0] if match else None


def lex(text: str, at: Token) -> list[Token]:
    """Return the tokens of a text that the command `at` produces."""
    return [
        Token(token.name, token.text, at.place, at.depth + 1)
        for token in iter(Source(text + "%", "").take, None)
    ]


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """Split at a character outside braces. Each part loses its outer space and braces."""
    parts: list[list[Token]] = [[]]
    level = 0
    for token in tokens:
        level += (token.name == "{") - (token.name == "}")
        if token.name == separator and not level:
            parts.append([])
        else:
            parts[-1].append(token)
    return [unbraced(trimmed(part)) for part in parts]


def trimmed(tokens: list[Token]) -> list[Token]:
    solid = [index for index, token in enumerate(tokens) if not token.name.isspace()]
    return tokens[solid[0] : solid[-1] + 1] if solid else []


def unbraced(tokens: list[Token]) -> list[Token]:
    """Remove braces that enclose all of the tokens."""
    level = 0
    for index, token in enumerate(tokens):
        level += (token.name == "{") - (token.name == "}")
        if level <= 0:
            return tokens[1:-1] if index and index == len(tokens) - 1 else tokens
    return tokens


def key_values(tokens: list[Token] | None) -> dict[str, list[Token]]:
    """Read `key=value, key`. A key without a value has no tokens."""
    pairs = [split(part, "=") for part in split(tokens or [], ",")]
    return {written(key).strip(): values[0] if values else [] for key, *values in pairs if key}
