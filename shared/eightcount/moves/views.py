"""A stretch of dance as one vector for each kernel. NaN is what the cameras did not show."""

from collections.abc import Sequence

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.unseen import or_zero
from eightcount.moves.matching import Fits
from eightcount.moves.trace import Sides, Trace
from eightcount.scoring.counts import seen_mean

SKELETON_VIEWS = ("order", "posture", "coordination", "embedding")
VIDEO_VIEWS = ("hog", "hof", "audio")
_MIN_FILMED_SHARE = 0.8
_LAGS = (-2, 0, 2)  # rows

# (2, stretches, size) by name: as danced, and mirrored.
Views = dict[str, FloatArray]


def views_of(sides: Sides, fits: Sequence[Fits], stretches: Sequence[slice]) -> Views:
    """`fits` are each side's to the examples."""
    order = [np.maximum(*(each.over(rows) for each in fits)) for rows in stretches]
    described = [[_describe(side[rows]) for rows in stretches] for side in sides]
    views = {name: np.array([[each[name] for each in side] for side in described]) for name in described[0][0]}
    return {name: each.astype(np.float32) for name, each in {"order": np.array([order, order]), **views}.items()}


def is_filmed(views: Views) -> np.ndarray:
    return np.asarray(np.isfinite(views["hog"][0, :, 0]))


def _describe(trace: Trace) -> dict[str, FloatArray]:
    filmed = 1.0 if np.isfinite(trace.hog[:, 0]).mean() >= _MIN_FILMED_SHARE else np.nan
    return {
        "posture": _level_and_spread(trace.directions.reshape(len(trace), -1)),
        "coordination": _coordination(trace.movement.reshape(len(trace), -1)),
        "embedding": _level_and_spread(trace.embedding),
        "hog": filmed * _level_and_spread(trace.hog),
        "hof": filmed * _level_and_spread(trace.hof),
        "audio": filmed * _accents(trace.sound),
    }


def _level_and_spread(values: FloatArray) -> FloatArray:
    level = seen_mean(values, axis=0)
    return np.concatenate([level, 2 * np.sqrt(seen_mean((values - level) ** 2, axis=0))])


def _coordination(movement: FloatArray) -> FloatArray:
    """Which parts move together, and which lead: the same wherever in its cycle a move is cut, and at any size."""
    seen = np.where(np.isfinite(movement).any(axis=0), 1, np.nan)
    _, sizes, modes = np.linalg.svd(or_zero(movement), full_matrices=False)
    # The covariance's square root, so that the largest swing does not drown the rest.
    root = (modes.T * sizes) @ modes / max(np.linalg.norm(sizes), 1e-6)
    return np.asarray((root * np.outer(seen, seen))[np.triu_indices(len(root))])


def _accents(sound: FloatArray) -> FloatArray:
    """How the movement falls on each register's onsets. The sound by itself would only say which tune this is."""
    centred = sound - seen_mean(sound, axis=0)
    scaled = centred / (np.sqrt(seen_mean(centred**2, axis=0)) + 1e-6)
    return np.concatenate([seen_mean(np.roll(scaled[:, :1], lag) * scaled[:, 1:], axis=0) for lag in _LAGS])
