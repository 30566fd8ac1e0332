"""Gymnasium environments that list their transitions, as the toy-text ones do."""

import json
import warnings
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from instances.errors import InvalidInput
from instances.formats.sheets import sheet_of
from instances.formats.transitions import REQUIRED, mdp_of_sheet, start_law
from instances.sparse.model import SparseMDP


def _option(text: str) -> Any:
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text


def _make(source: str) -> Any:
    try:
        import gymnasium
    except ImportError as error:
        raise InvalidInput(f"{source} needs Gymnasium: pip install 'rlverify[gym]'.") from error
    name, _, query = source[len("gym:") :].partition("?")
    try:
        options = {key: _option(text) for key, text in parse_qsl(query, strict_parsing=bool(query))}
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name, **options)
    except Exception as error:  # an environment's constructor may raise anything
        raise InvalidInput(f"Cannot make {source}: {type(error).__name__}: {error}") from error


def read_environment(source: str) -> tuple[SparseMDP, int | None]:
    """The MDP of `gym:ID` or `gym:ID?option=value&...`, and its time limit."""
    with _make(source) as wrapped:
        environment, limit = wrapped.unwrapped, wrapped.spec.max_episode_steps
    if not isinstance(getattr(environment, "P", None), dict):
        raise InvalidInput(f"{source} has no table of transitions P, so it cannot be read.")
    if getattr(environment, "fickle_passenger", False):
        raise InvalidInput(f"{source}: the table P leaves out the fickle passenger.")
    records, places = [], []
    for state, actions in environment.P.items():
        for action, outcomes in actions.items():
            for chance, target, reward, terminated in outcomes:
                row = map(str, (state, action, target, chance, reward, bool(terminated)))
                records.append(dict(zip((*REQUIRED, "terminated"), row, strict=True)))
                places.append(f"P[{state}][{action}]")
    mdp = mdp_of_sheet(sheet_of(source, records, places))
    if (law := getattr(environment, "initial_state_distrib", None)) is None:
        mdp.notices.append(f"{source} has no initial_state_distrib, so the first state starts.")
        return mdp, limit
    weights = {str(state): chance for state, chance in enumerate(law) if chance}
    return replace(mdp, start=start_law(mdp, weights, f"{source}, start")), limit
