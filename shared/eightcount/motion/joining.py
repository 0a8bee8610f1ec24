"""One dancer's motion from the several tracks of someone who left the picture and came back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eightcount.errors import BadInputError
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.motion.keypoints import keypoints_from_npz_bytes
from eightcount.motion.skeleton import JOINT_COUNT

# A tracker may hold on to someone for a moment after it has begun to follow them anew.
_MAX_OVERLAP_S = 1.0


def joined_npz(tracks: Sequence[bytes]) -> bytes:
    """Each frame comes from the track that saw it best."""
    motions = [motion_from_npz_bytes(track) for track in tracks]
    times_s = np.unique(np.concatenate([motion.times_s for motion in motions]))
    joints_m, keypoints = np.full((2, len(times_s), JOINT_COUNT, 3), np.nan, np.float32)
    confidence, in_view = np.zeros((len(times_s), JOINT_COUNT)), np.zeros(len(times_s))
    for motion, track in zip(motions, tracks, strict=True):
        frames = times_s.searchsorted(motion.times_s)
        if (np.diff(frames) != 1).any():
            raise BadInputError("tracks", "they are from different recordings", "Use one")
        in_view[frames] += motion.seen.any(axis=1)
        better = motion.confidence.sum(axis=1) >= confidence[frames].sum(axis=1)
        joints_m[frames[better]], confidence[frames[better]] = motion.joints_m[better], motion.confidence[better]
        if (own := keypoints_from_npz_bytes(track)) is not None:
            keypoints[frames[better]] = own[better]
    if (in_view > 1).sum() > _MAX_OVERLAP_S * motions[0].fps:
        raise BadInputError("tracks", "they are in view at the same time", "Use one")
    joined = replace(motions[0], times_s=times_s, joints_m=joints_m, confidence=confidence)
    return npz_bytes(joined, keypoints if np.isfinite(keypoints).any() else None)
