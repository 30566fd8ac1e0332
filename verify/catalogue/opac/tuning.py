"""The choices of eta and beta, and the exponents that follow. sympy finds each from the bound."""

from typing import Any

import numpy as np

from instances.arithmetic import Array, table
from verify import Box, at_most, claim, equal, opaque, settings
from verify.claims import Comparison, Conclusion, about
from verify.constants.evaluation import evaluate
from verify.constants.tuning import degree, minimum, steps

from .setting import BETAS

BY_ALGEBRA = settings(algebraic=True, exact_only=True, budget=0.25)
LARGE, POSITIVE = Box(1, 100), Box(0.001, 10)


@opaque
def tuned(name: str, **parameters: Any) -> tuple[Any, Any]:
    """The minimiser of a bound, and its least value."""
    found = minimum(name)
    return evaluate(found.minimiser, **parameters), evaluate(found.value, **parameters)


@about(
    "opac/eq-23/tuning",
    r"\eta^\star = V_{\max}\sqrt{\frac{K}{8\log|\mathcal A|}},\quad"
    r" \text{bound} = H V_{\max}\sqrt{\frac{K\log|\mathcal A|}{2}}",
    formulas=steps("eq-23"),
)
@BY_ALGEBRA
@claim(H=LARGE, K=LARGE, V=POSITIVE, log_A=Box(0.5, 10))
def best_eta(H: Array, K: Array, V: Array, log_A: Array) -> Conclusion:
    """The printed eta minimises Eq 23."""
    eta, least = tuned("eq-23", H=H, K=K, V=V, log_A=log_A)
    return equal(eta, V * np.sqrt(K / (8 * log_A))), equal(least, H * V * np.sqrt(K * log_A / 2))


@best_eta.twin
def as_a_step_size(H: Array, K: Array, V: Array, log_A: Array) -> Conclusion:
    """eta is the usual step size, which is its inverse."""
    eta, least = tuned("eq-23", H=H, K=K, V=V, log_A=log_A)
    return equal(eta, np.sqrt(8 * log_A / K) / V), equal(least, H * V * np.sqrt(K * log_A / 2))


@about(
    "opac/eq-65/tuning",
    r"\beta^\star = 2\sqrt{\frac{H(C_{sa}(\pi)+1)}{\varepsilon}},\quad"
    r" \text{bound} = 2\sqrt{H(C_{sa}(\pi)+1)\,\varepsilon}",
    formulas=steps("eq-65"),
)
@BY_ALGEBRA
@claim(H=LARGE, C=LARGE, eps=POSITIVE)
def best_beta(H: Array, C: Array, eps: Array) -> Conclusion:
    """The printed beta minimises Eq 65."""
    beta, least = tuned("eq-65", H=H, C=C, epsilon=eps)
    return equal(beta, 2 * np.sqrt(H * (C + 1) / eps)), equal(least, 2 * np.sqrt(H * (C + 1) * eps))


@best_beta.twin
def half_forgotten(H: Array, C: Array, eps: Array) -> Conclusion:
    """The slack is taken to cost beta eps, not half of that."""
    beta, least = tuned("eq-65", H=H, C=C, epsilon=eps)
    return equal(beta, np.sqrt(2 * H * (C + 1) / eps)), equal(
        least, 2 * np.sqrt(2 * H * (C + 1) * eps)
    )


@about(
    "opac/eq-71/tuning",
    r"\beta^\star = \sqrt{\frac{2\left(H(C_{sa}(\pi)+1) + H C_{sa}(\pi)/(4\alpha_C)\right)}"
    r"{\varepsilon}}",
    formulas=steps("eq-71"),
)
@BY_ALGEBRA
@claim(H=LARGE, C=LARGE, alpha=POSITIVE, eps=POSITIVE)
def best_preference_beta(H: Array, C: Array, alpha: Array, eps: Array) -> Conclusion:
    """The printed beta minimises Eq 71."""
    beta, least = tuned("eq-71", H=H, C=C, alpha=alpha, epsilon=eps)
    coverage = H * (C + 1) + H * C / (4 * alpha)
    return equal(beta, np.sqrt(2 * coverage / eps)), equal(least, beta * eps)


