"""Finds the dancers in a group's video or motion files, as `eightcount sync` does. It loads its libraries late."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eightcount.errors import BadInputError
from eightcount.limits import MAX_DURATION_S
from eightcount.motion.files.npz import npz_bytes
from eightcount.progress import Progress
from eightcount_api.conversions import to_count_grid
from eightcount_api.tracks import MAX_FRAMES, MAX_TRACKS, MIN_DANCERS, describe_tracks
from eightcount_api.v1 import rehearsals_pb2 as pb

_TRACKING_SHARE, _DESCRIBED_SHARE = 0.75, 0.88


@dataclass(slots=True)
class Found:
    facts: pb.RehearsalTracks
    motions: list[bytes]
    video: Path | None = None
    sound: bytes | None = None
    descriptors: Sequence[bytes] = ()


def read_files(names: Mapping[str, str], progress: Progress) -> Found:
    """By path, what the teacher calls each file."""
    from eightcount.motion.files import read_dancers

    labels, motions = [], []
    for done, (path, name) in enumerate(names.items()):
        progress(done, len(names))
        for dancer in read_dancers(Path(path)):
            labels.append(f"{name}: {dancer.name[:100]}" if dancer.name else name)
            motions.append(dancer.motion)
        if len(motions) > MAX_TRACKS:
            raise BadInputError("files", f"they hold over the limit of {MAX_TRACKS} dancers", "Send fewer")
        if sum(len(motion.times_s) for motion in motions) > MAX_FRAMES:
            cause = f"they hold over the limit of {MAX_FRAMES:,} frames in all"
            raise BadInputError("files", cause, "Trim them, or export them at a lower frame rate")
    if len(motions) < MIN_DANCERS:
        raise BadInputError(path, "it holds only one dancer", "Send a file for each dancer, or a C3D with both")
    if np.ptp(np.concatenate([motion.times_s for motion in motions])) > MAX_DURATION_S + 1:
        raise BadInputError("files", "their times are far apart", "Export them from one recording, on one clock")
    tracks = describe_tracks(motions)
    for track, label in zip(tracks, labels, strict=True):
        track.label = label
    return Found(pb.RehearsalTracks(tracks=tracks), [npz_bytes(motion) for motion in motions])


def track_video(path: Path, lesson_sound: Path | None, bpm: float | None, may_keep: bool, progress: Progress) -> Found:
    from eightcount.capture.group import track_group
    from eightcount.capture.sources import Recording
    from eightcount.coaching.coach import counts_in_music, music_offsets_s
    from eightcount.moves.filming import describe_video
    from eightcount.music.audio import PLAYBACK_RATE, playback_mp3, read_audio
    from eightcount.vision.playable import write_playable

    def part(start: float, end: float) -> Progress:
        return lambda done_s, total_s: progress(start + (end - start) * done_s / total_s if total_s else start, 1)

    group = track_group(path, progress=part(0, _TRACKING_SHARE))
    if len(group.people) < MIN_DANCERS:
        cause = "only one dancer was found in it" if group.people else "no dancer was found in it"
        raise BadInputError(path, cause, "Film the whole group from the front, with everyone in view from head to feet")
    tracks = describe_tracks([person.motion for person in group.people])
    for track, person in zip(tracks, group.people, strict=True):
        track.jpeg = person.portrait_jpeg
    filmed = Recording(max(group.people, key=lambda person: person.motion.seen.sum()).motion, read_audio(path))
    facts = pb.RehearsalTracks(tracks=tracks, bystanders=group.bystanders)
    facts.MergeFrom(pb.RehearsalTracks(counts=to_count_grid(counts_in_music(filmed, bpm))))
    if lesson_sound:
        facts.music_offsets_s.extend(music_offsets_s(Recording(filmed.motion, read_audio(lesson_sound)), filmed))
    found = Found(facts, [npz_bytes(person.motion, person.keypoints2d) for person in group.people])
    keypoints, describing = [person.keypoints2d for person in group.people], part(_TRACKING_SHARE, _DESCRIBED_SHARE)
    footages = describe_video(path, filmed.motion.times_s, keypoints, filmed.audio, describing)
    found.descriptors = [footage.to_bytes() for footage in footages]
    if may_keep and not group.bystanders:
        found.video = path.with_name("playable.mp4")
        facts.video.start_s = write_playable(path, found.video, part(_DESCRIBED_SHARE, 1))
        facts.video.width_px, facts.video.height_px = group.size_px
        if sound := read_audio(path, PLAYBACK_RATE):
            found.sound, facts.has_sound = playback_mp3(sound), True
    return found
