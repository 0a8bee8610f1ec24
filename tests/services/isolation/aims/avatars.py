"""A studio's own avatar."""

from tests.avatar.models import glb, mannequin
from tests.services.isolation.requests import special


@special("UseAvatar")
async def _upload(studio):
    for caller in (studio.teacher, studio.cast.owner):
        await studio.world.stack.blobs.put((await studio.ask(caller, "UploadAvatar")).key, glb(*mannequin()))
    return {"file_name": "model.glb"}


@special("GetAvatar", "DownloadAvatar", "RemoveAvatar")
async def _avatar(studio):
    return {"avatar_id": (await studio.ask(studio.teacher, "UseAvatar", **await _upload(studio))).avatar_id}
