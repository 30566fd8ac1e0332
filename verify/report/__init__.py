"""Renders results. Computes nothing."""
