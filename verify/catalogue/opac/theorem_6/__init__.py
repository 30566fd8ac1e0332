"""Theorem 6, and the steps of Appendix G.4."""
