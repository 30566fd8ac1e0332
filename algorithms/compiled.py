"""How the inner loops are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))]
_DIGEST = hashlib.sha256(b"".join(s for s in _SOURCES if b"@kernel" in s)).hexdigest()[:12]


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. A kernel cannot allocate arrays.

    Sums may be reordered, so that they vectorise, but NaN and infinity keep their meaning.
    Reference counting is off: on small problems it costs more than the arithmetic.
    """
    # Numba's cache misses an edit to a kernel called from another file, so edits change the name.
    function.__qualname__ += f"_{_DIGEST}"
    options = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "_nrt": False}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Numba has no folder to write to, so each process compiles for itself
        return cast(Function, numba.njit(**options)(function))
