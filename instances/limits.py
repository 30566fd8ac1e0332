"""How much a user's input may hold. Past a limit it is refused before the work begins."""

from pathlib import Path

from instances.errors import InvalidInput

MIB = 2**20
MAX_FILE_BYTES = 256 * MIB
MAX_JSON_BYTES = 32 * MIB
MAX_RESULTS_BYTES = 64 * MIB
MAX_LINE_BYTES = MIB
MAX_UNPACKED_BYTES = 512 * MIB
MAX_NESTING = 16
MAX_JSON_VALUES = 3_000_000
MAX_LISTED_FAULTS = 10_000
"""Past this, describing a file's faults would take more memory than reading it."""
MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000
MAX_DISTINCT_CELLS = 6_000_000
MAX_COLUMNS = 2_000
MAX_TRANSITIONS = 2_000_000
MAX_STATES = 200_000
MAX_LISTED_STEPS = 10_000
MAX_HORIZON = 1_000_000
MAX_BACKUPS = 10**10
"""The horizon times the transitions of a step."""
MAX_STEP_PAIRS = 20_000_000
"""The horizon times the pairs of a step, wherever a table over them is kept."""
MAX_DENSE_ENTRIES = 20_000_000
MAX_EXACT_ENTRIES = 1_000_000
MAX_DENOMINATOR_DIGITS = 30_000
MAX_MAGNITUDE = 10**100
MAX_UNICHAIN_STATES = 10
MAX_INPUT_ENTRIES = 1_000_000
"""In all the inputs of one claim, at their largest sizes."""


def check_limit(source: object, count: int, what: str, limit: int) -> None:
    """Raise `InvalidInput`, naming the source and the limit, if the count is above it."""
    if count > limit:
        raise InvalidInput(f"{source} has {count:,} {what}; the limit is {limit:,}.")


def read_bytes(file: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return a file's content, or raise `InvalidInput` if it is unreadable or too large."""
    try:
        with file.open("rb") as stream:
            content = b"" if (large := file.stat().st_size > limit) else stream.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"Cannot read {file}: {error.strerror}.") from error
    if large or len(content) > limit:
        raise InvalidInput(f"{file} is larger than the limit of {limit // MIB} MiB.")
    return content


def read_json_bytes(file: Path, limit: int) -> bytes:
    """Return a JSON file's content, unless it has too many values to parse.

    A parsed value takes a hundred times its two bytes, so values are counted beforehand.
    """
    content = read_bytes(file, limit)
    check_limit(file, sum(map(content.count, b",[{")), "commas and brackets", MAX_JSON_VALUES)
    return content
