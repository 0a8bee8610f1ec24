from eightcount_api.v1.rehearsals_pb2 import REHEARSAL_SOURCE_RIG
from tests.services.isolation.requests import special


@special("StartFloorTake")
async def _rig_rehearsal(studio):
    rehearsal = await studio.ask(studio.teacher, "CreateRehearsal", source=REHEARSAL_SOURCE_RIG)
    return {"rehearsal_id": rehearsal.rehearsal_id}
