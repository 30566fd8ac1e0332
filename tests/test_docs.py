"""Every example in the docs runs. `make` is tried by the slow tests."""

import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

import verify

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_examples(page, cli):
    shutil.copytree(ROOT / "docs", "docs")
    for language, code in BLOCK.findall(page.read_text()):
        if language == "sh":
            for line in code.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program != "make":
                    status, output, _ = cli(*arguments)
                    assert (program, status) == ("rlverify", int(line.endswith("# exits 1"))), line
        elif language == "output":  # lines of what the last command printed
            assert set(code.splitlines()) <= set(output.splitlines()), output
        elif named := re.match(r"[#%] ([\w/]+\.(?:py|tex))\n", code):
            Path(named[1]).write_text(code)
        elif language == "diff":
            file, old, new = re.fullmatch(r"--- (.+)\n-(.+)\n\+(.+)\n", code).groups()
            assert old in Path(file).read_text()
            Path(file).write_text(Path(file).read_text().replace(old, new))
        elif language not in ("latex", "yaml"):  # tests/verify/test_drafts.py tries those
            exec(compile(code, page.name, "exec"), {})


def anchors(page):
    """The fragments that lead into a page: its headings as GitHub spells them, and its own ids."""
    text = BLOCK.sub("", page.read_text())
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    spelt = Counter(re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings)
    repeated = {f"{name}-{k}" for name, count in spelt.items() for k in range(1, count)}
    return {*spelt, *repeated, *re.findall(r'<a id="(.*?)"', text)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    broken = []
    for link in re.findall(r"\]\(([^)]+)\)", BLOCK.sub("", page.read_text())):
        path, _, fragment = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (fragment and fragment not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_every_public_name_is_in_the_manual():
    prose = "".join(BLOCK.sub("", page.read_text()) for page in PAGES)
    code = " ".join(re.findall(r"`[^`]+`", prose))
    assert set(verify.__all__) - set(re.findall(r"\w+", code)) == set()
