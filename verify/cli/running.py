"""One `run`: from its options to a schedule, and from each finished task to the folder."""

import contextlib
import shlex
from pathlib import Path
from typing import Any

import click
from joblib import cpu_count
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from instances.errors import InvalidInput
from verify.claims import Claim
from verify.claims.results import Run
from verify.cli.options import READING, notify
from verify.engine import cluster
from verify.engine.discovery import left_for_standard_effort, select
from verify.engine.fixed_mdp import NoMDP, NotApplicable, inputs_on, state_order
from verify.engine.schedule import Schedule
from verify.engine.supervision import on_this_machine
from verify.engine.tasks import MEMORY_GIB, Finished
from verify.report.folder import Folder, Request, locked
from verify.report.terminal import print_summary

_INTERRUPTED = 130


class Session:
    def __init__(self, request: Request, out: Path, resume: bool) -> None:
        """Everything that can be refused is refused here, before the folder is touched."""
        self.request, self.out, self.resume = request, out, resume
        options = request.options
        claims, fixed = select(options["selectors"]), {}
        if options["on"]:
            fixed = _fixed_inputs(claims, options)
            claims = [claim for claim in claims if claim.id in fixed]
        quick = options["effort"] == "quick"
        self.deferred = left_for_standard_effort(claims, options["selectors"]) if quick else []
        self.schedule = Schedule(
            [claim for claim in claims if claim not in self.deferred],
            options["effort"],
            options["seed"],
            on=_as_typed(options),
            fixed=fixed,
            timeout=options["timeout"],
            memory_gib=options["memory"] or MEMORY_GIB,
        )

    def run(self, jobs: int | None, scheduler: str | None) -> int:
        """The exit status."""
        with contextlib.ExitStack() as stack:
            client = stack.enter_context(cluster.connected(scheduler)) if scheduler else None
            stack.enter_context(locked(self.out))
            folder = Folder(self.out)
            self._begin(folder)
            tasks, wants = self.schedule.remaining(), self.schedule.wants
            if client is None:
                finished = on_this_machine(tasks, wants, jobs or cpu_count())
            else:
                finished = cluster.on_cluster(tasks, wants, client)
            with contextlib.suppress(KeyboardInterrupt), contextlib.closing(finished):
                self._follow(finished, folder)
            results = self._so_far()
            if results.claims or not results.pending:
                folder.save(results, final=True)
        print_summary(results)
        click.echo(f"Report: {self.out / 'index.html'}")
        if results.pending:
            return _INTERRUPTED
        return 0 if all(result.as_expected for result in results.claims) else 1

    def _begin(self, folder: Folder) -> None:
        request, schedule = self.request, self.schedule
        if request.options["reuse"] and request.known is None and folder.saved:
            earlier = folder.saved.claims
            request.known = {r.id: r.counterexample.inputs for r in earlier if r.counterexample}
        if request.options["reuse"]:
            schedule.known = request.known = request.known or {}
        folder.begin(request, afresh=not self.resume)
        for task in schedule.remaining():
            if (kept := folder.kept(schedule.key(task))) is not None:
                schedule.record(task, kept)
        if self.resume:
            notify(
                ["{:,} of {:,} claims and twins are finished already.".format(*schedule.progress)]
            )
        if folder.saved is None:  # an earlier report stays until there is something to show
            folder.save(self._so_far(), final=False)

    def _follow(self, finished: Finished, folder: Folder) -> None:
        schedule, console, shown = self.schedule, Console(stderr=True), 0
        columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
        bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        with bar:
            done, total = schedule.progress
            line = bar.add_task("Claims and twins", total=total, completed=done)
            for task, result in finished:
                folder.keep(schedule.key(task), result)
                schedule.record(task, result)
                bar.update(line, completed=schedule.progress[0])
                if len((results := self._so_far()).claims) > shown and results.pending:
                    folder.save(results, final=False)
                    shown = len(results.claims)

    def _so_far(self) -> Run:
        return self.schedule.run().model_copy(update={"deferred": [c.id for c in self.deferred]})


def _fixed_inputs(claims: list[Claim], options: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """For each claim that the MDP meets the hypotheses of. Twins keep their own domains."""
    from instances.formats import read_mdp

    mdp = read_mdp(options["on"], **{name: options[name] for name in READING})
    fixed, reasons, without = {}, [], 0
    for claim in claims:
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
