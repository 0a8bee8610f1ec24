"""What a headset adds: its height gives the scale, and its path gives the scale, the room and true time."""

from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.errors import BadInputError
from eightcount.limits import MAX_CLOCK_S
from eightcount.motion.signal import Signal
from eightcount.rig.calibration.adjust import LAG, SHIFT, TURN, Estimate, NormalEquations
from eightcount.rig.calibration.body import ANKLES, EARS, NOSE, middle
from eightcount.rig.calibration.fit import LOOSE, TIGHT, Fit, shared_instants, triangulate
from eightcount.rig.calibration.matching import MATCH_HZ, Movement, best_matches, turn_between
from eightcount.rig.calibration.refusals import HeadsetMismatchError
from eightcount.rig.calibration.room import stature
from eightcount.rig.calibration.screening import check_height
from eightcount.rig.calibration.terms import BIAS_SHARE, BONE_COLUMNS, robust_cost, robust_gain
from eightcount.vectors import squared, unit

# Fifteen minutes at 120 Hz, with room to spare.
_MAX_FILE_BYTES = 20_000_000
_MAX_PATH_S = 3600
_HEAD_ERROR_M = 0.01
_HEAD = [NOSE, *EARS]
_MIN_CORRELATION = 0.9
_MIN_SHARE_WORN = 0.25
_ROUGH_BY_S = 2.0
# A head bobs twice a second.
_STEP_S = 0.1
# A straight path leaves the room free to roll about it.
_MIN_WIDTH_M = 0.07
# Where the headset reports itself, from between the ears: in nose lengths forwards, and metres up the head.
_OFFSET_SPREAD = np.array([1.0, 0.08])
_FORWARDS = (0, 0.6, 1.2)
_OFFSETS = BIAS_SHARE + 1 + np.arange(2)


@dataclass(frozen=True, slots=True)
class HeadsetHeight:
    """The headset's height over the floor while its wearer stands straight."""

    eyes_m: float


@dataclass(frozen=True, slots=True, eq=False)
class HeadsetPath:
    """In WebXR's axes: metres, right-handed, y up. Its clock is true time."""

    times_s: FloatArray  # (samples,), strictly increasing
    positions_m: FloatArray  # (samples, 3)


_Metres = Annotated[float, Field(ge=-1e6, le=1e6)]


class _PathFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    times_s: list[Annotated[float, Field(ge=-MAX_CLOCK_S, le=MAX_CLOCK_S)]] = Field(min_length=2)
    positions_m: list[tuple[_Metres, _Metres, _Metres]]


def read_headset_path(path: Path) -> HeadsetPath:
    remedy = 'Give JSON such as {"times_s": [0, 0.1], "positions_m": [[0, 1.6, 0], [0.1, 1.6, 0]]}'
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise BadInputError(path, "it is too large to be a headset's path", remedy)
    try:
        file = _PathFile.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise BadInputError(path, f"{place} is wrong ({first['msg']})", remedy) from None
    if len(file.times_s) != len(file.positions_m):
        raise BadInputError(path, f"it has {len(file.times_s)} times and {len(file.positions_m)} positions", remedy)
    times_s, rows = np.unique(file.times_s, return_index=True)
    if np.ptp(times_s) > _MAX_PATH_S:
        raise BadInputError(path, "its times span more than an hour", "Give them in seconds, on the videos' clock")
    return HeadsetPath(times_s, np.array(file.positions_m)[rows])


@dataclass(frozen=True, slots=True, eq=False)
class Head:
    """The headset is at a fixed place on the head."""

    positions_m: FloatArray  # (frames, 3)
    head_ups: FloatArray  # (frames, 3)
    trust: FloatArray  # (frames, 1), per metre

    def cost(self, estimate: Estimate) -> float:
        return float(robust_cost(squared(self._residual(estimate)), TIGHT).sum())

    def linearize(self, estimate: Estimate, equations: NormalEquations) -> None:
        residual, points_m = self._residual(estimate), estimate.points_m
        gain = robust_gain(squared(residual)[:, None], TIGHT)
        trust, forwards = (gain * self.trust)[..., None], estimate.body[_OFFSETS[0]]
        shares = np.zeros(points_m.shape[1])
        shares[NOSE], shares[EARS] = forwards, (1 - forwards) / 2
        by_offsets = np.stack([points_m[:, NOSE] - middle(points_m, EARS), self.head_ups], axis=-1)
        columns = estimate.body_columns[_OFFSETS]
        equations.add(residual * gain, trust * np.kron(shares, np.eye(3)), trust * by_offsets, columns)

    def _residual(self, estimate: Estimate) -> FloatArray:
        forwards, up_m = estimate.body[_OFFSETS]
        ears_m = middle(estimate.points_m, EARS)
        worn_m = ears_m + forwards * (estimate.points_m[:, NOSE] - ears_m) + up_m * self.head_ups
        return np.asarray((worn_m - self.positions_m) * self.trust)


def with_headset(fit: Fit, path: HeadsetPath) -> Fit:
    """The fit moved into the headset's room and time, and adjusted again with the path as evidence."""
    headset = Signal.smooth(path.times_s, path.positions_m)
    fit = _into_headset_room(fit, headset)
    points_m, positions_m = fit.estimate.points_m, headset.at(fit.times_s)
    ups = np.cross(points_m[:, NOSE] - middle(points_m, EARS), points_m[:, EARS[0]] - points_m[:, EARS[1]])
    worn = np.isfinite(positions_m[:, :1]) & fit.seen[:, _HEAD].all(axis=1, keepdims=True)
    head = Head(np.nan_to_num(positions_m), unit(ups), worn / _HEAD_ERROR_M)

    # The headset now fixes the frame, the clock and the scale that the first camera and bone did.
    free = np.append(fit.free, [True, True])
    free[TURN] = free[SHIFT] = free[LAG] = free[fit.estimate.body_columns[0]] = True
    estimate = replace(fit.estimate, body=np.append(fit.estimate.body, [0, 0]))
    offsets = fit.prior(estimate.body_columns[_OFFSETS], 0, _OFFSET_SPREAD)
    fit = replace(fit, estimate=estimate, free=free, extra_terms=(head, offsets))
    return fit.adjusted(LOOSE, rounds=2).adjusted(TIGHT, rounds=3)


