"""Kernels compile wherever the package is installed."""

import os
import subprocess
import sys


def test_a_kernel_runs_where_numba_has_nowhere_to_cache_it(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file, so that not even root can write into it
    (tmp_path / "doubling.py").write_text(
        "from algorithms.compiled import kernel\nprint(kernel(lambda x: 2 * x)(21))"
    )
    nowhere = dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{tmp_path}/__pycache__"
    )
    command = [sys.executable, tmp_path / "doubling.py"]
    done = subprocess.run(command, env=os.environ | nowhere, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("42\n", "")
