"""The page in Debian's Chromium. Every test also fails on a console message or a request."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.slow
PHONE = {"width": 390, "height": 700}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "These tests need Chromium: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, written):
    complaints, opened = [], []

    def open_page(run, anchor="", **options):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | options)
        opened.append(page)
        address = (written(run) / "index.html").as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: complaints.append(problem))
        own = (address, "data:")
        page.on(
            "request", lambda request: request.url.startswith(own) or complaints.append(request)
        )
        page.goto(address + anchor)
        return page

    yield open_page
    for page in opened:
        page.close()
    assert complaints == []


def shown(page):
    return page.locator(".claim:visible").evaluate_all("all => all.map(c => c.id.slice(3))")


def test_the_first_screen_and_one_click_tell_what_is_wrong_and_whether_it_matters(
    visit, sample_run
):
    page = visit(sample_run)
    for words in ("The main theorem stands", "stands, with 1 repair", "Lemma 12", "Remark 2"):
        expect(page.locator(".overview").get_by_text(words)).to_be_in_viewport(ratio=1)
    page.locator(".overview").get_by_role("link", name="Lemma 12").click()
    erratum = page.locator("#p__lemma-12")
    for words in (
        "As printed",
        "A factor H is missing.",
        "Theorem 1 rests on it",
        "says that 2/101",
    ):
        expect(erratum.get_by_text(words).first).to_be_in_viewport()
    assert erratum.locator("math:visible").all_text_contents() == ["x≤ε", "x≤Hε"]
    assert erratum.locator("img").evaluate("image => image.naturalWidth") > 0
    erratum.get_by_text("As a Python script").click()
    expect(erratum.get_by_text("import Fraction")).to_be_visible()


def test_search_and_filters(visit, sample_run):
    page = visit(sample_run)
    for query, found in {
        "Lemma 7": ["lemma-7"],
        "p/lemma-12/repaired": ["lemma-12__repaired"],
        "STAG factor": ["lemma-12"],
        "cloning": ["theorem-1__rate-n"],
        "([nowhere": [],
    }.items():
        page.get_by_label("Search").fill(query)
        assert shown(page) == found
    expect(page.locator("#shown")).to_have_text("0 of 7 shown")
    page.get_by_label("Search").fill("")
    page.get_by_label("Verdict").select_option("refuted")
    assert shown(page) == ["lemma-12"]
    page.get_by_label("Verdict").select_option("supported")
    page.get_by_label("Kind").select_option("rate")
    assert shown(page) == ["theorem-1__rate-n"]


def test_a_box_of_the_graph_opens_its_claim_through_a_filter_and_twice(visit, sample_run):
    page = visit(sample_run)
    for _ in range(2):
        page.get_by_label("Kind").select_option("rate")
        page.locator(".graph a", has_text="Lemma 70").click()
        expect(page.get_by_text("Evidence for lemma-70.")).to_be_in_viewport()


def test_an_address_opens_a_twin(visit, sample_run):
    page = visit(sample_run, "#p__lemma-7__twin__no-h")
    expect(page.get_by_text("Evidence for lemma-7/twin/no-h.")).to_be_in_viewport()


def test_by_keyboard(visit, sample_run):
    page = visit(sample_run)
    page.get_by_label("Search").focus()
    page.keyboard.type("lemma 71")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Evidence for lemma-71.")).to_be_visible()


def test_copying(visit, sample_run):
    page = visit(sample_run, "#p__theorem-1", permissions=["clipboard-read", "clipboard-write"])
    page.locator("#p__theorem-1 .copy").click()
    expect(page.locator("#p__theorem-1 .copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").startswith("rlverify run p/theorem-1 ")


def test_without_scripts(visit, sample_run):
    page = visit(sample_run, java_script_enabled=False)
    page.locator("#p__lemma-70 > summary").click()
    assert page.get_by_text("Evidence for lemma-70.").is_visible()


@pytest.mark.parametrize("run", ["sample_run", "rated_run", "hostile_run", "draft_run"])
def test_nothing_is_wider_than_a_phone(run, request, visit):
    page = visit(request.getfixturevalue(run), viewport={"width": 360, "height": 700})
    page.locator("details").evaluate_all("all => all.forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_print_has_the_errata_in_full(visit, sample_run):
    page = visit(sample_run)
    page.evaluate("""addEventListener("beforeprint", () => {
        window.printed = [...document.querySelectorAll(".claim[open]")].map((claim) => claim.id);
    })""")
    page.pdf()
    assert page.evaluate("printed") == ["p__lemma-12"]
    expect(page.locator(".claim[open]")).to_have_count(0)


def test_the_first_screen_ranks(visit, rated_run):
    card = visit(rated_run).locator(".card").first
    expect(card.locator(".errors li")).to_have_text(
        ["Lemma 12 A factor H on εF. Same cause: Eq 39."]
    )
    for words in ("A factor", "is our argument", "A. Author", "Its ids begin with p."):
        expect(card.get_by_text(words)).to_be_in_viewport(ratio=1)
    assert [row.split() for row in card.locator(".theorems tr").all_inner_texts()[1:]] == [
        ["Theorem", "1", "!", "stands", "with", "Lemma", "12", "repaired", "0", "3", "1"],
        ["Theorem", "2", "✓", "stands;", "2", "slips", "1", "3", "0"],
    ]
    slip = card.get_by_role("link", name="Eq 4")
    expect(slip).to_be_hidden()
    card.locator("summary", has_text="2 slips").click()
    expect(slip).to_be_visible()


def test_a_gallery_is_last_and_reads_as_other_peoples_work(visit, rated_run):
    page = visit(rated_run)
    expect(page.locator(".card").last).to_contain_text("other people's published corrections")
    page.locator(".card").last.get_by_role("link", name="adam").click()
    expect(page.locator("#gallery__adam dd", has_text="Corrected by Somebody")).to_be_visible()


def test_a_lemma_with_a_bad_step_is_not_shown_as_failing(visit, rated_run):
    page = visit(rated_run, "#proof:p__theorem-2")
    box = page.locator(".graph a", has_text="Lemma 5")
    expect(box.locator("text").last).to_have_text("∎ proved; a step repaired")
    box.click()
    heading = page.locator("#p__lemma-5__case-3 > summary")
    expect(heading).to_be_in_viewport()
    expect(heading).to_contain_text("(in the proof) ! a step fails")


def test_back_restores_the_place_the_focus_and_the_filters(visit, rated_run):
    page = visit(rated_run, "#part:proofs", viewport={"width": 1280, "height": 400})
    page.get_by_label("Search").fill("theorem")
    page.locator("#p__theorem-1 > summary").click()
    link = page.locator("#p__theorem-1").get_by_role("link", name="Lemma 12")
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    top = link.bounding_box()["y"]
    link.click()
    expect(page.locator("#p__lemma-12 > summary")).to_be_focused()
    expect(page.get_by_label("Search")).to_have_value("")
    page.go_back()
    expect(link).to_be_focused()
    expect(page.get_by_label("Search")).to_have_value("theorem")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert link.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.go_forward()
    expect(page.locator("#p__lemma-12 > summary")).to_be_in_viewport()


def test_a_typed_address_opens_its_claim(visit, rated_run):
    page = visit(rated_run, "#part:proofs")
    page.evaluate("location.hash = '#p__eq-59'")
    expect(page.get_by_text("Evidence for eq-59.")).to_be_in_viewport()


def test_a_twin_has_an_address_and_says_whose_it_is(visit, rated_run):
    page = visit(rated_run, "#p__lemma-5")
    page.locator(".twin > summary").click()
    address = "#p__lemma-5__twin__no-h"
    assert page.url.endswith(address)
    twin = visit(rated_run, address, viewport=PHONE).locator(".twin")
    expect(twin.get_by_role("link").first).to_have_attribute("href", address)
    expect(twin.get_by_text("of Lemma 5, which itself is ∎ proved")).to_be_in_viewport(ratio=1)


def test_an_erratum_refuted_by_a_family_has_both_sides_and_latex(visit, rated_run, tmp_path):
    page = visit(rated_run, "#p__lemma-12")
    erratum = page.locator("#p__lemma-12")
    assert erratum.locator(".sides tr").last.inner_text().split() == ["8", "2", "0.25", "8"]
    assert "H5" in erratum.locator("msup").all_text_contents()
    assert not re.search(r"[$^\\]", erratum.inner_text())
    expect(page.get_by_text("errata.tex")).to_be_visible()
    erratum.get_by_text("As LaTeX").click()
    latex = erratum.locator("pre").first.inner_text()
    assert all(x in latex for x in (r"x \le \kappa", "A chain of $H$ steps.", "8 & 2 & 0.25"))
    head = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "alone.tex").write_text(f"{head}\n{latex}\n\\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "alone.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_phone_shows_every_paper_at_once(visit, rated_run):
    page = visit(rated_run, viewport=PHONE)
    for name in ("A Paper", "Lemma 12", "Known Errors"):
        expect(page.locator(".contents").get_by_role("link", name=name)).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Known Errors").click()
    expect(page.locator(".card").last).to_be_in_viewport()


@pytest.mark.parametrize("width", [390, 1280])
def test_copy_covers_nothing(visit, sample_run, width):
    claim = visit(sample_run, "#p__theorem-1", viewport=PHONE | {"width": width})
    button, text = (claim.locator(f"#p__theorem-1 {x}").bounding_box() for x in (".copy", "pre"))
    assert button["x"] >= text["x"] + text["width"] or button["y"] >= text["y"] + text["height"]


def test_a_picture_that_is_cut_off_says_so(visit, result, paper):
    steps = [f"lemma-{k}" for k in range(6)]
    page = visit(paper(result("theorem-1", uses=steps), *map(result, steps)), viewport=PHONE)
    graph = page.locator(".graph")
    expect(graph).to_have_class("graph clipped")
    assert "scroll sideways" in graph.evaluate("x => getComputedStyle(x, '::before').content")
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(graph).to_have_class("graph")


def test_search_knows_abbreviations_and_greek(visit, rated_run):
    page = visit(rated_run)
    for query, found in {
        "Thm. 2": ["theorem-2"],
        "Equation 59": ["eq-59"],
        "ε": ["lemma-12"],
        "eps_F": ["lemma-12"],
        "κ lemma": ["lemma-12", "lemma-5__case-3"],
    }.items():
        page.get_by_label("Search").fill(query)
        assert shown(page) == found


def test_an_empty_search_says_so(visit, rated_run):
    page = visit(rated_run, "#part:claims")
    page.get_by_label("Search").fill("nowhere")
    expect(page.get_by_text("No claim matches.")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="Not checked")).not_to_be_in_viewport()
    page.get_by_role("button", name="Show every claim").click()
    assert len(shown(page)) == len(rated_run.claims)
    expect(page.get_by_text("No claim matches.")).to_be_hidden()


def test_open_all_says_what_it_will_do(visit, rated_run):
    page = visit(rated_run)
    button = page.locator("#open-all")
    page.get_by_label("Search").fill("theorem 2")
    button.click()
    expect(button).to_have_text("Close all")
    page.get_by_label("Search").fill("theorem")
    expect(button).to_have_text("Open all")
    page.locator("#p__theorem-1 > summary").click()
    expect(button).to_have_text("Close all")


@pytest.mark.parametrize("width", [390, 1280])
def test_the_glossary_is_one_click_from_anywhere(visit, rated_run, width):
    page = visit(rated_run, "#p__theorem-2", viewport=PHONE | {"width": width})
    bar = page.locator("nav")
    expect(bar).to_be_in_viewport(ratio=1)
    heading = page.locator("#p__theorem-2 > summary").bounding_box()
    assert heading["y"] >= bar.bounding_box()["height"]
    bar.get_by_text("Glossary").click()
    expect(page.get_by_role("heading", name="How to read this")).to_be_in_viewport()
    words = page.locator('[id="part:reading"] dt').all_inner_texts()
    assert {"Partly checked", "Ours", "Open constant", "Effort", "Slip"} < set(words)
