"""Higher domains, built from sizes, boxes and simplices."""

from instances.generators.bellman_complete import BellmanCompleteMDPs
from instances.generators.tabular import (
    AffineAggregations,
    FeatureMaps,
    MDPs,
    Mixtures,
    Policies,
)

__all__ = [
    "AffineAggregations",
    "BellmanCompleteMDPs",
    "FeatureMaps",
    "MDPs",
    "Mixtures",
    "Policies",
]
