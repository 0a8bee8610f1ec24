"""The limits and refusals that all motion formats share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S, check_duration

MAX_FILE_BYTES = 1_000_000_000
MAX_FRAMES = (MAX_DURATION_S + 1) * 240
MIN_FPS, MAX_FPS = 1, 2000
# No header or row of a text format comes near this.
MAX_LINE_CHARS = 1_000_000

EXPORT_AGAIN = "Export it again"


def check_file(path: Path) -> None:
    size_bytes = path.stat().st_size
    if not path.is_file():
        raise BadInputError(path, "it is not a file", "Choose a motion file")
    if size_bytes == 0:
        raise BadInputError(path, "it is empty", EXPORT_AGAIN)
    if size_bytes > MAX_FILE_BYTES:
        raise BadInputError(path, f"it is larger than the limit of {MAX_FILE_BYTES // 10**9} GB", "Trim it")


def check_frame_count(path: Path, frames: int) -> None:
    if frames < 1:
        raise BadInputError(path, "it has no frames", EXPORT_AGAIN)
    if frames > MAX_FRAMES:
        raise BadInputError(path, f"it has more than the limit of {MAX_FRAMES:,} frames", "Trim it or lower its rate")


def check_frames(path: Path, frames: int, fps: float) -> None:
    """Called with what a header states, so that a refusal need not wait for the frames."""
    if not MIN_FPS <= fps <= MAX_FPS:
        cause = f"its frame rate is {fps:g} a second, outside {MIN_FPS} to {MAX_FPS}"
        raise BadInputError(path, cause, "Correct its frame rate or times")
    check_duration(path, frames / fps)
    check_frame_count(path, frames)


def check_complete(path: Path, frames: int, stated_frames: int) -> None:
    # Some exporters count one frame more than they write.
    if frames < stated_frames - 1:
        cause = f"it ends after {frames} of the {stated_frames} frames that its header states"
        raise BadInputError(path, cause, "Export it again or, if you trimmed it, correct the header")
    check_frame_count(path, frames)


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Parsers meet damaged input with whatever exception happens first."""
    try:
        yield
    except (BadInputError, PermissionError, ImportError):
        raise
    except Exception as error:
        raise BadInputError(path, f"it is damaged or not {kind}", EXPORT_AGAIN) from error


def text_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while line := file.readline(MAX_LINE_CHARS):
            if "\0" in line or len(line) == MAX_LINE_CHARS:
                raise BadInputError(path, "it is not lines of UTF-8 text", "Export it again, or save it as UTF-8")
            yield line
