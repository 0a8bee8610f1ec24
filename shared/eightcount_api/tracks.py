"""A rehearsal's tracks: their limits, and what a teacher is shown of them for matching."""

from collections.abc import Sequence

import numpy as np

from eightcount.motion.motion import Motion
from eightcount_api.errors import InvalidError
from eightcount_api.v1.rehearsals_pb2 import RehearsalTrack

MIN_DANCERS, MAX_TRACKS = 2, 30
# Of all dancers together. An analysis needs about 8 MB a minute, in a service that also scores live.
MAX_DANCING_MINUTES = 90
MAX_FRAMES = MAX_DANCING_MINUTES * 60 * 60


def check_dancing(dancers: int, length_s: float) -> None:
    if dancers * (length_s - 1) > MAX_DANCING_MINUTES * 60:
        raise InvalidError(
            f"{dancers} dancers for {length_s / 60:.1f} minutes is over the limit of {MAX_DANCING_MINUTES} minutes "
            "of dancing in all. Choose fewer dancers, or use a shorter recording."
        )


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
