"""Whether one still shows the whole dancer, and if not, what they should do."""

from enum import Enum, auto

import av
import numpy as np

from eightcount.errors import BadInputError
from eightcount.motion.skeleton import Joint
from eightcount.vision.detector import PersonDetector
from eightcount.vision.frame import Frame
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.pose import SEEN, Pose
from eightcount.vision.search import Search

MAX_STILL_PX = 640
# As shares of the height from nose to feet: from the nose to the crown, and from the hips to a side, for steps.
_CROWN = 0.1
_SIDE_ROOM = 0.2
# As shares of the picture's height.
_FLOOR_ROOM = 0.01
_SPARE_ROOM = 0.2
_SMALLEST = 0.25


class Hint(Enum):
    """Left and right are those of a dancer who faces the camera."""

    IN_FRAME = auto()
    NOBODY = auto()
    STEP_BACK = auto()
    FEET_OUT = auto()
    HEAD_OUT = auto()
    MOVE_LEFT = auto()
    MOVE_RIGHT = auto()
    COME_CLOSER = auto()


class FramingGuide:
    """Keeps nothing between calls. Each thread needs its own."""

    def __init__(self) -> None:
        self._detector, self._network = PersonDetector(), LandmarkNetwork()

    def look(self, jpeg: bytes) -> Hint:
        """Of several people, the largest is taken for the dancer."""
        frame = _decode(jpeg)
        people = Search(self._detector, self._network).look(frame, closely=False)
        if not people:
            return Hint.NOBODY
        return hint_for(max(people, key=lambda pose: pose.region.side_px), frame.size_px)


def hint_for(pose: Pose, size_px: tuple[int, int]) -> Hint:
    """The network also places joints that are outside the picture, which says by how much they are."""
    (width, height), (x, y) = size_px, pose.keypoints_px.T
    feet_y = y[Joint.L_ANKLE :].max()
    tall = max(feet_y - y[Joint.NOSE], np.ptp(y))
    above, below = (y[Joint.NOSE] - _CROWN * tall) / height, 1 - _FLOOR_ROOM - feet_y / height
    hips_x, side_room = x[[Joint.L_HIP, Joint.R_HIP]].mean(), min(_SIDE_ROOM * tall, width / 3)
    if above < 0 or below < 0:
        # With room to spare at the other end, tilting the camera would do too.
        return Hint.FEET_OUT if above > _SPARE_ROOM else Hint.HEAD_OUT if below > _SPARE_ROOM else Hint.STEP_BACK
    if not side_room <= hips_x <= width - side_room:
        return Hint.MOVE_LEFT if hips_x < side_room else Hint.MOVE_RIGHT
    if pose.confidence[[Joint.L_ANKLE, Joint.R_ANKLE]].max() < SEEN:
        return Hint.FEET_OUT
    return Hint.COME_CLOSER if tall < _SMALLEST * height else Hint.IN_FRAME


def _decode(jpeg: bytes) -> Frame:
    decoder = av.CodecContext.create("mjpeg", "r")
    decoder.options = {"max_pixels": str(MAX_STILL_PX**2), "threads": "1"}
    try:
        return Frame(decoder.decode(av.Packet(jpeg))[0], 0.0)
    except (av.FFmpegError, IndexError):
        cause = f"it is not a JPEG of at most {MAX_STILL_PX}x{MAX_STILL_PX} pixels"
        raise BadInputError("The picture", cause, "Send a smaller one") from None
