"""How many false claims each method refutes in equal CPU time, as their margin shrinks.

Each sharp bound of search_bounds.py is lowered by 5%, 1% and 0.01%. Every method has the same
claims and domains, and a find counts only once it is certified exactly.

    python benchmarks/search_margins.py [--seconds 1] [--seeds 2]
"""

import argparse
import contextlib
import signal
import time
from fractions import Fraction

import hypothesis
import numpy as np
import search_bounds
from hypothesis import HealthCheck, Phase
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from instances.domains import Ball, Simplex
from verify.claims.base import DECLARED
from verify.engine.searching.examine import Examiner
from verify.engine.searching.search import Search


class Over(BaseException):
    """The time is up, or the claim is refuted."""


class Timed(Examiner):
    """An examiner that raises `Over` once it has a witness, or has used its CPU seconds."""

    def __init__(self, claim, seconds):
        super().__init__(claim)
        self.deadline = time.process_time() + seconds

    def examine(self, batch, count):
        if self.findings.witness is not None or time.process_time() > self.deadline:
            raise Over
        return super().examine(batch, count)


def member(table, entries):
    """Bring entries into the domain as a user would: normalise the rows, or shorten them."""
    if isinstance(table, Simplex):
        entries = entries + (entries.sum(axis=-1, keepdims=True) == 0)
        return entries / entries.sum(axis=-1, keepdims=True)
    if isinstance(table, Ball):
        return entries / np.maximum(1, np.linalg.norm(entries, axis=-1, keepdims=True))
    return entries


def ends(table):
    return (0, 1) if isinstance(table, Simplex) else (float(table.low), float(table.high))


def with_hypothesis(examiner, seed, examples, targeted):
    space = examiner.space

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
    )
    @hypothesis.given(st.data())
    def holds(data):
        case = {name: data.draw(st.integers(s.low, s.high)) for name, s in space.sizes.items()}
        for name, table in space.tables.items():
            entries = st.floats(*ends(table), allow_subnormal=False)
            case[name] = member(
                table, data.draw(arrays(float, table.shape(case), elements=entries))
            )
        excess = examiner.examine_one(case)
        if targeted:
            hypothesis.target(max(excess, -2))

    holds()


def plain(examiner, seed):
    with_hypothesis(examiner, seed, 10**6, targeted=False)


def targeted(examiner, seed):
    """Run Hypothesis with `target()`, in short runs, since it climbs only partway through each."""
    for run in range(10**6):
        with_hypothesis(examiner, 10**6 * seed + run, 200, targeted=True)


def dirichlet(examiner, seed):
    """Draw rows of concentration 0.1 or 1, and uniform entries."""
    rng, space, count = np.random.default_rng(seed), examiner.space, 32
    while True:
        batch = {name: int(rng.integers(s.low, s.high + 1)) for name, s in space.sizes.items()}
        for name, table in space.tables.items():
            shape = (count, *table.shape(batch))
            if isinstance(table, Simplex):
                batch[name] = rng.dirichlet(np.full(shape[-1], rng.choice([0.1, 1])), shape[:-1])
            else:
                batch[name] = member(table, rng.uniform(*ends(table), shape))
        examiner.examine(batch, count)


def ours(examiner, seed):
    Search(examiner, np.random.default_rng(seed), 10**9).run()


METHODS = {
    "Plain Hypothesis": plain,
    "Hypothesis with `target()`": targeted,
    "Dirichlet sampling": dirichlet,
    "rlverify": ours,
}


def interrupt(*_):
    raise Over


def refutes(method, claim, seed, seconds):
    """Say whether the method finds a certified witness within these CPU seconds."""
    examiner = Timed(claim, seconds)
    # Hypothesis's optimiser can work for long without calling the claim.
    signal.signal(signal.SIGPROF, interrupt)
    with contextlib.suppress(Over):
        signal.setitimer(signal.ITIMER_PROF, 2 * seconds)
        try:
            method(examiner, seed)
        except hypothesis.errors.Flaky:  # what it makes of being interrupted in a draw
            if time.process_time() < examiner.deadline:
                raise
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return examiner.findings.witness is not None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    bounds, margins = getattr(search_bounds, DECLARED), [Fraction(1, n) for n in (20, 100, 10**4)]
    print(f"Refuted, of {len(bounds)} claims on {options.seeds} seeds, in {options.seconds} s each")
    print("| Method |", " | ".join(f"{float(100 * margin):g}%" for margin in margins), "|")
    print("|---|---|---|---|")
    for name, method in METHODS.items():
        counts = [
            sum(
                refutes(method, bound.within(f"margin = {margin}"), seed, options.seconds)
                for bound in bounds
                for seed in range(options.seeds)
            )
            for margin in margins
        ]
        print(f"| {name} |", " | ".join(map(str, counts)), "|", flush=True)


if __name__ == "__main__":
    main()
