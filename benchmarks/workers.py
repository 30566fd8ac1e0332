"""One deep claim on one worker and on two: `workers.py [BUDGET]`, on an otherwise idle machine.

Times are on the clock, for the whole command: starting the workers and writing the report included.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLAIM = """
import numpy as np
from verify import Box, Simplex, Size, at_most, claim, settings

@settings(budget={budget})
@claim(S=Size(2, 5), P=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.99))
def value_is_bounded(P, r, gamma):
    return at_most(np.linalg.solve(np.eye(len(P)) - gamma * P, r).max(), 1 / (1 - gamma))
"""


def timed_run(file, jobs):
    out = file.with_name(f"jobs-{jobs}")
    options = ["--effort", "deep", "--jobs", str(jobs), "--out", out]
    started = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "verify", "run", file, *options], check=True, capture_output=True
    )
    seconds = time.monotonic() - started
    (result,) = json.loads((out / "results.json").read_text())["claims"]
    return seconds, result | {"seconds": None}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "deep.py")
        file.write_text(CLAIM.format(budget=float(sys.argv[1]) if sys.argv[1:] else 4))
        (one, result), (two, again) = (timed_run(file, jobs) for jobs in (1, 2))
    assert result == again
    print(f"{result['cases']:,} cases, with the same result on both")
    print(f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times the speed")
