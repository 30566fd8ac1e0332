"""One deep claim on one worker and on two: `workers.py [BUDGET]`, on an otherwise idle machine.

Times are on the clock, for the whole command: starting the workers and writing the report included.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Pinsker's inequality: true, and beyond the provers, so that the search runs to its end.
CLAIM = """
from scipy.special import rel_entr
from verify import Simplex, Size, assume, at_most, claim, settings

@settings(budget={budget})
@claim(K=Size(2, 8), p=Simplex("K"), q=Simplex("K"))
def pinsker(p, q):
    assume((q > 0).all())
    return at_most(abs(p - q).sum() ** 2 / 2, rel_entr(p, q).sum())
"""


def timed_run(file, jobs):
    """Return the seconds of a deep run, and its result without its time."""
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
    assert result["verdict"] == "supported", "a proof ends the search; choose a harder claim"
    assert result == again
    print(f"{result['cases']:,} cases, with the same result on both")
    print(f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times the speed")
