TITLE = "When Does Trajectory-Level Supervision Permit Efficient Offline Reinforcement Learning?"

MAIN = [f"opac/theorem-{number}" for number in (1, 2, 3, 5, 6, 22, 31, 32)]

UNCHECKED = {
    "Theorems 1, 3 and 6, as Õ bounds": "Their constants and logarithms are hidden. Checked "
    "instead: the explicit bounds that the proofs reach, on real runs; the exponents; the rates.",
    "The size of Π in Theorems 1, 3 and 6": "The union bounds need a finite Π that holds every "
    "iterate, and the paper does not say how large that makes it. Eq 58 is checked with all the "
    "iterates that K steps can reach, |F|^K at most.",
    "Infinite classes, after Lemma 12": "The argument by covering numbers is not written out.",
    "Remark 1, on tightness in C": "Theorem 2's family has C = 2 only, so it says nothing on C.",
    "Remark 2": "It quotes a lower bound for process rewards from another paper.",
    "Remarks 3 and 4": "They interpret the definitions; that chi = 1 for sums is checked.",
    "The concentration bounds of Appendix G.4, step 3c": "They have no constants. Their "
    "cumulative forms are Lemmas 9 to 12, and the chain is checked with the slacks that occur.",
    "Appendix H, on what large coefficients imply": "That no finite-sample guarantee is possible "
    "for the maximum, or that exponential utility can need exponentially many samples, is said "
    "without a theorem. The coefficients are checked.",
    "Appendix H, on the smoothed gate": "Its complexity is described in words alone.",
}
