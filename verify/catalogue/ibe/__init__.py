TITLE = "The Role of Inherent Bellman Error in Offline RL with Linear Function Approximation"
MAIN = ["ibe/theorem-4.1", "ibe/theorem-5.1"]
UNCHECKED = {
    "Theorems 1.1, 1.2, 1.3 and 4.2": "They are informal versions of Theorems 4.1 and 5.1 and of "
    "Corollary 3.2, which are checked.",
    "The constant of Theorem 4.1 at finite n": "Definition 4.2 rests on two constants that are not "
    "given, so there is no one algorithm to run. The limit of large n, the steps of the proof and "
    "the rates are checked.",
    "Running times in Theorem 4.1, Lemmas 4.4 and 4.5, and Remark 4.4": "They are asymptotic "
    "bounds on cost, which no finite run can confirm or refute.",
    "Lemmas 4.6 and 4.7 for d > 1": "The supremum over a class of policies, and the least size of "
    "a cover, can be computed only for d = 1. The steps that bring in d are checked.",
    "Lemma 3.4, Theorem 4.8 and Lemma B.1 in full generality": "They are checked on step "
    "functions of one coordinate, on boxes with Gaussian noise, and on fair signs, where the left "
    "sides can be computed exactly.",
    "Infinite state and action spaces": "Every MDP here is finite.",
    "Remark 1.1, Remark 4.1 and Appendix A": "They describe other papers.",
}
