"""Cases a second on Lemma 24 at H = 4, S = 3, A = 2: the search against plain Hypothesis.

Both run the same claim on the same shape, and both are timed in CPU seconds in this one process.
"""

import time

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from instances.domains import Simplex
from verify.engine.loading.discovery import find
from verify.engine.searching.examine import Examiner
from verify.engine.searching.search import Search

SIZES = {"H": 4, "S": 3, "A": 2}
CLAIM = find("opac/lemma-24")


def plain_table(table):
    """What a user would write: arrays of floats, normalised where they are distributions."""
    shape = table.shape(SIZES)
    if isinstance(table, Simplex):
        weights = arrays(float, shape, elements=st.floats(0.01, 1))
        return weights.map(lambda w: w / w.sum(axis=-1, keepdims=True))
    return arrays(float, shape, elements=st.floats(float(table.low), float(table.high)))


def plain_hypothesis(examples=2000):
    cases = []

    @settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(st.fixed_dictionaries({name: plain_table(t) for name, t in CLAIM.space.tables.items()}))
    def holds(case):
        (comparison,) = CLAIM.compare(SIZES | case)
        cases.append(1)
        assert np.isclose(comparison.lhs, comparison.rhs)

    holds()
    return len(cases)


def search(budget=500_000):
    examiner = Examiner(CLAIM)
    Search(examiner, np.random.default_rng(0), budget, lambda: SIZES).run()
    examiner.certify_contenders()
    assert examiner.findings.witness is None
    return examiner.findings.cases


def cases_a_second(method):
    started = time.process_time()
    return method() / (time.process_time() - started)


if __name__ == "__main__":
    plain, ours = cases_a_second(plain_hypothesis), cases_a_second(search)
    print(f"plain Hypothesis {plain:10,.0f} cases/s")
    print(f"rlverify         {ours:10,.0f} cases/s, {ours / plain:.0f} times as many")
