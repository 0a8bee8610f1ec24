"""BVH animation: the `bvh` package parses the hierarchy, and NumPy the frames, a block at a time."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.motion.files.assemble import assemble
from eightcount.motion.files.bones import Bone, find_joints
from eightcount.motion.files.checks import (
    EXPORT_AGAIN,
    MAX_FRAMES,
    MAX_LINE_CHARS,
    check_complete,
    check_frames,
    parsing,
    text_lines,
)
from eightcount.motion.files.space import Y_UP
from eightcount.motion.motion import Motion

_BLOCK_FRAMES = 2048
_FRAME_TIME = re.compile(r"\s*frame\s*time\s*:\s*(\S+)", re.IGNORECASE)
_FRAME_COUNT = re.compile(r"^\s*frames\s*:\s*(\d+)", re.IGNORECASE | re.MULTILINE)
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")


def read_bvh(path: Path) -> Motion:
    lines = text_lines(path)
    with parsing(path, "a BVH file"):
        hierarchy, stated_frames, fps = _read_header(path, lines)
        check_frames(path, stated_frames, fps)
        bones = _parse_hierarchy(hierarchy)
        wanted = find_joints(path, bones)
        blocks = _frame_blocks(path, lines, sum(len(bone.channels) for bone in bones))
        points = [_pose(bones, list(wanted.values()), block) for block in blocks]
    check_complete(path, sum(map(len, points)), stated_frames)
    positions = np.concatenate(points)
    start = _calibration_frames(positions[..., :3])
    joints = {name: positions[start:, column] for column, name in enumerate(wanted)}
    return assemble(path, np.arange(start, len(positions)) / fps, joints, unit="", usual_up_axis=Y_UP)


def _read_header(path: Path, lines: Iterator[str]) -> tuple[str, int, float]:
    """The hierarchy's text, the frame count and the frame rate."""
    text = ""
    for line in lines:
        if (frame_time := _FRAME_TIME.match(line)) and (frames := _FRAME_COUNT.search(text)):
            fps = float(1 / np.float64(frame_time[1]))
            # 0.008333 means 120 a second; taken as written it would drift by 36 ms in 15 minutes.
            is_rounded = abs(fps - np.round(fps)) < 5e-4 * fps
            return text, int(frames[1]), float(np.round(fps)) if is_rounded else fps
        text += line.lstrip()
        if len(text) > MAX_LINE_CHARS:
            break
    raise BadInputError(path, "it has no MOTION section with Frames and Frame Time", "Export it again as BVH")


def _parse_hierarchy(text: str) -> list[Bone]:
    """Parents come before their children."""
    from bvh import Bvh  # type: ignore[import-untyped]

    bones: list[Bone] = []
    columns = count()

    def add_children(node: Any, parent: Bone | None) -> None:
        for child in node.children:
            keyword, *name = child.value
            if keyword.upper() in ("ROOT", "JOINT", "END"):
                fields = {line.value[0].upper(): line.value[1:] for line in child.children}
                x, y, z = map(float, fields["OFFSET"])
                channels = {channel.lower(): next(columns) for channel in fields.get("CHANNELS", [])[1:]}
                if not all(map(_CHANNEL.fullmatch, channels)):
                    raise ValueError("unknown channel")
                bone = Bone("" if keyword.upper() == "END" else " ".join(name), (x, y, z), channels, parent)
                bones.append(bone)
                if parent:
                    parent.children.append(bone)
                add_children(child, bone)

    # The package expects each brace on a line of its own.
    add_children(Bvh(re.sub(r"[ \t]*([{}])[ \t]*", r"\n\1\n", text)).root, None)
    return bones


def _frame_blocks(path: Path, lines: Iterator[str], channel_count: int) -> Iterator[FloatArray]:
    """(frames, channels) blocks."""
    rows = islice(filter(str.strip, lines), MAX_FRAMES + 1)
    for first in count(1, _BLOCK_FRAMES):
        block = list(islice(rows, _BLOCK_FRAMES))
        if not block:
            return
        values = _numbers(block, channel_count)
        if values is None:
            frame = next(frame for frame, row in enumerate(block, first) if _numbers([row], channel_count) is None)
            cause = f"frame {frame} is not the {channel_count} plain numbers that its hierarchy calls for"
            raise BadInputError(path, cause, EXPORT_AGAIN)
        yield values


def _numbers(rows: list[str], channel_count: int) -> FloatArray | None:
    try:
        values = np.loadtxt(rows, ndmin=2, comments=None)
    except ValueError:
        return None
    return values if values.shape[1] == channel_count else None


def _pose(bones: Sequence[Bone], wanted: Sequence[Bone], values: FloatArray) -> FloatArray:
    """Forward kinematics: (frames, channels) to (frames, wanted, (x, y, z, confidence))."""
    needed = {*wanted, *(ancestor for bone in wanted for ancestor in bone.ancestors())}
    # Each bone's origin and its three axes in the room, all (3, frames).
    origins: dict[Bone | None, FloatArray] = {None: np.zeros((3, len(values)))}
    axes: dict[Bone | None, list[FloatArray]] = {None: list(np.eye(3)[..., None])}
    for bone in filter(needed.__contains__, bones):
        offset: list[float | FloatArray] = list(bone.offset)
        turned = list(axes[bone.parent])
        for channel, column in bone.channels.items():
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):
                offset[axis] = values[:, column]
            elif channel.endswith("rotation"):
                angle = np.radians(values[:, column])
                cos, sin = np.cos(angle), np.sin(angle)
                one, other = turned[axis - 2], turned[axis - 1]
                turned[axis - 2], turned[axis - 1] = one * cos + other * sin, other * cos - one * sin
        origins[bone] = origins[bone.parent] + sum(axes[bone.parent][axis] * offset[axis] for axis in range(3))
        axes[bone] = turned
    points = np.ones((len(values), len(wanted), 4), dtype=np.float32)
    points[..., :3] = np.stack([origins[bone].T for bone in wanted], axis=1)
    for column, bone in enumerate(wanted):
        # Our own files put a joint that was not seen exactly on its parent.
        if bone.parent and any(bone.offset):
            points[(origins[bone] == origins[bone.parent]).all(axis=0), column] = np.nan, np.nan, np.nan, 0
    return points


def _calibration_frames(positions: FloatArray) -> int:
    """How many frames hold a T-pose before the dance: a still start, and then a leap that no body could make."""
    opening = positions[:_BLOCK_FRAMES]
    steps = np.linalg.norm(np.diff(opening, axis=0), axis=-1).mean(axis=-1)
    if not steps.any():
        return 0
    first = int(np.flatnonzero(steps)[0])
    later = steps[first + 1 : first + 31]
    if not len(later):
        return 0
    is_leap = steps[first:] > 4 * np.median(later)
    if not is_leap[0] or steps[first] < 0.05 * np.ptp(opening[0], axis=0).max():
        return 0
    # A converter's smoothing smears the leap over the next few frames.
    return first + int(is_leap.argmin())
