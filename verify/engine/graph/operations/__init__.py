"""The table of operations. Each module here defines its entries when it is imported."""

import importlib
import pkgutil

from verify.engine.graph.operations.table import TABLE, Op, apply, define, spelt_as

__all__ = ["TABLE", "Op", "apply", "define", "spelt_as"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
