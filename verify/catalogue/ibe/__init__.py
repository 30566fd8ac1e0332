TITLE = "The Role of Inherent Bellman Error in Offline RL with Linear Function Approximation"
CITATION = (
    "Noah Golowich and Ankur Moitra, The Role of Inherent Bellman Error in Offline Reinforcement "
    "Learning with Linear Function Approximation, arXiv:2406.11686"
)
MAIN = ["ibe/theorem-4.1", "ibe/theorem-5.1"]
UNCHECKED = {
    "Theorems 1.1, 1.2, 1.3 and 4.2": "They are informal versions of Theorems 4.1 and 5.1 and of "
    "Corollary 3.2, which are checked.",
    "Theorem 4.1 at finite n with a positive error": "Definition 4.2 rests on two constants that "
    "are not given. The algorithm is run with its parameters only at zero error, with the other "
    "constant at 1 and exact mean features. At positive error the steps of the proof, and rates "
    "with tuned parameters, are checked.",
    "Whether Theorem 4.1 needs a smaller ridge": "Its proof does, through Lemma 4.6. We know of "
    "no MDP on which the printed ridge breaks the theorem's own bound.",
    "Eq 27, 28 and 34": "Each is Lemma B.2, which is checked, applied to a bound that is checked "
    "or assumed.",
    "The powers of d in Lemma 3.1 and Corollaries 3.2 and 3.3": "Families show that Lemma 3.1 "
    "needs sqrt d, and that Corollary 3.2 needs d with the map of Eq 10. None shows that more is "
    "needed, and Corollary 3.3 at positive error is searched only up to d = 3.",
    "Running times in Theorem 4.1, Lemmas 4.4 and 4.5, and Remark 4.4": "They are asymptotic "
    "bounds on cost, which no finite run can confirm or refute.",
    "Lemmas 4.6 and 4.7 for d > 1": "The supremum over a class of policies, and the least size of "
    "a cover, are computed only for next features on a line. One family with d first features "
    "shows that Lemma 4.6 needs sqrt d, and the steps that bring in d are checked.",
    "Lemma 3.4, Theorem 4.8 and Lemma B.1 in full generality": "They are checked on step "
    "functions of one coordinate, on boxes with Gaussian noise, and on fair signs with features in "
    "the plane, where the left sides can be computed exactly.",
    "Infinite state and action spaces": "Every MDP here is finite.",
    "Remark 1.1, Remark 4.1 and Appendix A": "They describe other papers.",
}
