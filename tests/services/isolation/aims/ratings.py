from tests.services.isolation.requests import special


@special("SetRatingScheme")
async def _scheme(studio):
    return {"criteria": [{"name": "Words"}], "options": [{"value": 1}, {"value": 5}], "videos": ["Words"]}


@special("SaveMark")
async def _mark(studio):
    return {"video": "", "mark": {"criterion": "timing", "value": 3, "low": 1, "high": 10}}


@special("GetVideoMarks")
async def _video(studio):
    return {"video": "Words"}


@special("ImportRatingFile")
async def _labels(studio):
    return {"content": f"Take,Timing\n{studio.take.take_id},4\n".encode()}
