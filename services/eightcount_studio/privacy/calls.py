"""Asking for an export or an erasure, and who may."""

import asyncio

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import delete, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.catalog import GRPC_SERVICES
from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import privacy_pb2 as pb
from eightcount_api.v1.common_pb2 import Download
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.studios_pb2 import AUDIT_KIND_DOWNLOAD
from eightcount_api.v1.upkeep_pb2 import ParkedMessages, Replayed, ReplayParkedRequest
from eightcount_api.v1.upkeep_pb2_grpc import ParkedServiceStub
from eightcount_service.identity import Caller
from eightcount_service.journal import Change
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.people import access, audit, roster
from eightcount_studio.privacy import erasures, exports, retention
from eightcount_studio.privacy.everywhere import upkeeps
from eightcount_studio.tables.lessons import LessonRow
from eightcount_studio.tables.privacy import ErasureRow, ExportRow, JournalRow


class PrivacyCalls:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._database = runtime, runtime.database

    async def start_export(self, request: pb.StartExportRequest, caller: Caller) -> pb.Export:
        """It replaces the caller's last export of the same."""
        whose = {"studio_id": caller.studio_id, "asker_id": caller.member_id, "member_id": request.member_id}
        export = ExportRow(
            export_id=new_id(), attempt_id=new_id(), due_at=now(), expires_at=now() + exports.KEPT, **whose
        )
        async with self._database.writing(caller.studio_id, caller.member_id) as session:
            await _check_speaks_for(session, caller, request.member_id)
            await session.execute(delete(ExportRow).filter_by(**whose))
            session.add(export)
            action = "exported a member's data" if request.member_id else "exported the studio's data"
            await audit.record(session, caller, action, request.member_id)
        await retention.tidy_exports(self._runtime, caller.studio_id)
        return _to_export(export)

    async def get_export(self, request: pb.ExportLookup, caller: Caller) -> pb.Export:
        return _to_export(await self._export(request.export_id, caller))

    async def download_export(self, request: pb.ExportLookup, caller: Caller) -> Download:
        export = await self._export(request.export_id, caller)
        if export.due_at:
            raise NotNowError("The export is still being made. Try again in a moment.")
        async with self._database.writing(caller.studio_id, caller.member_id, export.member_id) as session:
            action = "an export of a member's data" if export.member_id else "an export of the studio's data"
            await audit.fold(session, caller, AUDIT_KIND_DOWNLOAD, action, export.member_id)
        return Download(key=exports.zip_key(export), media_type="application/zip", file_name="eightcount-export.zip")

    async def erase_member(self, request: pb.EraseMemberRequest, caller: Caller) -> pb.Erasure:
        erasure = erasures.new_erasure(caller.studio_id, request.member_id)
        async with self._database.writing(caller.studio_id) as session:
            await _check_speaks_for(session, caller, request.member_id)
            await roster.check_keeps_an_owner(session, await roster.visible(session, caller, request.member_id))
            lessons = await session.scalar(select(func.count()).where(LessonRow.teacher_id == request.member_id))
            if lessons and not request.with_lessons:
                raise NotNowError(f"Their lessons ({lessons}) would be erased too. Confirm that with `with_lessons`.")
            session.add_all([erasure, JournalRow.of(Change.ERASED, caller.studio_id, request.member_id)])
            await audit.record(session, caller, "erased a member")
        return await self._begun(erasure)

    async def erase_studio(self, request: pb.EraseStudioRequest, caller: Caller) -> pb.Erasure:
        erasure = erasures.new_erasure(caller.studio_id, "")
        async with self._database.writing(caller.studio_id) as session:
            name = (await roster.studio_of(session, caller.studio_id)).name
            if roster.clean_name(request.name).casefold() != name.casefold():
                raise InvalidError("That is not the studio's name. Type it to confirm that everything is to be erased.")
            session.add_all([erasure, JournalRow.of(Change.ERASED, caller.studio_id)])
        return await self._begun(erasure)

    async def get_erasure(self, request: pb.ErasureLookup, caller: Caller) -> pb.Erasure:
        async with self._database.reading() as session:
            if (erasure := await session.get(ErasureRow, request.erasure_id)) is None:
                raise NotFoundError("There is no such erasure.")
        return pb.Erasure(erasure_id=erasure.erasure_id, complete=not erasure.due_at, waiting_rigs=erasure.waiting_rigs)

    async def list_all_parked(self, request: Empty, caller: Caller) -> ParkedMessages:
        pages = await asyncio.gather(*(each.ListParked(request) for each in upkeeps(self._runtime, caller)))
        messages = [message for page in pages for message in page.messages]
        return ParkedMessages(messages=messages, total=sum(page.total for page in pages))

    async def replay_all_parked(self, request: ReplayParkedRequest, caller: Caller) -> Replayed:
        services = (self._runtime.peers.stub(ParkedServiceStub, caller, name) for name in GRPC_SERVICES)
        replies = await asyncio.gather(*(each.ReplayParked(request) for each in services))
        return Replayed(messages=sum(reply.messages for reply in replies))

    async def _begun(self, erasure: ErasureRow) -> pb.Erasure:
        await erasures.erase_own_rows(self._runtime, erasure)
        return pb.Erasure(erasure_id=erasure.erasure_id)

    async def _export(self, export_id: str, caller: Caller) -> ExportRow:
        own = select(ExportRow).filter_by(export_id=export_id, studio_id=caller.studio_id, asker_id=caller.member_id)
        async with self._database.reading() as session:
            export = await session.scalar(own)
            if export is None or (export.due_at is None and export.expires_at < now()):
                raise NotFoundError("There is no such export. It may have expired, so ask for a new one.")
            # They may have stopped being the owner or the guardian since.
            await _check_speaks_for(session, caller, export.member_id)
        return export


async def _check_speaks_for(session: AsyncSession, caller: Caller, member_id: str) -> None:
    """With no member, for the whole studio."""
    await access.check_own_sign_in(session, caller)
    member = await roster.visible(session, caller, member_id) if member_id else None
    if caller.role == Role.ROLE_OWNER:
        return
    if member is None or member.member_id not in caller.family_ids:
        raise ForbiddenError("Only the studio's owner can do this for others.")
    if member.minor and member.member_id == caller.member_id:
        raise ForbiddenError("Ask your parent or guardian to do this for you.")


def _to_export(export: ExportRow) -> pb.Export:
    return pb.Export(export_id=export.export_id, ready=not export.due_at, expires_at=export.expires_at)
