"""The baseline of Esaki and Nagao: Laban's four efforts, and a random forest."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.fitting.profile import standard_joints_m, turn_to_front
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.scoring.body import FPS, body_of
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.shape import between_deg
from eightcount.vectors import length, squared

_ENDS = [Joint.L_WRIST, Joint.R_WRIST, Joint.L_ANKLE, Joint.R_ANKLE]
_HIPS = [Joint.L_HIP, Joint.R_HIP]
_TREES = 100


def laban_features(motion: Motion) -> FloatArray:
    """The mean, variance, maximum and minimum of weight, time, space and flow. NaN for what was not seen."""
    joints_m = standard_joints_m(motion) @ turn_to_front(body_of(motion)).T
    points_m = np.concatenate([joints_m[:, _HIPS].mean(axis=1, keepdims=True), joints_m[:, _ENDS]], axis=1)
    velocity = np.gradient(points_m, axis=0) * FPS
    weight = squared(velocity)
    time = length(np.gradient(velocity, axis=0) * FPS)

    # A skeleton with one point for the head has no gaze, and the chest stands in for it.
    has_ears = motion.seen[:, Joint.L_EAR].any()
    left, right = (Joint.L_EAR, Joint.R_EAR) if has_ears else (Joint.L_SHOULDER, Joint.R_SHOULDER)
    space = between_deg(joints_m[:, left] - joints_m[:, right], joints_m[:, _HIPS[0]] - joints_m[:, _HIPS[1]])
    box_m = np.fmax.reduce(joints_m, axis=1) - np.fmin.reduce(joints_m, axis=1)
    flow = np.abs(np.gradient(box_m, axis=0)) * FPS

    efforts = np.column_stack([weight, time, space, flow]).T
    mean = seen_mean(efforts)
    variance = seen_mean((efforts - mean[:, None]) ** 2)
    return np.concatenate([mean, variance, np.fmax.reduce(efforts, axis=1), np.fmin.reduce(efforts, axis=1)])


def predict_by_forest(features: FloatArray, ratings: FloatArray) -> FloatArray:
    """(takes,) from the ratings that are not NaN. It regresses where the paper votes, since ratings have an order."""
    from sklearn.ensemble import RandomForestRegressor

    rated = np.isfinite(ratings)
    forest = RandomForestRegressor(_TREES, max_features=1 / 3, random_state=0).fit(features[rated], ratings[rated])
    return np.asarray(forest.predict(features))
