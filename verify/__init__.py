"""State a claim once; it is attacked in floats, judged exactly, and proved in symbols."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from instances.domains import Box, Simplex, Size
    from verify.claims import (
        along,
        assume,
        at_most,
        by_induction,
        claim,
        equal,
        example,
        fails_rarely,
        minimax_at_least,
        rate,
        sampled,
        settings,
        up_to_a_constant,
        with_probability,
    )

__all__ = [
    "Box",
    "Simplex",
    "Size",
    "along",
    "assume",
    "at_most",
    "by_induction",
    "claim",
    "equal",
    "example",
    "fails_rarely",
    "minimax_at_least",
    "rate",
    "sampled",
    "settings",
    "up_to_a_constant",
    "with_probability",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `rlverify --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    home = "instances.domains" if name in ("Box", "Simplex", "Size") else "verify.claims"
    return getattr(importlib.import_module(home), name)
