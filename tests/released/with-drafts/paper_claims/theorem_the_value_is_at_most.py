# Written by `rlverify init`. Once you edit this file it is yours, and is never rewritten.
#
# Theorem 1.2 as it stood at paper.tex:14:
#
#     The value is at most $1 / (1 - \gamma)$.
#
# It uses:
#     Lemma 1.1, in lemma_mean.py

import numpy as np

from verify import Box, Simplex, Size, assume, at_least, at_most, claim, equal, up_to_a_constant

# It is not yet checked until this file has a claim.
# Say where each input ranges, compute both sides in NumPy, and return their comparison.
# For an O(.) bound, write @up_to_a_constant for @claim and leave the constant out.
#
# @claim(S=Size(2, 4), P=Simplex("S", "S"), r=Box(0, 1, "S"), gamma=Box(0, 0.99))
# def theorem_the_value_is_at_most(P, r, gamma):
#     assume(...)
#     return at_most(..., ...)
