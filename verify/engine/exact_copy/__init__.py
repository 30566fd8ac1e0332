"""A second copy of a user's claim, in which plain NumPy code computes exactly.

Passing exact arrays to the original is not enough: `1 / (1 - 0.99)` is already 99.99999999999991
when it meets them. The copy is compiled from the same source with its literals, operators and
calls rewritten. Whatever cannot be done exactly raises `Undecided`.
"""

import contextlib
import copy
import functools
import io
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

from instances.arithmetic import precision
from instances.domains import Box, Space
from instances.domains.regime import within
from verify.claims import Claim, OpenConstantClaim, SearchedClaim
from verify.claims.base import DECLARED
from verify.engine.exact_copy.live import LiveCopy
from verify.engine.exact_copy.loading import Literals, Rewriting
from verify.engine.user_files import MODULE_PREFIX, execute, importing_from

__all__ = ["exact_version", "forget_copies", "has_tiny_literals", "is_plain_numpy"]

AnyClaim = TypeVar("AnyClaim", bound=Claim)

_ROUNDING = Fraction(1, 10**14)


def is_plain_numpy(claim: Claim) -> bool:
    """Otherwise it is written over `instances.arithmetic`, and runs exactly as it is.

    A package of the catalogue that is written as users write sets `PLAIN_NUMPY`.
    """
    package = sys.modules.get(claim.function.__module__.rpartition(".")[0])
    return not claim.in_catalogue or getattr(package, "PLAIN_NUMPY", False)


def exact_version(claim: AnyClaim, *, tighter_literals: bool = False) -> AnyClaim:
    """The claim as it runs on exact numbers; with `tighter_literals`, 1e-10 reads as 1e-13."""
    if not is_plain_numpy(claim):
        return claim
    version = _copy_of(claim, tighter_literals)[0]
    assert isinstance(version, type(claim))
    return version


def has_tiny_literals(claim: Claim) -> bool:
    return _copy_of(claim, False)[1].saw_tiny


def forget_copies() -> None:
    """A notebook's variables may have changed since its claims were copied."""
    _copy_of.cache_clear()


@functools.lru_cache(maxsize=64)
def _copy_of(claim: Claim, tighter: bool) -> tuple[Claim, Literals]:
    if claim.function.__module__.startswith(MODULE_PREFIX):
        claims, literals = _import_again(claim.file, tighter)
        matches = [candidate for candidate in claims if candidate.id == claim.id]
        if len(matches) == 1:
            (version,) = matches
            if isinstance(claim, SearchedClaim) and isinstance(version, SearchedClaim):
                version = version.within(claim.regime) if claim.regime else version
            return version, literals
    version, literals = copy.copy(claim), Literals(tighter=tighter)
    live = LiveCopy(claim.function, literals)
    version.function = live.of(claim.function, claim.id)
    version.function.__module__ = claim.function.__module__
    if isinstance(version, SearchedClaim):
        version.space = _inside_rounded_ends(version.space)
    if isinstance(version, OpenConstantClaim):
        version.families = [replace(f, build=live.of(f.build, claim.id)) for f in version.families]
    return version, literals


def _inside_rounded_ends(space: Space) -> Space:
    """An end computed in floats, as `1 - 0.9` is, may lie just outside the range that was meant."""
    for name, table in list(space.tables.items()):
        if type(table) is Box and table.high - table.low > 10 * _ROUNDING:
            for relation, end, inwards in ((">=", table.low, 1), ("<=", table.high, -1)):
                if float(f"{float(end):.10g}") != float(end) and end.denominator > 10**6:
                    slack = inwards * _ROUNDING * (1 + abs(end))
                    space = within(space, f"{name} {relation} {end + slack}")
    return space


@functools.cache
def _import_again(file: Path, tighter: bool) -> tuple[list[Claim], Literals]:
    """The claims of a file whose top-level code all runs exactly; otherwise none."""
    literals = Literals(tighter=tighter)
    rewriting = Rewriting(file.parent, literals)
    sys.meta_path.insert(0, rewriting)
    try:
        with importing_from(file.parent), precision(), contextlib.redirect_stdout(io.StringIO()):
            declared = getattr(execute(file, rewriting.loader), DECLARED, [])
    except (Exception, SystemExit):  # the claims that do not use that code can still be copied
        declared = []
    finally:
        sys.meta_path.remove(rewriting)
    return [c for claim in declared for c in (claim, *claim.twins)], literals
