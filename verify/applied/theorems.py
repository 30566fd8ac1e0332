"""Which assumptions of each upper bound hold in a user's setting, and what the bound comes to.

Hidden constants and logarithms are set to 1, and the learner runs K = n iterations. A bound is
*trivial* if even the worst policy is that close to the comparator.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

import numpy as np

from instances.arithmetic import Array, to_float
from instances.measures.closedness import linear_fit
from instances.processes.aggregations import CUMULATIVE, AffineAggregation
from instances.processes.sparse.occupancy import reachable
from verify.applied.measuring import Quantities, Setting
from verify.applied.numbers import approximately, at_most

_ROUNDING = 1e-9


@dataclass
class Assumption:
    statement: str
    holds: bool | None
    """None if what was given does not settle it."""
    detail: str = ""

    def __post_init__(self) -> None:
        self.holds = None if self.holds is None else bool(self.holds)  # NumPy's is not `False`


@dataclass(frozen=True)
class Theorem:
    assumptions: list[Assumption]
    terms: Callable[[], tuple[float, float]]
    """(a, b), for a bound of a / sqrt(n) + b after n episodes."""
    missing: str | None = None
    """The flag without which there is no bound."""

    @property
    def applies(self) -> bool:
        return all(assumption.holds is not False for assumption in self.assumptions)


@dataclass(frozen=True)
class Assessment:
    """What one theorem says of the user's setting."""

    assumptions: list[Assumption]
    applies: bool
    needs: str | None = None
    """The flag that the bound still lacks."""
    samples: int | None = None
    bound: float | None = None
    widest_gap: float | None = None
    """What the worst policy loses."""
    trivial: bool | None = None
    samples_needed: float | None = None
    """For the bound to be below the widest gap."""


def assess(
    setting: Setting, found: Quantities, samples: int | None, gamma: Fraction | None
) -> dict[str, Assessment]:
    """Return what each upper bound says of the setting, by its id in the catalogue."""
    theorems = {
        "opac/theorem-1": _outcomes(setting, found),
        "opac/theorem-3": _preferences(setting, found, gamma),
        "opac/theorem-6": _generalized(setting, found),
        "ibe/theorem-4.1": _linear(setting, found),
    }
    widest = math.nan
    if setting.objective.has_optimum:
        best = found.get("policy_value") or found["optimal_value"]
        widest = max(approximately(best) - setting.objective.least(), 0)
    return {name: _judged(theorem, samples, widest) for name, theorem in theorems.items()}


def _judged(theorem: Theorem, samples: int | None, widest: float) -> Assessment:
    if not theorem.applies:
        return Assessment(theorem.assumptions, applies=False)
    if theorem.missing:
        return Assessment(theorem.assumptions, applies=True, needs=theorem.missing)
    a, b = theorem.terms()
    bound = a / math.sqrt(samples) + b if samples else None
    root = a / (widest - b) if widest > b else math.inf
    needed = root * root  # a power would raise where this overflows to infinity
    return Assessment(
        theorem.assumptions,
        applies=True,
        needs=None if samples else "--samples",
        samples=samples,
        bound=bound,
        widest_gap=widest,
        trivial=None if bound is None else bound >= widest,
        samples_needed=math.floor(needed) + 1 if needed < math.inf else math.inf,
    )


def _finite(statement: str, name: str, found: Quantities) -> Assumption:
    if name not in found:
        return Assumption(statement, None)
    quantity = found[name]
    finite = quantity.value != math.inf
    return Assumption(statement, finite, quantity.digits if finite else quantity.note)


def _data(setting: Setting) -> list[Assumption]:
    if setting.log is None:
        return []
    mismatch = setting.log.mismatch
    return [Assumption("The MDP can produce the log", mismatch is None, mismatch or "")]


def _is_sum(setting: Setting) -> Assumption:
    return Assumption("The outcome is the sum of rewards", setting.objective.sigma is CUMULATIVE)


