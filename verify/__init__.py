"""State a claim once; it is attacked in floats, judged exactly, and proved in symbols."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from instances.domains import Box, Simplex, Size
    from verify.claims import assume, at_most, claim, equal, example, rate, settings

__all__ = [
    "Box",
    "Simplex",
    "Size",
    "assume",
    "at_most",
    "claim",
    "equal",
    "example",
    "rate",
    "settings",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `rlverify --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    home = "instances.domains" if name in ("Box", "Simplex", "Size") else "verify.claims"
    return getattr(importlib.import_module(home), name)
