"""Checking claims from Python, a notebook or pytest."""

import inspect
import zlib
from collections.abc import Callable
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias, cast

from instances.errors import InvalidInput, Undecided
from verify.claims import Claim, SearchedClaim
from verify.claims.base import DECLARED
from verify.claims.results import Effort, Result, StoredCounterexample
from verify.claims.stand_ins import Stub
from verify.engine.evaluating.exact_copy import forget_copies
from verify.engine.loading.discovery import is_in_the_default_place, select
from verify.engine.loading.marks import is_rewritten
from verify.engine.running import runner
from verify.report import display, families, store, witness

Selector: TypeAlias = Claim | str | PathLike[str]


class Checked(Result):
    """A result that reads well at a prompt and in a notebook. It is true if it is as expected."""

    def __repr__(self) -> str:
        return display.as_text(self)

    __str__ = __repr__

    def __bool__(self) -> bool:
        return self.as_expected

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def latex(self) -> str:
        """The counterexample, or the diverging family, as a paragraph."""
        if self.counterexample is None and self.constant and self.constant.family:
            return families.as_latex(self.id, self.constant.family, self.constant)
        return witness.as_latex(self._stored())

    def script(self) -> str:
        """Python that confirms the counterexample without rlverify, or that builds the family."""
        family = self.constant and self.constant.family
        if self.counterexample is None and family and family.template:
            return families.as_python(family.template)
        return witness.as_python(self._stored())

    def _stored(self) -> StoredCounterexample:
        if self.counterexample is None:
            raise InvalidInput(f"{self.id} is {self.verdict} and has no counterexample.")
        return store.standalone(self, Path.cwd())


class Results(list[Checked]):
    """The results of `check_all`, which print one to a line."""

    def __repr__(self) -> str:
        return "\n".join(map(display.headline, self))

    def _repr_html_(self) -> str:
        return display.as_html_list(self)


def _claims(selector: Selector) -> list[Claim]:
    if isinstance(selector, Claim):
        return [selector]
    if not isinstance(selector, str | PathLike):
        name = getattr(selector, "__name__", repr(selector))
        raise InvalidInput(f"{name} is not a claim; decorate it with @claim(...).")
    return select([fspath(selector)])


def _declared_by_caller() -> list[Claim]:
    """Return the claims of the calling module.

    A notebook's cell may have run many times, so the last claim of each name counts.
    """
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("verify."):
        frame = frame.f_back
    declared = frame.f_globals.get(DECLARED, []) if frame else []
    if not declared:
        raise InvalidInput("No claim is declared above this line; name the claims, or their file.")
    return list({claim.function.__name__: claim for claim in declared}.values())


def _require_options(effort: object, seed: object) -> None:
    if effort not in ("quick", "standard", "deep"):
        raise InvalidInput(f"The effort is 'quick', 'standard' or 'deep', not {effort!r}.")
    if not isinstance(seed, int) or seed < 0:
        raise InvalidInput(f"The seed is a whole number, not {seed!r}.")


def check(
    claim: Claim | str,
    *,
    effort: Effort = "standard",
    seed: int = 0,
    where: str | None = None,
    sharpen: bool = False,
) -> Checked:
    """Check one claim, or the one that a selector names, with its twins.

    `where` is a regime such as "gamma >= 0.9", to which the claim is then confined. With `sharpen`,
    its mutants are tried too.

    The result has the fields of a claim in results.json, `latex()` and `script()`. A file is
    imported afresh by each call, with the modules beside it, so an edit counts at once.
    """
    _require_options(effort, seed)
    claims = _claims(claim)
    named = [c for c in claims if len(claims) == 1 or c.id == claim]
    if not named:
        raise InvalidInput(f"{claim} has {len(claims)} claims; use check_all.")
    chosen = named[0]
    if is_rewritten(chosen.function.__globals__):
        # Its file is being copied, top-level code and all.
        raise Undecided("a check inside a check")
    if where is not None:
        if not isinstance(chosen, SearchedClaim):
            raise InvalidInput(f"{chosen.id} is judged by statistics, and takes no regime.")
        chosen = chosen.within(where)
    forget_copies()
    return Checked.model_construct(**dict(runner.check(chosen, effort, seed, sharpen=sharpen)))


def check_all(*selectors: Selector, effort: Effort = "standard", seed: int = 0) -> Results:
    """Check claims, ids and papers; with none, every claim declared in the calling module."""
    claims = [claim for s in selectors for claim in _claims(s)] or _declared_by_caller()
    return Results(check(claim, effort=effort, seed=seed) for claim in claims)


def _names_a_path(selector: str | PathLike[str], folder: Path) -> bool:
    """Say whether a selector is a file or folder in this folder, and not an id of the same name."""
    path = folder / selector
    is_an_id = isinstance(selector, str) and is_in_the_default_place(selector)
    return path.is_file() or (path.is_dir() and not is_an_id)


def as_tests(*selectors: Selector, effort: Effort = "quick", seed: int = 0) -> Callable[..., None]:
    """A pytest test for each claim: `test_lemmas = as_tests("lemmas.py")`.

    Each tries its last failure, then Hypothesis's examples, and then all that `check` does. With no
    selector, the claims declared above in the same module. A path may be relative to that module.

    `--hypothesis-seed` seeds both parts, and `--hypothesis-show-statistics` reports on the first. A
    counterexample is kept in Hypothesis's database.
    """
    import pytest

    from verify.engine.running.properties import Attack, hypothesis_test, remember

    _require_options(effort, seed)
    frame = inspect.currentframe()
    folder = Path(frame.f_back.f_code.co_filename).parent if frame and frame.f_back else Path()
    beside = [
        folder / s if isinstance(s, str | PathLike) and _names_a_path(s, folder) else s
        for s in selectors
    ]
    claims = [claim for s in beside for claim in _claims(s)] or _declared_by_caller()

    @pytest.mark.parametrize("claim", claims, ids=[claim.id for claim in claims])
    @hypothesis_test
    def test(claim: Claim, attack: Attack, request: pytest.FixtureRequest) -> None:
        if isinstance(claim, Stub):
            pytest.skip(claim.result().evidence)
        forget_copies()
        witness, forced = attack().witness, request.config.getoption("--hypothesis-seed", None)
        known = (
            [claim.space.write(witness.case)]
            if witness and isinstance(claim, SearchedClaim)
            else []
        )
        own = seed if forced is None else zlib.crc32(str(forced).encode())
        result = Checked.model_construct(**dict(runner.check(claim, effort, own, known)))
        if not result:
            if result.counterexample is not None:
                remember(claim, result.counterexample.inputs)
            pytest.fail(str(result), pytrace=False)

    return cast("Callable[..., None]", test)
