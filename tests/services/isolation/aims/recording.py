import asyncio

from eightcount_video.framing import REST_S
from tests.services.isolation.requests import _uploaded_homework, special
from tests.services.video.stills import jpeg_of, synthetic_dancer


@special("CheckFraming")
async def _still(studio):
    await asyncio.sleep(REST_S)
    return {"jpeg": jpeg_of(synthetic_dancer(), side_px=64)}


@special("HandInRecording")
async def _recording(studio):
    return await _uploaded_homework(studio) | {"timeline": {"marks": [{"clock_s": 3, "speed": 1}], "end_s": 9}}
