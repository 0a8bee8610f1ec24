"""What is said of a group. Times are on the counts' clock, dancers go by their index, and late is positive."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.scoring.review import AlignedBy, BodyPart
from eightcount.together.groups.limbs import LIMBS

# Change it whenever the same motions would get another similarity.
VERSION = "synchrony-1"
COUNTS_PER_SEGMENT = 8

Kind = Literal["shape", "late", "early", "steps", "spacing"]


@dataclass(frozen=True, slots=True)
class DancerResult:
    name: str
    seen_share: float
    offset_s: float = 0.0  # their clock, times `speed`, minus the counts'
    aligned_by: AlignedBy = "given"
    speed: float = 1.0
    mirrored: bool = False
    lateness_ms: int | None = None
    similarity: float | None = None
    not_scored: str | None = None


@dataclass(frozen=True, slots=True)
class DancerInSegment:
    lateness_ms: int | None = None
    similarity: float | None = None


@dataclass(frozen=True, slots=True)
class Formation:
    shape: str
    text: str
    places_m: tuple[tuple[float, float] | None, ...]  # x and z, with the audience at +z
    nearest_m: float  # the closest that two dancers' hips came
    unevenness: float  # the widest gap to a neighbour less the narrowest, as a share of the mean


@dataclass(frozen=True, slots=True)
class Segment:
    counts: tuple[int, int]
    start_s: float
    end_s: float
    meant_to_differ: bool
    not_scored: str | None
    similarity: float | None
    similarity_summed: float | None  # SyncUp's sum alone, with no fit and no regard to whose steps they are
    similarity_as_danced: float | None  # with lateness left in, and no fit
    spread_ms: int | None
    limb_distances: tuple[float | None, ...]
    limb_differences: tuple[float | None, ...]  # with the sensitivity applied
    dancers: tuple[DancerInSegment, ...]
    formation: Formation | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    dancers: tuple[int, ...]
    body_part: BodyPart
    counts: tuple[int, int]
    start_s: float
    end_s: float
    amount: int
    unit: str
    text: str


@dataclass(frozen=True, slots=True)
class OddOne:
    dancers: tuple[int, ...]
    body_part: BodyPart
    text: str


@dataclass(frozen=True, slots=True)
class Spotlights:
    """Segments by their place in the list, the most extreme first."""

    best: tuple[int, ...] = ()
    worst: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    """What draws one dancer, with a row for each of the motion's frames."""

    motion: Motion  # on the counts' clock and the stage
    heat: FloatArray | None = None  # (frames, 13) each of their own limbs' distance, before the sensitivity
    points_px: FloatArray | None = None  # (frames, 14, 2) in their video
    picture_px: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Synchrony:
    dancers: tuple[DancerResult, ...]
    leader: int | None
    sensitivity: float
    bpm: float | None
    similarity: float | None = None
    similarity_summed: float | None = None
    similarity_as_danced: float | None = None
    scored_by: Literal["sum", "fit"] = "sum"
    not_scored: str | None = None
    segments: tuple[Segment, ...] = ()
    findings: tuple[Finding, ...] = ()
    odd_one: OddOne | None = None
    spotlights: Spotlights = field(default_factory=Spotlights)
    notes: tuple[str, ...] = ()
    common_floor: bool = False
    figures: tuple[Figure, ...] = ()

    def to_json(self) -> dict[str, Any]:
        told = asdict(replace(self, figures=()))
        del told["figures"]
        return {"version": VERSION, **json.loads(json.dumps(told, allow_nan=False)), "limbs": list(LIMBS)}