def _shared_by_opac(setting: Setting, found: Quantities) -> list[Assumption]:
    low = min(layer.rewards.min() for layer in setting.mdp.layers)
    high = max(layer.rewards.max() for layer in setting.mdp.layers)
    span = f"from {float(low):g} to {float(high):g}"
    markov = len(setting.behaviour) == 1 if setting.behaviour else None
    return [
        Assumption("Mean rewards lie in [0, 1]", bool(low >= 0 and high <= 1), span),
        Assumption("The behaviour policy is Markov", markov),
        _finite("The concentrability is finite", "concentrability", found),
        *_data(setting),
    ]


def _without_coverage(found: Quantities) -> str | None:
    return None if "concentrability" in found else "--behaviour or --log"


def _outcomes(setting: Setting, found: Quantities) -> Theorem:
    H, shared = setting.mdp.shape[0], _shared_by_opac(setting, found)
    tabular = Assumption("Assumptions 1 to 3, for the tabular classes", shared[0].holds)

    def terms() -> tuple[float, float]:
        return H**2 * (math.sqrt(at_most(found["concentrability"])) + 1), 0

    return Theorem([_is_sum(setting), *shared, tabular], terms, _without_coverage(found))


def _preferences(setting: Setting, found: Quantities, gamma: Fraction | None) -> Theorem:
    H, base = setting.mdp.shape[0], _outcomes(setting, found)

    def terms() -> tuple[float, float]:
        from verify.constants import btl

        assert gamma is not None
        constants, C = btl.values(gamma, H), at_most(found["concentrability"])
        alpha, c = (approximately(constants[name]) for name in ("alpha_C", "c_C"))
        price = math.sqrt(1 + 1 / alpha) if alpha else math.inf
        return price * (H**2 * math.sqrt(C) + math.sqrt(c * H * C)) + H**2, 0

    model = Assumption("Preferences follow the Bradley-Terry-Luce model", None)
    missing = base.missing or (None if gamma else "--preference-gamma")
    return Theorem([*base.assumptions, model], terms, missing)


def _generalized(setting: Setting, found: Quantities) -> Theorem:
    sigma, (H, _, _) = setting.objective.sigma, setting.mdp.shape
    affine = Assumption("Assumption 4: it is affine", isinstance(sigma, AffineAggregation))
    assumptions = [*_shared_by_opac(setting, found), affine]
    missing = _without_coverage(found) or (None if "chi" in found else "--rewards")
    if missing or not isinstance(sigma, AffineAggregation):
        return Theorem(assumptions, lambda: (math.inf, 0), missing)
    members, true = setting.reward_class, setting.mdp.dense_table(setting.mdp.rewards)
    levels = np.unique(to_float(members))
    slopes, intercepts = sigma.slope(0, levels), sigma.intercept(0, levels)
    L = (abs(np.diff([slopes, intercepts])) / np.diff(levels)).max(initial=0)
    V = sigma.outcome(np.repeat(levels[[0, -1], None], H, axis=1)).max()
    realizable, complete = _approximation_errors(setting)
    errors = f"squared errors of at most {realizable:.3g} and {complete:.3g}"
    assumptions += [
        Assumption(
            "Assumption 1: the class has the reward", any((r == true).all() for r in members)
        ),
        Assumption("Assumptions 2 and 3, over the classes given", True, errors),
        Assumption(
            "Assumption 4: slopes lie in [0, 1]", bool(0 <= min(slopes) <= max(slopes) <= 1)
        ),
        Assumption("Assumption 4: Lipschitz on the class's rewards", True, f"L = {L:.4g}"),
        Assumption(
            "Assumption 4: each critic is a backup of some reward", sigma is CUMULATIVE or None
        ),
        _finite("kappa is finite", "kappa", found),
        _finite("chi is finite", "chi", found),
    ]

    def terms() -> tuple[float, float]:
        C, kappa, chi = (at_most(found[name]) for name in ("concentrability", "kappa", "chi"))
        phi = L * V * (math.sqrt(kappa * H * C) + math.sqrt(chi * H**3)) + math.sqrt(H * C)
        statistical = V**2 * L * (H * math.sqrt(kappa * C) + H**2 * math.sqrt(chi))
        floor = phi * math.sqrt(complete) + (phi + H**2) * math.sqrt(realizable)
        return float(statistical + V * H), float(floor)

    return Theorem(assumptions, terms)


