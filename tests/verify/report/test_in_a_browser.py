"""The page in Debian's Chromium. Every test also fails on a console message or a request."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize("run", ["sample_run", "hostile_run"])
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
