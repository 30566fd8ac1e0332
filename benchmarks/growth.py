"""How often an O(.) bound gets its verdict and its exponent, and in how many CPU seconds.

In each file, a false bound's name begins with `lacks`, and its docstring with what it lacks.
"""

import argparse
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from verify.engine.loading.discovery import find, select
from verify.engine.running.runner import check_alone

BOUNDS = Path(__file__).parent / "bounds"


def judged(file, claim_id, seed):
    """Return the kind of outcome, whether it is as wanted, and the time."""
    claim, started = find(claim_id, file), time.process_time()
    result = check_alone(claim, "quick", seed)
    seconds = time.process_time() - started
    if "/lacks" not in claim_id:
        return f"true, {result.verdict}", result.verdict.stands, seconds
    found = result.constant
    needs = [f"{x.quantity} {x.power} {x.logs}" for x in found.needs[:1]] if found else []
    template = found and found.family and found.family.template
    way = " in a size" if template and template.growing else " on a curve" if template else ""
    return f"false, {result.reason or result.verdict}{way}", needs == [claim.summary], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=sorted(map(str, BOUNDS.glob("*.py"))))
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    for file in options.files:
        runs = [(file, x.id, seed) for x in select([file]) for seed in range(options.seeds)]
        with ProcessPoolExecutor() as pool:
            outcomes = list(pool.map(judged, *zip(*runs, strict=True)))
        print(Path(file).name)
        for kind in sorted({outcome[0] for outcome in outcomes}):
            _, wanted, times = zip(*(x for x in outcomes if x[0] == kind), strict=True)
            timing = f"median {statistics.median(times):.1f} s, longest {max(times):.1f} s"
            print(f"  {kind}: {len(times)} runs, {sum(wanted)} as wanted; {timing}")
        for (_, claim_id, seed), (kind, wanted, _) in zip(runs, outcomes, strict=True):
            if not wanted:
                print(f"  not as wanted: {claim_id}, seed {seed}: {kind}")


if __name__ == "__main__":
    main()
