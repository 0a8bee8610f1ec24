import asyncio

import numpy as np
import pytest

from eightcount.errors import BadInputError
from eightcount.vision.decode import open_video
from eightcount.vision.framing import FramingGuide, Hint
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError, TooOftenError
from eightcount_api.v1 import recording_pb2 as pb
from eightcount_api.v1.recording_pb2_grpc import FramingServiceStub
from eightcount_video import framing
from tests.services.cast import new_studio, set_consent
from tests.services.stack import files_holding
from tests.services.video.stills import jpeg_of, synthetic_dancer


def test_the_guide_says_what_is_cut_off_and_which_way_to_move():
    picture, guide = synthetic_dancer(), FramingGuide()
    # The dancer stands in the middle of 640 pixels, from row 150 to row 540.
    views = {
        Hint.IN_FRAME: picture,
        Hint.NOBODY: picture[:, :150],
        Hint.FEET_OUT: picture[:460],
        Hint.STEP_BACK: picture[130:460],
        Hint.HEAD_OUT: np.pad(picture[178:], ((0, 100), (0, 0), (0, 0)), "edge"),
        # Facing the camera, a dancer's own left is the picture's right.
        Hint.MOVE_LEFT: picture[:, 275:],
        Hint.MOVE_RIGHT: picture[:, :365],
        Hint.COME_CLOSER: np.pad(picture, ((600, 300), (150, 150), (0, 0)), "edge"),
    }
    assert [guide.look(jpeg_of(view)) for view in views.values()] == list(views)
    for wrong in (b"not a picture", jpeg_of(picture, side_px=2000)):
        with pytest.raises(BadInputError, match="640x640"):
            guide.look(wrong)


@pytest.mark.parametrize(
    ("clip", "hints"),
    [("pair-feels-real/b.mp4", {Hint.IN_FRAME}), ("pair-upper-body/a.mp4", {Hint.STEP_BACK, Hint.FEET_OUT})],
)
def test_the_guide_tells_a_real_dancer_in_frame_from_one_whose_legs_are_not(data, clip, hints):
    with open_video(data / "video" / clip) as video:
        assert FramingGuide().look(jpeg_of(next(video.frames()).rgb())) in hints


async def test_a_still_needs_consent_comes_at_a_limited_rate_and_is_not_kept(stack, monkeypatch):
    await stack.start("studio", "video")
    cast, jpeg = await new_studio(stack), jpeg_of(synthetic_dancer())

    def check(caller, jpeg=jpeg):
        request = pb.FramingRequest(dancer_id=cast.child.member_id, jpeg=jpeg)
        return stack.stub(FramingServiceStub, caller).CheckFraming(request)

    with pytest.raises(InvalidError, match="not a JPEG"):
        await check(cast.child, b"words")
    await asyncio.sleep(2 * framing.REST_S)
    monkeypatch.setattr(framing, "REST_S", 60)
    assert (await check(cast.child)).hint == pb.FRAMING_HINT_IN_FRAME
    with pytest.raises(TooOftenError):
        await check(cast.child)
    with pytest.raises(NotFoundError):
        await check(cast.classmate)
    await set_consent(stack, cast.guardian, cast.child, recording=False)
    with pytest.raises(NotNowError, match="guardian"):
        await check(cast.guardian, b"never decoded")
    assert not files_holding(stack.settings.folder, jpeg[-200:])
