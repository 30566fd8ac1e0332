"""A draft's statements: finding one by name, and withholding a verdict once it has changed."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from verify.claims.results import Numbered, Reason, Result, Revision, Verdict

_TOKEN = re.compile(r"\\[A-Za-z]+|\\\S|[^\s~]")
_WORD = re.compile(r"\\[A-Za-z]+\s*|\\\S\s*|\w+\s*|\S\s*")
_AROUND = 6
"""How many words and symbols are quoted on each side of a change."""
_MOST_QUOTED = 3
_IN_FULL = {
    "alg": "algorithm", "app": "appendix", "ass": "assumption", "conj": "conjecture",
    "cor": "corollary", "def": "definition", "defn": "definition", "eq": "equation",
    "eqn": "equation", "lem": "lemma", "prop": "proposition", "rem": "remark", "thm": "theorem",
}  # fmt: skip


def tokens(latex: str) -> tuple[str, ...]:
    """Return what counts in a text: each macro and character, and no spacing."""
    return tuple(_TOKEN.findall(latex))


def in_full(name: str) -> str:
    """Spell a name without its case, punctuation or abbreviations: `Thm. 3` is `theorem 3`."""
    words = re.findall(r"\d+(?:\.\d+)*|[^\W\d_]+", name.lower())
    return " ".join(_IN_FULL.get(word, word) for word in words)


def named(text: str, statements: Sequence[Numbered]) -> Numbered | None:
    """Return the one statement with this id or label, or printed as "Lemma 3.2" or "lem-3.2"."""

    def spelt(name: str) -> str:
        return re.sub(r"[\s~-]+", "", name.lower())

    def loosely(x: Numbered) -> set[str]:
        return {in_full(name) for name in (x.heading, x.label, x.id.rpartition("/")[2]) if name}

    present = [x for x in statements if not x.removed]
    for found in (
        [x for x in statements if text in (x.id, x.id.rpartition("/")[2])],
        [x for x in present if text == x.label],
        [x for x in present if spelt(text) == spelt(x.heading)],
        [x for x in present if text.lower() == (x.number or "").lower() != ""],
        [x for x in present if in_full(text) in loosely(x)],
    ):
        if len(found) == 1:
            return found[0]
    return None


def excerpts(revision: Revision) -> Iterator[tuple[str, str]]:
    """Yield each place at which a text has changed, as it was and as it is."""
    before, after = (_WORD.findall(" ".join(x.split())) for x in (revision.before, revision.after))
    matcher = SequenceMatcher(None, [x.strip() for x in before], [x.strip() for x in after])
    for group in matcher.get_grouped_opcodes(_AROUND):
        was, now = before[group[0][1] : group[-1][2]], after[group[0][3] : group[-1][4]]
        if tokens("".join(was)) != tokens("".join(now)):
            yield "".join(was).strip(), "".join(now).strip()


def as_of_now(result: Result, statement: Numbered | None) -> Result:
    """Return a claim's result, or withhold its verdict if the paper no longer says what it did.

    That goes for a refutation too, since the change may be the repair.
    """
    if statement is None or not statement.is_revised:
        return result
    sentences = ["Its statement is no longer in the paper."] * statement.removed
    for revision in statement.revisions:
        places = [f"“{was}” is now “{now}”" for was, now in excerpts(revision)]
        more = ", and more" * (len(places) > _MOST_QUOTED)
        sentences.append(f"In {revision.of}, {'; '.join(places[:_MOST_QUOTED])}{more}.")
    sentences.append(f"The claim as it is encoded came out {result.verdict}, which does not count.")
    return Result(
        id=result.id,
        kind=result.kind,
        verdict=Verdict.INCONCLUSIVE,
        reason=Reason.OUT_OF_DATE,
        evidence=" ".join(["Out of date.", *sentences, statement.remedy or ""]).strip(),
        seconds=result.seconds,
    )
