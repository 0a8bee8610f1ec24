"""The lags at which two recordings of moving points look alike, whichever way each was facing."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.arrays import FloatArray
from eightcount.vectors import nearest_rotation, squared

MATCH_HZ = 20
MAX_LAG_S = 30.0
MIN_OVERLAP_S = 1.0
_MAX_MATCHES = 3
_RIVAL_SHARE = 0.8
# A correlation over this long counts for half: a moment of one dance resembles a moment of any other.
_CONVINCING_S = 3.0


@dataclass(frozen=True, slots=True, eq=False)
class Movement:
    """Points about their mean places, at MATCH_HZ."""

    start_s: float
    points_m: FloatArray  # (frames, points, 3), 0 where unseen
    seen: FloatArray  # (frames,), 0 or 1

    @classmethod
    def of(cls, start_s: float, points_m: FloatArray) -> "Movement":
        seen = np.asarray(np.isfinite(points_m).all(axis=(1, 2)))
        mean_m = points_m[seen].sum(axis=0) / max(seen.sum(), 1)
        return cls(start_s, np.where(seen[:, None, None], points_m - mean_m, 0), seen.astype(float))


@dataclass(frozen=True, slots=True)
class Match:
    lag_s: float  # the second recording's clock minus the first's
    correlation: float  # 1 where one is the other, turned and scaled
    overlap_s: float
    strength: float


def best_matches(a: Movement, b: Movement) -> list[Match]:
    """The strongest lag and its close rivals, strongest first."""
    size = 1 << (len(a.seen) + len(b.seen)).bit_length()
    steps = np.arange(1 - len(a.seen), len(b.seen))
    lags_s = b.start_s - a.start_s + steps / MATCH_HZ
    steps, lags_s = steps[np.abs(lags_s) <= MAX_LAG_S], lags_s[np.abs(lags_s) <= MAX_LAG_S]

    def correlate(ours: FloatArray, theirs: FloatArray) -> FloatArray:
        """(frames, points, n) twice to (lags, n, n)."""
        spectrum = np.fft.rfft(ours, size, axis=0).conj().mT @ np.fft.rfft(theirs, size, axis=0)
        return np.fft.irfft(spectrum, size, axis=0)[steps]

    sums = correlate(*(np.stack([m.seen, (m.points_m**2).sum(axis=(1, 2))], axis=-1)[:, None] for m in (a, b)))
    overlap_s = np.maximum(sums[:, 0, 0].round(), 0) / MATCH_HZ
    # The best rotation at each lag explains this much of the covariance (Kabsch).
    covariance = correlate(a.points_m, b.points_m)
    singular = np.linalg.svd(covariance, compute_uv=False)
    explained = singular[:, :2].sum(axis=1) + np.sign(np.linalg.det(covariance)) * singular[:, 2]
    correlation = explained / np.sqrt(np.maximum(sums[:, 0, 1] * sums[:, 1, 0], 1e-12))
    # Any two recordings' ends can be laid over each other, so a long lag has to be earned with a long overlap.
    enough = overlap_s >= np.clip(2 * np.abs(lags_s), MIN_OVERLAP_S, 2 * _CONVINCING_S)
    strength = np.where(enough, correlation * overlap_s / (overlap_s + _CONVINCING_S), 0)

    padded = np.pad(strength, 1)
    peaks = np.flatnonzero((strength > padded[:-2]) & (strength >= padded[2:]))
    peaks = peaks[strength[peaks] >= _RIVAL_SHARE * strength.max(initial=0)]
    peaks = peaks[np.argsort(-strength[peaks])][:_MAX_MATCHES]
    return [Match(*map(float, (lags_s[i], correlation[i], overlap_s[i], strength[i]))) for i in peaks]


def turn_between(ours: FloatArray, theirs: FloatArray) -> Rotation:
    """The rotation that takes our (n, 3) vectors to theirs, paying little heed to those that fit worst."""
    weights = np.ones(len(ours))
    for _ in range(4):
        turn = nearest_rotation((theirs * weights[:, None]).T @ ours)
        misses = squared(ours @ turn.T - theirs)
        weights = 1 / (misses + np.median(misses) + 1e-12)
    return Rotation.from_matrix(turn)
