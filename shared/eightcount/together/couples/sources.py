"""From a couple's files, of any kind, to their review."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from eightcount.capture.sources import Recording, read_sources
from eightcount.errors import BadInputError
from eightcount.motion.files import MOTION_SUFFIXES
from eightcount.motion.motion import Motion
from eightcount.music.labels import read_labels
from eightcount.progress import Progress, ignore_progress
from eightcount.together.couples.review import CoupleReview, review_couple
from eightcount.together.couples.roles import choose_couple

if TYPE_CHECKING:
    from eightcount.vision.pose import PoseRuntime


@dataclass(frozen=True, slots=True)
class Sources:
    paths: tuple[Path, ...]  # the leader's and the follower's, or one that holds both
    bpm: float | None = None
    counts: Path | None = None
    music: Path | None = None
    leader: int | None = None  # 1 or 2, in one source
    offset_s: float = 0  # the follower's clock minus the leader's


def review_sources(
    sources: Sources,
    *,
    every_frame: bool = False,
    pose: "PoseRuntime" = "litert",
    add_progress: Callable[[str], Progress] = lambda _: ignore_progress,
) -> CoupleReview:
    grid = read_labels(sources.counts) if sources.counts else None
    music = None
    if sources.music:
        from eightcount.music.audio import read_music

        music = read_music(sources.music)

    path, *other = sources.paths
    is_motion_file = path.suffix.lower() in MOTION_SUFFIXES
    notes: list[str] = []
    if other and (other != [path] or path.suffix.lower() in (".npz", ".bvh")):
        first, second = read_sources(sources.paths, every_frame=every_frame, pose=pose, add_progress=add_progress)
        leader, follower = first.motion, replace(second.motion, times_s=second.motion.times_s - sources.offset_s)
    else:
        if is_motion_file or path.is_dir():
            (first,) = read_sources(
                [path], every_frame=every_frame, pose=pose, everyone=True, add_progress=add_progress
            )
        else:
            first = _read_video(path, add_progress(path.name))
        leader, follower, notes = _pair(path, first, sources.leader)

    if grid is None and (sound := music or first.audio):
        from eightcount.music.beats import find_counts

        grid = find_counts(sound, sources.bpm)
        if grid is None and music:
            notes.append("No steady beat was found in the music.")
    review = review_couple(leader, follower, grid=grid, one_is_known=bool(sources.counts), bpm=sources.bpm)
    return replace(review, notes=notes + review.notes)


def _pair(path: Path, recording: Recording, leader: int | None) -> tuple[Motion, Motion, list[str]]:
    if not recording.other_dancers:
        cause = f"it holds {'one dancer' if recording.motion.seen.any() else 'nobody'}, and a couple is two"
        raise BadInputError(path, cause, "Give the leader's file and then the follower's, or one that holds both")
    return choose_couple([recording.motion, *recording.other_dancers], recording.names, leader)


def _read_video(path: Path, progress: Progress) -> Recording:
    from eightcount.capture.group import track_group
    from eightcount.music.audio import read_audio

    motions = [person.motion for person in track_group(path, progress=progress).people]
    if not motions:
        raise BadInputError(path, "nobody was seen in it", "Use a video with both dancers in view")
    return Recording(motions[0], read_audio(path), other_dancers=tuple(motions[1:]))
