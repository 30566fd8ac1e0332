"""Formats that we do not read, each with the line of Python that converts it."""

from pathlib import Path

from instances.errors import InvalidInput

_TO_CSV = '.to_csv("data.csv", index=False)'
_FORMATS = {
    ".parquet .pq": ("a Parquet file", "pandas.read_parquet(FILE)" + _TO_CSV),
    ".feather .arrow .arr": ("an Arrow file", "pandas.read_feather(FILE)" + _TO_CSV),
    ".xlsx .xls .ods": ("a workbook", "pandas.read_excel(FILE)" + _TO_CSV),
    ".json": ("JSON", "pandas.read_json(FILE)" + _TO_CSV),
    ".jsonl .ndjson": ("JSON Lines", "pandas.read_json(FILE, lines=True)" + _TO_CSV),
    ".gz .bz2 .xz .zip": ("compressed", "pandas.read_csv(FILE)" + _TO_CSV),
    ".rds .rdata": ("an R file", "pyreadr.read_r(FILE).popitem()[1]" + _TO_CSV),
    ".pkl .pickle .p": (
        "a pickle, which can run code when it is opened",
        "pandas.DataFrame(pandas.read_pickle(FILE))" + _TO_CSV,
    ),
    ".h5 .hdf5": (
        "an HDF5 file",
        'numpy.savez("data.npz", **{k: v for k, v in h5py.File(FILE).items() '
        "if isinstance(v, h5py.Dataset)})",
    ),
    ".mat": (
        "a MATLAB file",
        'numpy.savez("data.npz", **scipy.io.loadmat(FILE, squeeze_me=True))',
    ),
    ".pt .pth": ("a PyTorch file", 'numpy.savez("data.npz", **torch.load(FILE))'),
    ".npy": (
        "one array without names",
        'numpy.savetxt("data.csv", numpy.load(FILE), header="its column names")',
    ),
    ".tfrecord .tfrecords": (
        "part of an RLDS dataset",
        'tfds.as_dataframe(tfds.builder_from_directory(FOLDER).as_dataset(split="train")'
        '.flat_map(lambda e: e["steps"]))' + _TO_CSV,
    ),
}


def refuse_foreign(file: Path) -> None:
    """Raise if the file's name says that it has one of these formats."""
    suffix = file.suffix.lower().partition("-")[0]  # a shard ends in -00000-of-00001
    for suffixes, (kind, line) in _FORMATS.items():
        if suffix in suffixes.split():
            line = line.replace("FOLDER", repr(str(file.parent))).replace("FILE", repr(str(file)))
            raise InvalidInput(f"{file} is {kind}; convert it in Python with: {line}")
