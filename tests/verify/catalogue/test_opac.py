import pytest

from verify.catalogue import opac
from verify.engine.loading.discovery import select
from verify.engine.running.runner import check

CLAIMS = {claim.id.removeprefix("opac/"): claim for claim in select(["opac"])}
NUMBERED = [
    *(f"theorem-{k}" for k in (1, 2, 3, 5, 6, 22, 31, 32)),
    *(f"lemma-{k}" for k in (*range(7, 21), *range(24, 31))),
    "proposition-21",
    "corollary-23",
    "remark-5",
]
EXAMPLES = ["cumulative", "all-success", "game-over", "exponential-utility", "max-reward"]


@pytest.mark.parametrize("name", [*NUMBERED, *(f"appendix-h/{name}" for name in EXAMPLES)])
def test_each_statement_is_there_as_printed(name):
    assert not CLAIMS[name].about.ours


def test_the_main_theorems_name_what_they_use():
    assert all(CLAIMS[name.removeprefix("opac/")].about.uses for name in opac.MAIN)


@pytest.mark.parametrize("number", [13, 24, 25, 27])
def test_the_telescoping_identities_are_proved_at_every_horizon(number):
    assert check(CLAIMS[f"lemma-{number}/every-horizon"], "quick").verdict == "proved"
