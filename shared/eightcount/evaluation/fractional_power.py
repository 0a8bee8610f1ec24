"""The baseline of "Automated Dance Scoring Algorithm Using Alignment and Least Square Approximation with Fractional
Power of Joint Features". The paper gives neither its powers nor how many features it keeps, so those are ours.
"""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.fitting.profile import turn_to_front
from eightcount.motion.motion import Motion
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.scoring.body import FPS, body_of
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.outline import angle_score, area_score
from eightcount.scoring.review import Review
from eightcount.scoring.shape import between_deg
from eightcount.vectors import length

POWERS = np.array([0.25, 0.5, 0.75, 1])
MAX_FEATURES = 10
RATINGS_PER_FEATURE = 5
_RATE_HZ = 15


def joint_differences(teacher: Motion, student: Motion, review: Review) -> FloatArray:
    """How far each bone's place, velocity and direction differ, then the areas and the angles. NaN where unseen.

    The two are lined up as in the review or, where it found no match, from start to end.
    """
    ours_s = np.arange(teacher.times_s[0], teacher.times_s[-1], 1 / _RATE_HZ)
    if review.offset_s is None:
        theirs_s = np.linspace(student.times_s[0], student.times_s[-1], len(ours_s))
    else:
        theirs_s = (ours_s + review.offset_s) / review.speed
    ours = _sampled(teacher, ours_s)
    theirs = _sampled(student.mirrored() if review.mirrored else student, theirs_s)
    gaps_m = ours[0] - theirs[0]
    per_frame = (
        length(gaps_m),
        length(np.gradient(gaps_m, axis=0)) * _RATE_HZ,
        between_deg(ours[1], theirs[1]),
    )
    outline = [100 - score(ours[2], theirs[2]) for score in (area_score, angle_score)]
    return np.concatenate([*(seen_mean(each, axis=0) for each in per_frame), outline]).clip(0)


def predict_by_least_squares(differences: FloatArray, ratings: FloatArray) -> FloatArray:
    """(takes,) from the ratings that are not NaN, using the features that correlate most with those."""
    rated = np.isfinite(ratings)
    features = differences[:, :, None] ** POWERS
    features = np.nan_to_num(features - seen_mean(features[rated], axis=0))
    features /= features[rated].std(axis=0) + 1e-9
    mean = ratings[rated].mean()
    correlations = np.abs(np.tensordot(ratings[rated] - mean, features[rated], axes=1))
    # Powers of one difference are nearly the same feature, so each enters with its best power only.
    best = np.argsort(-correlations.max(axis=1), kind="stable")[: min(MAX_FEATURES, rated.sum() // RATINGS_PER_FEATURE)]
    kept = features[:, best, correlations.argmax(axis=1)[best]]
    weights = np.linalg.lstsq(kept[rated], ratings[rated] - mean)[0]
    return np.asarray((mean + kept @ weights).clip(1, 10))


def _sampled(motion: Motion, times_s: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The tips and the bones, facing the front, and the joints."""
    body = body_of(motion)
    body = body.turned(turn_to_front(body), depth_weight=1)
    body_s = (body.first_frame + np.arange(len(body))) / FPS
    tips_m, bones_m = (resample(body_s, each, times_s, max_gap_s=MAX_GAP_S) for each in (body.tips_m, body.bones_m))
    return tips_m, bones_m, resample(motion.times_s, motion.joints_m, times_s, max_gap_s=MAX_GAP_S)
