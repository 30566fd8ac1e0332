"""The `rlverify` command. Each subcommand imports what it needs, so that `--help` is instant."""

import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from verify.cli.applying import learn, measure
from verify.cli.checking import list_claims, report, run
from verify.cli.constants import constants
from verify.cli.drafting import init
from verify.cli.replaying import replay
from verify.cli.showing import show
from verify.report.streams import guarded_output
from verify.shadowing import hidden_package


@click.group(
    commands=[init, list_claims, run, show, replay, report, constants, measure, learn],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="rlverify")
def rlverify() -> None:
    """Check reinforcement-learning theory by computation.

    Exits with 0 if every verdict is as expected, 1 if one is not, and 2 for bad usage or input.
    """
    if message := hidden_package("instances"):
        raise click.UsageError(message)


def _refuse(message: str) -> NoReturn:
    click.echo(f"rlverify: {' '.join(message.split())}", err=True)
    sys.exit(2)


@guarded_output()
def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command and exit. Bad usage or input ends in one line, and the status 2."""
    try:
        sys.exit(rlverify.main(arguments, "rlverify", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _refuse(error.format_message())
    except click.Abort:
        sys.exit(130)
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        _refuse("This input needs more memory than is available.")
    except ValueError as error:
        from instances.errors import InvalidInput

        if isinstance(error, InvalidInput):
            _refuse(str(error))
        raise
