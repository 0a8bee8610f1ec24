"""A video to each dancer's footage. Only pixels on the dancer count, so the room and other people say nothing."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from eightcount.arrays import BoolArray, ByteArray, FloatArray
from eightcount.motion.filters import low_pass
from eightcount.motion.skeleton import Joint, other_side
from eightcount.moves.footage import CELLS, DIRECTIONS, HISTOGRAM_SHAPE, REGISTERS, Footage
from eightcount.moves.sound import energy_at, onsets_at
from eightcount.music.audio import Audio
from eightcount.progress import Progress, ignore_progress
from eightcount.vision.decode import open_video
from eightcount.vision.frame import Frame
from eightcount.vision.pose import SEEN

CROP_PX = 96
# Just under a thirtieth of a second: a faster camera's extra frames are skipped.
_MIN_STEP_S, _MAX_STEP_S = 0.028, 0.25
_FOLLOW_HZ = 0.4
# The crop's side, in root-mean-square distances of the joints from their middle.
_SIDE_SPREADS = 5.0
_WHITE_CROPS_PER_S = 2.0  # the speed that is 255 in the flow image
_LEFT_LIMBS = (("shoulder", "elbow"), ("elbow", "index"), ("shoulder", "hip"), ("hip", "knee"), ("knee", "ankle"))
_LEFT_NAMES = [(f"l_{one}", f"l_{other}") for one, other in _LEFT_LIMBS] + [("l_shoulder", "nose"), ("l_hip", "nose")]
_LIMBS = np.array([[Joint[side(name).upper()] for name in ends] for ends in _LEFT_NAMES for side in (str, other_side)])
_LIMB_PX = 9
_ROWS, _COLUMNS = np.indices((CROP_PX, CROP_PX)) * CELLS // CROP_PX
_FIRST_BIN = (_ROWS * CELLS + _COLUMNS) * DIRECTIONS


def describe_video(
    path: Path,
    times_s: FloatArray,
    dancers: Sequence[FloatArray],
    audio: Audio | None,
    progress: Progress = ignore_progress,
) -> list[Footage]:
    """Each dancer is (frames, 33, (x px, y px, confidence)) at `times_s`. The video is decoded once for all."""
    watchers = [_Watcher(times_s, keypoints2d) for keypoints2d in dancers]
    last_s = -np.inf
    with open_video(path) as video:
        for frame in video.frames():
            if frame.time_s - last_s >= _MIN_STEP_S:
                last_s = frame.time_s
                row = min(int(np.searchsorted(times_s, last_s - _MIN_STEP_S / 4)), len(times_s) - 1)
                if abs(times_s[row] - last_s) <= _MAX_STEP_S:
                    for watcher in watchers:
                        watcher.watch(frame, row)
                progress(last_s, video.media.duration_s)
    return [watcher.footage(audio) for watcher in watchers]


def flow_entropy(speeds: FloatArray) -> float:
    """In bits, of speeds in crops a second drawn as 256 greys."""
    shares = np.bincount(np.minimum(speeds * 255 / _WHITE_CROPS_PER_S, 255).astype(int)) / len(speeds)
    return float(-(shares[shares > 0] * np.log2(shares[shares > 0])).sum())


class _Watcher:
    """Follows one dancer with a crop that moves slowly, so that neither a pan nor their size shows in it."""

    def __init__(self, times_s: FloatArray, keypoints2d: FloatArray) -> None:
        self._points_px = np.where(keypoints2d[..., 2:] >= SEEN, keypoints2d[..., :2], np.nan)
        body_px = np.ma.masked_invalid(self._points_px[:, np.unique(_LIMBS)])
        spread_px = np.ma.masked_less(np.sqrt(body_px.var(axis=1).sum(axis=1)), 1)
        squares_px = np.ma.column_stack([body_px.mean(axis=1), _SIDE_SPREADS * spread_px]).filled(np.nan)
        fps = 1 / float(np.median(np.diff(times_s))) if len(times_s) > 1 else 1.0
        self._squares_px = low_pass(squares_px, fps, _FOLLOW_HZ)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(1)
        self._last: tuple[float, ByteArray] | None = None
        self._rows: list[tuple[float, ByteArray, ByteArray, float]] = []

    def watch(self, frame: Frame, row: int) -> None:
        *middle_px, side_px = self._squares_px[row]
        if not side_px > 0:
            return
        corner_px = np.array(middle_px) - side_px / 2
        # Sampled at twice the size and then averaged, since a warp alone aliases.
        scale = side_px / (2 * CROP_PX)
        large = frame.warp(
            np.array([[scale, 0, corner_px[0]], [0, scale, corner_px[1]], [0, 0, 1]]), (2 * CROP_PX,) * 2
        )
        grey = np.asarray(cv2.pyrDown(cv2.cvtColor(large, cv2.COLOR_RGB2GRAY)), np.uint8)
        last, self._last = self._last, (frame.time_s, grey)
        on_dancer = _silhouette((self._points_px[row] - corner_px) * CROP_PX / side_px)
        if last is None or (step_s := frame.time_s - last[0]) > _MAX_STEP_S or not on_dancer.any():
            return
        # Backwards, so that the flow lies on this frame's pixels.
        flow = self._flow.calc(grey, last[1], None)[on_dancer] / (-step_s * CROP_PX)  # type: ignore[call-overload]
        edges = np.column_stack([each[on_dancer] for each in cv2.spatialGradient(grey)]).astype(np.float32)
        hog, hof = _histogram(edges, on_dancer, np.pi), _histogram(flow, on_dancer, 2 * np.pi)
        self._rows.append((frame.time_s - step_s / 2, hog, hof, flow_entropy(np.hypot(*flow.T))))

    def footage(self, audio: Audio | None) -> Footage:
        times_s, hog, hof, entropy = ([row[column] for row in self._rows] for column in range(4))
        at_s = np.array(times_s, float)
        return Footage(
            at_s,
            np.array(hog, np.uint8).reshape(-1, *HISTOGRAM_SHAPE),
            np.array(hof, np.uint8).reshape(-1, *HISTOGRAM_SHAPE),
            np.array(entropy, np.float32),
            (energy_at(audio, at_s) if audio else np.full(len(at_s), np.nan)).astype(np.float32),
            (onsets_at(audio, at_s) if audio else np.full((len(at_s), REGISTERS), np.nan)).astype(np.float32),
        )


def _silhouette(points_px: FloatArray) -> BoolArray:
    limbs_px = points_px[_LIMBS]
    seen_px = limbs_px[np.isfinite(limbs_px).all(axis=(1, 2))].clip(-CROP_PX, 2 * CROP_PX).astype(np.int32)
    return np.asarray(cv2.polylines(np.zeros((CROP_PX, CROP_PX), np.uint8), list(seen_px), False, 1, _LIMB_PX) > 0)


def _histogram(vectors: FloatArray, where: BoolArray, turn: float) -> ByteArray:
    """Square roots of shares, so that contrast and tempo drop out."""
    directions = np.rint(np.arctan2(vectors[:, 1], vectors[:, 0]) * DIRECTIONS / turn).astype(int) % DIRECTIONS
    sums = np.bincount(_FIRST_BIN[where] + directions, np.hypot(*vectors.T), int(np.prod(HISTOGRAM_SHAPE)))
    return np.asarray(np.rint(255 * np.sqrt(sums / max(sums.sum(), 1e-9))), np.uint8)
