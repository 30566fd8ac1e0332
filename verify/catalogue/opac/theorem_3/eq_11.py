"""Eq 11 closes its bracket before the approximation terms; its proof closes it after them.

On the family below OPAC loses 1/4 or more at every iterate, whatever K, beta and eta are. Call a
policy tied if its first step is (p, p, 1 - 2p) with p from 1/3 to 1/2. The uniform policy is tied.
At a tied policy Eq 10 never picks the close critic, and the other two leave a policy tied.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from instances import MDP, Policy, concentrability, trajectory_law
from instances.arithmetic import Array, largest
from instances.experience.losses import Samples, incompleteness, preferences, realizer
from verify import along, assume, at_most, up_to_a_constant
from verify.claims import Comparison, about

from ..concentration.lemma_17 import c_constant
from ..setting import curvature

HORIZONS = [2, 4, 8, 16]
GOOD, UNSEEN, POOR = range(3)
CLOSE, OPTIMIST, RIVAL = range(3)


@dataclass(frozen=True, eq=False)
class Instance:
    mdp: MDP
    mu: Policy
    rival: Array
    """The other reward in R."""
    critics: Array
    """The close critic, the optimist and the rival's Q-function. They differ at the first step."""
    gamma: Any
    n: int
    """The number of pairs, and of iterations."""


def starting_with(weights: list[int], H: int) -> Policy:
    """The policy with these odds at the first step. Later actions make no difference."""
    rows = np.array([weights] + [[1, 0, 0]] * (H - 1))
    return Policy(np.stack([rows / rows.sum(axis=1, keepdims=True)] * 2, axis=1))


def lopsided_comparisons(H: int) -> dict[str, Any]:
    """The data compare a return of H - 1/2 with one of 0, so labels hardly show a lost 1/2."""
    moves = np.zeros((H - 1, 2, 3, 2), dtype=int)
    moves[0], moves[1:] = [[1, 0], [1, 0], [0, 1]], np.eye(2, dtype=int)[:, None]
    halves = np.zeros((2, H, 2, 3), dtype=int)
    halves[:, 1:, 0], halves[0, 0, :, GOOD] = 2, 1
    mdp, rival = (MDP(moves, rewards) for rewards in halves / 2)
    mu = starting_with([1, 0, 3], H)
    critics = np.stack([mdp.q_values(mu), mdp.q_values(mu), rival.q_values(mu)])
    critics[CLOSE, 0] += 2 / 2**H
    critics[OPTIMIST, 0, :, UNSEEN] += 1 / 2
    return {"case": Instance(mdp, mu, rival.rewards, critics, np.log(4), 64**H)}


def least_loss(case: Instance) -> Any:
    """Check the induction at its corners, and return what every tied policy loses.

    It holds on each dataset in which at most 3/10 of the 2n trajectories start with the good
    action. Each loss below is affine in p and in that share, or convex and on the smaller side.
    """
    mdp, critics, H = case.mdp, case.critics, case.mdp.horizon
    assume(3 / 16 / (2 * case.n * (3 / 10 - 1 / 4) ** 2) < 1 / 100)  # Chebyshev's inequality
    assume(bool((critics[:, 1:] == critics[0, 1:]).all()))
    for f in critics[[OPTIMIST, RIVAL], 0, 0]:
        assume(f[GOOD] == f[UNSEEN] >= f[POOR] + 1)

    law = trajectory_law(mdp, case.mu)
    data = Samples(law, np.array([[0, 3], [10, 7]]) / 10)
    truth, model = (preferences(law, r, case.gamma) for r in (mdp.rewards, case.rival))
    worst_excess = np.log(largest(truth / model))  # of the rival's log loss, on any one label
    corners = [starting_with(weights, H) for weights in ([1, 1, 1], [1, 1, 0])]
    for pi in corners:
        # (RIVAL, rival) beats (CLOSE, either reward) in the first term of Eq 10, and is no worse in
        # the terms that beta multiplies. A baseline over fewer critics only lowers a Bellman loss.
        close, other = (data.policy_loss(mdp, pi, critics[f]) for f in (CLOSE, RIVAL))
        assume(bool((other < close).all()))
        own = data.bellman_loss(case.rival, pi, critics[RIVAL], critics)
        with_rival = data.bellman_loss(case.rival, pi, critics[CLOSE], critics[[RIVAL]])
        with_truth = data.bellman_loss(mdp.rewards, pi, critics[CLOSE], critics[[OPTIMIST]])
        assume(bool((own <= with_rival).all() and (own + worst_excess <= with_truth).all()))
    return min(mdp.optimal_value() - mdp.value(pi) for pi in corners)


