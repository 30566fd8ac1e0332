"""The process in which claims run. It reads a task from each line, and answers each with a line."""

import faulthandler
import gc
import os
import queue
import sys
import threading
from typing import IO

from instances.errors import InvalidInput
from verify.claims.results import Result
from verify.engine.discovery import find
from verify.engine.runner import check_part
from verify.engine.tasks import Task


def serve() -> None:
    # Claims may print and read, so the conversation moves off the standard streams.
    requests, answers = (os.fdopen(os.dup(k), "rw"[k], encoding="utf-8") for k in (0, 1))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(answers)
    gc.set_threshold(50_000)  # exact arithmetic makes many objects, and few cycles
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in requests:
            lines.put(line)
        os._exit(0)  # the run is over, or was killed

    threading.Thread(target=listen, daemon=True).start()
    while True:
        result = _answer(Task.model_validate_json(lines.get()), answers)
        sys.stdout.flush()
        print(result.model_dump_json(), file=answers, flush=True)


def _answer(task: Task, answers: IO[str]) -> Result:
    if task.folder is not None:
        os.chdir(task.folder)
    try:
        claim = find(task.id, task.source)
    except InvalidInput as error:
        return task.lost(f"Its worker could not load it: {error}")
    # This timer needs no Python thread, so it also stops a loop inside compiled code.
    faulthandler.dump_traceback_later(task.timeout, file=answers, exit=True)
    try:
        return check_part(claim, task.effort, task.seed, task.part, task.known, task.fixed)
    finally:
        faulthandler.cancel_dump_traceback_later()
