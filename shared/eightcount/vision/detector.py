"""Finding people with an SSD MobileNetV2."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.vision.frame import Frame
from eightcount.vision.network import Network, sigmoid

_INPUT_PX = 300
_PERSON_CLASS = 4
_MIN_SCORE = 0.25
_MAX_OVERLAP = 0.45


@dataclass(frozen=True, slots=True)
class Box:
    """Edges in pixels of the upright picture."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def whole(cls, frame: Frame) -> Self:
        return cls(0, 0, *frame.size_px)

    @property
    def width_px(self) -> float:
        return self.right - self.left

    @property
    def height_px(self) -> float:
        return self.bottom - self.top

    @property
    def centre_px(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def crop(self, frame: Frame, side_px: int) -> ByteArray:
        """This part of the frame, stretched to a square of RGB."""
        across, down = self.width_px / side_px, self.height_px / side_px
        return frame.warp(np.array([[across, 0, self.left], [0, down, self.top], [0, 0, 1]]), (side_px, side_px))


class PersonDetector:
    """Keeps nothing between calls. Each thread needs its own."""

    def detect(self, frame: Frame, within: Box | None = None) -> list[Box]:
        """The people in the frame or in a part of it, the surest first."""
        within = within or Box.whole(frame)
        # Sampling at twice the size and averaging keeps thin limbs from falling between the samples.
        rgb = cv2.resize(within.crop(frame, 2 * _INPUT_PX), (_INPUT_PX, _INPUT_PX), interpolation=cv2.INTER_AREA)
        logits, encodings = self._network.run(np.asarray(rgb, np.uint8))
        scores = sigmoid(logits[:, _PERSON_CLASS])
        likely = scores > _MIN_SCORE
        anchors, encodings = _ANCHORS[likely], encodings[likely][:, [1, 0, 3, 2]]
        scale = within.width_px, within.height_px
        sizes = np.exp(encodings[:, 2:] / 5) * anchors[:, 2:] * scale
        centres = (encodings[:, :2] / 10 * anchors[:, 2:] + anchors[:, :2]) * scale + (within.left, within.top)
        corners = centres - sizes / 2
        kept = cv2.dnn.NMSBoxes(np.hstack([corners, sizes]).tolist(), scores[likely].tolist(), _MIN_SCORE, _MAX_OVERLAP)
        return [Box(*corners[i].tolist(), *(corners[i] + sizes[i]).tolist()) for i in kept]

    @cached_property
    def _network(self) -> Network:
        return Network("person_detector", ["raw_outputs/class_predictions", "raw_outputs/box_encodings"], black=-1)


def _anchors() -> FloatArray:
    """(1917, 4): centre x, centre y, width and height as shares of the input, in the order of the outputs."""
    scales = [*np.linspace(0.2, 0.95, 6), 1.0]
    anchors = []
    for layer, cells in enumerate((19, 10, 5, 3, 2, 1)):
        scale = scales[layer]
        if layer == 0:
            shapes = [(0.1, 1.0), (scale, 2.0), (scale, 0.5)]
        else:
            shapes = [(scale, aspect) for aspect in (1, 2, 1 / 2, 3, 1 / 3)] + [((scale * scales[layer + 1]) ** 0.5, 1)]
        anchors += [
            ((column + 0.5) / cells, (row + 0.5) / cells, size * aspect**0.5, size / aspect**0.5)
            for row in range(cells)
            for column in range(cells)
            for size, aspect in shapes
        ]
    return np.array(anchors)


_ANCHORS = _anchors()
