"""How many hard false claims each method refutes in equal CPU time.

Every method has the same claims and domains, and scores its cases through the same graph, in
batches where it can. A find counts only once it is certified exactly.
"""

import argparse
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cma
import numpy as np
import search_margins
from scipy import optimize

from verify.engine.evaluating.batching import batched
from verify.engine.loading.discovery import find, select
from verify.engine.searching.local import Coordinates

CLAIMS = Path(__file__).parent / "hard" / "unseen.py"


def restarts(examiner, seed):
    """Yield the unit cube of one shape after another: the largest, and then as often any."""
    rng, space = np.random.default_rng(seed), examiner.space
    for turn in range(10**6):
        sizes = space.sample_sizes(rng) if turn % 2 else space.largest()
        cube = Coordinates(space, space.select(space.sample(rng, sizes, 1), 0))

        def losses(points, cube=cube):
            scores = examiner.examine(cube.batch(np.clip(points, 0, 1)), len(points))
            return -np.maximum(scores, -10)

        yield rng, cube, sizes, losses


def slsqp(examiner, seed):
    """Run SLSQP from uniform starts, with hypotheses as constraints and SciPy's differences."""
    for rng, cube, sizes, losses in restarts(examiner, seed):
        program = batched(examiner.claim, sizes)

        def values(x, cube=cube, program=program):
            return program(cube.batch(np.clip(x, 0, 1)[None]))

        def loss(x, values=values, losses=losses):
            left, right = values(x).sides[0]
            if (excess := ((left - right) / (abs(left) + abs(right) + 1e-12)).max()) > 0:
                losses(x[None])
            return -excess

        def slack(x, values=values):
            return np.concatenate([np.ravel(b - a) - 1e-7 for a, b in values(x).gaps])

        constraints = [{"type": "ineq", "fun": slack}] if program.gaps else []
        start, bounds = rng.random(cube.count), [(0, 1)] * cube.count
        options = {"method": "SLSQP", "bounds": bounds, "constraints": constraints, "tol": 1e-10}
        losses(optimize.minimize(loss, start, **options).x[None])


def cma_es(examiner, seed):
    for rng, cube, _, losses in restarts(examiner, seed):
        options = {"verbose": -9, "seed": int(rng.integers(1, 2**31)), "popsize": 32}
        strategy = cma.CMAEvolutionStrategy(rng.random(cube.count), 0.3, options)
        while not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, losses(np.array(points)).tolist())


def differential_evolution(examiner, seed):
    for rng, cube, _, losses in restarts(examiner, seed):
        optimize.differential_evolution(
            lambda x, losses=losses: losses(x.T),
            [(0, 1)] * cube.count,
            init=rng.random((128, cube.count)),
            vectorized=True,
            updating="deferred",
            polish=False,
            tol=1e-6,
            rng=rng,
        )


METHODS = {
    "Plain Hypothesis": search_margins.plain,
    "Multi-start SLSQP": slsqp,
    "CMA-ES": cma_es,
    "Differential evolution": differential_evolution,
    "rlverify": search_margins.ours,
}


def refutes(name, file, claim_id, seed, seconds):
    claim = find(claim_id, file)
    batched(claim)  # every method gets the first traces for nothing
    with warnings.catch_warnings(action="ignore"):
        return search_margins.refutes(METHODS[name], claim, seed, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=str(CLAIMS))
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    runs = [(x.id, seed) for x in select([options.file]) for seed in range(options.seeds)]
    print(f"Refuted, of {len(runs)} runs of {options.seconds} s each")
    with ProcessPoolExecutor() as pool:
        for name in METHODS:
            tasks = [
                pool.submit(refutes, name, options.file, *run, options.seconds) for run in runs
            ]
            missed = [
                run[0].partition("/")[2]
                for run, x in zip(runs, tasks, strict=True)
                if not x.result()
            ]
            print(f"{name}: {len(runs) - len(missed)}", flush=True)
    print("rlverify missed:", ", ".join(missed) or "none")


if __name__ == "__main__":
    main()
