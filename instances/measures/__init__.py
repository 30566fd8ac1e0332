"""Quantities that the theorems' hypotheses and bounds are stated in."""

from instances.measures.bellman_error import inherent_bellman_error
from instances.measures.boundedness import boundedness
from instances.measures.closedness import backup_maps, closedness_residual
from instances.measures.coefficients import bellman_inverse_coefficient, reward_process_coefficient
from instances.measures.coverage import concentrability, coverage_parameter

__all__ = [
    "backup_maps",
    "bellman_inverse_coefficient",
    "boundedness",
    "closedness_residual",
    "concentrability",
    "coverage_parameter",
    "inherent_bellman_error",
    "reward_process_coefficient",
]