def _into_headset_room(fit: Fit, headset: Signal) -> Fit:
    """Matches the head's path to the headset's, first in time and then in space."""
    recorded_m = headset.values[np.isfinite(headset.values).all(axis=1)]
    if len(recorded_m) < 3 or np.linalg.eigvalsh(np.cov(recorded_m[:, ::2].T))[0] < _MIN_WIDTH_M**2:
        raise HeadsetMismatchError("its path is too short or too straight to fix the room")
    ahead_s = _refined_s(fit, headset, _clock_ahead_s(fit, headset))
    head, worn_m = fit.estimate.points_m[:, _HEAD].mean(axis=1), headset.at(fit.times_s + ahead_s)
    head, worn_m = (path[np.isfinite(worn_m[:, 0])] for path in (head, worn_m))
    if len(head) < _MIN_SHARE_WORN * len(fit.times_s):
        raise HeadsetMismatchError("its path covers too little of the walk")
    ours, theirs_m = head - head.mean(axis=0), worn_m - worn_m.mean(axis=0)
    turn, sizes = turn_between(ours, theirs_m), (np.linalg.norm(ours), np.linalg.norm(theirs_m))
    # A flat path in left-handed axes matches well, with the dancer upside down.
    upright = turn.apply(head.mean(axis=0) - middle(fit.estimate.points_m, ANKLES).mean(axis=0))[1] > 0
    if not upright or (turn.apply(ours) * theirs_m).sum() <= _MIN_CORRELATION * np.prod(sizes):
        raise HeadsetMismatchError("its path is not that of the dancer's head, in right-handed axes with y up")
    scale = float(sizes[1] / sizes[0])
    check_height(scale * stature(fit.joints_m), "headset")
    shift_m = worn_m.mean(axis=0) - scale * turn.apply(head.mean(axis=0))

    cameras, body = fit.estimate.cameras.copy(), fit.estimate.body.copy()
    turns = Rotation.from_rotvec(cameras[:, TURN]) * turn.inv()
    cameras[:, TURN], cameras[:, SHIFT] = turns.as_rotvec(), scale * cameras[:, SHIFT] - turns.apply(shift_m)
    cameras[:, LAG] -= ahead_s
    body[:BONE_COLUMNS] += np.log(scale)
    points_m = scale * fit.estimate.points_m @ turn.as_matrix().T + shift_m
    estimate = replace(fit.estimate, cameras=cameras, body=body, points_m=points_m)
    return replace(fit, times_s=fit.times_s + ahead_s, estimate=estimate)


def _clock_ahead_s(fit: Fit, headset: Signal) -> float:
    """Rough: it favours a long overlap, which misleads it where the headset's path has gaps."""
    start_s, end_s = shared_instants(fit.views, fit.estimate.cameras[:, LAG])[[0, -1]]
    head = triangulate(fit.views, fit.estimate.cameras, np.arange(start_s, end_s, 1 / MATCH_HZ))[:, _HEAD]
    worn_m = headset.at(np.arange(headset.start_s, headset.end_s, 1 / MATCH_HZ))
    matches = best_matches(
        Movement.of(start_s, head.mean(axis=1, keepdims=True)), Movement.of(headset.start_s, worn_m[:, None])
    )
    if not matches:
        raise HeadsetMismatchError("its path was not recorded at the same time as the videos")
    return matches[0].lag_s


def _refined_s(fit: Fit, headset: Signal, rough_s: float) -> float:
    """Along a curve, a later clock looks much like a turned room, so adjustment would hardly move it."""
    seen = fit.seen[:, _HEAD].all(axis=1)
    times_s, points = fit.times_s[seen], fit.estimate.points_m[seen]
    ears, nose = middle(points, EARS), points[:, NOSE]

    def misfit(guess: FloatArray) -> float:
        ahead_s, forwards = guess
        worn_m = headset.at(times_s + ahead_s)
        worn = np.isfinite(worn_m[:, 0])
        # Less than will be accepted, or a path that covers too little would be slid along until it did.
        if worn.sum() < max(_MIN_SHARE_WORN / 2 * len(worn), 3):
            return np.inf
        ours, theirs_m = (path[worn] - path[worn].mean(axis=0) for path in (ears + forwards * (nose - ears), worn_m))
        ours_m = turn_between(ours, theirs_m).apply(ours) * np.linalg.norm(theirs_m) / np.linalg.norm(ours)
        return float(robust_cost(squared((ours_m - theirs_m) / _HEAD_ERROR_M), TIGHT).mean())

    aheads_s = rough_s + np.arange(-_ROUGH_BY_S, _ROUGH_BY_S, _STEP_S)
    best = min(np.array(list(product(aheads_s, _FORWARDS))), key=misfit)
    if misfit(best) == np.inf:
        return rough_s
    simplex = best + np.array([[0, 0], [_STEP_S / 2, 0], [0, 0.25]])
    options = {"initial_simplex": simplex, "xatol": 0.002, "fatol": 0.002}
    return float(minimize(misfit, best, method="Nelder-Mead", options=options).x[0])
