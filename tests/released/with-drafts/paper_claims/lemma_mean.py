# Written by `rlverify init`. Once you edit this file it is yours, and is never rewritten.
#
# Lemma 1.1 (Mean), labelled lem:mean, as it stood at paper.tex:11:
#
#     Under Assumption~\ref{ass:bounded}, $\mean{r} \le \max_s r_s$.
#
# It uses:
#     Assumption 1, in assumption_bounded.py

from verify import Box, Simplex, Size, at_most, claim


@claim(S=Size(2, 3), p=Simplex("S"), r=Box(0, 1, "S"))
def lemma_mean(p, r):
    return at_most(p @ r, r.max())
