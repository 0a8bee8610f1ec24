"""A dance as recognition sees it: 15 rows a second, free of the dancer's size, place and heading."""

from dataclasses import dataclass, fields, replace

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.filters import low_pass
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.unseen import or_zero
from eightcount.moves.examples import MIN_BONES, Dance
from eightcount.moves.footage import HISTOGRAM_SHAPE, REGISTERS, Footage
from eightcount.scoring.body import FPS, Body, Bone, body_of
from eightcount.scoring.learned.networks import ENCODER, Networks, OnnxNetworks
from eightcount.scoring.learned.segments import SEGMENT_FRAMES, STANDING_M

RATE_HZ = 15
_STRIDE = FPS // RATE_HZ
# Slower turns are taken out as the dancer's heading, and quicker ones are the move's own twists.
_HEADING_HZ = 0.3
# The encoder sees two seconds, which is four counts at 120 bpm, every so many rows.
_EMBEDDED_FRAMES, _EMBEDDED_EVERY = 2 * FPS, 8
_BATCH = 128
_IN_PROCESS = OnnxNetworks()
_HISTOGRAM_SIZE = int(np.prod(HISTOGRAM_SHAPE))


@dataclass(frozen=True, slots=True, eq=False)
class Steps:
    """What time warping compares. NaN is unseen."""

    directions: FloatArray  # (rows, 12, 3) of the bones
    movement: FloatArray  # (rows, 24, 3), as `Body.movement`

    def __len__(self) -> int:
        return len(self.directions)

    @property
    def is_whole(self) -> bool:
        shapes = (len(self), len(Bone), 3), (len(self), 2 * len(Bone), 3)
        return (self.directions.shape, self.movement.shape) == shapes and bool(np.isfinite(self.directions).any())


@dataclass(frozen=True, slots=True, eq=False)
class Trace(Steps):
    """NaN is also unfilmed, or unheard."""

    times_s: FloatArray  # (rows,)
    velocity: FloatArray  # (rows, 12, 3) of the bones' tips, in m/s, with the quick detail that `movement` lacks
    embedding: FloatArray  # (rows, 248)
    hog: FloatArray  # (rows, 128)
    hof: FloatArray  # (rows, 128)
    sound: FloatArray  # (rows, 6): the flow's entropy, then each register's onsets

    def __getitem__(self, rows: slice) -> "Trace":
        return Trace(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def seen(self) -> BoolArray:
        return np.asarray(np.isfinite(self.directions[..., 0]).sum(axis=1) >= MIN_BONES)

    def rows(self, start_s: float, end_s: float) -> slice:
        return slice(*np.searchsorted(self.times_s, (start_s - 0.5 / RATE_HZ, end_s - 0.5 / RATE_HZ)).tolist())


Sides = tuple[Trace, Trace]  # as danced, and mirrored


def traces_of(dance: Dance, networks: Networks | None = None) -> Sides:
    networks = networks or _IN_PROCESS
    body = _facing_front(body_of(dance.motion))
    footage = dance.footage
    return _trace(body, footage, networks), _trace(body.mirrored(), footage and footage.mirrored(), networks)


def _facing_front(body: Body) -> Body:
    x, _, z = np.nansum(body.bones_m[:, [Bone.SHOULDERS, Bone.HIPS]], axis=1).T
    heading = np.where(np.hypot(x, z) > 0, np.arctan2(z, x), np.nan)
    heading[np.isfinite(heading)] = np.unwrap(heading[np.isfinite(heading)])
    heading = or_zero(low_pass(heading, FPS, _HEADING_HZ))[:, None]
    x, y, z = np.moveaxis(body.bones_m, -1, 0)
    cos, sin = np.cos(heading), np.sin(heading)
    return replace(body, bones_m=np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1))


def _trace(body: Body, footage: Footage | None, networks: Networks) -> Trace:
    times_s = (body.first_frame + np.arange(0, len(body), _STRIDE)) / FPS
    filmed = np.full((len(times_s), 2 * _HISTOGRAM_SIZE + 1 + REGISTERS), np.nan, np.float32)
    if footage is not None and len(footage.times_s) > 1:
        histograms = (each.reshape(-1, _HISTOGRAM_SIZE) / np.float32(255) for each in (footage.hog, footage.hof))
        columns = np.column_stack([*histograms, footage.entropy, footage.onsets])
        filmed[:] = resample(footage.times_s, columns, times_s, max_gap_s=MAX_GAP_S)
    return Trace(
        body.coarse.directions[::_STRIDE].astype(np.float32),
        body.movement[::_STRIDE].copy(),
        times_s,
        body.velocity[::_STRIDE].astype(np.float32),
        _embedding(body, networks),
        *np.split(filmed, (_HISTOGRAM_SIZE, 2 * _HISTOGRAM_SIZE), axis=1),
    )


def _embedding(body: Body, networks: Networks) -> FloatArray:
    rows = np.arange(-(-len(body) // _STRIDE))
    middles = (rows[::_EMBEDDED_EVERY] + _EMBEDDED_EVERY // 2) * _STRIDE
    window = (np.arange(SEGMENT_FRAMES) - SEGMENT_FRAMES // 2) * _EMBEDDED_FRAMES // SEGMENT_FRAMES
    bones_m = np.where(np.isfinite(body.bones_m), body.bones_m, STANDING_M).astype(np.float32)
    embeddings = [
        networks.run(ENCODER, {"segments": bones_m.take(batch[:, None] + window, axis=0, mode="clip")})["embeddings"]
        for batch in np.split(middles, range(_BATCH, len(middles), _BATCH))
    ]
    return np.asarray(np.concatenate(embeddings)[rows // _EMBEDDED_EVERY])
