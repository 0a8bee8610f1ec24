"""Writing a file so that a crash or a power cut leaves the old one or the new one, whole."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from eightcount.errors import BadInputError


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


def sync_to_disk(path: Path) -> None:
    """A file's content, or a folder's names, which a power cut could otherwise undo. Windows cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def check_writable(path: Path) -> None:
    """Called before any slow work or dancing, so that it is not lost to a mistyped path."""
    try:
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise BadInputError(path, f"it cannot be written ({error.strerror})", "Choose another place") from error
