"""Learners: data in, policy out. None of them sees the true MDP."""

import importlib
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from algorithms.hedge import exponential_weights
    from algorithms.linear.actor import actor, softmax_actor
    from algorithms.linear.critic import InfeasibleCritic, critic
    from algorithms.linear.perturbed_leader import estimate_feature, expected_ftpl
    from algorithms.linear.value_iteration import value_iteration
    from algorithms.outcome.classes import FiniteClass, LinearClass
    from algorithms.outcome.generalized import generalized_opac
    from algorithms.outcome.opac import opac, preference_opac
    from algorithms.outcome.regression import sigma_regression
    from algorithms.tabular_baselines import behaviour_cloning, plug_in_planning, uniform_policy

# A project's own folder of this name, without an __init__.py, stays importable, and comes first.
# Another copy of this package has an __init__.py, and is left out.
__path__[:0] = [
    folder
    for folder in pkgutil.extend_path(list[str](), __name__)
    if not Path(folder, "__init__.py").exists()
]

__all__ = [
    "FiniteClass",
    "InfeasibleCritic",
    "LinearClass",
    "actor",
    "behaviour_cloning",
    "critic",
    "estimate_feature",
    "expected_ftpl",
    "exponential_weights",
    "generalized_opac",
    "opac",
    "plug_in_planning",
    "preference_opac",
    "sigma_regression",
    "softmax_actor",
    "uniform_policy",
    "value_iteration",
]

_HOMES = {
    "hedge": ["exponential_weights"],
    "linear.actor": ["actor", "softmax_actor"],
    "linear.critic": ["InfeasibleCritic", "critic"],
    "linear.perturbed_leader": ["estimate_feature", "expected_ftpl"],
    "linear.value_iteration": ["value_iteration"],
    "outcome.classes": ["FiniteClass", "LinearClass"],
    "outcome.generalized": ["generalized_opac"],
    "outcome.opac": ["opac", "preference_opac"],
    "outcome.regression": ["sigma_regression"],
    "tabular_baselines": ["behaviour_cloning", "plug_in_planning", "uniform_policy"],
}


def __getattr__(name: str) -> Any:
    # Imported on first use: a project that only wants its own modules pays for none of ours.
    home = next((module for module, names in _HOMES.items() if name in names), None)
    if home is None or name in (module.name for module in pkgutil.iter_modules(__path__)):
        raise AttributeError(f"module 'algorithms' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"algorithms.{home}"), name)
    return globals()[name]
