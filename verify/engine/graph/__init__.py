"""A claim as an expression graph: its nodes, the table of operations, the tracer and batches."""
