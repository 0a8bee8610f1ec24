"""A lesson's motion, music and counts, in music time, as `eightcount score` would find them."""

from dataclasses import replace
from pathlib import Path

from eightcount.capture.sources import Recording, as_saved
from eightcount.coaching.coach import counts_of
from eightcount.errors import BadInputError
from eightcount.motion.files import read_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.audio import PLAYBACK_RATE, playback_mp3, read_music, wav_bytes
from eightcount.music.labels import labels_text, read_labels
from eightcount.progress import Progress
from eightcount.scoring.take import Reference
from eightcount_api.catalog import field_rule
from eightcount_api.conversions import count_grid_of, timeline_of, to_count_grid
from eightcount_api.v1 import common_pb2
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_video import footage
from eightcount_video.sources import LessonSources, Prepared

_MAX_COUNTS = field_rule(common_pb2.CountGrid.DESCRIPTOR.fields_by_name["beats_s"]).max_items


def prepare(sources: LessonSources, check_running: Progress) -> Prepared | pb.PeopleInView:
    """What is quick to read is read first, so that a bad file is refused before any slow tracking."""
    paths, sources.step = sources.paths, pb.PREPARATION_STEP_LISTENING
    grid = read_labels(paths["counts"]) if "counts" in paths else None
    music = read_music(paths["music"]) if "music" in paths else None
    if clips := footage.clips_of(sources):
        dance = clips[0].path
        footage.line_up(clips, music, sources.names)
        if sources.asks and not sources.chosen and (people := footage.people_to_choose(clips[0], sources)):
            return people
        motion, described = footage.capture(clips, sources, check_running)
        teacher, descriptors = Recording(motion, music or clips[0].audio), described.to_bytes()
    else:
        descriptors = b""
        dance = paths.get("motion") or paths["take"]
        teacher = Recording(as_saved(_from_file(dance, sources, has_music=music is not None)), music)
    if not teacher.motion.seen.any():
        raise BadInputError(dance, "nobody is in view", "Record the whole body, from head to feet, in good light")

    if grid is None and sources.bpm is None:
        grid = count_grid_of(sources.played_counts)
    is_heard = grid is None and sources.bpm is None
    grid = grid or counts_of(teacher, sources.bpm)
    if grid and len(grid.beats_s) > _MAX_COUNTS:
        raise BadInputError(paths.get("counts", dance), f"it has over {_MAX_COUNTS:,} counts", "Trim it")
    if not Reference.of(teacher.motion, grid).usable:
        raise BadInputError(dance, "it shows too little dancing to score against", "Use one with the whole routine")
    facts = pb.PreparedLesson(
        start_s=teacher.motion.times_s[0],
        end_s=teacher.motion.times_s[-1],
        counts=to_count_grid(grid),
        counts_heard=is_heard,
        has_music=teacher.audio is not None,
        videos=[pb.LessonVideo(viewpoint=clip.viewpoint, start_s=clip.start_s) for clip in clips],
    )
    return Prepared(
        facts,
        motion=npz_bytes(teacher.motion),
        sound=wav_bytes(teacher.audio) if teacher.audio else b"",
        music=_playback(paths, dance) if teacher.audio else b"",
        counts=labels_text(grid).encode() if grid else b"",
        descriptors=descriptors,
        videos={clip.viewpoint: clip.playable for clip in clips},
    )


def _from_file(path: Path, sources: LessonSources, *, has_music: bool) -> Motion:
    """In music time. A take during which no music played starts at 0."""
    motion, timeline = read_motion(path), timeline_of(sources.timeline)
    if "take" not in sources.paths:
        return motion
    if has_music and not timeline.plays:
        raise BadInputError(path, "no music was played during it", "Record it again with the music playing")
    if timeline.plays or not len(motion.times_s):
        return timeline.in_music_time(motion)
    return replace(motion, times_s=motion.times_s - motion.times_s[0])


def _playback(paths: dict[str, Path], dance: Path) -> bytes:
    if "playback" in paths:
        return paths["playback"].read_bytes()
    return playback_mp3(read_music(paths.get("music", dance), PLAYBACK_RATE))
