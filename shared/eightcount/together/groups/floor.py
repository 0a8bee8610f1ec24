"""Where the dancers stand: on one stage, with the audience at +z."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.skeleton import Joint
from eightcount.motion.unseen import or_zero, seen_median
from eightcount.scoring.counts import seen_mean
from eightcount.together.groups.synchrony import Formation

ROW_GAP_M = 1.5
# Closer than this, two dancers share a spot, which only motions from different floors do for long.
_ONE_SPOT_M = 0.2
_SAMPLE_S = 0.1
_SPARSE = 30  # frames
_TOO_CLOSE_M = 0.4
_OUT_OF_LINE_M = 0.3
_IN_LINE_M = 0.1
_TRAVEL_HZ = 0.3
# As shares of the usual gap between neighbours.
_STRAIGHT = 0.2
_ROUND = 0.12
_ONE_ROW = 0.35
_SQUARE_ON_DEG = 20
_V_FIT = 0.95  # how well depth must follow the distance across from the point
_WORDS = {
    "line": "side by side",
    "column": "one behind another",
    "diagonal": "on a diagonal",
    "triangle": "in a triangle",
    "circle": "in a circle",
    "v": "in a V",
    "rows": "in rows",
    "scattered": "spread over the floor",
}


def hips_m(motion: Motion) -> FloatArray:
    """(frames, 2) x and z."""
    return np.asarray(motion.joints_m[:, [Joint.L_HIP, Joint.R_HIP]].mean(axis=1)[:, ::2], float)


def _places_m(motions: Sequence[Motion], times_s: FloatArray) -> FloatArray:
    """(times, dancers, 2) hips."""
    return np.stack([resample(each.times_s, hips_m(each), times_s, max_gap_s=MAX_GAP_S) for each in motions], axis=1)


def _gaps_m(places: FloatArray) -> FloatArray:
    """(..., dancers, 2) to (..., dancers, dancers), with NaN between a dancer and themselves."""
    gaps = np.linalg.norm(places[..., None, :] - places[..., None, :, :], axis=-1)
    return np.where(np.eye(places.shape[-2], dtype=bool), np.nan, gaps)


def share_a_floor(motions: Sequence[Motion]) -> bool:
    """One camera cannot tell how far away people stand."""
    if len(motions) < 2 or any(motion.single_view for motion in motions):
        return False
    usual_m = seen_median(_gaps_m(_places_m(motions, np.concatenate([each.times_s[::_SPARSE] for each in motions]))))
    return bool(np.isfinite(usual_m).any() and np.nanmin(usual_m) > _ONE_SPOT_M)


def on_stage(motions: Sequence[Motion], *, common_floor: bool, one_picture: bool) -> list[Motion]:
    """As they stood on a common floor or across one picture, and otherwise in a row."""
    if common_floor:
        facing = sum(map(_across, motions))
        motions = [_turned(motion, facing) for motion in motions]
    if common_floor or one_picture:
        necks_m = np.concatenate([_neck_m(motion) for motion in motions])
        middle_m = or_zero(np.fmin.reduce(necks_m) + np.fmax.reduce(necks_m)) / 2
        return [replace(motion, joints_m=motion.joints_m - middle_m * (1, 0, 1)) for motion in motions]
    row = []
    for index, motion in enumerate(motions):
        faced = motion if motion.single_view else _turned(motion, _across(motion))
        travel_m = or_zero(low_pass(_neck_m(faced), max(motion.fps, 1), _TRAVEL_HZ)) * (1, 0, 1)
        spot_m = np.array([(index - (len(motions) - 1) / 2) * ROW_GAP_M, 0, 0])
        row.append(replace(faced, joints_m=faced.joints_m + (spot_m - travel_m)[:, None]))
    return row


def _neck_m(motion: Motion) -> FloatArray:
    return np.asarray(motion.joints_m[:, [Joint.L_SHOULDER, Joint.R_SHOULDER]].mean(axis=1), float)


def _across(motion: Motion) -> complex:
    """The way the dancer's left mostly is, as x + iz."""
    x, _, z = np.nansum(motion.joints_m[:, Joint.L_SHOULDER] - motion.joints_m[:, Joint.R_SHOULDER], axis=0)
    return complex(x, z)


