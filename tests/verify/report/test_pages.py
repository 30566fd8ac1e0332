"""What the three forms of the report say, read without a browser."""

import re
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from verify.claims.results import Run
from verify.report.rendering import PAGES, rendered_files
from verify.report.terminal import print_summary


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.words = [], []
        self.feed(html)
        self.text = " ".join("".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag not in ("style", "script"):
            self.words.append(data)

    def values(self, *names):
        return [found[name] for _, found in self.tags for name in names if name in found]


def read(file):
    text = file.read_text(encoding="utf-8")
    return Page(MarkdownIt().enable("table").render(text) if file.suffix == ".md" else text)


def pages(folder):
    return {file: read(file) for file in (folder / "index.html", *folder.rglob("*.md"))}


FINDINGS = [
    "The main theorem stands, once repaired.",
    "1 claim fails as printed; it has a repair that stands.",
    "A factor H is missing.",
    "Theorem 1 rests on it, and by our argument stands once repaired.",
    "Read over all stages.",
    "The sum starts at 0.",
]
EVIDENCE = [
    "It asserts nothing.",
    "What uses it and stands with the repair: Theorem 1.",
    "2/101 (≈0.0198019802) is at most 49/2500 (0.0196), which is false.",
    "≈1.414213562",
    "1/2 < 1",
    "gamma = 9/10",
    "0.25, the greatest certified ratio",
    "H=Size(1, 4)",
    "cannot see logarithmic factors",
    "tends to 2 as H grows",
    "n = 17",
    "Says lemma-7/twin/no-h.",
    "def lemma_7(): ...",
    "rlverify run p/lemma-12 --effort quick --seed 3",
    "from fractions import Fraction",
]


def test_every_form_says_the_same(sample_run, written):
    folder = written(sample_run)
    html, *markdown = (page.text for page in pages(folder).values())
    for text in (html, " ".join(markdown)):
        assert [sentence for sentence in FINDINGS + EVIDENCE if sentence not in text] == []
    sheet = (folder / "errata.tex").read_text()
    assert [sentence for sentence in FINDINGS if sentence not in sheet] == []
    assert r"x \le H\varepsilon" in sheet


def test_every_form_ranks_and_has_a_witness_that_stands_alone(rated_run, written):
    folder = written(rated_run)
    html, *markdown = (page.text for page in pages(folder).values())
    sheet = (folder / "errata.tex").read_text()
    sentences = [
        "1 error changes a statement; 2 slips change none. Each has a repair that stands.",
        "A. Author, A Paper, 2020",
        "stands with Lemma 12 repaired",
        "is our argument",
        "It has the same cause as Lemma 12",
        "Lemma 5, case 3 (in the proof)",
        "By our argument, their repairs cost Theorem 2 nothing.",
        "The critic drifts",
        "A chain of",
        "They may call it a logarithm.",
        "other people's published corrections",
        "Corrected by Somebody (2018).",
    ]
    for text in (html, " ".join(markdown), sheet):
        assert [sentence for sentence in sentences if sentence not in text] == []
        assert "“Says" not in text
    assert len(re.findall("cost.*nothing", sheet)) == 1
    assert "its repair costs Theorem 2 nothing." in html
    headings = re.findall(r"\\subsection\{(.*)\}", sheet)
    assert headings == ["Lemma 12", "Eq 39", "Eq 4", "Lemma 5, case 3 (in the proof)", "Adam"]
    assert r"{} 8 & 2 & 0.25 & 8 \\" in sheet
    assert r"A factor $H$ on $\varepsilon_F$." in sheet
    assert "On the worst instance that we found, with $\\gamma = 9/10$" in sheet


@pytest.mark.parametrize("run", ["sample_run", "rated_run", "hostile_run", "draft_run"])
def test_every_link_leads_somewhere_in_the_report(run, request, written):
    found = pages(written(request.getfixturevalue(run)))
    for file, page in found.items():
        assert len(set(page.values("id"))) == len(page.values("id"))
        for link in page.values("href", "src"):
            if not link.startswith("data:"):
                path, _, anchor = link.partition("#")
                target = (file.parent / path).resolve() if path else file
                assert target.exists(), link
                assert not anchor or anchor in found[target].values("id"), link
                assert not path or file.suffix == ".md"


def test_all_that_is_written_is_listed(sample_run, written):
    folder = written(sample_run)
    files = {str(f.relative_to(folder)) for f in folder.rglob("*.*") if f.suffix != ".json"}
    assert files == rendered_files(sample_run) | set(PAGES)
    assert sum(name.endswith(".svg") for name in files) == 5


def test_a_rate_plot_names_its_controls_and_the_predicted_slope(sample_run, written):
    plot = ElementTree.parse(written(sample_run) / "figures/p__theorem-1__rate-n.svg")
    words = set(plot.getroot().itertext())
    assert {
        "measured: slope -0.50",
        "predicted slope -0.5",
        "cloning (control): slope 0.00",
    } < words


def test_users_text_stays_text(hostile_run, written):
    folder, typed = written(hostile_run), hostile_run.on
    for page in pages(folder).values():
        assert typed in page.text
        assert page.values("onerror") == []
        assert not any("x.test" in link for link in page.values("href") if "://" in link)
    for figure in (folder / "figures").iterdir():
        assert not any(node.tag.endswith("img") for node in ElementTree.parse(figure).iter())
    assert r"\input" not in (folder / "errata.tex").read_text()


def test_a_stored_path_or_message_makes_no_link(result, paper, written):
    link = "x) [a](http://x.test"
    proof = {"method": "m", "all_sizes": True, "file": link, "passages": [{"words": "So."}]}
    mutant = {"change": "c", "kind": "factor", "verdict": "supported"}
    fields = {"sharpened": True, "mutants": [mutant], "mutants_failed": f"{link})"}
    for page in pages(written(paper(result("lemma-1", "proved", proof=proof, **fields)))).values():
        assert not any("x.test" in address for address in page.values("href"))


def test_a_false_step_is_in_both_forms(result, paper, written):
    claim = result("lemma-1", "inconclusive", false_step=result("lemma-1/step", "refuted"))
    found = pages(written(paper(claim))).values()
    assert sum("Evidence for lemma-1/step." in page.text for page in found) == 2


def test_a_users_file_is_not_spoken_of_as_a_paper(result, written):
    claims = [result("mine", "refuted", source="my lemmas/p.py"), result("other", "error")]
    folder = written(Run(format=1, seed=0, effort="deep", claims=claims))
    for name in ("index.html", "README.md"):
        findings = read(folder / name).text.partition("Shown in symbols")[0]
        assert "1 of 2 claims fails." in findings
        assert "Evidence for other." in findings
        assert not re.search("as printed|main theorem|repair", findings)
    assert "rlverify run 'my lemmas/p.py' --effort deep" in read(folder / "index.html").text


def test_an_unfinished_run_says_so(paper, written):
    folder = written(paper(pending=["p/theorem-1", "p/lemma-2"]))
    for name in PAGES:
        text = (folder / name).read_text()
        assert "2 claims had no verdict" in text
        assert "Nothing was checked." in text


def test_a_huge_witness_is_cut_short(result, paper, written):
    claim = result("lemma-1", "refuted")
    claim.counterexample.inputs = {"Q": [["1/7"] * 300] * 300}
    folder = written(paper(claim))
    assert "Q (its first entries)" in read(folder / "index.html").text
    files = (*PAGES, "evidence/p__lemma-1.md")
    assert max((folder / name).stat().st_size for name in files) < 50_000


@pytest.mark.slow
@pytest.mark.parametrize(
    "run", ["sample_run", "rated_run", "hostile_run", "draft_run", "catalogue_statements"]
)
def test_the_errata_sheet_compiles(run, request, written):
    folder = written(request.getfixturevalue(run))
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode"]
    done = subprocess.run([*command, "errata.tex"], cwd=folder, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.fixture
def catalogue_statements(result, paper):
    from verify.engine.loading.discovery import catalogue

    def described(claim):
        names = ("statement", "reading", "note", "consequence", "cost", "answer", "definitions")
        texts = {name: getattr(claim.about, name) for name in names}
        return result(claim.id, "refuted", counterexample=None, summary=claim.summary, **texts)

    return paper(*map(described, catalogue()))


@pytest.mark.parametrize("galleries", [[], ["p"]])
def test_a_gallery_prints_nothing_and_owns_only_marked_repairs(
    result, paper, written, capsys, galleries
):
    erratum = {"verdict": "refuted", "expected": "refuted", "statement": "x = y"}
    claims = [result("a", **erratum), result("a/repaired")]
    claims += [result("b", **erratum), result("b/repaired", ours=True)]
    run = paper(*claims, main=(), galleries=galleries)
    print_summary(run)
    folder = written(run)
    page = (folder / "index.html").read_text().partition('id="part:reading"')[0]
    readme = (folder / "README.md").read_text().partition("## How to read this")[0]
    for text in (page, readme, (folder / "errata.tex").read_text(), capsys.readouterr().out):
        assert ("as printed" in text.lower()) != bool(galleries)
        assert ("as stated" in text.lower()) == bool(galleries)
    assert page.count("our repair of") == (1 if galleries else 2)
    assert ("Our repair" in (folder / "evidence/p__a.md").read_text()) != bool(galleries)


def test_one_erratum_stands_alone_even_if_a_family_refutes_it(cli, pytestconfig):
    reference = pytestconfig.rootpath / "reports/reference"
    status, text, _ = cli("show", "opac/lemma-12", "--from", reference, "--format", "erratum")
    assert status == 0
    assert text.startswith(r"\documentclass")
    assert text.endswith("\\end{document}\n")
    assert all(part in text for part in ("As printed", "constant needed", "Our repair"))
    status, _, error = cli("show", "opac/lemma-11", "--from", reference, "--format", "erratum")
    assert status == 2
    assert "only a refuted claim has an erratum" in error
