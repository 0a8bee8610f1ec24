"""How large a difference must be to cost points or to be told, by how well the cameras could measure it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.alignment import Alignment
from eightcount.scoring.review import Criterion

MAX_VIEW_GAP_DEG = 60
# Slower than this, a camera itself rounds off the hits.
MIN_FPS_FOR_HITS = 14


@dataclass(frozen=True, slots=True)
class Scale:
    """For one measure, in its own unit."""

    free: float  # up to here it scores 10
    notable: float  # from here it is a finding, if it lasts
    worst: float  # from here it scores 1
    scatter: float = 0.0  # how far a single segment strays from its take through tracking alone

    def score(self, amount: FloatArray) -> FloatArray:
        return np.asarray(10 - 9 * np.clip((amount - self.free) / (self.worst - self.free), 0, 1))


@dataclass(frozen=True, slots=True)
class Tolerances:
    lateness_s: Scale
    angle_deg: Scale
    size: Scale  # these three are log ratios
    power: Scale
    sharpness: Scale
    sway_deg: Scale
    balance_m: Scale
    full_match: float  # below this, the steps are only partly the teacher's, and accuracy is capped
    resting_speed: float  # m/s that tracking gives a body at rest
    luck: float  # how much more easily unrelated dances match than in 3D
    withheld: dict[Criterion, str] = field(default_factory=dict)  # with the reason
    poor_view: str | None = None  # why only timing and large differences in shape are judged


IN_3D = Tolerances(
    lateness_s=Scale(free=0.02, notable=0.06, worst=0.28),
    angle_deg=Scale(free=5, notable=20, worst=60),
    size=Scale(free=0.02, notable=0.13, worst=0.6, scatter=0.02),
    power=Scale(free=0.01, notable=0.08, worst=0.33, scatter=0.025),
    sharpness=Scale(free=0.008, notable=0.1, worst=0.45, scatter=0.03),
    sway_deg=Scale(free=0.7, notable=2, worst=7, scatter=0.3),
    balance_m=Scale(free=0.025, notable=0.07, worst=0.25, scatter=0.01),
    full_match=0.55,
    resting_speed=0.02,
    luck=1.0,
)
ONE_CAMERA = Tolerances(
    lateness_s=Scale(free=0.035, notable=0.08, worst=0.28, scatter=0.02),
    angle_deg=Scale(free=9, notable=30, worst=55),
    size=Scale(free=0.06, notable=0.18, worst=0.65, scatter=0.15),
    power=Scale(free=0.04, notable=0.13, worst=0.55, scatter=0.18),
    sharpness=Scale(free=0.05, notable=0.14, worst=0.6, scatter=0.2),
    sway_deg=Scale(free=1.5, notable=2.8, worst=8, scatter=1),
    balance_m=Scale(free=0.05, notable=0.1, worst=0.3, scatter=0.03),
    full_match=0.3,
    resting_speed=0.06,
    luck=1.25,
)
POOR_VIEW = replace(
    ONE_CAMERA,
    lateness_s=Scale(free=0.05, notable=0.1, worst=0.28, scatter=0.04),
    angle_deg=Scale(free=20, notable=45, worst=70),
)


def tolerances_for(alignment: Alignment, fps: float) -> Tolerances:
    """`fps` is the slower recording's."""
    tolerances = ONE_CAMERA if alignment.teacher.single_view or alignment.student.single_view else IN_3D
    hits = (Criterion.DYNAMICS, Criterion.SHARPNESS)
    if reason := next(_poor_views(alignment), None):
        withheld = dict.fromkeys((*hits, Criterion.SCALABILITY, Criterion.STABILITY), reason)
        return replace(POOR_VIEW, withheld=withheld, poor_view=reason)
    if fps < MIN_FPS_FOR_HITS:
        reason = f"One recording has only {fps:.0f} frames a second, too few to see quick moves. Record at 30."
        return replace(tolerances, withheld=dict.fromkeys(hits, reason))
    return tolerances


def _poor_views(alignment: Alignment) -> Iterator[str]:
    """With any of these, tracking differs in size, speed and sway as much as two dancers do."""
    for who, filming in (("You were", alignment.student.filming), ("The teacher was", alignment.teacher.filming)):
        if filming and filming.is_far:
            yield f"{who} too far away to track closely: about {filming.height_px:.0f} pixels tall. Film from nearer."
        if filming and filming.is_dark:
            yield f"{who} filmed in too little light to track closely. Turn on more lights."
    if alignment.student.filming and alignment.student.filming.is_confusing:
        yield "You were filmed from behind, and the tracking kept taking your back for your front. Face the camera."
    if alignment.view_gap_deg > MAX_VIEW_GAP_DEG:
        yield (
            f"The two cameras saw the dance from about {alignment.view_gap_deg:.0f}° apart, too far to compare fairly. "
            "Film from where the teacher was filmed, and check that neither video plays upside down or on its side."
        )
