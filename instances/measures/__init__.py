"""Quantities that the theorems' hypotheses and bounds are stated in."""
