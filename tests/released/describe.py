"""Describes the public surface of whichever rlverify is importable, as JSON.

Each signatures.json is its output at a release: `python tests/released/describe.py`.
"""

import functools
import importlib
import inspect
import json
import re

MODULES = (
    "verify", "verify.claims", "instances", "instances.arithmetic", "instances.formats",
    "instances.games", "instances.measures", "instances.tails", "algorithms",
)  # fmt: skip


def parameters(function):
    """Each parameter as it would be written, less its annotation; None if there is no signature."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return None
    return [
        [
            p.name,
            p.kind.name,
            None if p.default is p.empty else re.sub(" at 0x.*", "", repr(p.default)),
        ]
        for p in signature.parameters.values()
    ]


def members(cls):
    for name in dir(cls):
        owner = next(base for base in cls.__mro__ if name in vars(base))
        if name[0] != "_" and owner.__module__.split(".")[0] in MODULES:
            is_value = isinstance(vars(owner)[name], property | functools.cached_property)
            yield name, None if is_value else parameters(getattr(cls, name))


def functions():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}:{name}"
            is_ours = getattr(value, "__module__", "").split(".")[0] in MODULES
            yield path, parameters(value) if is_ours else None
            if is_ours and inspect.isclass(value):
                yield from ((f"{path}.{member}", found) for member, found in members(value))


def flags():
    from verify.cli import rlverify

    for name, command in rlverify.commands.items():
        for parameter in command.params:
            info = parameter.to_info_dict()
            default = None if "Sentinel" in repr(info["default"]) else info["default"]
            for flag in parameter.opts:
                yield (
                    f"{name} {flag}",
                    [str(default), info["required"], list(info["type"].get("choices", []))],
                )


def describe():
    return {"functions": dict(functions()), "flags": dict(flags())}


if __name__ == "__main__":
    sections = (
        f'"{title}": {{\n'
        + ",\n".join(f"{json.dumps(key)}: {json.dumps(x)}" for key, x in entries.items())
        + "\n}"
        for title, entries in describe().items()
    )
    print("{\n" + ",\n".join(sections) + "\n}")
