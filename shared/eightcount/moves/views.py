"""A stretch of dance as one vector for each kernel. NaN is what the cameras did not show."""

from collections.abc import Sequence

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.unseen import or_zero
from eightcount.moves.trace import Sides, Trace
from eightcount.scoring.counts import seen_mean

SKELETON_VIEWS = ("order", "posture", "coordination", "drive", "embedding")
VIDEO_VIEWS = ("hog", "hof", "audio")
_MIN_FILMED_SHARE = 0.8
_ORDER_TERMS = 16
_LAGS = (-2, 0, 2)  # rows

# (2, stretches, size) by name: as danced, and mirrored.
Views = dict[str, FloatArray]


def views_of(sides: Sides, stretches: Sequence[slice]) -> Views:
    described = [[_describe(side[rows]) for rows in stretches] for side in sides]
    return {
        name: np.array([[each[name] for each in side] for side in described], np.float32) for name in described[0][0]
    }


def joined(parts: Sequence[Views]) -> Views:
    return {name: np.concatenate([part[name] for part in parts], axis=1) for name in parts[0]}


def is_filmed(views: Views) -> BoolArray:
    return np.asarray(np.isfinite(views["hog"][0, :, 0]))


def squared_distances(ours: FloatArray, theirs: FloatArray) -> FloatArray:
    """(..., size) and (samples, size) to (..., samples), from what both show. NaN where that is nothing."""
    (a, a_seen), (b, b_seen) = ((or_zero(each), (each == each).astype(each.dtype)) for each in (ours, theirs))
    sums, shared = a**2 @ b_seen.T + a_seen @ (b**2).T - 2 * a @ b.T, a_seen @ b_seen.T
    return np.asarray(sums.clip(0) * ours.shape[-1] / np.where(shared > 0, shared, np.nan))


def closeness(views: Views, samples: Views) -> FloatArray:
    """(stretches, samples), up to 1: whether the same parts move in the same ways, in whatever order."""

    def cosines(ours: FloatArray, theirs: FloatArray) -> FloatArray:
        # Only the samples' own parts are compared, but a part that the dance hides counts against it.
        sizes = np.sqrt(or_zero(ours) ** 2 @ np.isfinite(theirs).T.astype(np.float32))
        return np.asarray(or_zero(ours) @ or_zero(theirs).T / (sizes + 1e-6))

    return np.asarray(np.mean([cosines(views[n], samples[n][0]) for n in ("coordination", "drive")], 0).max(axis=0))


def _describe(trace: Trace) -> dict[str, FloatArray]:
    filmed = 1.0 if np.isfinite(trace.hog[:, 0]).mean() >= _MIN_FILMED_SHARE else np.nan
    movement = trace.movement.reshape(len(trace), -1)
    return {
        "order": _order(movement),
        "posture": _level_and_spread(trace.directions.reshape(len(trace), -1)),
        "coordination": _covariance(movement, 0.75),
        "drive": _covariance(trace.velocity.reshape(len(trace), -1), 0.5),
        "embedding": _level_and_spread(trace.embedding),
        "hog": filmed * _level_and_spread(trace.hog),
        "hof": filmed * _level_and_spread(trace.hof),
        "audio": filmed * _accents(trace.sound),
    }


def _level_and_spread(values: FloatArray) -> FloatArray:
    level = seen_mean(values, axis=0)
    return np.concatenate([level, 2 * np.sqrt(seen_mean((values - level) ** 2, axis=0))])


def _order(movement: FloatArray) -> FloatArray:
    """What comes after what: the first terms of a cosine transform, which are the same at any tempo."""
    waves = np.cos(np.pi * np.outer(np.arange(_ORDER_TERMS), (np.arange(len(movement)) + 0.5) / len(movement)))
    return _of_length_one(waves @ or_zero(movement) * _shown(movement)).ravel()


def _covariance(values: FloatArray, power: float) -> FloatArray:
    """Which parts move together, wherever a cycle is cut. Under a power of 1, the largest swing drowns less."""
    variances, modes = np.linalg.eigh(or_zero(values).T @ or_zero(values))
    matrix = (modes * variances.clip(0) ** power) @ modes.T * np.outer(_shown(values), _shown(values))
    # One triangle stands for both.
    return _of_length_one((matrix * np.sqrt(2 - np.eye(len(matrix))))[np.tri(len(matrix), dtype=bool)])


def _shown(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values).any(axis=0), 1, np.nan)


def _of_length_one(values: FloatArray) -> FloatArray:
    return np.asarray(values / (np.linalg.norm(or_zero(values)) + 1e-9))


def _accents(sound: FloatArray) -> FloatArray:
    """How the movement falls on each register's onsets. The sound by itself would only say which tune this is."""
    centred = sound - seen_mean(sound, axis=0)
    scaled = centred / (np.sqrt(seen_mean(centred**2, axis=0)) + 1e-6)
    return np.concatenate([seen_mean(np.roll(scaled[:, :1], lag) * scaled[:, 1:], axis=0) for lag in _LAGS])
