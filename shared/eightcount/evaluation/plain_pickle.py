"""Arrays of numbers out of a pickle, without running anything that the pickle names."""

import io
import pickle
import pickletools
from pathlib import Path
from typing import Any

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.motion.files.checks import parsing

MAX_MEGABYTES = 100
_MAX_STEPS = 1_000_000
_NUMBER_TYPES = {"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "b1"}
_REMEDY = "Use the data set's original files"


class _Call:
    """Notes what the pickle would have handed to NumPy, which itself trusts a pickle too far."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def __init__(self, path: Path, content: bytes) -> None:
        super().__init__(io.BytesIO(content))
        self._path = path

    def find_class(self, module: str, name: str) -> Any:
        match module.replace("._core", ".core"), name:
            case (
                ("numpy", "ndarray" | "dtype")
                | ("numpy.core.multiarray", "_reconstruct" | "scalar")
                | ("numpy.core.numeric", "_frombuffer")
            ):
                # A class of its own, since a pickle can set attributes on whatever it is given.
                return type(name, (_Call,), {})
            case "_codecs", "encode":
                # How protocol 2 spells bytes.
                return lambda text, _: text.encode("latin-1")
        raise BadInputError(self._path, f"it holds {f'{module}.{name}'[:80]!r}, which is not a plain array", _REMEDY)


def read_arrays(path: Path) -> dict[str, FloatArray]:
    """The arrays of a pickled dict. Its plain numbers, text and lists are left out, and anything else is refused."""
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise BadInputError(path, f"it is larger than the limit of {MAX_MEGABYTES} MB", _REMEDY)
    with parsing(path, "a pickled dict of plain arrays"):
        _check_steps(path, content := path.read_bytes())
        entries = _Unpickler(path, content).load()
        return {
            key: _array(path, entry)
            for key, entry in entries.items()
            if type(entry).__name__ in ("_reconstruct", "_frombuffer")
        }


def _check_steps(path: Path, content: bytes) -> None:
    """One byte can make a list, and five can have gigabytes set aside for the pickle's memo."""
    for count, (step, argument, _) in enumerate(pickletools.genops(content)):
        if count > _MAX_STEPS or (step.name.endswith("PUT") and int(argument or 0) > _MAX_STEPS):
            raise BadInputError(path, f"it holds over {_MAX_STEPS:,} things besides its arrays", _REMEDY)


def _array(path: Path, call: _Call) -> FloatArray:
    if call.state is None:
        content, dtype, shape, order = call.arguments
    else:
        _, shape, dtype, is_fortran, content = call.state
        order = "F" if is_fortran else "C"
    code, byte_order = dtype.arguments[0], dtype.state[1]
    if code not in _NUMBER_TYPES:
        raise BadInputError(path, "it holds an array of something other than numbers", _REMEDY)
    return np.frombuffer(content, np.dtype(code).newbyteorder(byte_order)).reshape(shape, order=order).astype(float)