@best_preference_beta.twin
def two_for_four(H: Array, C: Array, alpha: Array, eps: Array) -> Conclusion:
    """Lemma 16's 2 alpha_C stands in place of 4 alpha_C."""
    beta, least = tuned("eq-71", H=H, C=C, alpha=alpha, epsilon=eps)
    coverage = H * (C + 1) + H * C / (2 * alpha)
    return equal(beta, np.sqrt(2 * coverage / eps)), equal(least, beta * eps)


@about("opac/eq-104/young", r"X\sqrt Y \le \frac{X^2}{2\beta} + \frac{\beta Y}{2}")
@settings(batched=True)
@claim(X=Box(0, 10), Y=Box(0, 10), beta=BETAS)
def young(X: Array, Y: Array, beta: Array) -> Comparison:
    """Young's inequality cancels the negative losses of Eq 103."""
    return at_most(X * np.sqrt(Y), X**2 / (2 * beta) + beta * Y / 2)


@young.twin
def as_in_appendix_c(X: Array, Y: Array, beta: Array) -> Comparison:
    """The beta / 4 of Appendix C.3 is kept."""
    return at_most(X * np.sqrt(Y), X**2 / (2 * beta) + beta * Y / 4)


@about(
    "opac/eq-104",
    r"\beta^\star = \Phi/\sqrt{\bar\varepsilon},\quad"
    r" \frac{\Phi^2}{2\beta} + \frac{\beta\bar\varepsilon}{2} = \Phi\sqrt{\bar\varepsilon}",
    formulas=steps("eq-104"),
    uses=["opac/eq-104/young"],
)
@BY_ALGEBRA
@claim(Phi=LARGE, eps=POSITIVE)
def best_generalized_beta(Phi: Array, eps: Array) -> Conclusion:
    """The printed beta minimises what is left of Eq 103."""
    beta, least = tuned("eq-104", Phi=Phi, epsilon=eps)
    return equal(beta, Phi / np.sqrt(eps)), equal(least, Phi * np.sqrt(eps))


@best_generalized_beta.twin
def as_in_theorem_1(Phi: Array, eps: Array) -> Conclusion:
    """The factor 2 of Theorem 1's choice is kept."""
    beta, least = tuned("eq-104", Phi=Phi, epsilon=eps)
    return equal(beta, 2 * Phi / np.sqrt(eps)), equal(least, Phi * np.sqrt(eps))


def exponents(theorem: str, printed: dict[str, str], without: str | None = None) -> Comparison:
    derived = [evaluate(degree(theorem, name, without=without)) for name in printed]
    return equal(np.array(derived), table(list(printed.values())))


COMMON = {"n": "-1/2", "C": "1/2"}
ORDERS = "The slacks are put at their orders, without logarithms, and each parameter grows alone."


@about(
    "opac/theorem-1/exponents",
    r"\min_\beta \text{(Eq 65)} \asymp H^2\sqrt{C_{sa}(\pi)/n}",
    reading=ORDERS,
    formulas=steps("theorem-1"),
    uses=["opac/eq-65/tuning"],
)
@claim()
def outcome_exponents() -> Comparison:
    """Tuning gives Theorem 1's powers of H, C and n."""
    return exponents("theorem-1", COMMON | {"H": "2"})


@outcome_exponents.twin
def process_exponent() -> Comparison:
    """It gives the H^(3/2) of process supervision."""
    return exponents("theorem-1", COMMON | {"H": "3/2"})