def _approximation_errors(setting: Setting) -> tuple[float, float]:
    """Return the errors of Assumptions 2 and 3; the first at the worst reachable pair."""
    assert setting.covered is not None
    mdp, sigma = setting.objective.dense.floats(), setting.objective.sigma
    critics = to_float(setting.critic_class)
    possible = setting.mdp.spread([1.0 * step for step in reachable(setting.mdp)])
    weights = to_float(setting.mdp.spread(setting.covered))

    def residual(policy: Any) -> Array:
        return cast(
            Array, min((possible * (f - mdp.backup(policy, f, sigma)) ** 2).max() for f in critics)
        )

    def distance(backup: Array) -> Array:
        return cast(Array, (weights * (critics - backup) ** 2).sum(axis=(1, 2, 3)).min())

    models = [mdp.with_rewards(r) for r in to_float(setting.reward_class)]
    policies = setting.policy_class
    backups = (m.backup(pi, f, sigma) for m in models for pi in policies for f in critics)
    errors = max(map(residual, policies)), max(map(distance, backups))
    realizable, complete = (float(error) if error > _ROUNDING**2 else 0.0 for error in errors)
    return realizable, complete


def _linear(setting: Setting, found: Quantities) -> Theorem:
    mdp, H = setting.mdp, setting.mdp.shape[0]
    noiseless = all((np.ptp(layer.reward_range, axis=1) == 0).all() for layer in mdp.layers)
    assumptions = [
        _is_sum(setting),
        Assumption("The first state is fixed", bool(mdp.start.max() == 1)),
        Assumption("Assumption 2.3: rewards are noiseless", noiseless),
        *_data(setting),
    ]
    if setting.features is None:
        return Theorem(assumptions, lambda: (math.inf, 0), "--features")
    model = setting.linear.floats()
    phi, rewards, d = model.features, model.mdp.rewards, model.features.shape[-1]
    longest = np.linalg.norm(phi, axis=-1).max()
    misfit = abs(linear_fit(model, rewards) - rewards).max()
    steps = zip(phi.reshape(H, -1, d), rewards.reshape(H, -1), strict=True)
    weight = max(np.linalg.norm(np.linalg.lstsq(x, r)[0]) for x, r in steps)
    error, B = found["inherent_bellman_error"], max(at_most(found["boundedness"]), 1)
    eps, allowed = at_most(error), 1 / ((B * H) ** 2 * d**3)
    # The theorem's c_0 is only "sufficiently small", so nothing but zero certainly meets it.
    small = eps <= _ROUNDING**1.5 or (False if error.value.ball.lower() > allowed else None)

    def within(statement: str, size: Array, most: float) -> Assumption:
        return Assumption(
            statement, bool(size <= most + _ROUNDING), f"{size:.4g}" if size > _ROUNDING else ""
        )

    assumptions += [
        within("Assumption 2.2: features have norm at most 1", longest, 1),
        within("Assumption 2.2: the reward's weights have norm at most 1", np.asarray(weight), 1),
        within("Assumption 2.3: rewards are linear, with no misfit", misfit, 0),
        Assumption(
            "The error is at most c_0 / (B^2 H^2 d^3)",
            small,
            f"{eps:.3g}, against {allowed:.3g} c_0",
        ),
        _finite("The coverage is finite", "coverage", found),
    ]

    def terms() -> tuple[float, float]:
        spread = H + at_most(found["coverage"])
        # An episode is H of the theorem's samples.
        return B * H * d * spread / math.sqrt(H), d**1.5 * B * H * math.sqrt(eps) * spread

    return Theorem(assumptions, terms, None if "coverage" in found else "--behaviour or --log")
