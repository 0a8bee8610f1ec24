"""A lesson's motion, music and counts, in music time, as `eightcount score` would find them."""

from dataclasses import replace
from pathlib import Path

from eightcount.capture.sources import Recording, as_saved, read_sources
from eightcount.coaching.coach import counts_of
from eightcount.errors import BadInputError
from eightcount.motion.files import read_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.motion.motion import Motion
from eightcount.music.align import music_offsets
from eightcount.music.audio import PLAYBACK_RATE, Audio, playback_mp3, read_music, wav_bytes
from eightcount.music.grid import CountGrid
from eightcount.music.labels import read_labels, write_labels
from eightcount.progress import Progress
from eightcount.scoring.take import Reference
from eightcount.timing.timeline import Timeline
from eightcount.vision.playable import write_playable
from eightcount_api.catalog import field_rule
from eightcount_api.conversions import count_grid_of, timeline_of, to_count_grid
from eightcount_api.v1 import common_pb2
from eightcount_api.v1.lessons_pb2 import VIEWPOINT_FRONT, PreparedLesson
from eightcount_video.sources import LessonSources, Prepared

_MAX_COUNTS = field_rule(common_pb2.CountGrid.DESCRIPTOR.fields_by_name["beats_s"]).max_items


def prepare(sources: LessonSources, progress: Progress) -> Prepared:
    """What is quick to read is read first, so that a bad file is refused before any slow tracking."""
    paths = sources.paths
    grid = read_labels(paths["counts"]) if "counts" in paths else None
    music = read_music(paths["music"]) if "music" in paths else None
    dance = paths.get("video") or paths.get("motion") or paths["take"]
    if "video" in paths:
        teacher = _from_video(dance, music, progress)
    else:
        motion = read_motion(dance)
        if "take" in paths:
            timeline = timeline_of(sources.timeline)
            if music and not timeline.plays:
                raise BadInputError(dance, "no music was played during it", "Record it again with the music playing")
            motion = _in_music_time(motion, timeline)
        teacher = Recording(as_saved(motion), music)
    if not teacher.motion.seen.any():
        raise BadInputError(dance, "nobody is in view", "Record the whole body, from head to feet, in good light")

    if grid is None and sources.bpm is None:
        grid = count_grid_of(sources.played_counts)
    grid = grid or counts_of(teacher, sources.bpm)
    if grid and len(grid.beats_s) > _MAX_COUNTS:
        raise BadInputError(paths.get("counts", dance), f"it has over {_MAX_COUNTS:,} counts", "Trim it")
    if not Reference.of(teacher.motion, grid).usable:
        raise BadInputError(dance, "it shows too little dancing to score against", "Use one with the whole routine")
    prepared = _packed(teacher, grid, paths.get("music", dance))
    if "video" not in paths:
        return prepared
    write_playable(dance, playable := dance.with_name("playable.mp4"), progress)
    prepared.facts.videos.add(viewpoint=VIEWPOINT_FRONT, start_s=prepared.facts.start_s)
    return replace(prepared, front_video=playable)


def _from_video(path: Path, music: Audio | None, progress: Progress) -> Recording:
    """A music file sets the clock. Only for a silent video is it taken to start with the video."""
    [teacher] = read_sources([path], add_progress=lambda _: progress)
    if music is None or teacher.audio is None:
        return replace(teacher, audio=music or teacher.audio)
    if not (offsets := music_offsets(music, teacher.audio)):
        raise BadInputError(path, "the music file cannot be heard in it", "Upload the recording that played, or none")
    return Recording(_earlier(teacher.motion, offsets[0].offset_s), music)


def _in_music_time(take: Motion, timeline: Timeline) -> Motion:
    """A take during which no music played starts at 0."""
    if timeline.plays or not len(take.times_s):
        return timeline.in_music_time(take)
    return _earlier(take, take.times_s[0])


def _earlier(motion: Motion, by_s: float) -> Motion:
    return replace(motion, times_s=motion.times_s - by_s)


def _packed(teacher: Recording, grid: CountGrid | None, sound: Path) -> Prepared:
    audio, times_s, labels = teacher.audio, teacher.motion.times_s, sound.with_name("labels.txt")
    if grid:
        write_labels(grid, labels)
    return Prepared(
        PreparedLesson(start_s=times_s[0], end_s=times_s[-1], counts=to_count_grid(grid), has_music=audio is not None),
        motion=npz_bytes(teacher.motion),
        sound=wav_bytes(audio) if audio else b"",
        music=playback_mp3(read_music(sound, PLAYBACK_RATE)) if audio else b"",
        counts=labels.read_bytes() if grid else b"",
        front_video=None,
    )
