"""How much a paper's source may hold, and the refusal of one that holds more."""

from instances.errors import InvalidInput
from instances.limits import MIB

MAX_SOURCE_BYTES = 4 * MIB
"""In all files, each counted as often as it is read."""
MAX_FILES = 2_000
MAX_OPEN_FILES = 15
MAX_GROUPS = 255
MAX_MACRO_DEPTH = 500
MAX_NESTED_ARGUMENTS = 40
MAX_TOKENS_AT_ONCE = 400_000
"""What macros may produce while the file is read no further."""
MAX_TOKENS = 3_000_000
MAX_STATEMENTS = 5_000
MAX_READINGS = 20
"""Each after the first leaves one more command as written."""
MAX_REREAD = 4 * MIB
"""The bytes and tokens of the readings that failed, past which no other is begun."""


class PastLimit(InvalidInput):
    """The source is past a limit. Unlike other faults, this is not forgiven in a style file."""
