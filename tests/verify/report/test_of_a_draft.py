"""A draft's report counts statements, and `show` knows them by the names that an author uses."""

import re

import pytest

from verify.report.drafts import progress
from verify.report.outline import sections
from verify.report.rendering import render
from verify.report.terminal import print_summary

COUNTS = (
    "Of 7 statements in paper.tex: 2 proved, 1 supported, 1 refuted, 1 out of date, "
    "1 not yet checked, 1 not in this run."
)


def test_the_first_screen_counts_statements_and_nothing_else(draft_run, tmp_path, capsys):
    draft_run.claims[0].proof.all_sizes, draft_run.claims[0].scope = False, "S up to 3"
    files = render(draft_run, tmp_path)
    print_summary(draft_run)
    assert f"{COUNTS}\nOf 9 claims in all: 3 proved," in capsys.readouterr().out
    page = files["index.html"].partition("<header")[2].partition('id="part:failures"')[0]
    readme = files["README.md"].partition("## What rests")[0]
    counts = ", ".join(re.findall(r"</span> (\d[^<]*)</span></dt>", page))
    assert f"Of {re.search('headline.>(.*?)<', page)[1]}: {counts}." == COUNTS
    assert COUNTS in readme
    assert "Theorem 3 rests on it, and is not fully checked." in readme
    for text in (page, readme):
        assert " (S up to 3)" in text
        assert set(re.findall(r"(\d+) proved", text)) == {"2"}
        assert "Checks" not in text
        assert "Lemma 2, second" in text
    assert COUNTS in files["appendix.tex"]


@pytest.mark.parametrize(
    ("position", "fields", "word"),
    [
        (2, {}, "proved"),
        (2, {"severity": "statement"}, "refuted"),
        (0, {"verdict": "refuted", "in_proof": True}, "with a step that fails"),
    ],
)
def test_a_failed_step_refutes_a_statement_only_if_it_changes_it(draft_run, position, fields, word):
    claim = draft_run.claims[position]
    draft_run.claims[position] = claim.model_validate(claim.model_dump() | fields)
    assert progress(*sections(draft_run))[word][0].heading == "Lemma 2"


def test_an_erratum_has_the_authors_statement_and_runs_none_of_it(draft_run, tmp_path):
    sheet = render(draft_run, tmp_path)["errata.tex"]
    assert r"If $\displaystyle x < 1$, then \textbackslash{}input" in sheet
    assert r"$\displaystyle x^2 < 1.$" in sheet


def test_show_takes_any_name_that_is_one_statements(draft_run, written, cli):
    folder = written(draft_run)
    for name, found in {
        "prop-24": "p/proposition_p",
        "Prop. 24": "p/proposition_p",
        "p/q": "p/proposition_p",
        "thm-3": "p/theorem_main",
        "p/THM3": "p/theorem_main",
        "Lemma 4": "p/lemma_2",
        "Lemma 2": "p/lemma_gap",
        "lem:2": "p/lemma_2",
        "lem-gap": "p/lemma_gap",
        "lem:gap/second": "p/lemma_gap/second",
    }.items():
        status, output, _ = cli("show", *name.split(), "--from", folder)
        assert (status, re.match(r"[\w/]+", output)[0]) == (0, found), name
    for name, message in {
        "lem-2": "may be p/lemma_gap (Lemma 2) or p/lemma_2 (Lemma 4); give the id.",
        "lemma-24": "did you mean p/proposition_p (Proposition 24), ",
        "thm:mian": "did you mean p/theorem_main (Theorem 3)",
        "lem-6": "has no claim for Lemma 6.",
        "cor-a.1": "p/corollary_c is supported",
        "zzz": "has no claim 'zzz'.",
        "lem:gap lem:2": "one too many",
    }.items():
        status, _, error = cli("show", *name.split(), "--from", folder)
        assert (status, message in error) == (2, True), error
