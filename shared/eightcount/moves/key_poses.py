"""The poses at which a dancer arrives, from how much moves and how loud the music is."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy

from eightcount.arrays import FloatArray
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.motion.unseen import or_zero
from eightcount.moves.footage import Footage
from eightcount.moves.sound import energy_at
from eightcount.scoring.body import FPS, MIN_DURATION_S, Body, body_of
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.stretches import stretches
from eightcount.vectors import squared

if TYPE_CHECKING:
    from eightcount.music.audio import Audio

THRESHOLD = 0.2
MIN_APART_S = 0.25
# A dancer hits poses in silence too, so the quietest music still counts this much beside the usual.
_SILENT_ENERGY = 1.0
_STILL_M_PER_S = 0.1
# A move into a pose is at least this fast, and this many times as fast as the tracker's jitter.
_MOVING_M_PER_S, _JITTERS = 0.2, 1.5
_ARRIVED_SHARE, _MIN_STRENGTH = 0.8, 0.15
_SMOOTHING_HZ, _STILLEST_PERCENT = 4.5, 5


@dataclass(frozen=True, slots=True)
class KeyPose:
    time_s: float
    strength: float  # 0 to 1: the share of the movement before it that stops here


def key_frames(values: FloatArray, threshold: float = THRESHOLD) -> list[int]:
    """The first frame, and each whose positive value differs from the latest key frame's by over this share of it."""
    keys = [0]
    for frame, value in enumerate(values):
        if abs(value - values[keys[-1]]) / values[keys[-1]] > threshold:
            keys.append(frame)
    return keys


def key_poses(motion: Motion, footage: Footage | None = None, audio: "Audio | None" = None) -> list[KeyPose]:
    """In time order. `audio` is on the motion's clock, and takes the place of the footage's own sound."""
    if motion.duration_s < MIN_DURATION_S:
        return []
    body = body_of(motion)
    times_s = (body.first_frame + np.arange(len(body))) / FPS
    speeds = np.sqrt(seen_mean(squared(body.velocity)))
    # The entropy of a flow image grows with the logarithm of speed, so this is on much the same scale.
    activity = np.log2(2 + speeds / _STILL_M_PER_S)
    energy: FloatArray = np.ones(len(body))
    if footage is not None and len(footage.times_s) > 1:
        # A camera's noise has entropy too, so it is counted from the stillest moments.
        entropy = footage.entropy - np.percentile(footage.entropy, _STILLEST_PERCENT)
        filmed = resample(footage.times_s, entropy, times_s, max_gap_s=MAX_GAP_S)
        activity = 1 + low_pass(filmed, FPS, _SMOOTHING_HZ).clip(0)
        energy = or_zero(np.interp(times_s, footage.times_s, footage.energy))
    if audio is not None:
        energy = energy_at(audio, times_s)
    fused = activity * (_SILENT_ENERGY + energy / max(energy.mean(), 1e-9))
    jitter = _JITTERS**2 * body.tip_noise_energy(1).mean()
    moving = scipy.ndimage.maximum_filter1d(or_zero(speeds**2), FPS // 2) > _MOVING_M_PER_S**2 + jitter
    found = [
        KeyPose(float(times_s[seen[frame]]), strength)
        for seen in stretches(np.isfinite(fused + speeds))
        for frame, strength in _arrivals(fused[seen], activity[seen])
        if moving[seen[frame]]
    ]
    return _apart(found)


def thumbnails(poses: list[KeyPose], motion: Motion, most: int = 8) -> list[KeyPose]:
    """The strongest pose, then each time the one that adds most, in time order."""
    if len(poses) <= most:
        return list(poses)
    body = body_of(motion)
    shapes = np.array([_shape(body, pose) for pose in poses])
    strengths = np.array([pose.strength for pose in poses])
    novelty, chosen = np.full(len(poses), 1e3), []
    for _ in range(most):
        chosen.append(int(np.argmax(novelty * strengths)))
        novelty = np.minimum(novelty, or_zero(np.sqrt(seen_mean(squared(shapes - shapes[chosen[-1]])))))
        novelty[chosen] = -1
    return [poses[index] for index in sorted(chosen)]


def _shape(body: Body, pose: KeyPose) -> FloatArray:
    return np.asarray(body.tips_m[round(pose.time_s * FPS) - body.first_frame])


def _arrivals(fused: FloatArray, activity: FloatArray) -> list[tuple[int, float]]:
    """Key frames come on the way into a move as well as out of it. Each run of falling ones is one arrival."""
    keys = [*key_frames(fused), len(fused)]
    arrivals = []
    for falling in stretches(np.diff(fused[keys[:-1]]) < 0):
        start, stop = keys[falling.start], keys[falling.stop + 1]
        # The music can fall while the dancer does not, so the moment is taken from the movement alone.
        # As speeds, not their logarithms, so that a tremor after the stop does not pass for it.
        levels = 2 ** activity[start:stop]
        drops = np.maximum.accumulate(levels) - levels
        bottom = int(drops.argmax())
        top = int(levels[: bottom + 1].argmax())
        if (strength := float(drops[bottom] / levels[top])) > _MIN_STRENGTH:
            arrivals.append((start + top + int(np.argmax(drops[top:] >= _ARRIVED_SHARE * drops[bottom])), strength))
    return arrivals


def _apart(poses: list[KeyPose]) -> list[KeyPose]:
    kept: list[KeyPose] = []
    for pose in poses:
        if kept and pose.time_s - kept[-1].time_s < MIN_APART_S:
            pose = max(kept.pop(), pose, key=lambda each: each.strength)
        kept.append(pose)
    return kept
