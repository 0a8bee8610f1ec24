"""Motion files: .npz, BVH, C3D and TRC. `eightcount.export` chooses among the writers."""

from pathlib import Path

import numpy as np

from eightcount.errors import BadInputError
from eightcount.motion.files.bvh import read_bvh
from eightcount.motion.files.c3d import read_c3d
from eightcount.motion.files.checks import check_file
from eightcount.motion.files.markers import MAX_DANCERS, Dancer
from eightcount.motion.files.npz import read_npz, write_npz
from eightcount.motion.files.trc import read_trc
from eightcount.motion.motion import Motion

__all__ = ["MOTION_SUFFIXES", "Dancer", "read_dancers", "read_motion", "write_npz"]

_ONE_DANCER = {".npz": read_npz, ".bvh": read_bvh}
_MARKERS = {".c3d": read_c3d, ".trc": read_trc}
MOTION_SUFFIXES = (*_ONE_DANCER, *_MARKERS)


def read_motion(path: Path) -> Motion:
    """One dancer, whatever the file's joint names, units and axes. Anything unusable raises BadInputError."""
    return read_dancers(path, most=1)[0].motion


def read_dancers(path: Path, *, most: int = MAX_DANCERS) -> list[Dancer]:
    """Everyone in the file, in its order, on one clock and one floor. Only C3D and TRC hold more than one."""
    if (suffix := path.suffix.lower()) not in MOTION_SUFFIXES:
        raise BadInputError(path, "it is not a motion file", f"Use one of {', '.join(MOTION_SUFFIXES)}")
    try:
        check_file(path)
        # Infinite and enormous numbers end up as unseen joints, so they need no warning on the way.
        with np.errstate(all="ignore"):
            return _MARKERS[suffix](path, most) if suffix in _MARKERS else [Dancer("", _ONE_DANCER[suffix](path))]
    except OSError as error:
        raise BadInputError(path, f"it cannot be read ({error.strerror})", "Check the path and try again") from error