def greatest_loss(case: Instance) -> Any:
    """Bound the mixture's loss at eta = 1, where the poor action's chances sum to less than 1."""
    return least_loss(case) + case.mdp.horizon / case.n


def parameters(case: Instance) -> tuple[Any, ...]:
    """Check the standing assumptions, and return H, C, alpha_C, c_C, eps_F and eps_(F,F).

    c_C grows with gamma, and is rounded up from its value at gamma = 2 to 4 + 10 H.
    """
    mdp, mu, critics, H = case.mdp, case.mu, case.critics, case.mdp.horizon
    best, models = starting_with([1, 0, 0], H), [mdp, mdp.with_rewards(case.rival)]
    assume(all(0 <= r <= 1 for model in models for r in model.rewards.flat))
    assume(all(0 <= f <= H for f in critics.flat))
    assume(mdp.value(best) == mdp.optimal_value())
    assume(case.gamma <= 2 and c_constant(1, H) <= 4 + 10 * H)
    # No later critic depends on the action, so every policy has the same backups as mu.
    assume(bool((critics[:, 1:] == critics[:, 1:, :, :1]).all()))
    eps_F, eps_FF = realizer(mdp, mu, critics)[1], incompleteness(models, mu, [mu], critics)
    return H, concentrability(mdp, best, mu), curvature(case.gamma, H), 4 + 10 * H, eps_F, eps_FF


def ratio_with(power: Any, *, upper: bool = False) -> Any:
    """The ratio of the sides, where the approximation terms carry (1 + 1/alpha_C)^`power`."""

    def ratio(H: Any) -> Any:
        factor = 1 + 2 * (1 + 4**H) ** 2 / (sympy.log(4) ** 2 * 4**H)
        statistical = sympy.sqrt(factor) * 2 * (H**2 + sympy.sqrt((4 + 10 * H) * H)) / 8**H
        approximation = (factor**power * 2 * sympy.sqrt(H) + H) * 2 / 2**H
        loss = sympy.Rational(1, 4) + (H / 64**H if upper else 0)
        return loss / (statistical + approximation + H**2 / 8**H)

    return ratio


OPENING = (
    r"J(\pi^\star) - J(\bar\pi) = \widetilde O\Big(\sqrt{1 + 1/\alpha_C}"
    r"\Big[H^2\sqrt{C_{sa}/n} + \sqrt{c_C H C_{sa}/n}"
)
APPROXIMATION = r" + \sqrt{H C_{sa}\varepsilon_F} + \sqrt{H C_{sa}\varepsilon_{F,F}}"
CLOSING = r" + H^2/\sqrt K + H\sqrt{\varepsilon_F}\Big)"
FAMILY = (
    r"The family of lopsided comparisons has $\gamma = \log 4$, $H \ge 2$ and $n = K = 64^H$. Of "
    r"three first actions, the first two lead to a state that pays 1 at each later step, and the "
    r"third to one that pays 0. The first step pays $(1/2, 0, 0)$ under $r^\star$, and nothing "
    r"under the other member $r'$ of $\mathcal R$. $\mu$ starts with $(1/4, 0, 3/4)$, later "
    r"actions do not matter, and $C_{sa}(\pi^\star) = 4$. For $h \ge 2$, $\mathcal F_h$ holds the "
    r"true values alone. With $Q = (H - 1/2, H - 1, 0)$ and $e = 2^{1-H}$, $\mathcal F_1$ holds "
    r"$Q + e$, $(H - 1/2, H - 1/2, 0)$ and $f' = (H - 1, H - 1, 0)$. So $\varepsilon_F = e^2$ and "
    r"$\varepsilon_{F,F} = 0$, for any $\Pi$. With probability over $0.99$, at most $3/10$ of the "
    r"trajectories take the first action. On each label the log loss of $r'$ exceeds that of "
    r"$r^\star$ by less than $e^2$. So while the first action has probability $1/3$ or more, "
    r"$(f', r')$ beats both pairs with $Q + e$ in Eq 10, for every $\beta$. The other two critics "
    r"tie the first two actions and rank the third last. By induction every iterate gives the "
    r"first action a probability from $1/3$ to $1/2$, and loses at least $1/4$, for every $K$ and "
    r"$\eta$."
)


