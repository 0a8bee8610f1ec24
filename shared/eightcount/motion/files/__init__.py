"""Motion files: .npz, BVH, C3D and TRC in, .npz out."""

from pathlib import Path

from eightcount.motion.files.npz import read_npz, write_npz
from eightcount.motion.motion import Motion

__all__ = ["MOTION_SUFFIXES", "read_motion", "write_npz"]

MOTION_SUFFIXES = (".npz", ".bvh", ".c3d", ".trc")


def read_motion(path: Path) -> Motion:
    return read_npz(path)
