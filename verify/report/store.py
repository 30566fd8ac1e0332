"""The stored files: results.json and the counterexamples."""

import hashlib
import os
import re
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from instances.errors import InvalidInput
from instances.limits import MAX_LISTED_FAULTS, MAX_RESULTS_BYTES, read_json_bytes
from verify.claims.results import Result, Run, StoredCounterexample

RESULTS = "results.json"
Stored = TypeVar("Stored", bound=BaseModel)


def file_stem(claim_id: str) -> str:
    """A name that is safe, and distinct even where file names ignore letter case."""
    stem = re.sub(r"[^a-z0-9._-]", "-", claim_id.lower().replace("/", "__"))[:150].lstrip(".")
    if stem.replace("__", "/") == claim_id:
        return stem
    return f"{stem}-{hashlib.sha256(claim_id.encode()).hexdigest()[:8]}"


def _read(file: Path, model: type[Stored], what: str) -> Stored:
    try:
        text = read_json_bytes(file, MAX_RESULTS_BYTES).decode("utf-8-sig")
        return model.model_validate_json(text)
    except UnicodeError as error:
        raise InvalidInput(f"{file} is not UTF-8 text; save it as UTF-8.") from error
    except ValidationError as error:
        if (count := error.error_count()) > MAX_LISTED_FAULTS:
            raise InvalidInput(f"{file} is not {what} ({count:,} faults).") from None
        first = min(error.errors(), key=lambda problem: problem["loc"] != ("format",))
        if first["loc"] == ("format",) and isinstance(first["input"], int):
            raise InvalidInput(
                f"{file} has format {first['input']}; this version reads 1."
            ) from error
        where = f"{'.'.join(map(str, first['loc']))}: " if first["loc"] else ""
        raise InvalidInput(f"{file} is not {what} ({where}{first['msg']}).") from error


def read_run(folder: Path) -> Run:
    file = folder if folder.is_file() else folder / RESULTS
    if not file.exists():
        raise InvalidInput(f"{folder} has no {RESULTS}; `rlverify run` writes one.")
    return _read(file, Run, "a run's results")


def read_counterexample(file: Path) -> StoredCounterexample:
    return _read(file, StoredCounterexample, "a counterexample")


def standalone(result: Result, folder: Path) -> StoredCounterexample:
    """A result's counterexample as it is stored under a report's folder."""
    assert result.counterexample is not None
    sources = []
    if result.source is not None:
        sources = [
            os.path.relpath(result.source, (folder / "counterexamples").resolve()),
            result.source,
        ]
    fields = dict(result.counterexample)
    return StoredCounterexample(
        format=1, id=result.id, summary=result.summary, sources=sources, **fields
    )


def write_text(file: Path, text: str) -> None:
    """Whole or not at all. What a kill leaves behind goes with the next write of the same file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(file)


def write_results(run: Run, folder: Path) -> None:
    for result in run.everything():
        if result.counterexample is not None:
            name = result.counterexample.file = f"counterexamples/{file_stem(result.id)}.json"
            write_text(folder / name, standalone(result, folder).model_dump_json(indent=1) + "\n")
    (folder / "counterexamples").mkdir(parents=True, exist_ok=True)
    write_text(folder / RESULTS, run.model_dump_json(indent=1) + "\n")
