"""A video's key poses side by side."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from eightcount.moves.key_poses import KeyPose
from eightcount.vision.decode import frames_at

_ACROSS, _LONG_SIDE_PX = 8, 240


def contact_sheet(video: Path, poses: Sequence[KeyPose]) -> bytes:
    """A PNG of at least one pose, each with its time."""
    tiles = []
    for pose, frame in zip(poses, frames_at(video, [pose.time_s for pose in poses]), strict=False):
        scale = _LONG_SIDE_PX / max(frame.size_px)
        tile = cv2.resize(frame.rgb(), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        tile = np.pad(tile[..., ::-1], ((20, 0), (1, 1), (0, 0)))
        tiles.append(cv2.putText(tile, f"{pose.time_s:.2f} s", (4, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,) * 3))
    across = min(_ACROSS, len(tiles))
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % across)
    sheet = np.vstack([np.hstack(tiles[first : first + across]) for first in range(0, len(tiles), across)])
    return cv2.imencode(".png", sheet)[1].tobytes()
