"""Named arrays as the bytes of a versioned .npz."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from eightcount.errors import BadInputError
from eightcount.formats import check_format

MAX_BYTES = 300_000_000


@dataclass(frozen=True, slots=True)
class Archive:
    kind: str
    format: int
    remedy: str

    def packed(self, arrays: Mapping[str, Any]) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, kind=self.kind, format=self.format, **arrays)
        return file.getvalue()

    @contextmanager
    def opened(self, source: str | Path, data: bytes) -> Iterator[dict[str, np.ndarray]]:
        """Whatever goes wrong while the arrays are put to use is blamed on the file."""
        try:
            with NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
                assert archive.zip is not None
                if sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
                    raise BadInputError(source, f"it is over the limit of {MAX_BYTES // 10**6} MB", self.remedy)
                arrays = dict(archive)
            if str(arrays.pop("kind")) != self.kind:
                raise ValueError(self.kind)
            check_format(source, written := int(arrays.pop("format")), self.format)
            if written != self.format:
                raise self.outdated(source)
            yield arrays
        except BadInputError:
            raise
        except Exception as error:
            raise BadInputError(source, f"it is damaged, or not a {self.kind} file", self.remedy) from error

    def outdated(self, source: str | Path) -> BadInputError:
        return BadInputError(source, "another version of Eightcount made it", self.remedy)
