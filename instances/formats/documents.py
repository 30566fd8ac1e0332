"""Our own JSON, format 1: an MDP with its policies, features and classes, or policies alone."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from instances.errors import InvalidInput
from instances.formats.sheets import Sheet, sheet_of
from instances.formats.tables import policy_of_sheet, vectors_of_sheet
from instances.formats.transitions import mdp_of_sheet, start_law
from instances.limits import MAX_JSON_BYTES, MAX_LISTED_FAULTS, MAX_NESTING, read_json_bytes
from instances.processes.sparse.model import ENDED, SparseMDP, Steps

TABLES = ("features", "rewards", "critics")
_DECIMALS = 9

# Numbers arrive as their text, so that 0.1 is exactly a tenth.
_Law: TypeAlias = Annotated[
    dict[str, str], BeforeValidator(lambda x: {x: "1"} if isinstance(x, str) else x)
]
_BY_STEP = BeforeValidator(lambda x: [x] if isinstance(x, dict) else x)
_FIRST_FAULT = Field(fail_fast=True, min_length=1)
_Policy: TypeAlias = Annotated[list[dict[str, _Law]], _FIRST_FAULT, _BY_STEP]
_Vector: TypeAlias = Annotated[list[str], _FIRST_FAULT]
_Vectors: TypeAlias = Annotated[list[dict[str, dict[str, _Vector]]], _FIRST_FAULT, _BY_STEP]


class _Transition(BaseModel):
    model_config = ConfigDict(extra="forbid")
    state: str
    action: str
    next_state: str | None = None
    probability: str
    reward: str
    terminated: bool = False
    step: str | None = None


class Document(BaseModel):
    """What a file of format 1 may hold, with its numbers still as text."""

    model_config = ConfigDict(extra="forbid")
    format: Literal["1", "1.0"]
    description: str = ""
    horizon: str | None = None
    discount: str | None = None
    start: _Law | None = None
    transitions: Annotated[list[_Transition], _FIRST_FAULT] | None = None
    policies: dict[str, _Policy] = {}
    mixtures: dict[str, Annotated[list[_Policy], _FIRST_FAULT]] = {}
    features: _Vectors | None = None
    rewards: _Vectors | None = None
    critics: _Vectors | None = None


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(items)) < len(items):
        ((key, _),) = Counter(key for key, _ in items).most_common(1)
        raise ValueError(f"the key {key!r:.40} is given twice")
    return mapping


def _check_nesting(file: Path, content: Any) -> None:
    level = [content]
    for _ in range(MAX_NESTING):
        children = (x.values() if isinstance(x, dict) else x for x in level)
        level = [x for group in children for x in group if x and isinstance(x, dict | list)]
    if level:
        raise _too_deep(file)


def _too_deep(file: Path) -> InvalidInput:
    return InvalidInput(f"{file} is nested deeper than the limit of {MAX_NESTING} levels.")


def read_document(file: Path) -> Document:
    """Read a JSON file of our format, or raise `InvalidInput` at its first fault."""
    data = read_json_bytes(file, MAX_JSON_BYTES)
    try:
        content = json.loads(
            data,
            parse_float=str,
            parse_int=str,
            parse_constant=str,
            object_pairs_hook=_without_repeats,
        )
    except RecursionError:
        raise _too_deep(file) from None
    except UnicodeError as error:
        raise InvalidInput(f"{file} is not UTF-8 text; save it as UTF-8.") from error
    except ValueError as error:
        raise InvalidInput(f"{file} is not valid JSON: {error}.") from error
    if not isinstance(content, dict) or "format" not in content:
        raise InvalidInput(f'{file} is not in our format, an object that has "format": 1.')
    _check_nesting(file, content)
    if content["format"] not in ("1", "1.0"):
        raise InvalidInput(f"{file} has format {content['format']!s:.20}; this version reads 1.")
    try:
        return Document.model_validate(content)
    except ValidationError as error:
        if (count := error.error_count()) > MAX_LISTED_FAULTS:
            raise InvalidInput(f"{file} is not in our format ({count:,} faults).") from None
        first = error.errors(include_input=False)[0]
        cause = first["msg"].replace("valid string", "name or a number")
        cause = "Input should be an object" if first["type"] == "model_type" else cause
        raise InvalidInput(f"{file}, {'.'.join(map(str, first['loc'])):.200}: {cause}.") from None


def mdp_of_document(file: Path, document: Document) -> SparseMDP:
    """Return the MDP that a document lists, without its horizon, discount or policies."""
    if document.transitions is None:
        raise InvalidInput(f"{file} has no transitions, so it is not an MDP.")
    records = [
        {"next_state": ""} | {key: str(value) for key, value in row if value is not None}
        for row in document.transitions
    ]
    places = [f"transitions[{k}]" for k in range(len(records))]
    mdp = mdp_of_sheet(sheet_of(str(file), records, places))
    if document.start is None:
        return mdp
    return replace(mdp, start=start_law(mdp, document.start, f"{file}, start"))


def _sheet(source: str, steps: Sequence[Mapping[str, Mapping[str, Any]]]) -> Sheet:
    records, places = [], []
    for h, table in enumerate(steps):
        when = {"step": str(h)} if len(steps) > 1 else {}
        for state, row in table.items():
            for action, entry in row.items():
                numbers = {"probability": entry}
                if isinstance(entry, list):
                    numbers = {f"entry {k}": text for k, text in enumerate(entry)}
                records.append({"state": state, "action": action} | when | numbers)
                places.append(f"{f'step {h}, ' if when else ''}{state!r:.40}, {action!r:.40}")
    return sheet_of(source, records, places)


def policies_in(file: Path, document: Document, mdp: SparseMDP) -> dict[str, list[Steps]]:
    """Return a document's policies by name, each as a mixture. Notices go to the MDP's."""
    policies: dict[str, list[Steps]] = {}
    if twice := set(document.policies) & set(document.mixtures):
        raise InvalidInput(f"{file} has both a policy and a mixture named {min(twice)!r}.")
    mixtures = {name: [x] for name, x in document.policies.items()} | document.mixtures
    for name, members in mixtures.items():
        read = [policy_of_sheet(mdp, _sheet(f"{file}, policy {name!r}", x)) for x in members]
        policies[name] = [policy for policy, _ in read]
        mdp.notices.extend(next((notices for _, notices in read if notices), []))
    return policies


def tables_in(file: Path, document: Document, mdp: SparseMDP) -> dict[str, Steps]:
    """Return the features, rewards and critics that a document has."""
    given = {name: steps for name in TABLES if (steps := getattr(document, name))}
    return {name: vectors_of_sheet(mdp, _sheet(f"{file}, {name}", x)) for name, x in given.items()}


def _written(mdp: SparseMDP, policy: Steps) -> Iterator[dict[str, dict[str, float]]]:
    """Yield each step of a policy by names, rounded to decimals that sum to 1 exactly."""
    for h, chances in enumerate(policy):
        layer, table = mdp.layer(h), {}
        for first, row in zip(layer.firsts, np.split(chances, layer.firsts[1:]), strict=True):
            units = np.diff(np.rint(np.cumsum(row) * 10**_DECIMALS), prepend=0)
            table[mdp.states[layer.states[first]]] = {
                mdp.actions[layer.actions[first + k]]: units[k] / 10**_DECIMALS
                for k in np.flatnonzero(units)
            }
        table.pop(ENDED, None)
        yield table


def policy_document(mdp: SparseMDP, mixture: Sequence[Steps], description: str) -> str:
    """The JSON of one policy in floats, named `learned`."""
    members = [list(_written(mdp, policy)) for policy in mixture]
    key, value = ("mixtures", members) if members[1:] else ("policies", members[0])
    content = {"format": 1, "description": description, key: {"learned": value}}
    return json.dumps(content, indent=None if members[1:] else 1, ensure_ascii=False) + "\n"
