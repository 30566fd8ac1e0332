"""MDPs as NumPy archives, in QuantEcon's layout or in pymdptoolbox's."""

import io
import math
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError

import numpy as np
from flint import fmpq

from instances.arithmetic import Array, as_written
from instances.errors import InvalidInput, place
from instances.formats import cells
from instances.formats.transitions import Transitions, assemble, start_law
from instances.limits import (
    MAX_MAGNITUDE,
    MAX_TRANSITIONS,
    MAX_UNPACKED_BYTES,
    check_limit,
    read_bytes,
)
from instances.sparse.model import SparseMDP

LAYOUTS = {"sas": "sas", "quantecon": "sas", "ass": "ass", "mdptoolbox": "ass"}
_NAMES = {"p": "P", "q": "P", "t": "P", "transitions": "P", "r": "R", "rewards": "R"}
_NAMES |= {"start": "start"}
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError, ValueError)


def _load(file: Path) -> tuple[dict[str, Array], list[str]]:
    """The arrays that are known, by our names for them, and the names of the others."""
    content, arrays, ignored = io.BytesIO(read_bytes(file)), {}, []
    try:
        with zipfile.ZipFile(content) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            check_limit(file, unpacked, "bytes when unpacked", MAX_UNPACKED_BYTES)
            for member in archive.namelist():
                given = member.removesuffix(".npy")
                if (name := _NAMES.get(given.lower())) is None:
                    ignored.append(given)
                elif name in arrays:
                    raise InvalidInput(f"{file} has two arrays that could be {name}.")
                else:
                    arrays[name] = _read_member(file, archive, member)
    except InvalidInput:
        raise
    except _DAMAGED as error:
        raise InvalidInput(f"{file} is not a whole .npz archive ({error!s:.100}).") from error
    return arrays, ignored


def _read_member(file: Path, archive: zipfile.ZipFile, member: str) -> Array:
    """The header is checked first, since NumPy allocates whatever it declares."""
    npy = np.lib.format
    with archive.open(member) as stream:
        old = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
        if dtype.kind not in "biuf":
            raise InvalidInput(f"{file}: {member} holds {dtype}, and only real numbers are read.")
        check_limit(file, math.prod(shape) * dtype.itemsize, "bytes declared", MAX_UNPACKED_BYTES)
        stream.seek(0)
        array = npy.read_array(stream, allow_pickle=False)
    return array.astype(np.uint8) if dtype.kind == "b" else array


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


def read_arrays(file: Path, layout: str | None) -> SparseMDP:
    if (order := LAYOUTS.get("".join(filter(str.isalpha, layout or "")).lower())) is None:
        raise InvalidInput(
            f"Name the layout of {file} with --layout: SAS for P[s, a, s'], as in QuantEcon, or "
            "ASS for P[a, s, s'], as in pymdptoolbox."
        )
    arrays, ignored = _load(file)
    if not {"P", "R"} <= set(arrays):
        raise InvalidInput(f"{file} needs arrays named P and R, as from np.savez(file, P=P, R=R).")
    axes = (0, 1, 2) if order == "sas" else (1, 0, 2)
    P, R = arrays["P"], arrays["R"]
    if P.ndim != 3 or not P.size or P.shape[axes[0]] != P.shape[2]:
        raise InvalidInput(f"{file}: P has shape {P.shape}, which is not {order.upper()}.")
    S, A, _ = P.transpose(axes).shape
    if R.shape not in ((S,), (S, A), P.shape):
        raise InvalidInput(f"{file}: R has shape {R.shape}, not {(S,)}, {(S, A)} or {P.shape}.")
    moderate = (abs(R) <= np.float64(MAX_MAGNITUDE)) | (np.isneginf(R) & (R.ndim == 2))
    _refuse_any(file, "R", R, moderate, "a finite reward")
    available: Array = ~np.isneginf(R) if R.ndim == 2 else np.ones((S, A), dtype=bool)
    if not available.any(axis=1).all():
        raise InvalidInput(f"{file}: every action of state {available.any(1).argmin()} pays -inf.")
    unused = ~available[..., None].transpose(axes)
    _refuse_any(file, "P", P, ((P >= 0) & (P <= 2)) | unused, "a probability")
    support = ((P != 0) & ~unused).transpose(axes)
    support[..., 0] |= available & ~support.any(axis=-1)  # so that a row of zeros is refused
    check_limit(file, int(np.count_nonzero(support)), "transitions", MAX_TRANSITIONS)
    s, a, t = np.nonzero(support)
    paid = R.transpose(axes)[s, a, t] if R.ndim == 3 else R[(s, a)[: R.ndim]]

    def row(entry: int) -> str:
        return place("P", tuple(int((s, a)[axis][entry]) for axis in axes[:2]))

    chances, rewards = _fractions(P.transpose(axes)[s, a, t]), _fractions(paid, simplest=True)
    names = [[str(k) for k in range(size)] for size in (S, A)]
    mdp = assemble(str(file), names[0], names[1], Transitions(s, a, t, chances, rewards, row))
    if ignored:
        mdp.notices.append(f"{file}: ignored the arrays {', '.join(map(repr, ignored)):.200}.")
    if (start := arrays.get("start")) is None:
        return mdp
    if start.shape not in ((), (S,)):
        raise InvalidInput(f"{file}: start has shape {start.shape}, not () or {(S,)}.")
    weights = dict(zip(names[0], start, strict=True)) if start.ndim else {str(start): 1}
    return replace(mdp, start=start_law(mdp, weights, f"{file}, start"))
