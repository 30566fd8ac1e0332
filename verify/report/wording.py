"""The sentences that every form of the report shares."""

import shlex

from verify.claims.evidence import states_its_cases
from verify.claims.results import Counterexample, Growth, Reason, Result, Run, Verdict
from verify.claims.theorems import Proofs, Theorem, fails, leading, refutes
from verify.report.outline import Section, counted, is_by_construction, label, listed, verdict_of
from verify.report.ranking import Cause, Coverage, Ranking, ranked
from verify.report.witness import as_sentence

MARKS = {
    "proved": "∎", "supported": "✓", "refuted": "✗", "repaired": "✗", "inconclusive": "?",
    "error": "!", "theorem-stands": "✓", "theorem-repaired": "✓", "theorem-doubtful": "?",
    "theorem-fails": "✗", "theorem-restated": "✗", "theorem-absent": "·",
    "theorem-changed": "!", "theorem-untested": "·", "given": "·", "slip": "✗", "step": "!",
    "stub": "○", "outdated": "!", "theorem-unchecked": "○", "theorem-waiting": "○",
    "theorem-outdated": "!",
}  # fmt: skip

GLOSSARY = {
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

OF_A_DRAFT = {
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
    "Each box rests on those below it. A statement that fails has square corners, and unless it "
    "is a repaired slip, dashes lead from it to all that rests on it. A lemma with a bad step in "
    "its proof keeps its own verdict. A line that others imply is left out."
)
ON_DOTS = "Dots lead from what is not yet checked, or out of date, to all that rests on it."

_MOST_NAMED = 4
_STANDING_LIMITS = {
    "rate": "This judges one experiment, on fixed instances and with the stated parameters. It "
    "does not prove the theorem, and cannot see logarithmic factors.",
    "open constant": "The constant was measured in the domain and along the families tried, and "
    "could grow elsewhere.",
    "minimax": "The game's value is certified at the sizes tried, and at no others.",
}


def scope(result: Result) -> str:
    """What a proof covers; empty for any other verdict. Older results say it in their evidence."""
    if result.verdict is not Verdict.PROVED:
        return ""
    return result.scope or result.evidence.split(". ")[0].removesuffix(".")


def scoped_verdict(result: Result) -> str:
    """The verdict, with what a proof covers or with the news that a prover crashed."""
    if is_by_construction(result):
        return f"{result.verdict} by construction"
    if result.in_proof and fails(result):
        return "a step of the proof is refuted"
    if result.reason is Reason.PROVER_CRASHED:
        return f"{result.verdict} (a prover crashed)"
    return f"{result.verdict} ({scope(result)})" if scope(result) else verdict_of(result)


def limits(result: Result) -> str:
    """What the verdict does not say."""
    if is_by_construction(result):
        return "It is true by the way it is encoded, and is not counted as evidence."
    if result.verdict is Verdict.PROVED:
        return "The proof is of the encoding, and reaches as far as the evidence says."
    if result.verdict is Verdict.SUPPORTED:
        if result.sampled:
            return "The interval is for the worst instance found; a worse one may exist."
        searched = "This is no proof, and nothing outside the domain below was tried."
        exact = "The sides are irrational, and were compared to a finite precision."
        return _STANDING_LIMITS.get(result.kind, searched if result.domain else exact)
    if result.verdict is not Verdict.REFUTED:
        return "This shows neither that the statement holds nor that it fails."
    if result.counterexample:
        return "The witness is exact. It refutes the statement as it is read and encoded here."
    if result.constant and result.constant.family:
        return "The divergence is proved. It refutes the statement as it is read and encoded here."
    if result.constant:
        return "The formula is checked at the listed points, and is taken to hold beyond them."
    return "The verdict is statistical, and is about the experiment as it is encoded here."


def effort_spent(result: Result) -> str:
    """The counts of cases that the evidence does not give."""
    told = states_its_cases(result) or result.cases <= 1
    parts = [] if told else [counted(result.cases, "run" if result.rate else "case")]
    if result.skipped:
        parts.append(f"{result.skipped:,} skipped")
    if result.dismissed:
        parts.append(f"{counted(result.dismissed, 'alarm')} dismissed as rounding")
    return f"{', '.join(parts)}." if parts else ""


def tightness(ratio: float) -> str:
    return f"{ratio:.6g}, the greatest certified ratio of the lesser side to the greater."


def command(run: Run, result: Result) -> str:
    """Spell the command that checks this claim again as the run did."""
    on = f" --on {run.on}" if run.on else ""  # it is stored quoted, with its flags
    sharpen = " --sharpen" * result.sharpened
    if sharpen and run.sharpen_effort not in (None, run.effort):
        sharpen = f" --sharpen-effort {run.sharpen_effort}"
    selector = result.source or result.id
    if (statement := leading(result.id, 2)) in run.headings():
        selector += statement.removeprefix(leading(statement, 1))
    selector = shlex.quote(selector)
    return f"rlverify run {selector}{on} --effort {run.effort} --seed {run.seed}{sharpen}"


def on_theorems(section: Section, proofs: Proofs) -> str:
    """Say how many of a paper's main theorems stand."""
    theorems = proofs.theorems(section.main)
    checked = [theorem for theorem in theorems if theorem.own]
    if not checked:
        return "No main theorem is in this run."
    standing = sum(theorem.stands for theorem in checked)
    which = "main theorem" if len(checked) == 1 else "main theorems"
    which += " in this run" if len(checked) < len(theorems) else ""
    is_open = [t.state in ("unchecked", "waiting", "outdated") for t in checked]
    if len(checked) == 1:
        fate = "is not fully checked" if is_open[0] else "does not stand as printed"
        text = f"The {which} {'stands' if standing else fate}"
    elif standing == len(checked):
        text = f"{'Both' if standing == 2 else f'All {standing}'} {which} stand"
    else:
        text = f"{standing} of the {len(checked)} {which} stand{'s' if standing == 1 else ''}"
    repaired = sum(look(t, proofs) != "theorem-stands" for t in checked if t.stands)
    share = "" if repaired == standing else f"{repaired} of them "
    text = f"{text}, {share}once repaired." if repaired else f"{text}."
    if len(checked) > 1 and any(is_open):
        text += f" {sum(is_open)} {'is' if sum(is_open) == 1 else 'are'} not fully checked."
    if restated := [label(t.id, proofs.headings) for t in checked if t.state == "restated"]:
        text += f" {listed(restated)} fail{'s' if len(restated) == 1 else ''} as printed."
    return text


def on_failures(section: Section, proofs: Proofs) -> str:
    """Say how many of a paper's claims fail, how gravely, and whether they are repaired."""
    failed, total = len(section.failures), sum(not r.is_stub for r in section.results)
    printed = f" {section.as_given}" if section.is_paper else ""
    if not total:
        return "Nothing was checked."
    if not failed:
        if section.unsettled:
            return f"Nothing is refuted. Not as expected: {len(section.unsettled)} of {total}."
        return f"No claim fails{printed}, of {total:,} checked."
    repaired = sum(map(proofs.is_repaired, section.failures))
    if (ranks := ranked(section.failures, proofs)).is_rated and not section.is_gallery:
        mended = "Each has a repair that stands." if len(ranks.causes) > 1 else "Its repair stands."
        left = sum(not all(map(proofs.is_repaired, cause.members)) for cause in ranks.causes)
        unmended = f"{left} {'has' if left == 1 else 'have'} no repair that stands."
        return f"{_on_ranks(ranks)} {unmended if left else mended}"
    if section.is_gallery and repaired == failed and all(r.as_expected for r in section.failures):
        known = f"{counted(failed, 'known error')} {'is' if failed == 1 else 'are'}"
        return f"{known} refuted as stated, and each correction stands."
    which = counted(failed, "claim") if printed else f"{failed} of {counted(total, 'claim')}"
    text = f"{which} fail{'s' if failed == 1 else ''}{printed}"
    if repaired == failed:
        return f"{text}; {'it' if failed == 1 else 'each'} has a repair that stands."
    return f"{text}; a repair stands for {repaired}." if repaired else f"{text}."


def _on_ranks(ranks: Ranking) -> str:
    grave, slips, unrated = len(ranks.statements), len(ranks.slips), len(ranks.unrated)
    parts = [f"{counted(grave, 'error')} change{'s' * (grave == 1)} a statement"] * bool(grave)
    if slips:
        change = f"change{'s' * (slips == 1)} {'none' if grave else 'no statement'}"
        parts.append(f"{counted(slips, 'slip')} {change}")
    if unrated:
        parts.append(f"{counted(unrated, 'failure')} {'is' if unrated == 1 else 'are'} not rated")
    return f"{'; '.join(parts)}."


def on_cost(cause: Cause) -> str:
    return cause.cost or on_failure(cause.lead)


def on_weight(result: Result, proofs: Proofs) -> str:
    """Say how much a failure matters, and where it lies."""
    weights = {"statement": "It changes a statement.", "slip": "It is a slip.", None: ""}
    sentences = [weights[proofs.severity(result)]]
    if (cause := proofs.cause(result)) is not result:
        name = label(cause.id, proofs.headings)
        sentences = [f"It has the same cause as {name}, and is counted there."]
    if result.in_proof:
        sentences.append("What fails is a step of the proof, and not the statement that it proves.")
    return " ".join(filter(None, sentences))


def on_omissions(section: Section) -> str:
    """Say in a line or two what was not checked; `not_checked` has the reasons."""
    names = list(section.unchecked)
    parts = names if len(names) <= _MOST_NAMED else names[: _MOST_NAMED - 1]
    if len(parts) < len(names):
        parts.append(f"{len(names) - len(parts)} more")
    if section.deferred:
        parts.append(f"{counted(len(section.deferred), 'rate')} left for standard effort")
    if section.pending:
        parts.append(f"{counted(len(section.pending), 'claim')} that the run did not finish")
    return f"{'; '.join(parts)}." if parts else ""


def not_checked(section: Section) -> list[tuple[str, str]]:
    """List what was not checked, as pairs of a heading and its text."""
    left = {"Left for standard effort": section.deferred, "Not finished": section.pending}
    ids = [(why, f"{', '.join(names)}.") for why, names in left.items() if names]
    return [*section.unchecked.items(), *ids]


def look(theorem: Theorem, proofs: Proofs) -> str:
    """Name a theorem's colour and mark. Slips leave it as it was, and a graver repair does not."""
    ranks = ranked(theorem.failures, proofs)
    if theorem.state != "repaired" or (ranks.unrated and not ranks.statements):
        return f"theorem-{theorem.state}"
    return "theorem-changed" if ranks.statements else "theorem-stands"


def status(theorem: Theorem, proofs: Proofs) -> str:
    """Give a theorem's state in a few words."""
    ranks = ranked(theorem.failures, proofs)
    if theorem.state == "repaired" and ranks.statements:
        names = [label(cause.lead.id, proofs.headings) for cause in ranks.statements]
        which = listed(names) if len(names) < 3 else f"{len(names)} statements"
        return f"stands with {which} repaired"
    if theorem.state == "repaired" and not ranks.unrated:
        return f"stands; {counted(len(ranks.slips), 'slip')}"
    if theorem.state == "doubtful" and all(r.as_expected or r.is_stub for r in theorem.support):
        return "not refuted, but its proof has a gap"
    if theorem.state == "waiting" and theorem.stubs:
        return f"rests on {len(theorem.stubs)} not yet checked"
    return {
        "absent": "not in this run",
        "untested": "true only by construction",
        "stands": "stands",
        "repaired": f"stands, with {counted(len(ranks.causes), 'repair')}",
        "doubtful": "in doubt",
        "restated": "fails as printed; stands once repaired",
        "fails": "fails as printed",
        "unchecked": "not yet checked",
        "waiting": "rests on what this run left out",
        "outdated": "out of date",
    }[theorem.state]


def on_support(theorem: Theorem, counts: Coverage, proofs: Proofs) -> str:
    """Say how much of a theorem's proof is proved, supported and unchecked."""
    text = f"Checks of it and of its steps: {counts.proved} proved, {counts.supported} supported"
    text += f", {counts.unsettled} not standing." if counts.unsettled else "."
    aside = [f"{counted(counts.rates, 'experiment')} on rates"] * bool(counts.rates)
    aside += [f"{counts.by_construction} true by construction"] * bool(counts.by_construction)
    text += f" Not counted: {listed(aside)}." * bool(aside)
    text += f" Unchecked: {'; '.join(counts.omissions)}." * bool(counts.omissions)
    stubs = [result.id for result in theorem.stubs]
    for heading, ids in (("Not yet checked", stubs), ("Not in this run", theorem.missing)):
        text += f" {heading}: {'; '.join(label(x, proofs.headings) for x in ids)}." * bool(ids)
    return text


def on_failure(result: Result) -> str:
    """Say what a failure comes to: its declared consequence, or else its witness or evidence."""
    found = result.counterexample
    return result.consequence or (as_sentence(found) if found else result.evidence)


def on_repair(result: Result, proofs: Proofs) -> str:
    if (repair := proofs.repair(result)) is None:
        return "No repair is in this run."
    if repair.verdict.stands:
        return f"The repair is {scoped_verdict(repair)}."
    return f"The repair does not stand: its verdict is {repair.verdict}."


def whose_repair(repair: Result, section: Section) -> str:
    """Say whose a repair is: a gallery's come from its sources, unless they are marked as ours."""
    return "the repair" if section.is_gallery and not repair.ours else "our repair"


def on_reach(result: Result, proofs: Proofs) -> str:
    """Which main theorems rest on a failed step, and where that leaves them."""
    beside = proofs.theorems_beside(result)
    if not (affected := proofs.theorems_on(result)):
        whole = all(theorem.own and not theorem.missing for theorem in beside)
        return f"No main theorem{'' if whole else ' in this run'} rests on it." if beside else ""
    others = [theorem for theorem in affected if not refutes(result, theorem.id)]
    sentences = ["It is a main theorem."] * (len(others) < len(affected))
    is_harmless = proofs.severity(result) == "slip" and proofs.is_repaired(result)
    for stands in (True, False):
        if names := [label(t.id, proofs.headings) for t in others if t.stands is stands]:
            s, do = ("s", "does") if len(names) == 1 else ("", "do")
            if stands and is_harmless:
                sentences.append(f"By our argument, its repair costs {listed(names)} nothing.")
                continue
            fate = f"{do} not stand as printed"
            fate = f"by our argument stand{s} once repaired" if stands else fate
            sentences.append(f"{listed(names)} rest{s} on it, and {fate}.")
    return " ".join(sentences)


def users_by_fate(failed: Result, proofs: Proofs) -> dict[str, list[Result]]:
    """Group the claims that use a failed step by whether its repair carries them."""
    fates: dict[str, list[Result]] = {}
    for user in proofs.users(failed):
        if user.verdict.stands:
            repaired = proofs.is_repaired(failed)
            fate = "stands with the repair" if repaired else "stands when checked by itself"
        elif fails(user):
            fate = "fails too, and has its own repair" if proofs.is_repaired(user) else "fails too"
        else:
            fate = "is not yet checked" if user.is_stub else "does not stand"
        fates.setdefault(fate, []).append(user)
    return fates


def on_origin(found: Counterexample) -> str:
    origins = {"search": "The search found it.", "example": "It is a known example."}
    origin = origins.get(found.found_by, "An earlier run found it.")
    return f"{origin} It was sought where {found.regime}." if found.regime else origin


def on_divergence(growth: Growth) -> str:
    """Say why no constant will do along a family."""
    ground = "A run on an infinitesimal proves that" if growth.certified else "By its formula,"
    return f"{ground} the constant needed grows without bound with {growth.variable}."


def on_limit(growth: Growth) -> str:
    """Write the sentence that leads into a family's formula."""
    limits = {None: "has no known limit", "oo": "grows without bound"}
    fate = limits.get(growth.limit, f"tends to {growth.limit}")
    return f"Along “{growth.label}”, the constant needed {fate} as {growth.variable} grows. It is"


def on_quantile(ratio: float) -> str:
    return f"At the claimed quantile, the ratio of the sides is about {ratio:.3g}."
