"""Learners: data in, policy out. None of them sees the true MDP."""

import pkgutil

# A project's own folder of this name, without an __init__.py, stays importable, and comes first.
__path__ = pkgutil.extend_path(__path__, __name__)[::-1]

__all__: list[str] = []
