"""The arrays of a .npz file, read without unpickling and within the limits."""

import contextlib
import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError

import numpy as np

from instances.arithmetic import Array
from instances.errors import InvalidInput
from instances.limits import MAX_UNPACKED_BYTES, check_limit, read_bytes

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError, ValueError)


class Archive:
    """An open .npz file, whose arrays are read one at a time."""

    def __init__(self, file: Path) -> None:
        self.file, content = file, io.BytesIO(read_bytes(file))
        with self._whole():
            self._zip = zipfile.ZipFile(content)
        unpacked = sum(member.file_size for member in self._zip.infolist())
        check_limit(file, unpacked, "bytes when unpacked", MAX_UNPACKED_BYTES)
        self.names = [member.removesuffix(".npy") for member in self._zip.namelist()]

    @contextlib.contextmanager
    def _whole(self) -> Iterator[None]:
        try:
            yield
        except InvalidInput:
            raise
        except _DAMAGED as error:
            cause = f"{self.file} is not a whole .npz archive ({error!s:.100})."
            raise InvalidInput(cause) from error

    def read(self, position: int, *, text: bool = False) -> Array:
        """Return one array. Its header is checked first, since NumPy allocates what it declares."""
        npy, member = np.lib.format, self._zip.infolist()[position]
        with self._whole(), self._zip.open(member) as stream:
            old = npy.read_magic(stream) == (1, 0)
            read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            shape, _, dtype = read_header(stream)
            if dtype.kind not in ("biufU" if text else "biuf"):
                cause = f"{member.filename} holds {dtype}, and only real numbers are read"
                raise InvalidInput(f"{self.file}: {cause}.")
            declared = math.prod(shape) * dtype.itemsize
            check_limit(self.file, declared, "bytes declared", MAX_UNPACKED_BYTES)
            stream.seek(0)
            array = npy.read_array(stream, allow_pickle=False)
        return array.astype(np.uint8) if dtype.kind == "b" else array

    def others(self, positions: list[int]) -> Iterator[tuple[str, Array]]:
        """Yield the name and numbers of each of these arrays that holds numbers."""
        for position in positions:
            with contextlib.suppress(InvalidInput):
                yield self.names[position], self.read(position)

    def ignoring(self, positions: list[int]) -> list[str]:
        """Return the notice that these arrays were not used."""
        listed = ", ".join(repr(self.names[k]) for k in positions)
        return [f"{self.file}: ignored the arrays {listed:.200}."] if positions else []
