"""The stored files: results.json, the counterexamples, the families and the proofs."""

import contextlib
import hashlib
import os
import re
import time
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from instances.errors import InvalidInput
from instances.limits import MAX_LISTED_FAULTS, MAX_RESULTS_BYTES, read_json_bytes
from verify.claims.results import Result, Run, StoredCounterexample, StoredFamily, StoredProof
from verify.report.seals import Seal, seal_in

RESULTS = "results.json"
Stored = TypeVar("Stored", bound=BaseModel)
_PATIENCE = (0.01, 0.05, 0.25, 1)
"""Seconds to wait for a reader: on Windows, a file that is open cannot be replaced."""


class _Either(BaseModel):
    proof: object = None
    family: object = None


def file_stem(claim_id: str) -> str:
    """A name that is safe, and distinct even where file names ignore letter case."""
    stem = re.sub(r"[^a-z0-9._-]", "-", claim_id.lower().replace("/", "__"))[:150].lstrip(".")
    if stem.replace("__", "/") == claim_id:
        return stem
    return f"{stem}-{hashlib.sha256(claim_id.encode()).hexdigest()[:8]}"


def counterexample_file(claim_id: str) -> str:
    """Return the path of a claim's counterexample in a report's folder."""
    return f"counterexamples/{file_stem(claim_id)}.json"


def proof_file(claim_id: str) -> str:
    """Return the path of a claim's certificate in a report's folder."""
    return f"proofs/{file_stem(claim_id)}.json"


def family_file(claim_id: str) -> str:
    """Return the path of a claim's family in a report's folder."""
    return f"families/{file_stem(claim_id)}.json"


def _text(file: Path) -> str:
    try:
        return read_json_bytes(file, MAX_RESULTS_BYTES).decode("utf-8-sig")
    except UnicodeError as error:
        raise InvalidInput(f"{file} is not UTF-8 text; save it as UTF-8.") from error


def _read(file: Path, model: type[Stored], what: str) -> Stored:
    try:
        return model.model_validate_json(_text(file))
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
    """Read the results in a report's folder, or a results file itself."""
    file = folder if folder.is_file() else folder / RESULTS
    if not file.exists():
        raise InvalidInput(f"{folder} has no {RESULTS}; `rlverify run` writes one.")
    return _read(file, Run, "a run's results")


def read_counterexample(file: Path) -> StoredCounterexample:
    """Read a file that must hold a counterexample."""
    return _read(file, StoredCounterexample, "a counterexample")


def read_stored(file: Path) -> StoredCounterexample | StoredFamily | StoredProof:
    """Read a counterexample, a family or a proof, whichever the file holds."""
    held = _read(file, _Either, "a counterexample")
    if held.family is not None:
        return _read(file, StoredFamily, "a family")
    return read_counterexample(file) if held.proof is None else _read(file, StoredProof, "a proof")


def counterexample_seal(file: Path) -> Seal:
    """Whether a counterexample's file is as it was written, under whatever name it has now."""
    return seal_in(_text(file), ".json")


def standalone(result: Result, folder: Path) -> StoredCounterexample:
    """A result's counterexample as it is stored under a report's folder."""
    assert result.counterexample is not None
    sources, fields = _sources(result, folder / "counterexamples"), dict(result.counterexample)
    fields["shortfall"] = None if result.kind == "open constant" else result.constant
    return StoredCounterexample(
        format=1, id=result.id, summary=result.summary, sources=sources, **fields
    )


def standalone_proof(result: Result, folder: Path) -> StoredProof:
    """A result's proof as it is stored under a report's folder."""
    assert result.proof is not None
    return StoredProof(
        format=1,
        id=result.id,
        summary=result.summary,
        sources=_sources(result, folder / "proofs"),
        scope=result.scope or "",
        proof=result.proof,
    )


def standalone_family(result: Result, folder: Path) -> StoredFamily:
    """A result's family as it is stored under a report's folder."""
    assert result.constant is not None
    assert result.constant.family is not None
    sources, family = _sources(result, folder / "families"), result.constant.family
    return StoredFamily(
        format=1, id=result.id, summary=result.summary, sources=sources, family=family
    )


def _sources(result: Result, folder: Path) -> list[str]:
    if result.source is None:
        return []
    with contextlib.suppress(ValueError):  # on Windows, no path leads to another drive
        return [os.path.relpath(result.source, folder.resolve()), result.source]
    return [result.source]


def write_text(file: Path, text: str) -> None:
    """Write a file whole or not at all. What a kill leaves behind goes with its next write."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    try:
        partial.unlink(missing_ok=True)  # if it is a link, writing would follow it
        partial.write_text(text, encoding="utf-8")
        _replace(partial, file)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise OSError(error.errno, error.strerror, str(file)) from error


def _replace(partial: Path, file: Path) -> Path:
    for seconds in _PATIENCE:
        with contextlib.suppress(PermissionError):
            return partial.replace(file)
        time.sleep(seconds)
    return partial.replace(file)
