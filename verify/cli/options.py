"""The flags that say how to read an MDP, which `run --on`, `measure` and `learn` share."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
READING = ("horizon", "discount", "layout", "start", "rename")
AGGREGATIONS = "cumulative, all-success, game-over, maximum, or exponential:RISK"


def reading_options(command: Command) -> Command:
    """Add the flags of `READING` to a command."""
    for option in (
        click.option(
            "--rename",
            multiple=True,
            callback=lambda context, parameter, given: ",".join(given) or None,
            metavar="THEIRS=OURS",
            help="What a column or array is, such as fin=terminated or notes=ignore.",
        ),
        click.option("--start", metavar="STATE", help="The first state, if not the first listed."),
        click.option("--layout", metavar="SAS|ASS", help="The axes of P in a .npz file, if S = A."),
        click.option(
            "--discount", metavar="G", help="A decimal or a fraction; for measure, also 1."
        ),
        click.option("--horizon", type=int, metavar="H", help="The number of rewarded steps."),
    ):
        command = option(command)
    return command


def notify(notices: Iterable[str]) -> None:
    """Print each distinct notice to standard error."""
    for notice in dict.fromkeys(notices):
        click.echo(f"note: {notice}", err=True)
