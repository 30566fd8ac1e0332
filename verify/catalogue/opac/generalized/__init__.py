"""Appendices F and G: objectives under an affine aggregation."""
