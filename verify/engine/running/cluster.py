"""Running tasks on an existing Dask cluster, whose workers get copies of users' files."""

import contextlib
import tempfile
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from instances.errors import InvalidInput
from verify.claims.results import Result
from verify.engine.loading.fingerprints import companions, digest, our_code
from verify.engine.loading.layout import home_of
from verify.engine.running.supervision import Pool
from verify.engine.running.tasks import Finished, Task, Wants

_CONNECTING_SECONDS = 10
_WORKERS_SECONDS = 600


class _Visit:
    """One run's processes and files on one Dask worker."""

    def __init__(self) -> None:
        self.pool, self.code = Pool(), our_code()
        self.scratch = tempfile.TemporaryDirectory(prefix="rlverify-")

    def unpack(self, source: str, files: Mapping[str, bytes]) -> Path:
        folder = Path(self.scratch.name).resolve() / digest([source.encode()])[:16]
        for name, content in () if folder.exists() else files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder


_visits: dict[str, _Visit] = {}
_lock = threading.Lock()


def _parcel(source: str | None) -> tuple[str, dict[str, bytes]]:
    """Return a paper's place and its files, both from the folder above its home."""
    if source is None:
        return "", {}
    root = Path(source)
    above = home_of(root).parent
    files = {path.relative_to(above).as_posix(): path.read_bytes() for path in companions(root)}
    return root.relative_to(above).as_posix(), files


def _check_there(
    run: str, code: str, asked: str, place: str, files: Mapping[str, bytes]
) -> str | None:
    task = Task.model_validate_json(asked)
    with _lock:
        visit = _visits[run] = _visits.get(run) or _Visit()
        if visit.code != code:
            raise InvalidInput("A Dask worker has another version of rlverify; install this one.")
        if (source := task.source) is not None:
            folder = visit.unpack(source, files)
            there = folder / place
            copy = {"source": str(there), "folder": str(there.parent)}
            task = task.model_copy(update=copy)
    if (result := visit.pool.check(task)) is None:
        return None
    if result.failure is not None and source is not None:
        trace = result.failure.traceback
        result.failure.traceback = trace.replace(str(there.parent), str(Path(source).parent))
    return result.model_dump_json()


def _leave(run: str) -> None:
    with _lock:
        visit = _visits.get(run)
    if visit is not None:  # it stays listed, so that a late task finds its pool closed
        visit.pool.close()
        visit.scratch.cleanup()


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yield a client of the Dask scheduler at an address, or raise `InvalidInput`."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InvalidInput("--scheduler needs Dask: pip install 'rlverify[dask]'.") from error
    try:
        client = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidInput(f"No Dask scheduler answers at {address}: {error}.") from error
    with client:
        yield client


def on_cluster(tasks: Sequence[Task], wants: Wants, client: Any) -> Finished:
    """Yield each task with its result as it finishes. Dask runs one again if its worker dies."""
    from distributed import KilledWorker, as_completed

    run, code = uuid.uuid4().hex, our_code()
    parcels = {source: _parcel(source) for source in {task.source for task in tasks}}
    futures: dict[Any, Task] = {}
    try:
        client.wait_for_workers(1, timeout=_WORKERS_SECONDS)
        client.run(our_code)  # fails at once where rlverify is missing
        for rank, task in enumerate(tasks):
            arguments = run, code, task.model_dump_json(), *parcels[task.source]
            futures[client.submit(_check_there, *arguments, pure=False, priority=-rank)] = task
        for future in as_completed(list(futures), loop=client.loop):
            if future not in futures:
                continue
            task = futures.pop(future)
            try:
                yield task, Result.model_validate_json(future.result())
            except KilledWorker:
                yield task, task.lost("Every Dask worker that took it died.")
            for needless in [other for other, later in futures.items() if not wants(later)]:
                del futures[needless]
                needless.cancel()
    except InvalidInput:
        raise
    except Exception as error:  # Dask has no one type for a lost scheduler or a broken worker
        cause = f"{type(error).__name__}: {error}"
        raise InvalidInput(f"The Dask cluster failed ({cause}); --resume continues.") from error
    finally:
        with contextlib.suppress(Exception):
            client.cancel(list(futures))
            client.run(_leave, run, on_error="ignore")
