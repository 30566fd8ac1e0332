TITLE = "When Does Trajectory-Level Supervision Permit Efficient Offline Reinforcement Learning?"

CITATION = f"Xuanfei Ren and Tengyang Xie. {TITLE} arXiv:2606.18531, 2026."

MAIN = [f"opac/theorem-{number}" for number in (1, 2, 3, 5, 6, 22, 31, 32)]

UNCHECKED = {
    "Theorems 1, 3 and 6, as Õ bounds": "Their constants and logarithms are hidden. Checked "
    "instead: the explicit bounds that the proofs reach, on real runs; the exponents; the rates.",
    "The rates other than in n, under the paper's own β, η and K": "For Theorems 1, 3 and 6, only "
    "the rates in n and Theorem 1's in K follow the paper's rule, with its hidden constants and "
    "logarithms set to 1. The others tune at least one parameter, and are marked as ours.",
    "The size of Π in Theorems 1, 3 and 6": "The union bounds need a finite Π that holds every "
    "iterate, and the paper does not say how large that makes it. Counting the iterates that K "
    "steps can reach gives log|Π| ≤ min(K log|F|, |F| log(K + 1)), which with K ≥ n is no small "
    "logarithm unless F is small. Eq 58 is checked with |Π| = |F|^K.",
    "Infinite classes, after Lemma 12": "The argument by covering numbers is not written out.",
    "Remark 1, on tightness in C and H": "Theorem 2's family has C = 2 only, so it says nothing on "
    "C. Its class has log|R| ≥ H/8, so the logarithm hidden in Theorem 1 is a root of H there.",
    "Remark 2": "It quotes a lower bound for process rewards from another paper.",
    "Remark 3": "It interprets the definitions.",
    "Remark 4, that any algorithm needs both coefficients": "It is said without a theorem. Our "
    "opac/theorem-6/without-chi suggests that chi is not needed under parts 1 to 3 of "
    "Assumption 4. That chi = 1 for sums is checked.",
    "The concentration bounds of Appendix G.4, step 3c": "They have no constants. Their "
    "cumulative forms are Lemmas 9 to 12, and the chain is checked with the slacks that occur.",
    "Appendix H, on what large coefficients imply": "That no finite-sample guarantee is possible "
    "for the maximum, or that exponential utility can need exponentially many samples, is said "
    "without a theorem. The coefficients are checked.",
    "Appendix H, on the smoothed gate": "Its complexity is described in words alone.",
}
