"""Named arrays as the bytes of a versioned .npz."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from eightcount.errors import BadInputError

MAX_BYTES = 300_000_000


def archive_bytes(version: str, arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, version=version, **arrays)
    return file.getvalue()


@contextmanager
def opened_archive(source: str | Path, data: bytes, version: str, remedy: str) -> Iterator[dict[str, np.ndarray]]:
    """Whatever goes wrong while the arrays are put to use is blamed on the file."""
    try:
        with NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            assert archive.zip is not None
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
                raise BadInputError(source, f"it unpacks to over the limit of {MAX_BYTES // 10**6} MB", remedy)
            if (written := str(archive["version"])) != version:
                raise BadInputError(
                    source, f"its format is {written[:40]}, and this Eightcount reads {version}", remedy
                )
            arrays = {name: archive[name] for name in archive if name != "version"}
        yield arrays
    except BadInputError:
        raise
    except Exception as error:
        raise BadInputError(source, "it is damaged, or another kind of file", remedy) from error
