"""A claim as an expression: the nodes, the table of operations, and the arrays that trace them."""

from verify.engine.graph import arithmetic, arranging

__all__ = ["arithmetic", "arranging"]  # importing them fills the lowerings of NumPy's functions
