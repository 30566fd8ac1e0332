"""Gymnasium environments that list their transitions, as the toy-text ones do."""

import inspect
import json
import warnings
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl

from instances.errors import InvalidInput
from instances.formats.sheets import sheet_of
from instances.formats.transitions import REQUIRED, mdp_of_sheet, start_law
from instances.processes.sparse.model import SparseMDP

_WORDS = {"none": None, "null": None} | {
    word: word in ("true", "yes", "on") for word in ("true", "yes", "on", "false", "no", "off")
}


def _option(text: str) -> Any:
    try:
        return _WORDS[word] if (word := text.strip().lower()) in _WORDS else json.loads(text)
    except ValueError:
        return text


def _make(source: str) -> Any:
    try:
        import gymnasium
    except ImportError as error:
        raise InvalidInput(f"{source} needs Gymnasium: pip install 'rlverify[gym]'.") from error
    name, _, query = source[len("gym:") :].partition("?")
    try:
        typed = parse_qsl(query, keep_blank_values=True, strict_parsing=bool(query))
        options = {key: _option(text) for key, text in typed}
        with warnings.catch_warnings(action="ignore"):
            made = gymnasium.make(name, **options)
    except Exception as error:  # an environment's constructor may raise anything
        raise InvalidInput(f"Cannot make {source}: {type(error).__name__}: {error}") from error
    for key, parameter in inspect.signature(type(made.unwrapped)).parameters.items():
        if isinstance(parameter.default, bool) and options.get(key, True) not in (True, False):
            raise InvalidInput(f"{source}: {key} is true or false, not {options[key]!r:.40}.")
    return made


def read_environment(source: str) -> tuple[SparseMDP, int | None]:
    """The MDP of `gym:ID` or `gym:ID?option=value&...`, and its time limit."""
    with _make(source) as wrapped:
        environment, limit = wrapped.unwrapped, wrapped.spec.max_episode_steps
    if not isinstance(getattr(environment, "P", None), dict):
        raise InvalidInput(f"{source} has no table of transitions P, so it cannot be read.")
    with _make(source) as again:
        if again.unwrapped.P != environment.P:
            raise InvalidInput(f"{source} is drawn anew each time; fix it, as with desc=[...].")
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
