"""The tokens still to be read, and the ways in which a command takes its arguments from them."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from verify.manuscript.tex.tokens import Fault, Source, Token, unbraced, written


@dataclass(eq=False)
class Recording:
    """The tokens read since some point, without those that macros made of them."""

    floor: int
    """The frames above this many were pushed since then."""
    tokens: list[Token] = field(default_factory=list)
    mark: int = 0
    """Where the command that is being carried out begins."""
    is_direct: bool = False
    """Whether that command was itself recorded, and did not come out of a macro."""

    def forget_command(self) -> None:
        if self.is_direct:
            del self.tokens[self.mark :]


class Stream:
    """A stack of open files and of macros' replacements, each of which is stored in reverse."""

    def __init__(self) -> None:
        self.frames: list[Source | list[Token]] = []
        self.recordings: list[Recording] = []
        self.from_file = False
        """Whether the last token was taken from a file."""

    def push(self, tokens: Sequence[Token]) -> None:
        while self.frames and self.frames[-1] == []:
            self._pop()
        self.frames.append(list(reversed(tokens)))

    def open(self, source: Source) -> None:
        """Read a file next. In a recording, its text takes the place of the command."""
        self.frames.append(source)
        for recording in self.recordings:
            if recording.is_direct:
                recording.forget_command()
                recording.floor = len(self.frames)

    def _pop(self) -> None:
        self.frames.pop()
        for recording in self.recordings:
            recording.floor = min(recording.floor, len(self.frames))

    def take(self, *, begins_command: bool = False) -> Token | None:
        while self.frames:
            frame = self.frames[-1]
            if isinstance(frame, list):
                token = frame.pop() if frame else None
            else:
                token = frame.take(whole_text=begins_command)
            if token is None:
                self._pop()
                continue
            self.from_file = not isinstance(frame, list)
            for recording in self.recordings:
                is_recorded = len(self.frames) <= recording.floor
                if begins_command:
                    recording.is_direct = is_recorded
                    recording.mark = len(recording.tokens) if is_recorded else recording.mark
                if is_recorded:
                    recording.tokens.append(token)
            return token
        return None

    def peek(self) -> str:
        """Return the name of the next token, or "" at the end."""
        for frame in reversed(self.frames):
            if isinstance(frame, Source):
                position, token = frame.position, frame.take()
                frame.position = position
                if token:
                    return token.name
            elif frame:
                return frame[-1].name
        return ""

    def peek_past_space(self) -> str:
        while (name := self.peek()) == " ":
            self.take()
        return name

    def accept(self, name: str) -> bool:
        """Take the next token past any space, if it has this name."""
        return self.peek_past_space() == name and self.take() is not None

    def file(self) -> Source | None:
        """Return the file from which the next token comes, unless that comes from a macro."""
        frame = next((frame for frame in reversed(self.frames) if frame != []), None)
        return frame if isinstance(frame, Source) else None

    def ends_in_macro(self, environment: str) -> bool:
        """Say whether the rest of the macro that is being read holds the environment's end."""
        frame = next((frame for frame in reversed(self.frames) if frame != []), None)
        end = rf"\end{{{environment}}}"
        return isinstance(frame, list) and any(
            written(reversed(frame[max(0, index - len(end)) : index + 1])).startswith(end)
            for index in reversed(range(len(frame)))
            if frame[index].name == r"\end"
        )

    def excerpt(self, pattern: str) -> Source | None:
        """Take what a pattern matches in a file, as a file that can be read later."""
        if (file := self.file()) is None:
            return None
        part = copy.copy(file)
        if file.verbatim(pattern) is None:
            return None
        part.end = file.position
        return part

    def verbatim(self, pattern: str, at: Token) -> str | None:
        """Take what a pattern matches, unlexed. There is none inside a macro's argument."""
        text = file.verbatim(pattern) if (file := self.file()) else None
        for recording in self.recordings if text else ():
            recording.tokens.append(at._replace(text=text or ""))
        return text

    def argument(self) -> list[Token]:
        """Take one token, or what a pair of braces encloses."""
        if self.peek_past_space() == "}" or (token := self.take()) is None:
            return []
        return self._until(["}"], token, "This {") if token.name == "{" else [token]

    def word(self) -> str:
        return written(self.argument()).strip()

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        if self.peek_past_space() != opening or (token := self.take()) is None:
            return None
        return unbraced(self._until([closing], token, f"This {opening}"))

    def until(self, delimiter: Sequence[str], at: Token) -> list[Token]:
        """Take the tokens before a delimiter that stands outside braces, and drop the delimiter."""
        return self._until(list(delimiter), at, f"The argument of {at.name}")

    def _until(self, delimiter: list[str], at: Token, what: str) -> list[Token]:
        tokens: list[Token] = []
        level, length = 0, len(delimiter)
        while token := self.take():
            tokens.append(token)
            if not level and token.name == "\n" and delimiter == [r"\par"]:
                return tokens[:-1]
            is_last = not level and token.name == delimiter[-1]
            if is_last and [each.name for each in tokens[-length:]] == delimiter:
                return tokens[:-length]
            level += (token.name == "{") - (token.name == "}")
            if level < 0:
                break
        raise Fault(at, f"{what} is never closed by {''.join(delimiter)}.", at.name * at.is_command)

    def body(self, environment: str, at: Token) -> list[Token]:
        """Take the tokens before the environment's end, which is left to be read."""
        tokens: list[Token] = []
        level = 1
        while token := self.take():
            if token.name not in (r"\begin", r"\end") or self.peek_past_space() != "{":
                tokens.append(token)
                continue
            name = self.argument()
            command = [token, token.renamed("{"), *name, token.renamed("}")]
            if written(name) == environment:
                level += 1 if token.name == r"\begin" else -1
            if not level:
                self.push(command)
                return tokens
            tokens += command
        raise Fault(at, rf"\begin{{{environment}}} is never ended.")

    def skip_body(self, environment: str, at: Token) -> str:
        """Take the text before the environment's end, in which braces and % mean nothing."""
        text = self.verbatim(rf".*?(?=\\end\s*\{{{re.escape(environment)}\}})", at)
        return written(self.body(environment, at)) if text is None else text
