# Written by `rlverify init`. Once you edit this file it is yours, and is never rewritten.
#
# Assumption 1, labelled ass:bounded, as it stood at paper.tex:10:
#
#     Every reward lies in $[0, 1]$.

import numpy as np

from verify import Box, Simplex, Size, assume, at_least, at_most, claim, equal, up_to_a_constant

# This is context: it needs no claim, and holds nothing up. It may have one.
# Say where each input ranges, compute both sides in NumPy, and return their comparison.
# For an O(.) bound, write @up_to_a_constant for @claim and leave the constant out.
#
# @claim(S=Size(2, 4), P=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.99))
# def assumption_bounded(P, r, gamma):
#     assume(...)
#     return at_most(..., ...)
