from eightcount_api.ids import new_id
from eightcount_api.v1.studios_pb2 import AUDIT_KIND_VIEW
from tests.services.isolation.requests import special


@special("SearchRoster")
async def _search(studio):
    return {"text": ""}


@special("PreviewRoster", "ImportRoster")
async def _roster(studio):
    return {"content": f"Name,Age\nImported {new_id()[:12]},30".encode(), "sheet": ""}


@special("MakeSignInCards")
async def _card(studio):
    return {"member_ids": [studio.cast.child.member_id]}


@special("RecordAuditEntry")
async def _view(studio):
    return {"actor_id": studio.cast.teacher.member_id, "kind": AUDIT_KIND_VIEW, "action": "Words"}
