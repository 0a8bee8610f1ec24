"""A rehearsal's tracks, as a teacher is shown them for matching."""

from collections.abc import Sequence

import numpy as np

from eightcount.motion.motion import Motion
from eightcount_api.v1.rehearsals_pb2 import RehearsalTrack

MIN_DANCERS, MAX_TRACKS = 2, 30


def describe_tracks(motions: Sequence[Motion]) -> list[RehearsalTrack]:
    """They share a clock."""
    start_s = min(motion.times_s.min(initial=np.inf) for motion in motions)
    length_s = max(motion.times_s.max(initial=-np.inf) for motion in motions) - start_s
    tracks = [RehearsalTrack(number=number) for number in range(1, len(motions) + 1)]
    for track, motion in zip(tracks, motions, strict=True):
        if not len(frames := np.flatnonzero(motion.seen.any(axis=1))):
            continue
        track.first_seen_s, track.last_seen_s = motion.times_s[frames[[0, -1]]] - start_s
        track.seen_share = len(frames) / len(motion.times_s) * (motion.duration_s / length_s if length_s else 1)
        if not motion.single_view:
            track.x_m, _, track.z_m = np.nanmedian(motion.joints_m[frames[0]], axis=0)
    return tracks
