"""Looking for people who are not being followed yet, without looking twice where nothing has changed."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from eightcount.arrays import IntArray
from eightcount.vision.detector import Box, PersonDetector
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import SEEN, Pose

SAME_BODY = 0.05  # two poses of one frame with a smaller `Pose.distance` are one person

_TILE_SHARE = 0.6  # of the picture's shorter side
_TILES_A_LOOK = 2
_MAX_NEWCOMERS = 6
_THUMBNAIL_PX = 48
_CHANGED_LEVELS = 12
_CHANGED_CELLS = 3


class Search:
    """For one camera. The detector sees 300 pixels, so a small person is found only in a tile of the picture."""

    def __init__(self, detector: PersonDetector, network: LandmarkNetwork) -> None:
        self._detector = detector
        self._network = network
        self._found_empty: dict[Box, IntArray] = {}

    def look(self, frame: Frame, known: Sequence[Pose] = (), *, closely: bool = True) -> list[Pose]:
        """People other than the known ones, largest first. `closely` adds the tiles that have changed most."""
        whole = Box.whole(frame)
        people = list(known)
        first_look = not self._found_empty
        for area, thumbnail in self._changed(frame, [whole]):
            self._look_in(frame, area, thumbnail, people)
        if closely and len(people) == len(known):
            for area, thumbnail in self._changed(frame, _tiles(whole))[: None if first_look else _TILES_A_LOOK]:
                self._look_in(frame, area, thumbnail, people)
        return people[len(known) :]

    def _look_in(self, frame: Frame, area: Box, thumbnail: IntArray, people: list[Pose]) -> None:
        count = len(people)
        boxes = sorted(self._detector.detect(frame, area), key=lambda box: -box.height_px)
        if not boxes and not people and area == Box.whole(frame):
            boxes = [area]  # the detector tends to miss someone who fills the picture
        for box in boxes[:_MAX_NEWCOMERS]:
            if not any(_frames(box, pose) for pose in people):
                pose = self._network.settle(frame, box)
                if pose and all(pose.distance(other) > SAME_BODY for other in people):
                    people.append(pose)
        # Someone known may be lost without moving, so a picture with them in it never counts as empty.
        if not people or (len(people) == count and not boxes):
            self._found_empty[area] = thumbnail
        else:
            self._found_empty.pop(area, None)

    def _changed(self, frame: Frame, areas: list[Box]) -> list[tuple[Box, IntArray]]:
        """The areas that differ from when they were last found empty, with their thumbnails, most changed first."""
        changed = []
        for area in areas:
            thumbnail = _thumbnail(frame, area)
            before = self._found_empty.get(area)
            cells = thumbnail.size if before is None else np.count_nonzero(np.abs(thumbnail - before) > _CHANGED_LEVELS)
            if cells >= _CHANGED_CELLS:
                changed.append((cells, area, thumbnail))
        return [(area, thumbnail) for _, area, thumbnail in sorted(changed, key=lambda each: -each[0])]


def _thumbnail(frame: Frame, area: Box) -> IntArray:
    grey = cv2.cvtColor(area.crop(frame, 3 * _THUMBNAIL_PX), cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, (_THUMBNAIL_PX, _THUMBNAIL_PX), interpolation=cv2.INTER_AREA).astype(np.int16)


def _tiles(whole: Box) -> list[Box]:
    """Squares that overlap by at least a third, the middle ones first."""
    side = _TILE_SHARE * min(whole.width_px, whole.height_px)
    lefts, tops = (
        np.linspace(0, length - side, min(math.ceil((length - side) / (0.67 * side)) + 1, 6)).tolist()
        for length in (whole.width_px, whole.height_px)
    )
    tiles = [Box(left, top, left + side, top + side) for left in lefts for top in tops]
    return sorted(tiles, key=lambda tile: math.dist(tile.centre_px, whole.centre_px))


def _frames(box: Box, pose: Pose) -> bool:
    """Whether the box is this person's: it holds most of their joints and is not much larger than they are."""
    seen_px = pose.keypoints_px[pose.confidence >= SEEN]
    if not len(seen_px):
        return False
    held = ((seen_px >= (box.left, box.top)) & (seen_px <= (box.right, box.bottom))).all(axis=1)
    return bool(held.mean() > 0.75 and max(box.width_px, box.height_px) < 1.4 * np.ptp(seen_px, axis=0).max())
