"""Closed forms that sympy derives from the papers' definitions, and their values as balls."""
