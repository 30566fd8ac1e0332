"""Finding a folder's statements again in a paper that has been edited since."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path

from verify.claims.drafts import tokens
from verify.claims.results import Numbered, Revision
from verify.drafts.ledger import Entry
from verify.manuscript import Manuscript, Statement

_ALIKE = 0.7
"""The share of its tokens that an edited statement without a label must keep to be recognised."""
_BLANK = " \t\r\n~"
_REFERENCE = re.compile(r"\\[A-Za-z]*ref\*?\s*\{[^{}]*\}")
_PART = re.compile(rf"(?:{_REFERENCE.pattern}|\\[A-Za-z]+|\w+(?:\.\w+)*|\S)[{_BLANK}]*")
_NUMBERS = re.compile(r"[\w\s~.,()'-]+")
"""What references print, as in "Lemma~3.2 and (4)"."""
_MOST_PAIRS = 10**7
_PREFIXES = (
    "as", "asm", "ass", "assum", "cor", "def", "defn", "lem", "lm", "prop", "rem", "rmk", "th",
    "theo", "thm",
)  # fmt: skip
_LONGEST_KEY = 48
_WORDS_IN_A_KEY = 5


def followed(entries: Sequence[Entry], manuscript: Manuscript, folder: Path) -> list[Entry]:
    """Return an entry for each statement of the paper as it stands, and then the removed ones.

    A statement that is recognised keeps its key, and the wordings that it was encoded from.
    """
    statements = {
        place: statement
        for place, statement in enumerate(manuscript.statements)
        if statement.number or statement.label or statement.kind == "result"
    }
    known = _recognised(entries, statements)
    taken = {entry.key for entry in entries} | {path.stem.lower() for path in folder.glob("*")}
    keys = {}
    for place, statement in statements.items():
        keys[place] = known[place].key if place in known else _key_for(statement, taken)
        taken.add(keys[place])
    found = []
    for place, statement in statements.items():
        uses = [keys[used] for used in statement.uses if used in keys and used != place]
        entry = Entry(
            statement=_numbered(statement, keys[place], uses), wording=_wording(statement)
        )
        if place in known:
            entry.encoded, entry.stub = known[place].encoded, known[place].stub
        found.append(entry)
    return found + [_removed(entry) for entry in entries if entry.key not in keys.values()]


@lru_cache(maxsize=4096)
def _wording(statement: Statement) -> str:
    """Return a statement's expanded text, with each reference in place of the number it prints.

    A number that cannot be told for a reference stays, so that a doubt counts as a change.
    """
    written, printed = _PART.findall(statement.latex), _PART.findall(statement.expanded)
    if not _REFERENCE.search(statement.latex) or len(written) * len(printed) > _MOST_PAIRS:
        return statement.expanded
    left, right = ([part.rstrip(_BLANK) for part in parts] for parts in (written, printed))
    pieces = []
    for _, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        source, text = "".join(written[a:b]), "".join(printed[c:d])
        only_refers = _REFERENCE.search(source) and not _REFERENCE.sub("", source).strip(_BLANK)
        pieces.append(source if only_refers and _NUMBERS.fullmatch(text) else text)
    return "".join(pieces)


def _numbered(statement: Statement, key: str, uses: list[str]) -> Numbered:
    read = {name: x for name, x in vars(statement).items() if name in Numbered.model_fields}
    return Numbered.model_validate(read | {"id": key, "uses": uses})


def _removed(entry: Entry) -> Entry:
    gone = entry.statement.model_copy(update={"removed": True, "uses": []})
    return entry.model_copy(update={"statement": gone})


def _recognised(entries: Sequence[Entry], statements: dict[int, Statement]) -> dict[int, Entry]:
    """Pair statements with entries: by label, then by their text, and last by a similar text."""
    old = {entry.key: (entry.statement.label, tokens(entry.wording)) for entry in entries}
    new = {place: (x.label, tokens(_wording(x))) for place, x in statements.items()}
    by_key, known = {entry.key: entry for entry in entries}, dict[int, Entry]()

    def pair(place: int, key: str) -> None:
        known[place] = by_key[key]
        del old[key], new[place]

    marks: list[Callable[[str | None, tuple[str, ...]], Hashable]] = [
        lambda label, text: (label, text),
        lambda label, text: label,
        lambda label, text: text,
    ]
    for mark in marks:
        waiting: dict[Hashable, list[str]] = {}
        for key, seen in old.items():
            waiting.setdefault(mark(*seen), []).append(key)
        for place, seen in list(new.items()):
            if mark(*seen) and waiting.get(mark(*seen)):
                pair(place, waiting[mark(*seen)].pop(0))
    likenesses = [
        (_likeness(old[key][1], new[place][1]), place, key)
        for key, place in itertools.product(old, new)
        if None in (old[key][0], new[place][0])
        and by_key[key].statement.kind == statements[place].kind
    ]
    for likeness, place, key in sorted(likenesses, key=lambda found: -found[0]):
        if likeness >= _ALIKE and place in new and key in old:
            pair(place, key)
    return known


def _likeness(before: Sequence[str], after: Sequence[str]) -> float:
    matcher = SequenceMatcher(None, before, after)
    return matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.findall(r"[a-z0-9]+", plain.lower().replace("'", ""))


def _key_for(statement: Statement, taken: Collection[str]) -> str:
    """Name a statement for good: `lem:gap` is `lemma_gap`, whatever its number becomes."""
    name = "_".join(_words(statement.name)[:2])[:20]
    if not name[:1].isalpha() or name.startswith("test"):  # a loader passes over test_*.py
        name = "statement"
    words = _words(statement.label or "")
    # `lem:1` keeps its prefix, since `lemma_1` need not be Lemma 1.
    rest = [word for word in words if word not in (*_PREFIXES, name)]
    if rest and rest[0][:2].isalpha() and len(rest[0]) > 1:
        words = rest
    elif words and words[0][0].isdigit():
        words = ["label", *words]
    if not words:
        prose = re.sub(r"\$[^$]*\$|\\[A-Za-z]+|\d", " ", statement.title or statement.expanded)
        words = _words(prose)[:_WORDS_IN_A_KEY] or ["unlabelled"]
    stem = "_".join([name, *words])[:_LONGEST_KEY].rstrip("_")
    keys = itertools.chain([stem], (f"{stem}_{count}" for count in itertools.count(2)))
    return next(key for key in keys if key not in taken and not key.endswith("_test"))


def wordings_behind(entry: Entry, entries: Sequence[Entry]) -> dict[str, str]:
    """Return what a claim encodes: its statement, and the assumptions and definitions it cites."""
    cited = (x for x in entries if x.key in entry.statement.uses)
    premises = (x for x in cited if x.statement.kind in ("assumption", "definition"))
    return {x.key: x.wording for x in (entry, *premises)}


def revisions(entry: Entry, entries: Sequence[Entry]) -> list[Revision]:
    """List how the texts that a statement's file was written for have changed since."""
    headings = {x.key: x.statement.heading for x in entries}
    return [
        Revision(of=headings[key], before=before, after=now)
        for key, now in wordings_behind(entry, entries).items()
        if tokens(before := entry.encoded.get(key, now)) != tokens(now)
    ]
