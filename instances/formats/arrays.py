"""MDPs as NumPy archives: in either of QuantEcon's forms, or in pymdptoolbox's layout."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from flint import fmpq

from instances.arithmetic import Array, as_written
from instances.errors import InvalidInput, place
from instances.formats import cells
from instances.formats.archives import Archive
from instances.formats.transitions import Transitions, assemble, start_law
from instances.formats.vocabulary import Vocabulary, advice, suggested_end, suggests_a_start
from instances.limits import MAX_MAGNITUDE, MAX_TRANSITIONS, MAX_UNPACKED_BYTES, check_limit
from instances.processes.sparse.model import SparseMDP

LAYOUTS = {"sas": "sas", "quantecon": "sas", "ass": "ass", "mdptoolbox": "ass"}
_SETTINGS = ("horizon", "discount")
_WANTED = ("transitions", "reward", "cost", "state", "action", "terminated", "done", "start")


def _fractions(numbers: Array, *, simplest: bool = False) -> Array:
    """Each as its shortest decimal; with `simplest`, a double such as 1 / 3 as its fraction."""
    distinct, codes = np.unique(numbers, return_inverse=True)
    if simplest and numbers.dtype == float:
        exact = (fmpq(*as_written(x).as_integer_ratio()) for x in distinct)
    else:
        exact = (cells.fraction(str(x)) for x in distinct)
    return np.fromiter(exact, object, len(distinct))[codes]


def _refuse_any(file: Path, name: str, array: Array, fine: Array, expected: str) -> None:
    if not fine.all():
        index = tuple(map(int, np.unravel_index(fine.argmin(), fine.shape)))
        raise InvalidInput(f"{file}: {place(name, index)} is {array[index]}, not {expected}.")


def read_arrays(
    file: Path, layout: str | None, vocabulary: Vocabulary
) -> tuple[SparseMDP, dict[str, Array]]:
    """Return the MDP, and the horizon and discount if the file has them."""
    archive = Archive(file)
    found, unknown = vocabulary.match(file, archive.names, (*_WANTED, *_SETTINGS))
    arrays = {name: archive.read(k) for name, k in found.items() if name not in ("state", "action")}
    if "transitions" not in found or not {"reward", "cost"} & set(found):
        raise InvalidInput(
            f"{file} needs arrays named P and R, as from np.savez(file, P=P, R=R), or "
            "--rename THEIRS=P,THEIRS=R."
        )
    for name, rank in (("start", 1), ("horizon", 0), ("discount", 0)):
        if name in arrays and arrays[name].ndim > rank and archive.names[found[name]] != name:
            del arrays[name]  # as where mu is a policy
            unknown.append(found[name])
    P, costs = arrays["transitions"], "cost" in arrays
    R = arrays["cost" if costs else "reward"]
    if P.ndim == 2 and {"state", "action"} <= set(found):
        pairs = (archive.read(found[name]) for name in ("state", "action"))
        (P, R), layout = _from_pairs(file, P, R, *pairs, costs=costs), "sas"
    axes = _axes(file, P, layout)
    for name, array in archive.others(unknown):
        _refuse_unknown(file, name, array, P.transpose(axes).shape, arrays)
    ends = arrays.get("terminated", arrays.get("done", np.zeros(0, dtype=int)))
    mdp = _of_tables(file, P, R, ends, axes, costs=costs)
    mdp.notices.extend(archive.ignoring(unknown))
    if (start := arrays.get("start")) is not None:
        if start.shape not in ((), (S := P.shape[2],)):
            raise InvalidInput(f"{file}: start has shape {start.shape}, not () or {(S,)}.")
        weights = dict(zip(mdp.states, start, strict=False)) if start.ndim else {str(start): 1}
        mdp = replace(mdp, start=start_law(mdp, weights, f"{file}, start"))
    return mdp, {name: arrays[name] for name in _SETTINGS if name in arrays}


def _from_pairs(
    file: Path, P: Array, R: Array, states: Array, actions: Array, *, costs: bool
) -> tuple[Array, Array]:
    """Return P[s, a, s'] and R[s, a] for QuantEcon's form with a row for each pair."""
    if not P.size or not R.shape == states.shape == actions.shape == P.shape[:1]:
        raise InvalidInput(f"{file}: R, s_indices and a_indices need one entry for each row of Q.")
    S = P.shape[1]
    _refuse_any(file, "s_indices", states, np.isin(states, np.arange(S)), f"a state below {S}")
    _refuse_any(file, "a_indices", actions, (actions >= 0) & (actions % 1 == 0), "an action")
    A = int(actions.max()) + 1
    check_limit(file, S * A * S * P.itemsize, "bytes as a full table", MAX_UNPACKED_BYTES)
    pairs = states.astype(int), actions.astype(int)
    if np.unique(pairs, axis=1).shape[1] < len(P):
        raise InvalidInput(f"{file} lists a state and action twice.")
    kernel = np.zeros((S, A, S), P.dtype)
    paid = np.full((S, A), np.inf if costs else -np.inf, R.dtype if R.dtype.kind == "f" else float)
    kernel[pairs], paid[pairs] = P, R
    return kernel, paid


def _axes(file: Path, P: Array, layout: str | None) -> tuple[int, int, int]:
    """Return the order that makes P (S, A, S). The shape tells it, unless S and A are equal."""
    if P.ndim != 3 or not P.size or P.shape[2] not in P.shape[:2]:
        pairs = "; QuantEcon's form by pairs needs s_indices and a_indices" if P.ndim == 2 else ""
        raise InvalidInput(f"{file}: P has shape {P.shape}, not (S, A, S) or (A, S, S){pairs}.")
    if layout is None and P.shape[0] != P.shape[1]:
        layout = "sas" if P.shape[0] == P.shape[2] else "ass"
    if (order := LAYOUTS.get("".join(filter(str.isalpha, layout or "")).lower())) is None:
        raise InvalidInput(
            f"Name the layout of {file} with --layout: SAS for P[s, a, s'], as in QuantEcon, or "
            "ASS for P[a, s, s'], as in pymdptoolbox."
        )
    axes = (0, 1, 2) if order == "sas" else (1, 0, 2)
    if P.shape[axes[0]] != P.shape[2]:
        raise InvalidInput(f"{file}: P has shape {P.shape}, which is not {order.upper()}.")
    return axes


def _refuse_unknown(
    file: Path, name: str, array: Array, shape: tuple[int, ...], known: Mapping[str, Array]
) -> None:
    """Raise if an array that would be ignored looks like a start or like end flags."""
    by_state, flags = array.shape == shape[:1], np.isin(array, (0, 1)).all() and array.any()
    law = by_state and (array >= 0).all() and abs(array.sum() - 1) < 1e-3
    ending = suggested_end(name) == "terminated" and (flags or array.dtype.kind in "iu")
    if not ending and "start" not in known and (law or suggests_a_start(name)):
        cause = f"looks like a start; {advice(name, 'start')}"
    elif not {"terminated", "done"} & set(known) and (ending or (by_state and flags and not law)):
        cause = f"looks like end flags; {advice(name, 'terminated')}"
    else:
        return
    raise InvalidInput(f"{file}: the array {name!r:.40} {cause}.")


def _of_tables(
    file: Path, P: Array, R: Array, ends: Array, axes: tuple[int, int, int], *, costs: bool
) -> SparseMDP:
    S, A, _ = shape = P.transpose(axes).shape
    if R.shape not in ((S,), (S, A), P.shape):
        raise InvalidInput(f"{file}: R has shape {R.shape}, not {(S,)}, {(S, A)} or {P.shape}.")
    barred = (np.isposinf(R) if costs else np.isneginf(R)) & (R.ndim == 2)
    _refuse_any(file, "R", R, (abs(R) <= np.float64(MAX_MAGNITUDE)) | barred, "a finite reward")
    available: Array = ~barred if R.ndim == 2 else np.ones((S, A), dtype=bool)
    ending, terminal = _ends(file, ends, shape, axes)
    if R.ndim == 1 and R[terminal].any():
        raise InvalidInput(
            f"{file}: a terminal state has a reward in R, which may or may not be paid; give "
            "R for each transition."
        )
    if not (acts := available.any(axis=1) | terminal).all():
        raise InvalidInput(f"{file}: no action of state {acts.argmin()} is available.")
    unused = ~available[..., None].transpose(axes)
    _refuse_any(file, "P", P, ((P >= 0) & (P <= 2)) | unused, "a probability")
    support = ((P != 0) & ~unused).transpose(axes)
    support[terminal], available[terminal] = False, True
    support[..., 0] |= available & ~support.any(axis=-1)  # so that a row of zeros is refused
    check_limit(file, int(np.count_nonzero(support)), "transitions", MAX_TRANSITIONS)
    s, a, t = np.nonzero(support)
    paid = R.transpose(axes)[s, a, t] if R.ndim == 3 else R[(s, a)[: R.ndim]]
    chances, over = P.transpose(axes)[s, a, t], terminal[s]
    chances[over], paid[over] = 1, 0

    def row(entry: int) -> str:
        return place("P", tuple(int((s, a)[axis][entry]) for axis in axes[:2]))

    targets = np.where(over | ending[s, a, t], -1, t)
    listed = Transitions(s, a, targets, _fractions(chances), _fractions(paid, simplest=True), row)
    states, actions = ([str(k) for k in range(size)] for size in (S, A))
    return assemble(str(file), states, actions, listed, costs=costs)


def _ends(
    file: Path, ends: Array, shape: tuple[int, int, int], axes: tuple[int, int, int]
) -> tuple[Array, Array]:
    """Return whether each transition ends the episode, (S, A, S), and each state is terminal."""
    states, flags = np.arange(shape[0]), np.isin(ends, (0, 1)).all()
    if ends.ndim <= 1 and np.isin(ends, [*states, 1]).all():
        terminal = ends != 0 if flags and ends.shape == shape[:1] else np.isin(states, ends)
        return np.broadcast_to(terminal, shape), terminal
    table = ends.transpose(axes) if ends.ndim == 3 else ends[..., None]
    if not flags or table.shape not in (shape, (*shape[:2], 1)):
        raise InvalidInput(
            f"{file}: terminated lists states, or has a flag for each state, pair or entry of P."
        )
    return np.broadcast_to(table != 0, shape), np.zeros(shape[0], dtype=bool)
