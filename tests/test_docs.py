"""Every example in the docs runs. `make` is tried by the slow tests."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
