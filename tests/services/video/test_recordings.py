"""The files that browsers' recorders write, imitated with FFmpeg. The dancing is synthetic."""

import asyncio
import json

import numpy as np
import pytest

from eightcount.vision.decode import open_video
from eightcount_api.v1 import progress_pb2 as pb
from eightcount_api.v1.progress_pb2_grpc import TakeServiceStub
from eightcount_api.v1.recording_pb2_grpc import RecordingServiceStub
from tests.services.cast import new_lesson, new_studio
from tests.services.stack import eventually
from tests.vision.films import QUICK, write_video

FORMATS = {
    "safari.mp4": {
        "options": QUICK,
        "mux": {"movflags": "empty_moov+frag_keyframe+default_base_moof"},
        "prepare": lambda stream: stream.set_display_rotation(-90),
    },
    "chromium.webm": {
        "codec": "libvpx",
        "options": {"deadline": "realtime", "cpu-used": "8", "b": "2M"},
        "mux": {"live": "1"},
    },
}


def recorded(path, film):
    """Silent, at an uneven rate, with no stated length. Safari's is stored on its side."""
    with open_video(film) as video:
        frames = [frame for number, frame in enumerate(video.frames()) if number % 11 != 5]
    pictures = (np.rot90(frame.rgb(), path.suffix == ".mp4") for frame in frames)
    return write_video(path, pictures, times_ms=[round(1000 * frame.time_s) for frame in frames], **FORMATS[path.name])


async def test_a_silent_recording_from_either_browser_is_timed_by_its_marks(stack, films, tmp_path):
    await stack.start("studio", "progress", "video", "scoring")
    cast = await new_studio(stack)
    lesson, takes = await new_lesson(stack, cast), stack.stub(TakeServiceStub, cast.child)

    async def review_of(name, music_s):
        take = await takes.StartHomework(pb.StartHomeworkRequest(lesson_id=lesson.lesson_id))
        request = pb.TakeRequest(take_id=take.take_id)
        video = await asyncio.to_thread(recorded, tmp_path / name, films / "student.mp4")
        await stack.blobs.put((await takes.UploadVideo(request)).key, video)
        timeline = {"marks": [{"clock_s": 0, "music_s": music_s, "speed": 1}], "end_s": 6}
        report = pb.TimelineReport(take_id=take.take_id, timeline=timeline)
        await stack.stub(RecordingServiceStub, cast.child).HandInRecording(report)

        async def review():
            found = await takes.GetTake(request)
            assert not found.failure
            return found.review

        return json.loads(await eventually(review, 120))

    # The film starts 1.5 s into the music, and its dancer is 0.1 s late.
    for name, music_s, lateness_ms in (("safari.mp4", 1.5, 100), ("chromium.webm", 1.4, 0)):
        review = await review_of(name, music_s)
        assert (review["outcome"], review["mirrored"]) == ("scored", False)
        assert review["lateness_ms"] == pytest.approx(lateness_ms, abs=25)