def _turned(motion: Motion, to_x: complex) -> Motion:
    floor_m = (motion.joints_m[..., 0] + 1j * motion.joints_m[..., 2]) * np.exp(-1j * np.angle(to_x))
    return replace(motion, joints_m=np.stack([floor_m.real, motion.joints_m[..., 1], floor_m.imag], axis=-1))


def formations(motions: Sequence[Motion], spans_s: Sequence[tuple[float, float]]) -> list[Formation | None]:
    """For each span, in order of time. None unless two dancers were seen together."""
    times_s = np.arange(spans_s[0][0], spans_s[-1][1], _SAMPLE_S)
    places = _places_m(motions, times_s)
    return [_formation(places[slice(*times_s.searchsorted(span_s))]) for span_s in spans_s]


def too_close(places: FloatArray) -> Iterator[tuple[list[int], float]]:
    """Of (dancers, 2) places, the pairs who stand almost on one spot, with their gaps."""
    gaps = _gaps_m(places)
    for pair in np.argwhere(np.triu(gaps < _TOO_CLOSE_M)).tolist():
        yield pair, float(gaps[tuple(pair)])


def out_of_line(places: FloatArray) -> Iterator[tuple[int, float]]:
    """Whoever stands a little off a line of three or more others. Much further is a place of its own."""
    seen = np.flatnonzero(np.isfinite(places[:, 0]))
    for dancer in seen.tolist() if len(seen) > 3 else []:
        others = places[seen[seen != dancer]]
        middle_m, _, off = _line_through(others)
        off_m, gap_m = abs(float((places[dancer] - middle_m) @ off)), np.nanmin(_gaps_m(others))
        if np.abs((others - middle_m) @ off).max() < _IN_LINE_M and _OUT_OF_LINE_M < off_m < 0.75 * gap_m:
            yield dancer, off_m


def _formation(places: FloatArray) -> Formation | None:
    gaps = _gaps_m(places)
    if not np.isfinite(gaps).any():
        return None
    usual_m = seen_median(places)
    seen = np.isfinite(usual_m[:, 0])
    neighbours_m = seen_median(np.fmin.reduce(gaps, axis=2))
    gap_m = max(float(seen_mean(neighbours_m)), 0.01)
    shape = _shape(usual_m[seen], gap_m)
    return Formation(
        shape,
        f"{_WORDS[shape][0].upper()}{_WORDS[shape][1:]}, about {gap_m:.1f} m apart.",
        tuple(
            (round(x, 2), round(z, 2)) if here else None for (x, z), here in zip(usual_m.tolist(), seen, strict=True)
        ),
        round(float(np.nanmin(gaps)), 2),
        round(float(np.nanmax(neighbours_m) - np.nanmin(neighbours_m)) / gap_m, 2),
    )


def _line_through(places: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The middle of (dancers, 2) places, and the directions along and across the line that fits them best."""
    middle_m = places.mean(axis=0)
    along, off = np.linalg.svd(places - middle_m)[2]
    return middle_m, along, off


def _shape(places: FloatArray, gap_m: float) -> str:
    middle_m, along, off = _line_through(places)
    x, z = (places - middle_m).T
    if np.abs((places - middle_m) @ off).max() < _STRAIGHT * gap_m:
        slant_deg = np.degrees(np.arcsin(min(abs(along[1]), 1)))
        return "line" if slant_deg < _SQUARE_ON_DEG else "column" if slant_deg > 90 - _SQUARE_ON_DEG else "diagonal"
    if len(places) == 3:
        return "triangle"
    from_point_m = np.abs(x - x[np.abs(z - z[np.abs(x).argmax()]).argmax()])
    if len(places) > 4 and np.ptp(from_point_m) > gap_m / 2 and abs(np.corrcoef(from_point_m, z)[0, 1]) > _V_FIT:
        return "v"
    if len(places) > 4 and np.hypot(x, z).std() < _ROUND * np.hypot(x, z).mean() and np.ptp(z) > 0.75 * np.ptp(x):
        return "circle"
    rows = np.split(np.sort(z), np.flatnonzero(np.diff(np.sort(z)) > _ONE_ROW * gap_m) + 1)
    in_rows = len(rows) > 1 and all(len(row) > 1 and np.ptp(row) < _ONE_ROW * gap_m for row in rows)
    return "rows" if in_rows else "scattered"
