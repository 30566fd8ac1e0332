"""Spreading claims and their twins over processes, with the same results."""
