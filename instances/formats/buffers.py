"""Logs that are kept as arrays, in a .npz file or a Minari dataset, as the sheet of their steps."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.formats.archives import Archive
from instances.formats.sheets import ENDS, Column, Sheet
from instances.formats.vocabulary import Vocabulary
from instances.limits import MAX_ROWS, check_limit

_NAMED = ("state", "action", "next_state")


def _sheet(source: str, arrays: Mapping[str, Array], spare: Mapping[str, Array]) -> Sheet:
    """Make a sheet of arrays with one entry for each step. A state may be a row of integers."""
    rows = len(arrays["action"])
    check_limit(source, rows, "steps", MAX_ROWS)
    if not rows:
        raise InvalidInput(f"{source} has no steps.")
    for name, array in arrays.items():
        if array.shape[:1] != (rows,) or (array.size != rows and name not in _NAMED):
            raise InvalidInput(f"{source}: {name} has shape {array.shape}, for {rows:,} steps.")
        if name in _NAMED and array.dtype.kind == "f" and (array % 1 > 0).any():
            raise InvalidInput(f"{source}: {name} is continuous; number its values first.")
    columns, others = ({k: Column.of(x) for k, x in named.items()} for named in (arrays, spare))
    return Sheet(source, columns, "entry {}".format, spare=others)


def read_buffer(file: Path, wanted: Collection[str], vocabulary: Vocabulary) -> Sheet:
    """Read arrays over steps, over episodes and steps, or over steps and environments."""
    archive = Archive(file)
    found, unknown = vocabulary.match(file, archive.names, wanted)
    if missing := [name for name in ("state", "action") if name not in found]:
        raise InvalidInput(f"{file} has no array {missing[0]}; give --rename NAME={missing[0]}.")
    arrays = {name: np.atleast_1d(archive.read(k, text=True)) for name, k in found.items()}
    steps = next(arrays[x] for x in ("reward", "cost", *ENDS, "action") if x in arrays)
    shape = steps.shape[:2] if steps.size > len(steps) else steps.shape[:1]
    axis = _axis_of_time(file, arrays, shape) if len(shape) == 2 else 0
    states, grid = arrays["state"], np.indices(shape, sparse=True)
    notices = archive.ignoring(unknown)
    if states.shape[axis : axis + 1] == (shape[axis] + 1,) and "next_state" not in arrays:
        arrays["state"], arrays["next_state"] = (np.delete(states, k, axis) for k in (-1, 0))
    if len(shape) == 2:
        lanes = "env" if "env" in arrays or (axis == 0 and {*ENDS} & {*arrays}) else "episode"
        notices.append(
            f"{file}: axis {axis} is read as the step, and axis {1 - axis} as the {lanes}."
        )
        arrays.setdefault(lanes, np.arange(shape[1 - axis]))
        for name, array in arrays.items():
            if array.shape == (shape[1 - axis],):  # one for each episode, as an outcome is
                arrays[name] = array[np.broadcast_to(grid[1 - axis], shape)]

    def flat(array: Array) -> Array:
        if len(shape) == 1 or array.shape[:2] != shape:
            return array
        return np.moveaxis(array, axis, 1).reshape(shape[0] * shape[1], *array.shape[2:])

    alike = ((name, x) for name, x in archive.others(unknown) if x.shape == steps.shape)
    spare = {name: flat(x) for name, x in alike if np.isin(x, (0, 1)).all()}
    sheet = _sheet(str(file), {name: flat(x) for name, x in arrays.items()}, spare)
    sheet.notices.extend(notices)
    return sheet


def _axis_of_time(file: Path, arrays: Mapping[str, Array], shape: tuple[int, ...]) -> int:
    """Return which of two axes the steps run along, by the first sign that tells them apart.

    The signs are one more observation than actions, a chain of next states, and a common first
    state.
    """
    if arrays["state"].ndim < 2 or not all(shape):
        raise InvalidInput(f"{file}: state has shape {arrays['state'].shape}, not {shape}.")
    signs = []
    for axis in (0, 1):
        states = np.moveaxis(arrays["state"], axis, 0)
        chained = False
        if "next_state" in arrays and arrays["next_state"].shape == arrays["state"].shape:
            targets = np.moveaxis(arrays["next_state"], axis, 0)
            chained = bool((targets[:-1] == states[1:]).sum() > 0.9 * states[1:].size)
        signs.append(
            (len(states) == shape[axis] + 1, chained, (states[:1] == states[:1, :1]).all())
        )
    if signs[0] != signs[1]:
        return int(signs[1] > signs[0])
    raise InvalidInput(
        f"{file} has arrays of shape {shape}, and either axis could be the step; flatten them, "
        "and add an array episode or env."
    )


def is_minari(source: Path) -> bool:
    """Say whether a source is `minari:ID`, a folder, or a Minari dataset's main file."""
    named = str(source).lower().startswith("minari:")
    return named or source.is_dir() or source.name == "main_data.hdf5"


def read_minari(source: Path) -> Sheet:
    """Read `minari:ID` from this machine's datasets, or a dataset's folder."""
    try:
        import minari
        from gymnasium.spaces import Discrete, MultiBinary, MultiDiscrete, Tuple
    except ImportError as error:
        raise InvalidInput(f"{source} needs Minari: pip install 'rlverify[minari]'.") from error

    def is_discrete(space: object) -> bool:
        parts = space.spaces if isinstance(space, Tuple) else [space]
        return all(isinstance(part, Discrete | MultiDiscrete | MultiBinary) for part in parts)

    folder = source.parent if source.is_file() else source
    if not source.exists():
        folder = minari.storage.get_dataset_path(source.as_posix().partition(":")[2])
    folder = folder / "data" if (folder / "data").is_dir() else folder
    parts: dict[str, list[Array]] = {}
    try:
        metadata = minari.dataset.minari_storage.MinariStorage.read_raw_metadata(folder)
        if not {"observation_space", "action_space"} <= set(metadata):
            raise ValueError("it lists no spaces, and Minari would run code to find them")
        dataset = minari.MinariDataset(folder)
        if not is_discrete(dataset.observation_space) or not is_discrete(dataset.action_space):
            raise ValueError("its observations and actions are not both discrete")
        check_limit("it", max(dataset.total_steps, len(dataset)), "steps", MAX_ROWS)
        for episode in dataset:
            seen, taken = (
                np.column_stack(x) if isinstance(x, tuple) else x
                for x in (episode.observations, episode.actions)
            )
            for name, values in {
                "episode": np.full(len(taken), episode.id),
                "state": seen[:-1],
                "action": taken,
                "reward": episode.rewards,
                "next_state": seen[1:],
                "terminated": episode.terminations,
                "truncated": episode.truncations,
            }.items():
                parts.setdefault(name, []).append(values)
    except Exception as error:  # Minari and its storages raise many kinds on a damaged dataset
        cause = str(error).rstrip(".") or type(error).__name__
        raise InvalidInput(f"Cannot read {source} as a Minari dataset: {cause}.") from error
    arrays = {name: np.concatenate(values) for name, values in parts.items()}
    return _sheet(str(source), arrays or {"action": np.zeros(0)}, {})
