"""A second copy of a user's module, in which plain NumPy code computes exactly.

Passing exact arrays to the original is not enough: `1 / (1 - 0.99)` is already 99.99999999999991
when it meets them. The copy is compiled from the same source with its literals, operators and
calls rewritten. Whatever cannot be done exactly raises `Undecided`.
"""

import contextlib
import functools
import io
import sys
from pathlib import Path

from instances.arithmetic import precision
from instances.errors import Undecided
from verify.claims import Claim, SearchedClaim
from verify.claims.base import DECLARED
from verify.engine.exact_copy.loading import Rewriting
from verify.engine.user_files import execute, importing_from

__all__ = ["exact_version", "has_tiny_literals"]


def exact_version(claim: SearchedClaim, *, tighter_literals: bool = False) -> SearchedClaim:
    """The claim as it runs on exact numbers; with `tighter_literals`, 1e-10 reads as 1e-13."""
    if claim.in_catalogue:  # written over instances.arithmetic, so it needs no rewriting
        return claim
    copy = _copy(claim.file, tighter_literals)
    if isinstance(copy.claims, BaseException):
        raise copy.claims.with_traceback(copy.traceback)
    matches = [c for c in copy.claims if c.id == claim.id and isinstance(c, SearchedClaim)]
    if len(matches) != 1:
        raise Undecided(
            "only a claim that is declared once, when its file is imported, runs exactly"
        )
    return matches[0]


def has_tiny_literals(claim: SearchedClaim) -> bool:
    return _copy(claim.file, False).rewriting.saw_tiny_literal


class _Copy:
    def __init__(self, file: Path, tighter_literals: bool) -> None:
        self.rewriting = Rewriting(file.parent, tighter_literals=tighter_literals)
        self.claims: list[Claim] | BaseException
        sys.meta_path.insert(0, self.rewriting)
        try:
            with (
                importing_from(file.parent),
                precision(),
                contextlib.redirect_stdout(io.StringIO()),
            ):
                declared = getattr(execute(file, self.rewriting.loader), DECLARED, [])
            self.claims = [c for claim in declared for c in (claim, *claim.twins)]
        except (Exception, SystemExit) as error:
            self.claims, self.traceback = error, error.__traceback__
        finally:
            sys.meta_path.remove(self.rewriting)


_copy = functools.cache(_Copy)
