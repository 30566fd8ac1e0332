"""One `run`: from its options to a schedule, and from each finished task to the folder."""

import contextlib
import shlex
import sys
import threading
from functools import partial
from pathlib import Path
from typing import Any

import click
from joblib import cpu_count
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from instances.errors import InvalidInput
from verify.claims import Claim
from verify.claims.results import Result, Run
from verify.claims.stand_ins import BrokenFile, require_no_broken_file
from verify.cli.checking import LATEST
from verify.cli.options import READING, notify
from verify.engine.evaluating.fixed_mdp import NoMDP, NotApplicable, inputs_on, state_order
from verify.engine.loading.discovery import left_for_standard_effort, located, select
from verify.engine.running import cluster
from verify.engine.running.schedule import Schedule
from verify.engine.running.supervision import Pool, on_this_machine
from verify.engine.running.tasks import MEMORY_GIB, TIMEOUTS, Finished, Task
from verify.report.folder import Folder, locked
from verify.report.saving import Saver
from verify.report.state import Request
from verify.report.streams import unguarded
from verify.report.terminal import print_summary

_INTERRUPTED = 130


class Session:
    """A run that is to be written to the folder `out`, or resumed there."""

    def __init__(self, request: Request, out: Path, resume: bool) -> None:
        self.request, self.out, self.resume = request, out, resume
        self._recording = threading.Lock()  # the saver reads the schedule from its own thread

    def run(self, jobs: int | None, scheduler: str | None) -> int:
        """Check the claims, print their verdicts, and return the exit status."""
        with contextlib.ExitStack() as stack:
            pool = stack.enter_context(contextlib.closing(Pool()))
            self._plan(pool)
            client = stack.enter_context(cluster.connected(scheduler)) if scheduler else None
            stack.enter_context(locked(self.out))
            saver = self._saver(Folder(self.out))
            tasks, wants = self.schedule.remaining(), self.schedule.wants
            if client is None:
                finished = on_this_machine(tasks, wants, jobs or cpu_count(), pool)
            else:
                finished = cluster.on_cluster(tasks, wants, client)
            interruptible = contextlib.suppress(KeyboardInterrupt)
            with saver.saving(), interruptible, contextlib.closing(finished):
                self._follow(finished, saver)
        if not saver.begun:
            click.echo(f"Interrupted before any result; {self.out} still has its earlier run.")
            return _INTERRUPTED
        results = self._so_far()
        print_summary(results, None if self.out == LATEST else self.out)
        click.echo(f"Report: {self.out / 'index.html'}")
        if results.pending:
            return _INTERRUPTED
        require_no_broken_file(self.schedule.claims)
        return 0 if all(result.as_expected or result.is_stub for result in results.claims) else 1

    def _plan(self, pool: Pool) -> None:
        """Make the schedule. Whatever can be refused is refused before the folder is touched."""
        options = self.request.options
        effort, memory = options["effort"], options["memory"] or MEMORY_GIB
        for selector in options["selectors"]:
            if (place := located(selector)) and place[0].exists():
                pool.try_loading(place[0], options["timeout"] or TIMEOUTS[effort], memory)
            elif place is None and any(Path(selector).glob("*.py")):
                notify([f"{selector} is read as an id; the folder of that name is ./{selector}."])
        claims, fixed = select(options["selectors"]), {}
        drafts = (claim.paper.draft for claim in claims if claim.paper)
        notify(note for draft in drafts if draft for note in draft.notes)
        if options["on"]:
            fixed = _fixed_inputs(claims, options)
            claims = [x for x in claims if x.id in fixed or isinstance(x, BrokenFile)]
        quick = effort == "quick"
        self.deferred = left_for_standard_effort(claims, options["selectors"]) if quick else []
        self.schedule = Schedule(
            [claim for claim in claims if claim not in self.deferred],
            effort,
            options["seed"],
            on=_as_typed(options),
            fixed=fixed,
            timeout=options["timeout"],
            memory_gib=memory,
            sharpen=options["sharpen_effort"] or (effort if options["sharpen"] else None),
        )
        Folder(self.out).check_room_for(self._so_far())

    def _saver(self, folder: Folder) -> Saver:
        """Take from the folder what is to be reused or resumed, and write nothing yet."""
        request, schedule, resumed = self.request, self.schedule, []
        if request.options["reuse"] and request.known is None and folder.saved:
            earlier = folder.saved.claims
            request.known = {r.id: r.counterexample.inputs for r in earlier if r.counterexample}
        if request.options["reuse"]:
            schedule.known = request.known = request.known or {}
        # Every key is computed now, so that a file edited during the run cannot pass for checked.
        for task, key in [(task, schedule.key(task)) for task in schedule.remaining()]:
            if self.resume and (kept := folder.state.kept(key)) is not None:
                schedule.record(task, kept)
                resumed.append(key)
        if self.resume:
            notify(
                ["{:,} of {:,} claims and twins are finished already.".format(*schedule.progress)]
            )
        return Saver(folder, request, resumed, self._so_far, lambda notice: notify([notice]))

    def _follow(self, finished: Finished, saver: Saver) -> None:
        schedule, console = self.schedule, Console(file=unguarded(sys.stderr))
        columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
        bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        with bar:
            done, total = schedule.progress
            line = bar.add_task("Claims and twins", total=total, completed=done)
            for task, result in finished:
                saver.keep(schedule.key(task), result, partial(self._record, task, result))
                bar.update(line, completed=schedule.progress[0])

    def _record(self, task: Task, result: Result) -> None:
        with self._recording:
            self.schedule.record(task, result)

    def _so_far(self) -> Run:
        with self._recording:
            run = self.schedule.run()
        return run.model_copy(update={"deferred": [claim.id for claim in self.deferred]})


def _fixed_inputs(claims: list[Claim], options: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the inputs that the MDP fixes in each claim that applies to it, but in no twin."""
    from instances.formats.sources import read_mdp, refuse_endless

    mdp = read_mdp(options["on"], **{name: options[name] for name in READING})
    refuse_endless(mdp)
    fixed, reasons, without = {}, [], 0
    for claim in (x for x in claims if not isinstance(x, BrokenFile)):
        try:
            fixed[claim.id] = inputs_on(claim, mdp)
        except NoMDP:
            without += 1
        except NotApplicable as error:
            reasons.append(f"{claim.id} does not apply to {mdp.source}: {error}")
    if not fixed:
        raise InvalidInput(reasons[0] if reasons else "None of these claims takes an MDP.")
    states = [mdp.states[state] for state in state_order(mdp)]
    for kind, names in (("states", states), ("actions", mdp.actions)):
        if any(name != str(k) for k, name in enumerate(names)):
            reasons.append(f"Witnesses number the {kind} from 0 as {', '.join(names)}.")
    notify([*mdp.notices, *reasons])
    notify([f"Claims left out because they take no MDP: {without:,}."] if without else [])
    return fixed


def _as_typed(options: dict[str, Any]) -> str | None:
    """The source with its flags, as they would follow --on."""
    flags = [(f"--{name}", str(options[name])) for name in READING if options[name] is not None]
    return shlex.join([options["on"], *sum(flags, ())]) if options["on"] else None
