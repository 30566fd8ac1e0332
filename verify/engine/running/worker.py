"""The process in which claims run. It reads a task from each line, and answers each with a line."""

import contextlib
import faulthandler
import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from instances.errors import InvalidInput
from verify.claims.results import Result, Verdict
from verify.engine.loading.discovery import find
from verify.engine.loading.user_files import load_claims
from verify.engine.running.runner import check_part, mutants_of
from verify.engine.running.tasks import Task

_RELAY = """
import contextlib, os, sys
with contextlib.suppress(OSError):
    for line in sys.stdin.buffer:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
with contextlib.suppress(OSError):
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), 9)
"""
"""Passes the tasks on, and kills the worker with its children once the run is over or killed.

It is a process, because no thread of the worker runs while a claim loops in compiled code.
"""


def serve() -> None:
    """Answer tasks from the standard input until it closes."""
    command = [sys.executable, "-I", "-S", "-c", _RELAY, str(os.getpid())]
    relay = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
    # Claims may print and read, so the conversation moves off the standard streams.
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(answers)
    gc.set_threshold(50_000, 10, 40)  # exact arithmetic makes many objects, and few cycles
    for line in relay.stdout or ():
        task = Task.model_validate_json(line)
        result = _answer(task, answers) if task.id else _load(task, answers)
        sys.stdout.flush()
        print(result.model_dump_json(), file=answers, flush=True)


@contextlib.contextmanager
def _time_limit(seconds: float, answers: IO[str]) -> Iterator[None]:
    """End the process with a traceback if it overruns, even inside compiled code."""
    faulthandler.dump_traceback_later(seconds, file=answers, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _load(task: Task, answers: IO[str]) -> Result:
    """Show that loading the source ends. What it raises, the run reports as it loads it too."""
    with _time_limit(task.timeout, answers), contextlib.suppress(InvalidInput):
        load_claims(Path(str(task.source)), afresh=True)
    return Result(id="", verdict=Verdict.INCONCLUSIVE, evidence="Nothing was checked.")


def _answer(task: Task, answers: IO[str]) -> Result:
    if task.folder is not None:
        os.chdir(task.folder)
    try:
        claim = find(task.id, task.source)
    except InvalidInput as error:
        return task.lost(f"Its worker could not load it: {error}")
    with _time_limit(task.timeout, answers):
        if task.sharpen:
            return mutants_of(claim, task.effort, task.seed, task.fixed)
        return check_part(claim, task.effort, task.seed, task.part, task.known, task.fixed)
