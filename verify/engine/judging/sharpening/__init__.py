"""Near misses made by machine: which hypotheses, factors and exponents a statement needs."""
