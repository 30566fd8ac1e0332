"""Theorem 2, and the steps of Appendix E.1."""

from verify import settings

EXACTLY = settings(exact_only=True, budget=0.25)
