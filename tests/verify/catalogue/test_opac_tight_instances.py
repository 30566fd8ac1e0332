"""The examples of opac's bounds come near them, and their mutants stay affordable."""

import numpy as np
import pytest

from instances.arithmetic import to_float
from verify.engine.judging.sharpening.mutants import candidates
from verify.engine.loading.discovery import find


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("eq-92/pointwise", 0.999),
        ("eq-92", 0.999),
        ("eq-93", 0.97),
        ("remark-5", 0.3),
        ("theorem-6/without-chi/remainder", 0.999),
        ("lemma-30", 0.25),
        ("eq-100/sharp", 0.4),
    ],
)
def test_the_examples_of_a_bound_are_admissible_and_near_it(name, least):
    claim, shares = find(f"opac/{name}"), []
    for inputs in claim.examples:
        (bound,) = claim.compare(claim.space.map(to_float, claim.space.read(inputs)))
        shares.append(np.max(bound.lhs) / np.max(bound.rhs))
    assert least <= min(shares)
    assert 0.8 < max(shares) <= 1 + 1e-9


@pytest.mark.parametrize("name", ["theorem-5/risk", "theorem-5/game", "eq-75"])
def test_no_mutant_lifts_a_limit_on_the_cost(name, rng):
    kinds = {x.kind for x in candidates(find(f"opac/{name}"), rng)}
    assert kinds
    assert "hypothesis" not in kinds
