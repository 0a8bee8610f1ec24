"""Recording a take to files."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from eightcount.capture.live import LiveCapture
from eightcount.errors import BadInputError
from eightcount.motion.files import write_npz
from eightcount.motion.motion import Motion
from eightcount.saving import check_writable


@contextmanager
def recording(capture: LiveCapture, path: Path) -> Iterator[dict[Path, Motion]]:
    """However the block ends, each claimed dancer is saved from time 0 and added to the dictionary it yields.

    The files are take.npz, take-2.npz and so on, and replace nothing.
    """
    check_writable(path)
    if path.suffix.lower() != ".npz":
        raise BadInputError(path, "a take is saved as .npz", "Give a name that ends in .npz")
    if path.exists():
        raise BadInputError(path, "it exists, and a take cannot be danced twice", "Choose another name, or delete it")
    names = itertools.chain([path], (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2)))
    saved: dict[Path, Motion] = {}
    capture.start_take()
    try:
        yield saved
    finally:
        for _, motion in sorted(capture.finish_take().items()):
            free = next(name for name in names if not name.exists())
            saved[free] = replace(motion, times_s=motion.times_s - motion.times_s[0])
            write_npz(free, saved[free])
