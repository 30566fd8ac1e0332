"""A claim at one case: in floats, which propose, and exactly, which decides."""
