"""The limit on how many lines a claim may run."""

import pytest

from verify.engine.evaluating.metering import TooCostly, limited


def counting_in(module):
    namespace = {"__name__": module}
    exec("def run(step):\n    return [step() for _ in range(100)]", namespace)
    return namespace["run"]


def test_a_limit_never_cuts_numba_short_and_holds_again_after_it():
    in_numba, own = counting_in("numba.core.base"), counting_in("claims")
    done = []

    def work():
        with limited(20):
            done.extend(in_numba(lambda: 1))
            own(lambda: 1)

    with pytest.raises(TooCostly):
        work()
    assert len(done) == 100
