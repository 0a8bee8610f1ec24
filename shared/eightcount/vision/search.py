"""Looking for people who are not being followed yet, without looking twice where nothing has changed."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.vision.detector import Box, PersonDetector
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import SEEN, Pose

_TILE_SHARE = 0.6  # of the picture's shorter side
_MAX_TILES_ALONG = 6
_TILES_A_LOOK = 2
_MAX_NEWCOMERS = 6
_THUMBNAIL_PX = 72
_CHANGED_LEVELS = 12
_CHANGED_CELLS = 4


class Search:
    """For one camera. The detector sees 300 pixels, so a small person is found only in a tile of the picture."""

    def __init__(self, detector: PersonDetector, network: LandmarkNetwork) -> None:
        self._detector = detector
        self._network = network
        # The thumbnail from when each area last held nobody new; NaN where someone known stood.
        self._fruitless: dict[Box, FloatArray] = {}
        self._swept = False

    def look(self, frame: Frame, known: Sequence[Pose] = (), *, closely: bool = True) -> list[Pose]:
        """People other than the known ones. If the whole picture shows none, `closely` tries tiles of it."""
        whole = Box.whole(frame)
        thumbnail = _thumbnail(frame)
        watched = ~_cells_in([box_around(pose, margin_sides=0.18) for pose in known], whole)
        thumbnail_to_keep = np.where(_cells_in([box_around(pose) for pose in known], whole), np.nan, thumbnail)
        changes = {
            area: self._change(area, thumbnail, watched & _cells_in([area], whole))
            for area in [whole, *tiles_of(whole)]
        }
        tiles = sorted(list(changes)[1:], key=lambda tile: -changes[tile]) if closely else []
        # With nobody in view the first look takes in every tile, so that a small dancer is found from the start.
        for area in [whole, *(tiles[:_TILES_A_LOOK] if self._swept or known else tiles)]:
            if changes[area] >= _CHANGED_CELLS:
                if newcomers := self._look_in(frame, area, known):
                    self._fruitless.pop(area, None)
                    return newcomers
                self._fruitless[area] = thumbnail_to_keep
        self._swept = True
        return []

    def _change(self, area: Box, thumbnail: FloatArray, watched: BoolArray) -> int:
        same = np.abs(thumbnail - self._fruitless.get(area, np.nan)) <= _CHANGED_LEVELS
        return int(np.count_nonzero(watched & ~same))

    def _look_in(self, frame: Frame, area: Box, known: Sequence[Pose]) -> list[Pose]:
        whole = Box.whole(frame)
        boxes = [box for box in self._detector.detect(frame, area) if not is_cut(box, area, whole)]
        if area == whole and not boxes and not known:
            boxes = [whole]  # the detector tends to miss someone who fills the picture
        people = list(known)
        for box in sorted(boxes, key=lambda box: -box.height_px)[:_MAX_NEWCOMERS]:
            if not any(is_box_of(box, pose) for pose in people):
                pose = self._network.settle(frame, box)
                if pose and not any(pose.is_same_body(other) for other in people):
                    people.append(pose)
        return people[len(known) :]


def _thumbnail(frame: Frame) -> FloatArray:
    grey = cv2.cvtColor(Box.whole(frame).crop(frame, 4 * _THUMBNAIL_PX), cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (_THUMBNAIL_PX, _THUMBNAIL_PX), interpolation=cv2.INTER_AREA).astype(np.float32)


def _cells_in(boxes: list[Box], whole: Box) -> BoolArray:
    centres = (np.arange(_THUMBNAIL_PX) + 0.5) / _THUMBNAIL_PX
    x, y = centres * whole.width_px, centres[:, None] * whole.height_px
    cells = np.zeros((_THUMBNAIL_PX, _THUMBNAIL_PX), bool)
    for box in boxes:
        cells |= (box.left <= x) & (x <= box.right) & (box.top <= y) & (y <= box.bottom)
    return cells


def box_around(pose: Pose, margin_sides: float = 0.0) -> Box:
    margin_px = margin_sides * pose.region.side_px
    return Box(*(pose.keypoints_px.min(axis=0) - margin_px), *(pose.keypoints_px.max(axis=0) + margin_px))


def tiles_of(whole: Box) -> list[Box]:
    """Squares that overlap by at least a third, the middle ones first."""
    side = _TILE_SHARE * min(whole.width_px, whole.height_px)
    lefts, tops = (
        np.linspace(0, length - side, min(math.ceil((length - side) / (0.66 * side)) + 1, _MAX_TILES_ALONG)).tolist()
        for length in (whole.width_px, whole.height_px)
    )
    tiles = [Box(left, top, left + side, top + side) for left in lefts for top in tops]
    return sorted(tiles, key=lambda tile: math.dist(tile.centre_px, whole.centre_px))


def is_cut(box: Box, area: Box, whole: Box) -> bool:
    """Whether a tile shows only part of someone large enough to be found without tiles."""
    return area != whole and box.height_px > 0.8 * area.height_px


def is_box_of(box: Box, pose: Pose) -> bool:
    """Whether the box holds most of the person's joints and is not much larger than they are."""
    seen_px = pose.keypoints_px[pose.confidence >= SEEN]
    if not len(seen_px):
        return False
    held = ((seen_px >= (box.left, box.top)) & (seen_px <= (box.right, box.bottom))).all(axis=1)
    return bool(held.mean() > 0.75 and max(box.width_px, box.height_px) < 1.4 * np.ptp(seen_px, axis=0).max())
