"""The text formats' tables of numbers."""

import io
from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray


def number_rows(header: str, table: FloatArray, formats: Sequence[str], separator: str) -> bytes:
    # Closing frees the buffer, which savetxt would leave in a reference cycle.
    with io.BytesIO() as file:
        np.savetxt(file, table, formats, separator, header=header, comments="")
        return file.getvalue()
