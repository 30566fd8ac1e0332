"""Theorem 5, and the steps of Appendix E.2. Relabelling the actions makes theta zero."""
