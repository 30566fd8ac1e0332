"""The report's fixed texts: its marks, the meanings of its words, and its caveats."""

MARKS = {
    "proved": "∎", "supported": "✓", "refuted": "✗", "repaired": "✗", "inconclusive": "?",
    "error": "!", "theorem-stands": "✓", "theorem-repaired": "✓", "theorem-doubtful": "?",
    "theorem-fails": "✗", "theorem-restated": "✗",
    "theorem-changed": "!", "theorem-untested": "·", "given": "·", "slip": "✗", "step": "!",
    "stub": "○", "outdated": "!", "theorem-unchecked": "○", "theorem-waiting": "○",
    "theorem-outdated": "!",
}  # fmt: skip

_WORDS = {
    "Proved": "Shown in symbols, or on every case of a finite domain. The evidence names the "
    "sizes, and nothing follows for others.",
    "Supported": "Attacked and not broken. This is no proof.",
    "Refuted": "A witness violates it in exact arithmetic, or a family needs an unbounded "
    "constant, or a statistical test rejects it.",
    "Inconclusive": "The check could not decide, or a twin survived. An error means that the "
    "check raised an exception.",
    "Stands": "Proved or supported. A theorem stands when every check of it, and of the steps "
    "that it rests on, stands as printed or once repaired. A step that fails does not refute its "
    "theorem.",
    "Changes a statement": "The error changes what a numbered result says, or a theorem's bound. "
    "Failures with one cause are counted once.",
    "Slip": "The printed line is false, and its repair changes no result as the paper uses it.",
    "In the proof": "What fails is a step in the proof of a statement, and not that statement.",
    "Unchecked": "In a theorem's row: the entries under Not checked that name it or one of its "
    "steps, and the steps that this run left out. The other two counts are of our checks, with "
    "each repair in place of what it repairs, and without experiments on rates.",
    "Partly checked": "This run left out a step that the theorem rests on, or a slow rate.",
    "Ours": "A repair, a sharper form or an experiment that the paper does not state.",
    "By construction": "True by the way it is encoded, and so not counted as evidence.",
    "Open constant": "A bound with a hidden constant, as in O(.). It is refuted by a family of "
    "instances along which the constant needed grows without end.",
    "Effort": "How hard each claim was attacked. Quick is a short search and leaves out the slow "
    "rates; standard searches longer and runs every rate; deep searches longest.",
    "Twin": "A nearby wrong version, which the same procedure must refute. It shows that the "
    "check can fail.",
    "Mutant": "A stronger version of a claim, made by machine. One that is neither refuted nor "
    "proved is not tested: the claim's verdict says nothing of the part that it changes.",
    "Tightness": "How close the two sides of an inequality came. At 1 the bound is attained.",
}

_OF_A_DRAFT = {
    "Not yet checked": "The statement has no claim yet. It does not stand, and neither does a "
    "theorem that rests on it.",
    "Out of date": "The statement, or an assumption or definition that it cites, has changed in "
    "the LaTeX since its claim was written. The claim's verdict is withheld.",
    "Context": "An assumption, a definition or a remark. It needs no claim, and holds nothing up.",
}

ON_COUNTS = "The counts are of our checks, and of the gaps that we know."
OUR_ARGUMENT = (
    "That a theorem survives a repair is our argument: the steps are checked one by one, and the "
    "proof as a whole is not."
)
ON_A_GALLERY = (
    "This is not one paper, and these are not our findings: they are other people's published "
    "corrections, checked again. Each entry names its source, and what we add is marked as ours."
)
ON_GRAPHS = (
    "A statement that fails has square corners, and unless it "
    "is a repaired slip, dashes lead from it to all that rests on it. A lemma with a bad step in "
    "its proof keeps its own verdict. A line that others imply is left out."
)
ON_DOTS = "Dots lead from what is not yet checked, or out of date, to all that rests on it."


def meanings(*, of_a_draft: bool) -> dict[str, str]:
    """Return each word of the report with its meaning."""
    return _WORDS | _OF_A_DRAFT if of_a_draft else _WORDS
