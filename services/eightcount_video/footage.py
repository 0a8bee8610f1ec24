"""A lesson's videos, from the front, from behind or both: lined up by their sound, tracked, and made playable."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from threading import Event

import numpy as np

from eightcount.capture.chosen import Place, people_in, track_chosen
from eightcount.capture.from_behind import seen_from_front, share_facing_front, without_doubtful_turns
from eightcount.capture.single_view import motion_from_view
from eightcount.capture.sources import as_saved
from eightcount.capture.video import track_dancer
from eightcount.errors import BadInputError
from eightcount.motion.motion import Motion
from eightcount.moves.filming import describe_video
from eightcount.moves.footage import Footage
from eightcount.music.align import music_offsets
from eightcount.music.audio import Audio, read_audio
from eightcount.progress import Progress
from eightcount.vision.decode import open_video
from eightcount.vision.playable import write_playable
from eightcount.vision.track import PoseTrack
from eightcount_api.v1 import lessons_pb2 as pb
from eightcount_video.sources import LessonSources, Viewpoint

# The first of these that there is gives the motion, since a front is tracked better than a back.
VIEWPOINTS = {"video": pb.VIEWPOINT_FRONT, "back video": pb.VIEWPOINT_BACK}
# The network takes a back for a front at times, but not all through.
_SURELY_FRONT = 0.9
_ENOUGH_IN_COMMON_S = 10
# Shares of the whole work.
_LOOKING_FROM, _TRACKING_FROM, _COUNTING_FROM = 0.04, 0.1, 0.92


@dataclass(slots=True)
class Clip:
    path: Path
    viewpoint: Viewpoint
    audio: Audio | None
    ahead_s: float = 0.0  # its clock minus the music's
    start_s: float = 0.0  # the music time of its first frame

    @property
    def playable(self) -> Path:
        return self.path.with_name("playable.mp4")


def clips_of(sources: LessonSources) -> list[Clip]:
    clips = []
    for kind, viewpoint in VIEWPOINTS.items():
        if path := sources.paths.get(kind):
            with open_video(path):
                clips.append(Clip(path, viewpoint, read_audio(path)))
    return clips


def line_up(clips: list[Clip], music: Audio | None, names: dict[str, str]) -> None:
    """A music file sets the clock, or else the first video. A silent video alone is taken to start with the music."""
    for clip in clips if music else clips[1:]:
        clock = music or clips[0].audio
        if clip.audio is None and len(clips) == 1:
            return
        if clock is None or clip.audio is None:
            silent = clips[0] if clock is None else clip
            cause = "it has no sound, so the two videos cannot be lined up"
            raise BadInputError(silent.path, cause, "Film it with the music playing aloud, or upload only one")
        # One voice counting over two tunes can agree with itself for a few seconds.
        least_s = 0 if music else min(_ENOUGH_IN_COMMON_S, clock.duration_s / 2, clip.audio.duration_s / 2)
        if offsets := [offset for offset in music_offsets(clock, clip.audio) if offset.overlap_s >= least_s]:
            clip.ahead_s = offsets[0].offset_s
        elif music:
            cause = "the music file cannot be heard in it"
            raise BadInputError(clip.path, cause, "Upload the recording that played, or none")
        else:
            cause = f"it does not share its music with {names.get(str(clips[0].path), 'the front video')}"
            raise BadInputError(clip.path, cause, "Film both to one recording at one speed, or upload only one")


def people_to_choose(clip: Clip, sources: LessonSources) -> pb.PeopleInView | None:
    sources.step, sources.share = pb.PREPARATION_STEP_LOOKING, _LOOKING_FROM
    people = [pb.PeopleInView.Person(place=pb.Place(**asdict(it.place)), jpeg=it.jpeg) for it in people_in(clip.path)]
    return pb.PeopleInView(people=people) if people else None


def capture(clips: list[Clip], sources: LessonSources, check_running: Progress) -> tuple[Motion, Footage]:
    """In music time, facing the audience. The playable videos are written meanwhile."""
    main, shares, failed = clips[0], [0.0] * (1 + len(clips)), Event()

    def progress_of(job: int) -> Progress:
        def note(done_s: float, total_s: float | None) -> None:
            check_running(done_s, total_s)
            if failed.is_set():
                raise CancelledError
            shares[job] = max(shares[job], min(done_s / (total_s or 1), 1))
            # They run side by side, so it is done when the slowest is.
            done = shares[0] * 0.7 + min(shares) * 0.3
            sources.share = _TRACKING_FROM + done * (_COUNTING_FROM - _TRACKING_FROM)

        return note

    def pack(job: int, clip: Clip) -> float:
        first_frame_s = write_playable(clip.path, clip.playable, progress_of(job))
        clip.start_s, shares[job] = first_frame_s - clip.ahead_s, 1
        return first_frame_s

    sources.step, sources.share = pb.PREPARATION_STEP_TRACKING, _TRACKING_FROM
    with ThreadPoolExecutor(len(clips)) as pool:
        packing = [pool.submit(pack, job, clip) for job, clip in enumerate(clips, start=1)]
        try:
            if at := sources.chosen:
                place = Place(at.time_s - packing[0].result(), at.x, at.y, at.side, at.turn_rad)
                track, later_s = track_chosen(main.playable, place, progress_of(0)), main.start_s
            else:
                track, later_s = track_dancer(main.path, progress=progress_of(0)), -main.ahead_s
            for job in packing:
                job.result()
        finally:
            failed.set()
    footage = _described(main, track, later_s, check_running)
    sources.step, sources.share = pb.PREPARATION_STEP_COUNTING, _COUNTING_FROM
    motion = as_saved(motion_from_view(track))
    motion = _facing_the_audience(replace(motion, times_s=motion.times_s + later_s), main)
    return motion, footage.mirrored() if main.viewpoint == pb.VIEWPOINT_BACK else footage


def _described(clip: Clip, track: PoseTrack, later_s: float, check_running: Progress) -> Footage:
    """In music time, which is `later_s` after the track's. The playable copy costs far less to decode again."""
    with open_video(clip.playable) as video:
        keypoints_px = track.keypoints_px * video.stream.width / track.width_px
    times_s, dancer = track.times_s + later_s - clip.start_s, np.dstack([keypoints_px, track.confidence])
    sound = clip.audio and clip.audio.starting_at(clip.start_s + clip.ahead_s)
    [footage] = describe_video(clip.playable, times_s, [dancer], sound, check_running)
    return footage.retimed(footage.times_s + clip.start_s)


def _facing_the_audience(motion: Motion, clip: Clip) -> Motion:
    """A front video that was given as the back one would come out with left and right exchanged."""
    if clip.viewpoint == pb.VIEWPOINT_BACK and share_facing_front(motion) > _SURELY_FRONT:
        clip.viewpoint = pb.VIEWPOINT_FRONT
    return seen_from_front(motion) if clip.viewpoint == pb.VIEWPOINT_BACK else without_doubtful_turns(motion)
