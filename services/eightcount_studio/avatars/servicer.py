"""AvatarService: upload a model, have it checked and fitted, and go back to the standard figure."""

from dataclasses import asdict
from typing import Any

from google.protobuf.empty_pb2 import Empty

from eightcount.avatar.gltf import MAX_BYTES
from eightcount.errors import BadInputError
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import avatars_pb2 as pb
from eightcount_api.v1.common_pb2 import Download, UploadSlot
from eightcount_service.blobs import member_folder, studio_folder
from eightcount_service.identity import Caller
from eightcount_service.runtime import Runtime
from eightcount_service.turns import off_the_loop
from eightcount_studio.people import audit
from eightcount_studio.tables.avatars import AvatarRow


class Avatars:
    def __init__(self, runtime: Runtime) -> None:
        self._database, self._blobs = runtime.database, runtime.blobs
        self._turns = runtime.turns

    async def get_avatar(self, request: Empty, caller: Caller) -> pb.Avatar:
        async with self._database.reading() as session:
            row = await session.get(AvatarRow, caller.studio_id)
        return pb.Avatar(avatar_id=row.avatar_id, file_name=row.file_name, **row.fit) if row else pb.Avatar()

    async def download_avatar(self, request: pb.AvatarRequest, caller: Caller) -> Download:
        avatar = await self.get_avatar(Empty(), caller)
        if avatar.avatar_id != request.avatar_id:
            raise NotFoundError("The studio has no such avatar now. Load the page again.")
        key = _model_key(caller, avatar.avatar_id)
        return Download(key=key, media_type="application/octet-stream", file_name=avatar.file_name)

    async def upload_avatar(self, request: Empty, caller: Caller) -> UploadSlot:
        # So that the gateway takes back an upload that ends after its sender was erased.
        async with self._database.writing(caller.studio_id, caller.member_id):
            return UploadSlot(key=_upload_key(caller), max_bytes=MAX_BYTES)

    async def use_avatar(self, request: pb.UseAvatarRequest, caller: Caller) -> pb.Avatar:
        row = AvatarRow(studio_id=caller.studio_id, avatar_id=new_id(), file_name=request.file_name.strip())
        key = _model_key(caller, row.avatar_id)
        async with self._turns.of(caller.studio_id):
            content = await self._take_upload(caller)
            row.fit = await off_the_loop(_fit, content, row.file_name)
            await self._blobs.put(key, content)
        try:
            await self._replace(row, caller, "changed the avatar")
        except NotFoundError:
            await self._blobs.delete(key)
            raise
        return await self.get_avatar(Empty(), caller)

    async def remove_avatar(self, request: Empty, caller: Caller) -> Empty:
        await self._replace(None, caller, "went back to the standard avatar")
        return Empty()

    async def _take_upload(self, caller: Caller) -> bytes:
        try:
            content = await self._blobs.get(_upload_key(caller))
        except NotFoundError:
            raise NotNowError("No model is waiting to be checked. Upload it, then try again.") from None
        await self._blobs.delete_folder(_upload_key(caller).rpartition("/")[0])
        return content

    async def _replace(self, row: AvatarRow | None, caller: Caller, action: str) -> None:
        async with self._database.writing(caller.studio_id, caller.member_id) as session:
            if old := await session.get(AvatarRow, caller.studio_id):
                await session.delete(old)
                await session.flush()
            if row:
                session.add(row)
            if old or row:
                await audit.record(session, caller, action)
        if old:
            await self._blobs.delete(_model_key(caller, old.avatar_id))


def _upload_key(caller: Caller) -> str:
    return f"{member_folder(caller.studio_id, caller.member_id)}/avatar/upload"


def _model_key(caller: Caller, avatar_id: str) -> str:
    return f"{studio_folder(caller.studio_id)}/avatars/{avatar_id}"


def _fit(content: bytes, name: str) -> dict[str, Any]:
    from eightcount.avatar.fitting import fit_model

    try:
        return asdict(fit_model(content, name))
    except BadInputError as error:
        raise InvalidError(str(error)) from None