@about(
    "opac/theorem-3/eq-11",
    OPENING + r"\Big]" + APPROXIMATION + CLOSING,
    reading=r"The loss of $1/4$ on the left holds for every $K$, $\beta$ and $\eta$, and every "
    r"way of breaking ties. $\log n$ and the logarithm of the number of possible iterates are of "
    r"order $H$, so the $\widetilde O$ hides only a power of $H$, while the ratio of the sides "
    r"grows as $2^H/H$. In the table $\alpha_C$ is that of Eq 66, and $c_C$ is replaced by its "
    "upper bound $10H+4$, which favours the paper.",
    expect="refuted",
    severity="statement",
    cost=r"Eq 11 closes a bracket too early: its term $\sqrt{H C_{sa}\varepsilon_F}$ needs the "
    r"factor $\sqrt{1 + 1/\alpha_C}$, which the proof has. Exact classes are not affected.",
    consequence="The last display of Appendix D.2 has both approximation terms inside the bracket, "
    r"and Eq 11 should read as it does. The factor grows as $e^{\gamma H/2}$. The theorem's second "
    r"display, for $\varepsilon_F = \varepsilon_{F,F} = 0$, is not affected. Our witness needs the "
    r"factor on $\varepsilon_F$, and says nothing of $\varepsilon_{F,F}$.",
    answer="The authors may reply, with Section 4, “We regard the BTL model as fixed”, so that "
    r"the factor is a constant. Here $\gamma$ is fixed and only $H$ grows. Eq 66 makes $\alpha_C$ "
    "depend on $H$, and Eq 11 shows its dependence on both. Their proof is right, and only the "
    "bracket must move.",
    definitions=FAMILY,
)
@along(lopsided_comparisons, H=HORIZONS, needs=ratio_with(0))
@up_to_a_constant()
def eq_11(case: Instance) -> Comparison:
    """Only the two statistical terms pay for the curvature of the comparison model."""
    H, C, alpha, c, eps_F, eps_FF = parameters(case)
    n = K = case.n
    statistical = H**2 * np.sqrt(C / n) + np.sqrt(c * H * C / n)
    approximation = np.sqrt(H * C * eps_F) + np.sqrt(H * C * eps_FF)
    bound = np.sqrt(1 + 1 / alpha) * statistical + approximation
    return at_most(least_loss(case), bound + H**2 / np.sqrt(K) + H * np.sqrt(eps_F))


@about(
    "opac/theorem-3/eq-11/repaired",
    OPENING + APPROXIMATION + r"\Big]" + CLOSING,
    reading=r"This is the last display of Appendix D.2. On the witness only, with $\eta = 1$ and "
    r"any $\beta$; opac/theorem-3 checks the bound behind it on real runs.",
    uses=["opac/theorem-3"],
    definitions=FAMILY,
)
@along(lopsided_comparisons, H=HORIZONS, needs=ratio_with(sympy.S.Half, upper=True))
@up_to_a_constant()
def repaired(case: Instance) -> Comparison:
    """The approximation terms pay for it too."""
    H, C, alpha, c, eps_F, eps_FF = parameters(case)
    n = K = case.n
    statistical = H**2 * np.sqrt(C / n) + np.sqrt(c * H * C / n)
    approximation = np.sqrt(H * C * eps_F) + np.sqrt(H * C * eps_FF)
    bound = np.sqrt(1 + 1 / alpha) * (statistical + approximation)
    return at_most(greatest_loss(case), bound + H**2 / np.sqrt(K) + H * np.sqrt(eps_F))


@along(lopsided_comparisons, H=HORIZONS, needs=ratio_with(sympy.Rational(1, 3)))
@repaired.twin
def cube_root(case: Instance) -> Comparison:
    """The cube root of 1 + 1 / alpha_C is enough on the approximation terms."""
    H, C, alpha, c, eps_F, eps_FF = parameters(case)
    n = K = case.n
    statistical = H**2 * np.sqrt(C / n) + np.sqrt(c * H * C / n)
    approximation = np.sqrt(H * C * eps_F) + np.sqrt(H * C * eps_FF)
    bound = np.sqrt(1 + 1 / alpha) * statistical + (1 + 1 / alpha) ** (1 / 3) * approximation
    return at_most(least_loss(case), bound + H**2 / np.sqrt(K) + H * np.sqrt(eps_F))
