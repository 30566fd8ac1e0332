"""What people call each column or array, and `--rename` for any other name."""

import difflib
import re
from collections.abc import Collection, Sequence

from instances.errors import InvalidInput
from instances.formats import cells

_USUAL = {
    "state": "s s_t obs observation idstate idstatefrom from from_state state_from current_state "
    "state_id s_indices",
    "action": "a a_t act idaction action_id a_indices",
    "next_state": "sp s' s2 ns s_next next_s s_prime s_tp1 s_t+1 state' state_next new_state "
    "next_obs obs_next new_obs next_observation idstateto to to_state state_to",
    "probability": "p prob probabilities transition_prob transition_probability",
    "transitions": "p q t transition tx_mat transition_matrix transition_probabilities kernel",
    "reward": "r r_t rew r_mat reward_matrix",
    "cost": "c cost_matrix",
    "terminated": "terminal termination term absorbing terminal_state",
    "truncated": "truncation trunc timeout TimeLimit.truncated",
    "done": "",
    "not_done": "nonterminal",
    "is_first": "episode_start",
    "is_last": "",
    "episode": "ep episode_id episode_index eps_id trajectory trajectories trajectory_id traj_id",
    "env": "env_id env_index env_idx",
    "step": "timestep step_id step_index",
    "outcome": "label",
    "pair": "pair_id",
    "preferred": "",
    "start": "d0 mu0 rho0 p0 s0 mu rho isd init initial init_dist initial_dist initial_state "
    "initial_distribution initial_state_distrib initial_state_distribution start_state start_dist "
    "start_distribution start_prob",
    "discount": "gamma beta discount_factor",
    "horizon": "",
}
"""Ours, and what stands for each. Case, punctuation, a plural and a leading `is` do not count."""
_IGNORE = "ignore"
_ENDINGS = {
    "not_done": r"\b(not|masks?|alive|discounts?)\b|continu",
    "truncated": r"trunc|time ?(out|limit)",
    "terminated": r"termin|done|absorb|final|finish|gameover|complete"
    r"|\b(end|ends|ended|over|last|stop|stopped|dead|exit|goal)\b",
}
"""What an unknown column of flags would be, by the words in its name."""
_STARTING = re.compile(r"start|init|begin")


def tidy(heading: str) -> str:
    """Return a heading in lower case with underscores, without the # that NumPy puts before it."""
    word = re.sub(r"[\s_-]+", "_", cells.likeness(heading).lstrip("# ").strip())
    return "" if re.fullmatch(r"unnamed:_[\d.]+", word) else word  # an index, from pandas


def _key(heading: str) -> str:
    return re.sub(r"[_.]", "", tidy(heading)).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def _spellings(ours: str) -> set[str]:
    keys = set(map(_key, [ours, *_USUAL[ours].split()]))
    words = {key for key in keys if len(key) > 2} - {"step"}  # `steps` is more often a count
    return keys | {form for key in words for form in (f"{key}s", f"is{key}")}


_SPELLINGS = {ours: _spellings(ours) for ours in _USUAL}


def suggested_end(heading: str) -> str | None:
    """Return the end flag that an unknown name suggests, if any."""
    words = tidy(heading).replace("_", " ")
    return next((ours for ours, pattern in _ENDINGS.items() if re.search(pattern, words)), None)


def suggests_a_start(heading: str) -> bool:
    """Say whether an unknown name suggests a first state or its law."""
    return bool(_STARTING.search(tidy(heading)))


def advice(heading: str, ours: str) -> str:
    """Say how to settle what an unknown column or array is."""
    name = f"{tidy(heading):.40}"
    return f"give --rename {name}={ours} if it is that, or --rename {name}={_IGNORE}"


class Vocabulary:
    """The usual names, and those of `rename`, such as "fin=terminated,notes=ignore"."""

    def __init__(self, rename: str | None = None) -> None:
        self._renamed: dict[str, str] = {}
        for entry in rename.split(",") if rename else ():
            theirs, _, ours = entry.rpartition("=")
            if not _key(theirs) or not any(_key(ours) in x for x in _ANY_NAME):
                raise InvalidInput(
                    f"--rename takes THEIRS=OURS, not {entry!r:.60}; OURS is one of "
                    f"{', '.join(_USUAL)} or {_IGNORE}."
                )
            self._renamed[_key(theirs)] = _key(ours)

    def meaning(self, heading: str, wanted: Collection[str]) -> str | None:
        """Return which of the wanted names a heading stands for, if any."""
        key = self._renamed.get(_key(heading), _key(heading))
        return next((ours for ours in wanted if key in _SPELLINGS[ours]), None)

    def match(
        self, source: object, headings: Sequence[str], wanted: Collection[str]
    ) -> tuple[dict[str, int], list[int]]:
        """Return the position of each wanted name that is there, and those of the unknown ones.

        A renamed heading comes before our own name, and that before a usual one.
        """
        offers: dict[str, list[tuple[int, int]]] = {}
        for k, heading in enumerate(headings):
            if ours := self.meaning(heading, wanted):
                rank = 0 if _key(heading) in self._renamed else 1 + (_key(heading) != _key(ours))
                offers.setdefault(ours, []).append((rank, k))
        found = {}
        for ours, ranked in offers.items():
            (rank, found[ours]), *others = sorted(ranked)
            if others and others[0][0] == rank:
                both = f"{headings[found[ours]]!r:.40} and {headings[others[0][1]]!r:.40}"
                raise InvalidInput(f"{source} has both {both} for {ours}; choose with --rename.")
        if "reward" in found:  # beside rewards, costs belong to a constraint
            found.pop("cost", None)
        used = set(found.values())
        return found, [
            k
            for k, heading in enumerate(headings)
            if k not in used and tidy(heading) and self._renamed.get(_key(heading)) != _IGNORE
        ]

    def refuse_misspelt(self, source: object, unknown: Sequence[str], absent: set[str]) -> None:
        for heading in (x for x in unknown if not self.meaning(x, _USUAL)):
            for ours in difflib.get_close_matches(tidy(heading), absent, 1, cutoff=0.8):
                raise InvalidInput(
                    f"{source} has a column {heading!r:.40}; {advice(heading, ours)}."
                )


_ANY_NAME = (*_SPELLINGS.values(), {_IGNORE})
USUAL = Vocabulary()
