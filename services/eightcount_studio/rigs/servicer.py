"""The calls about rigs."""

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import InvalidError, NotFoundError
from eightcount_api.ids import new_id
from eightcount_api.subjects import RigSubjects
from eightcount_api.v1 import rigs_pb2 as pb
from eightcount_api.v1.bus_pb2 import RigCommand
from eightcount_service.identity import Caller
from eightcount_service.nats_accounts import NatsAccounts
from eightcount_service.paging import page
from eightcount_service.rigs import command_rig
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.people import attempts, audit, plans
from eightcount_studio.rigs.faults import faults_of
from eightcount_studio.rigs.health import OFFLINE_AFTER, HealthBoard
from eightcount_studio.rigs.pairing import CODE_LASTS, check_public_key, code_digest, new_code
from eightcount_studio.rigs.revocations import Revocations, retire_key, revoke
from eightcount_studio.tables.people import StudioRow
from eightcount_studio.tables.rigs import RevokedKeyRow, RigRow

_CODES_A_DAY = 50
_WRONG_CODE = "That pairing code is wrong, used or expired. Ask a teacher for a new one."
_KEY_TAKEN = "That key is in use or has been revoked. Pair with a new one."


class Rigs:
    def __init__(self, runtime: Runtime, health: HealthBoard, revocations: Revocations) -> None:
        self._runtime, self._database, self._settings = runtime, runtime.database, runtime.settings
        self._health, self._revocations = health, revocations
        self._accounts = NatsAccounts(runtime.settings)

    async def add_rig(self, request: pb.AddRigRequest, caller: Caller) -> pb.PairingCode:
        await self._limit_codes(caller)
        rig = RigRow(rig_id=new_id(), studio_id=caller.studio_id, name=request.name.strip(), created_at=now())
        code = self._give_code(rig)
        async with self._database.writing(caller.studio_id) as session:
            await plans.check_room_for_rig(session, caller.studio_id)
            session.add(rig)
            await audit.record(session, caller, "added a rig")
        return code

    async def renew_pairing_code(self, request: pb.RigRequest, caller: Caller) -> pb.PairingCode:
        await self._limit_codes(caller)
        async with self._database.writing(caller.studio_id) as session:
            rig = await _find_rig(session, request.rig_id, caller)
            await audit.record(session, caller, "made a new pairing code for a rig")
            return self._give_code(rig)

    async def pair_rig(self, request: pb.PairRigRequest, caller: Caller) -> pb.RigCredential:
        check_public_key(request.public_key)
        async with attempts.guessing(self._runtime, "pairing", attempts.network_of(caller.address)):
            rig, studio = await self._pair(code_digest(request.code, self._settings), request.public_key)
        self._revocations.changed.set()
        return pb.RigCredential(
            studio_id=rig.studio_id,
            studio_name=studio.name,
            rig_id=rig.rig_id,
            nats_url=self._settings.rig_nats_url or self._settings.nats_url,
            jwt=self._accounts.rig_jwt(RigSubjects(rig.studio_id, rig.rig_id), request.public_key),
        )

    async def get_rig(self, request: pb.RigRequest, caller: Caller) -> pb.Rig:
        async with self._database.reading() as session:
            return self._to_rig(await _find_rig(session, request.rig_id, caller))

    async def list_rigs(self, request: pb.ListRigsRequest, caller: Caller) -> pb.RigPage:
        query = select(RigRow).filter_by(studio_id=caller.studio_id, revoked_at=None)
        async with self._database.reading() as session:
            rigs, token = await page(session, query, request, RigRow.created_at, RigRow.rig_id, newest_first=True)
        return pb.RigPage(rigs=map(self._to_rig, rigs), next_page_token=token)

    async def rename_rig(self, request: pb.RenameRigRequest, caller: Caller) -> pb.Rig:
        async with self._database.writing(caller.studio_id) as session:
            rig = await _find_rig(session, request.rig_id, caller)
            rig.name = request.name.strip()
            await audit.record(session, caller, "renamed a rig")
        return self._to_rig(rig)

    async def revoke_rig(self, request: pb.RigRequest, caller: Caller) -> Empty:
        async with self._database.writing(caller.studio_id) as session:
            revoke(session, await _find_rig(session, request.rig_id, caller))
            await audit.record(session, caller, "removed a rig")
        self._revocations.changed.set()
        return Empty()

    async def preview_camera(self, request: pb.PreviewRequest, caller: Caller) -> pb.Picture:
        async with self._database.reading() as session:
            rig = await _find_rig(session, request.rig_id, caller)
        command = RigCommand(preview=RigCommand.Preview(camera=request.camera))
        reply = await command_rig(self._runtime.link, RigSubjects(rig.studio_id, rig.rig_id), command)
        return pb.Picture(jpeg=reply.jpeg)

    async def _pair(self, digest: str, key: str) -> tuple[RigRow, StudioRow]:
        with_code = select(RigRow).where(RigRow.code_digest == digest, RigRow.code_expires_at > now())
        async with self._database.reading() as session:
            if (found := await session.scalar(with_code)) is None:
                raise NotFoundError(_WRONG_CODE)
        try:
            async with self._database.writing(found.studio_id) as session:
                rig = await session.scalar(with_code.where(RigRow.rig_id == found.rig_id))
                # A used code works only for the rig that used it, whose reply may have been lost.
                if rig is None or (rig.code_used and rig.public_key != key):
                    raise NotFoundError(_WRONG_CODE)
                if rig.public_key != key:
                    await _give_key(session, rig, key)
                rig.code_used = True
                return rig, await session.get_one(StudioRow, rig.studio_id)
        except IntegrityError:
            raise InvalidError(_KEY_TAKEN) from None

    async def _limit_codes(self, caller: Caller) -> None:
        """Each code can add a key to the revoked ones, which all studios share and which never get fewer."""
        await attempts.limit_guessing(self._runtime, "codes", caller.studio_id, most=_CODES_A_DAY, minutes=24 * 60)

    def _give_code(self, rig: RigRow) -> pb.PairingCode:
        code = new_code()
        rig.code_digest, rig.code_used = code_digest(code, self._settings), False
        rig.code_expires_at = now() + CODE_LASTS
        given = pb.PairingCode(rig=self._to_rig(rig), code=code)
        given.expires_at.FromDatetime(rig.code_expires_at)
        return given

    def _to_rig(self, rig: RigRow) -> pb.Rig:
        seen_at, health = self._health.latest(rig)
        shown = pb.Rig(rig_id=rig.rig_id, name=rig.name, paired=rig.public_key is not None, health=health)
        if seen_at:
            shown.online = now() - seen_at < OFFLINE_AFTER
            shown.last_seen_at.FromDatetime(seen_at)
        if shown.online:
            shown.faults.extend(faults_of(health))
        return shown


async def _find_rig(session: AsyncSession, rig_id: str, caller: Caller) -> RigRow:
    rig = await session.get(RigRow, rig_id)
    if rig is None or rig.studio_id != caller.studio_id or rig.revoked_at:
        raise NotFoundError("There is no such rig.")
    return rig


async def _give_key(session: AsyncSession, rig: RigRow, key: str) -> None:
    """IntegrityError if any studio's rig has it: revoking this rig would then cut that one off."""
    retire_key(session, rig)
    rig.public_key = key
    await session.flush()
    # Looked at second, in case the other rig was being revoked just now.
    if await session.get(RevokedKeyRow, key):
        raise InvalidError(_KEY_TAKEN)