@about(
    "opac/theorem-1/exponents/approximation",
    r"\varepsilon = \varepsilon_F:\ \sqrt{H C_{sa}(\pi)\,\varepsilon_F},\qquad"
    r" \varepsilon = H\varepsilon_F:\ H\sqrt{C_{sa}(\pi)\,\varepsilon_F}",
    reading="The first is Eq 6's, from Lemma 12 as printed. The second is the most that its "
    r"repair can give. The factor between them is also at most $\sqrt{\log_2|\mathcal F|}$, which "
    r"the $\widetilde O$ of Eq 6 hides.",
    formulas=steps("approximation-repaired"),
    uses=["opac/eq-65/tuning"],
)
@claim()
def approximation_exponents() -> Conclusion:
    """Repairing Lemma 12 costs at most a root of H on the term in eps_F."""
    roots = {"C": "1/2", "epsilon_F": "1/2"}
    return (
        exponents("approximation", roots | {"H": "1/2"}),
        exponents("approximation-repaired", roots | {"H": "1"}),
    )


@approximation_exponents.twin
def the_repair_is_free() -> Comparison:
    """The repaired lemma gives the printed term too."""
    return exponents("approximation-repaired", {"H": "1/2"})


@about(
    "opac/theorem-3/exponents",
    r"\min_\beta \text{(Eq 71)} \asymp \sqrt{1 + 1/\alpha_C}\left[H^2\sqrt{C_{sa}(\pi)/n}"
    r" + \sqrt{c_C H C_{sa}(\pi)/n}\right]",
    reading=ORDERS + " alpha_C and c_C are held fixed as H grows, as the theorem displays them.",
    formulas=steps("theorem-3"),
    uses=["opac/eq-71/tuning"],
)
@claim()
def preference_exponents() -> Comparison:
    """Tuning gives Theorem 3's powers of H, C, n, alpha_C and c_C."""
    return exponents("theorem-3", COMMON | {"H": "2", "1/alpha": "1/2", "c": "1/2"})


@preference_exponents.twin
def linear_in_curvature() -> Comparison:
    """The bound grows as 1 / alpha_C."""
    return exponents("theorem-3", {"1/alpha": "1"})


NORMALISED = " As in the proof, H, V_max, L, kappa, chi and C are at least 1."
GENERALIZED = COMMON | {"V": "2", "L": "1", "kappa": "1/2"}


@about(
    "opac/eq-105",
    r"\Phi V_{\max}\sqrt{H/n} \asymp V_{\max}^2 L\sqrt{\kappa H^2 C_{sa}(\pi^\star)/n}"
    r" + V_{\max}^2 L\sqrt{\chi H^4/n} + V_{\max}\sqrt{H^2 C_{sa}(\pi^\star)/n}",
    reading=ORDERS + NORMALISED + " Phi is that of Eq 93 and 102. With chi at 0 the first term "
    "leads, and with L at 0 the third is left.",
    formulas=steps("theorem-6"),
    uses=["opac/eq-104"],
)
@claim()
def generalized_exponents() -> Conclusion:
    """Tuning gives Theorem 6's powers of H, C, n, V_max, L, kappa and chi."""
    return (
        exponents("theorem-6", GENERALIZED | {"H": "2", "chi": "1/2"}),
        exponents("theorem-6", {"H": "1"}, without="chi"),
        exponents("theorem-6", COMMON | {"V": "1", "H": "1"}, without="L"),
    )


@generalized_exponents.twin
def slack_without_horizon() -> Comparison:
    """The H of the slack is forgotten, which leaves H^(3/2)."""
    return exponents("theorem-6", {"H": "3/2"})


@about(
    "opac/theorem-6/without-chi/exponents",
    r"\text{statistical error} \asymp V_{\max}^2 L\sqrt{\kappa H^2 C_{sa}(\pi^\star)/n}",
    reading=ORDERS + NORMALISED,
    formulas=steps("without-chi"),
    uses=["opac/eq-104", "opac/theorem-6/without-chi"],
    ours=True,
)
@claim()
def exponents_without_chi() -> Comparison:
    """Without chi, the first term of Eq 17 is the whole statistical error."""
    return exponents("without-chi", GENERALIZED | {"H": "1", "chi": "0"})


@exponents_without_chi.twin
def square_root_of_the_horizon() -> Comparison:
    """The horizon enters by its root alone."""
    return exponents("without-chi", {"H": "1/2"})
