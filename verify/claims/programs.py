"""What the `program` of a counterexample may take for granted."""

PROGRAM_HEADER = """\
from fractions import Fraction

import numpy as np


def exact(entries):
    return np.frompyfunc(Fraction, 1, 1)(np.array(entries, dtype=object))
"""

IN_FLOATS = "# In floats, since a function that it calls does not run on fractions."
"""The line that marks a program which rounds."""
