"""Files and folders as a group: one recording of everyone, or a recording of each dancer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from eightcount.capture.sources import Recording, as_saved, read_sources
from eightcount.coaching.coach import counts_of, music_offsets_s
from eightcount.motion.files import MOTION_SUFFIXES
from eightcount.music.grid import CountGrid
from eightcount.progress import Progress, ignore_progress
from eightcount.together.groups.inputs import Dancer

if TYPE_CHECKING:
    from eightcount.music.audio import Audio


@dataclass(frozen=True, slots=True)
class Group:
    """The music and the counts are on the first source's clock."""

    dancers: tuple[Dancer, ...]
    music: "Audio | None"
    videos: tuple[Path | None, ...]  # the one that each dancer was filmed in, if there was just one

    def counts(self, bpm: float | None) -> CountGrid | None:
        """From the first dancer or, of several in one video, from whoever was seen most."""
        if not self.dancers:
            return None
        motions = [each.motion for each in self.dancers if each.may_be_bystander] or [self.dancers[0].motion]
        return counts_of(Recording(max(motions, key=lambda motion: motion.seen.sum()), self.music), bpm)


def read_group(
    paths: Sequence[Path],
    *,
    offsets_s: Sequence[float] = (),
    music: "Audio | None" = None,
    every_frame: bool = False,
    add_progress: Callable[[str], Progress] = lambda _: ignore_progress,
) -> Group:
    """`offsets_s` are each later source's clock minus the first's. Without them, the music or the movement tells."""
    if len(paths) == 1 and _is_video(paths[0]):
        return _filmed_together(paths[0], music, every_frame, add_progress(paths[0].name))
    first, *others = read_sources(paths, every_frame=every_frame, add_progress=add_progress, everyone=len(paths) == 1)
    first = replace(first, audio=music or first.audio)
    if not others:
        motions = (first.motion, *first.other_dancers)
        names = [*first.names, *[""] * len(motions)]
        dancers = [Dancer(names[index] or _numbered(index), motion) for index, motion in enumerate(motions)]
        return Group(tuple(dancers), first.audio, (None,) * len(dancers))
    names = [path.stem for path in paths]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    offsets = [[0.0], *([[each] for each in offsets_s] or [music_offsets_s(first, each) for each in others])]
    videos = tuple(path if _is_video(path) else None for path in paths)
    dancers = [
        Dancer(
            name,
            each.motion,
            tuple(offset),
            each.keypoints2d,
            _size_px(video) if video else None,
            by_music=not offsets_s and each is not first,
        )
        for name, each, offset, video in zip(names, (first, *others), offsets, videos, strict=True)
    ]
    return Group(tuple(dancers), first.audio, videos)


def _is_video(path: Path) -> bool:
    return not path.is_dir() and path.suffix.lower() not in MOTION_SUFFIXES


def _numbered(index: int) -> str:
    return f"Dancer {index + 1}"


# The pose networks and video libraries take longer to import than motion files take to measure.
def _filmed_together(video: Path, music: "Audio | None", every_frame: bool, progress: Progress) -> Group:
    from eightcount.capture.group import track_group
    from eightcount.music.audio import read_audio

    filmed = track_group(video, every_frame=every_frame, progress=progress)
    dancers = tuple(
        Dancer(_numbered(index), as_saved(each.motion), (0.0,), each.keypoints2d, filmed.size_px, may_be_bystander=True)
        for index, each in enumerate(filmed.people)
    )
    return Group(dancers, music or read_audio(video), (video,) * len(dancers))


def _size_px(video: Path) -> tuple[int, int]:
    from eightcount.vision.decode import frames_at

    return next(frames_at(video, [0.0])).size_px
