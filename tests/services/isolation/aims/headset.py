from tests.services.isolation.requests import special


@special("MoveCameras")
async def _latest_calibration(studio):
    return {"version": (await studio.ask(studio.teacher, "GetCameras", rig_id=studio.rig.rig_id)).version}
