"""Writing a file so that a crash or a power cut leaves the old one or the new one, whole."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory


def replace_file(path: Path, content: bytes, *, mode: int = 0o666) -> None:
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".eightcount-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
