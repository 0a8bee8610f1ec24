"""What synchrony is measured on."""

from dataclasses import dataclass

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.scoring.counts import CountRanges
from eightcount.together.groups.fit import Fit
from eightcount.together.groups.sensitivity import DEFAULT_SENSITIVITY


@dataclass(frozen=True, slots=True, eq=False)
class Dancer:
    name: str
    motion: Motion
    # The motion's clock minus the counts', likeliest first. With none, the movement has to tell.
    offsets_s: tuple[float, ...] = (0.0,)
    keypoints2d: FloatArray | None = None  # from one video: (frames, 33, (x px, y px, confidence))
    picture_px: tuple[int, int] | None = None  # that video's width and height
    by_music: bool = False  # the offsets were heard, not stated
    may_be_bystander: bool = False  # nobody has said that this person is one of the group


@dataclass(frozen=True, slots=True)
class Options:
    leader: int | None = None
    sensitivity: float = DEFAULT_SENSITIVITY
    meant_to_differ: CountRanges = ()
    same_room: bool = True  # one recording, or several on one floor
    fit: Fit | None = None
