"""The enclosure of a convex program trusts nothing that its solver proposes."""

import pytest

from instances.arithmetic import Exact, precision
from verify.engine.evaluating.exact_copy.convex import enclosing
from verify.engine.evaluating.exact_copy.convex.forms import ONE, Conic


@pytest.mark.parametrize("proposal", [None, -7.0, 0.0, 0.3, 40.0])
@pytest.mark.parametrize("kind", ["square", "entropy"])
def test_a_bad_proposal_only_widens_it(monkeypatch, kind, proposal):
    """On [0, 5], x^2 - 3x is least at 3/2, and x log x - 2x at e."""
    program = Conic()
    x = program.unknown()
    program.nonpositive += [-x, x - ONE.times(5)]
    objective = program.above_cone(kind, x, ONE) - x.times(3 if kind == "square" else 2)
    if proposal is not None:
        monkeypatch.setattr(enclosing, "_proposed", lambda *_: [proposal])
    with precision():
        least = Exact(-9) / 4 if kind == "square" else -Exact(1).exp()
        found = enclosing.enclosed(program, objective)[1].ball
        assert found.contains(least.ball)
        assert (found.rad() < 1e-6) == (proposal is None)
