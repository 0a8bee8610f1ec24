"""One person as one camera saw them."""

from dataclasses import dataclass

from eightcount.arrays import FloatArray


@dataclass(frozen=True, slots=True, eq=False)
class PoseTrack:
    """A row for every frame of the video, in the upright picture.

    Where the person was not found, points are NaN and confidence is 0. A joint outside the picture keeps the
    network's guess, with confidence 0.
    """

    times_s: FloatArray  # (frames,), strictly increasing, on the file's clock
    keypoints_px: FloatArray  # (frames, 33, 2)
    confidence: FloatArray  # (frames, 33), 0 to 1
    world_m: FloatArray  # (frames, 33, 3), the network's 3D guess about the hips: x right, y down, z away
    width_px: int
    height_px: int
    brightness: float = 1.0  # see `Frame.brightness`
