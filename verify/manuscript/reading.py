"""From a paper's main file to its statements."""

import re
from collections import Counter
from pathlib import Path

from instances.limits import read_bytes
from verify.manuscript.records import Kind, Manuscript, Statement

KINDS: dict[str, Kind] = {
    "Assumption": "assumption",
    "Definition": "definition",
    "Remark": "remark",
}


def read_manuscript(path: Path) -> Manuscript:
    """Read the statements of a single file whose counters run through the whole paper."""
    text = re.sub(r"(?<!\\)%.*", "", read_bytes(path).decode("utf-8-sig", "replace"))
    declared = re.findall(r"\\newtheorem\{(\w+)\}(?:\[(\w+)\])?\{(\w+)\}", text)
    theorems = {env: (shared or env, name) for env, shared, name in declared}
    pattern = rf"\\begin\{{({'|'.join(theorems)})\}}(?:\[(.*?)\])?(.*?)\\end\{{\1\}}"
    proof = r"(?:\s*\\begin\{proof\}(.*?)\\end\{proof\})?"
    found = list(re.finditer(pattern + proof, text, re.S))
    labels = [next(iter(re.findall(r"\\label\{(.*?)\}", match[3])), None) for match in found]
    counts: Counter[str] = Counter()
    statements = []
    for match, label in zip(found, labels, strict=True):
        counter, name = theorems[match[1]]
        counts[counter] += 1
        body = match[3].replace(f"\\label{{{label}}}", "").strip()
        cited = re.findall(r"ref\{(.*?)\}", match[0])
        uses = tuple(i for i, other in enumerate(labels) if other in cited and other != label)
        line = text.count("\n", 0, match.start()) + 1
        kind, number = KINDS.get(name, "result"), str(counts[counter])
        statements.append(
            Statement(name, number, label, match[2], kind, body, body, path.name, line, uses)
        )
    title = re.search(r"\\title\{(.*)\}", text)
    return Manuscript(title[1] if title else None, tuple(statements), ())
