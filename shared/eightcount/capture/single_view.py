"""One camera's view of a dancer as motion."""

import numpy as np

from eightcount.arrays import BoolArray, FloatArray
from eightcount.motion.filming import Filming
from eightcount.motion.filters import low_pass
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import Joint
from eightcount.vision.pose import SEEN
from eightcount.vision.track import PoseTrack

# A dancer's distance from the camera changes slowly.
SCALE_CUTOFF_HZ = 0.7
# In its 3D, the network makes everyone about this tall.
_NETWORK_HEIGHT_M = 1.6


def motion_from_view(track: PoseTrack) -> Motion:
    """Across and up come from the picture, which is sharper than the network's own 3D. Only depth comes from that."""
    seen = track.confidence >= SEEN
    joints_m = np.full((*seen.shape, 3), np.nan)
    filming = None
    if seen.any():
        metres_per_px = _metres_per_px(track, seen)
        if np.isfinite(metres_per_px).any():
            filming = Filming(_NETWORK_HEIGHT_M / float(np.nanmedian(metres_per_px)), track.brightness)
        from_centre_px = track.keypoints_px - (track.width_px / 2, track.height_px / 2)
        across_m = from_centre_px * metres_per_px[:, None, None]
        joints_m[seen] = (np.dstack([across_m, track.world_m[..., 2]]) * (1, -1, -1))[seen]
        feet_m = joints_m[:, Joint.L_ANKLE :, 1]
        if np.isfinite(feet_m).any():
            joints_m[..., 1] -= np.nanpercentile(np.fmin.reduce(feet_m, axis=1), 25)
    confidence = np.where(np.isfinite(joints_m).all(axis=-1), track.confidence, 0)
    return Motion(track.times_s, joints_m, confidence, single_view=True, filming=filming)


def _metres_per_px(track: PoseTrack, seen: BoolArray) -> FloatArray:
    """(frames,) from how far the seen joints spread in the network's 3D and in the picture."""
    weights = seen[..., None] / np.maximum(seen.sum(axis=1), 1)[:, None, None]

    def spread(points: FloatArray) -> FloatArray:
        points = np.nan_to_num(points)
        about_mean = points - np.sum(weights * points, axis=1, keepdims=True)
        return np.asarray(np.sqrt(np.sum(weights * about_mean**2, axis=(1, 2))))

    spread_px = spread(track.keypoints_px)
    log_scale = np.log(spread(track.world_m[..., :2]) / np.where(spread_px > 1, spread_px, np.nan))
    fps = 1 / float(np.median(np.diff(track.times_s))) if len(log_scale) > 1 else 1.0
    return np.asarray(np.exp(low_pass(log_scale, fps, SCALE_CUTOFF_HZ)))
