"""How the student's pace along the teacher's path differs, read from whichever coordinates the two agree on.

Noise adds speed, so the speeds themselves say little. Where each dancer is along the path survives it.
"""

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.scoring.learned.segments import SEGMENT_FRAMES

# In a segment's frames.
REACH = 9
EVENING_WIDTHS = (3, 7, 18)
PEAK_FRAMES = 9
MIN_SEEN_SHARE = 0.7
# Square metres below which a coordinate counts as still.
STILL_M2 = 0.012**2

_FRAMES = np.arange(SEGMENT_FRAMES)
_NEAR = np.clip(_FRAMES[:, None] + np.arange(-REACH, REACH + 1), 0, SEGMENT_FRAMES - 1)


def _blur(width: float) -> FloatArray:
    """(60, 60), to multiply by from the right."""
    weights = np.exp(-0.5 * ((_FRAMES[:, None] - _FRAMES) / width) ** 2)
    return np.asarray(weights / weights.sum(axis=0), np.float32)


_SLIGHT_BLUR, _DRIFT = _blur(1), _blur(10)
_EVENINGS = np.stack([_blur(width) for width in EVENING_WIDTHS])
_SOFTENINGS = np.stack([_blur(width) for width in (1.2, 2.2, 4)])


def pace_patterns(teacher_m: FloatArray, student_m: FloatArray, seen: BoolArray) -> FloatArray:
    """Two (segments, 60, 12, 3) as the encoders get them, and where both were seen, to (segments, patterns)."""
    ours, theirs = (
        each.reshape(len(each), SEGMENT_FRAMES, -1).transpose(0, 2, 1).astype(np.float32)
        for each in (teacher_m, student_m)
    )
    # The teacher stands in for what was not seen, and that is no agreement.
    known = seen.reshape(len(seen), SEGMENT_FRAMES, -1).mean(axis=1)[..., None] > MIN_SEEN_SHARE
    ours, theirs = ((each - each @ _DRIFT) * known for each in (ours, theirs))
    return np.concatenate([_evenness(ours, theirs), _softness(ours, theirs)], axis=1)


def _evenness(ours: FloatArray, theirs: FloatArray) -> FloatArray:
    speed = np.linalg.norm(np.gradient(ours, axis=2), axis=1) + 1e-4
    speed /= speed.mean(axis=1, keepdims=True)
    path = np.cumsum(speed, axis=1) - speed / 2
    ahead = _about_mean(np.sum(_likeness(ours, theirs) * path[:, _NEAR], axis=2) - path)

    # What the student would gain and lose along the path by dancing it at an even pace.
    evened = (speed @ _EVENINGS).transpose(1, 0, 2)
    if_even = _about_mean(np.cumsum(evened - speed[:, None], axis=2) - (evened - speed[:, None]) / 2)
    product, spread = np.mean(if_even * ahead[:, None], axis=2), np.mean(if_even**2, axis=2) + 0.02
    share, room = product / spread, 1 - _peak(evened) / _peak(speed)[:, None]
    agreement = product / np.sqrt(spread * (np.mean(ahead**2, axis=1, keepdims=True) + 0.02))
    peak = np.log(_peak(speed + np.gradient(ahead, axis=1)) / _peak(speed))
    return np.column_stack([share, 4 * room, 5 * share * room, agreement, 5 * peak, np.log1p(ahead.std(axis=1))])


def _likeness(ours: FloatArray, theirs: FloatArray) -> FloatArray:
    """(segments, 60, lags): how likely it is that the student's frame shows each of the teacher's nearby."""
    our_size, their_size = (np.sqrt(_energy(each) + STILL_M2) for each in (ours, theirs))
    theirs = theirs * our_size / their_size
    matched = ours
    for _ in range(2):
        weights = 1 / (_energy(theirs - matched) + 0.05 * our_size**2 + STILL_M2)
        apart = (
            np.sum(weights * ours**2, axis=1)[:, None]
            - 2 * (weights * theirs).transpose(0, 2, 1) @ ours
            + np.sum(weights * theirs**2, axis=1)[..., None]
        )
        cost = _SLIGHT_BLUR.T @ np.log1p(np.maximum(apart[:, _FRAMES[:, None], _NEAR], 0))
        likeness = np.exp(-12 * (cost - cost.min(axis=2, keepdims=True)) - 0.02 * np.arange(-REACH, REACH + 1) ** 2)
        likeness = (likeness / likeness.sum(axis=2, keepdims=True)).astype(np.float32)
        shown = np.rint(np.sum(likeness * _NEAR, axis=2)).astype(int)
        matched = np.take_along_axis(ours, shown[:, None], axis=2)
    return np.asarray(likeness)


def _softness(ours: FloatArray, theirs: FloatArray) -> FloatArray:
    """The student's gain on the teacher's quick, middling and slow movement, and their snap beside the teacher's."""
    our_bands, their_bands = (
        -np.diff([each, *(each @ _SOFTENINGS[:, None]), 0 * each], axis=0) for each in (ours, theirs)
    )
    our, their, shared = (
        np.mean(first * second, axis=3)
        for first, second in ((our_bands, our_bands), (their_bands, their_bands), (our_bands, their_bands))
    )
    floor = 0.02 * STILL_M2
    coherence = np.maximum(shared, 0) ** 2 / ((our + floor) * (their + floor))
    votes = (coherence / (1.05 - coherence)).mean(axis=0)

    def voted(values: FloatArray) -> FloatArray:
        return np.asarray(np.sum(votes * values, axis=2) / (votes.sum(axis=1) + 0.1))

    gains = 2 * voted(np.log((their + floor) / (our + floor)))
    in_step = 2 * voted(np.log((np.maximum(shared, 0) + floor) / (our + floor)))
    shares = voted(np.log((our + floor) / (our.sum(axis=0) + 4 * floor)))
    return np.concatenate([gains, np.diff(gains, axis=0), np.diff(in_step, axis=0), shares / 2, voted(coherence)]).T


def _energy(values: FloatArray) -> FloatArray:
    return np.asarray(np.mean(values**2, axis=2, keepdims=True))


def _about_mean(values: FloatArray) -> FloatArray:
    return np.asarray(values - values.mean(axis=-1, keepdims=True))


def _peak(speed: FloatArray) -> FloatArray:
    return np.asarray(np.sqrt(np.mean(np.sort(speed, axis=-1)[..., -PEAK_FRAMES:] ** 2, axis=-1)))
