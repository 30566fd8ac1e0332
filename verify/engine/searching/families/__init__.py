"""The search for families along which lhs / rhs grows: curves, and templates of any size."""
