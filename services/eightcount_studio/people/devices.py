"""DeviceService: signing a headset in by a short code, and switching between dancers."""

import hmac
import re
import secrets
from datetime import timedelta

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import Select, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import ForbiddenError, InvalidError, NotFoundError, NotNowError, NotSignedInError
from eightcount_api.v1 import sign_ins_pb2 as pb
from eightcount_api.v1.members_pb2 import MemberRequest
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_service.paging import page
from eightcount_service.runtime import Runtime
from eightcount_service.settings import Settings
from eightcount_service.tables import now
from eightcount_studio.people import access, audit, passwords, roster
from eightcount_studio.people.attempts import guessing, limit_guessing, network_of
from eightcount_studio.people.tokens import keyed_hash, new_token, token_hash
from eightcount_studio.tables.people import DeviceCodeRow, GuardianshipRow, MemberRow, SignInRow

# With no vowels it spells no words, and with no digits there is no 0 to take for an O.
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_CODE_LIFETIME = timedelta(minutes=10)
_PIN_DIGITS = 4


class Devices:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._database, self._settings = runtime, runtime.database, runtime.settings

    async def create_device_code(self, request: Empty, caller: Caller) -> pb.DeviceCode:
        await limit_guessing(self._runtime, "device codes", network_of(caller.address), most=100)
        code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(2))
        secret, expires_at = new_token(), now() + _CODE_LIFETIME
        hashes = {"code_hash": self._code_hash(code), "token_hash": token_hash(self._token_of(secret))}
        async with self._database.locking("device codes") as session:
            session.add(DeviceCodeRow(expires_at=expires_at, **hashes))
        return pb.DeviceCode(code=code, secret=secret, expires_at=expires_at)

    async def approve_device_code(self, request: pb.DeviceApproval, caller: Caller) -> Empty:
        if request.shared and request.child_id:
            raise InvalidError("A device is either shared or one child's. Choose one.")
        if request.shared and not caller.teaches:
            raise ForbiddenError("Only a teacher or an owner can set up a shared screen.")
        waiting = DeviceCodeRow.studio_id == "", DeviceCodeRow.expires_at > now()
        claim = update(DeviceCodeRow).where(DeviceCodeRow.code_hash == self._code_hash(request.code), *waiting)
        claim = claim.values(studio_id=caller.studio_id)
        async with (
            guessing(self._runtime, "device code", caller.member_id),
            self._database.writing(caller.studio_id, caller.member_id, request.child_id) as session,
        ):
            await access.check_own_sign_in(session, caller)
            roster.check_present(await roster.member_of(session, caller.member_id))
            if not (hashed_token := await session.scalar(claim.returning(DeviceCodeRow.token_hash))):
                raise NotFoundError("No device is showing that code. Check it, or get a new one on the device.")
            row = access.new_sign_in(caller.studio_id, caller.member_id, hashed_token)
            row.device_name = request.device_name.strip()
            if request.child_id:
                _hand_over(row, await _dancer(session, row, request.child_id))
            elif request.shared:
                row.kind = pb.SIGN_IN_KIND_SCREEN
                await audit.record(session, caller, "signed a shared screen in")
            session.add(row)
        return Empty()

    async def sign_in_with_device_code(self, request: pb.DeviceSignIn, caller: Caller) -> pb.SignedIn:
        """It writes nothing, so a device whose answer was lost can ask again."""
        token = self._token_of(request.secret)
        held = DeviceCodeRow.token_hash == token_hash(token), DeviceCodeRow.expires_at > now()
        async with self._database.reading() as session:
            if not (code := await session.scalar(select(DeviceCodeRow).where(*held))):
                raise NotFoundError("This code has expired. Get a new one.")
            if not code.studio_id:
                raise NotNowError("Nobody has approved this code yet. Enter it on a phone that is signed in.")
            return await access.signed_in(session, token)

    async def list_dancers(self, request: pb.ListDancersRequest, caller: Caller) -> pb.Dancers:
        async with self._database.reading() as session:
            query = _dancers(await _current(session, caller))
            rows, token = await page(session, query, request, MemberRow.created_at, MemberRow.member_id)
        dancers = [pb.Dancer(member_id=row.member_id, name=row.name) for row in rows]
        return pb.Dancers(dancers=dancers, next_page_token=token)

    async def switch_to_dancer(self, request: pb.SwitchRequest, caller: Caller) -> pb.Identity:
        async with self._database.reading() as session:
            row = await _current(session, caller)
            dancer = await _dancer(session, row, request.member_id)
        if row.kind != pb.SIGN_IN_KIND_OWN:
            await self._check_pin(row, dancer, request.pin)
        async with self._database.writing(caller.studio_id, request.member_id) as session:
            row = await _current(session, caller)
            _hand_over(row, await _dancer(session, row, request.member_id))
            return (await access.identify(session, row.token_hash))[1]

    async def switch_back(self, request: pb.SwitchBackRequest, caller: Caller) -> pb.Identity:
        async with self._database.reading() as session:
            before = await _current(session, caller)
            holder = await roster.member_of(session, before.member_id)
        if before.kind == pb.SIGN_IN_KIND_LENT:
            if not holder.password_hash:
                raise NotNowError("Going back takes the guardian's password, and they have none. Sign out instead.")
            await passwords.confirm(self._runtime, holder, request.password)
        async with self._database.writing(caller.studio_id) as session:
            row = await _current(session, caller)
            if row.kind == before.kind:
                row.dancer_id = row.switched_at = None
                row.kind = pb.SIGN_IN_KIND_OWN if row.kind == pb.SIGN_IN_KIND_LENT else row.kind
            return (await access.identify(session, row.token_hash))[1]

    async def reset_pin(self, request: MemberRequest, caller: Caller) -> pb.Pin:
        async with self._database.writing(caller.studio_id, caller.member_id, request.member_id) as session:
            student = await roster.visible(session, caller, request.member_id)
            await access.check_own_sign_in(session, caller)
            roster.check_present(student)
            if student.role != Role.ROLE_STUDENT:
                raise InvalidError("Only a student has a PIN.")
            return pb.Pin(pin=await renew_pin(session, self._settings, caller, student))

    async def _check_pin(self, screen: SignInRow, dancer: MemberRow, pin: str) -> None:
        if not dancer.pin_hash:
            raise NotNowError("You have no PIN yet. Ask your teacher for one.")
        # Counted by the PIN's hash, so that a new PIN lets a locked-out dancer in at once.
        async with (
            guessing(self._runtime, "PIN on a screen", f"{screen.sign_in_id} {dancer.pin_hash}", most=5),
            guessing(self._runtime, "PINs on a screen", screen.sign_in_id, most=40),
            guessing(self._runtime, "PIN", dancer.pin_hash, most=20, minutes=24 * 60),
        ):
            if not hmac.compare_digest(dancer.pin_hash, _pin_hash(self._settings, dancer, pin.strip())):
                raise ForbiddenError("That is not your PIN. Try again, or ask your teacher for a new one.")

    def _code_hash(self, code: str) -> str:
        return keyed_hash(self._settings, "device code", re.sub(r"\W", "", code.upper()))

    def _token_of(self, secret: str) -> str:
        return keyed_hash(self._settings, "device token", secret)


async def renew_pin(session: AsyncSession, settings: Settings, caller: Caller, student: MemberRow) -> str:
    pin = "".join(str(secrets.randbelow(10)) for _ in range(_PIN_DIGITS))
    student.pin_hash = _pin_hash(settings, student, pin)
    await audit.record(session, caller, "reset a PIN", student.member_id)
    return pin


def _pin_hash(settings: Settings, dancer: MemberRow, pin: str) -> str:
    return keyed_hash(settings, "PIN", dancer.member_id, pin)


async def _current(session: AsyncSession, caller: Caller) -> SignInRow:
    if not (row := await session.get(SignInRow, caller.sign_in_id)):
        raise NotSignedInError(access.ENDED)
    return row


def _dancers(row: SignInRow) -> Select[MemberRow]:
    """Any student on a shared screen, and elsewhere the member's own children."""
    students = roster.present(row.studio_id).where(MemberRow.role == Role.ROLE_STUDENT)
    children = select(GuardianshipRow.child_id).where(GuardianshipRow.guardian_id == row.member_id)
    return students if row.kind == pb.SIGN_IN_KIND_SCREEN else students.where(MemberRow.member_id.in_(children))


async def _dancer(session: AsyncSession, row: SignInRow, member_id: str) -> MemberRow:
    if not (dancer := await session.scalar(_dancers(row).where(MemberRow.member_id == member_id))):
        raise NotFoundError("There is no such dancer.")
    return dancer


def _hand_over(row: SignInRow, dancer: MemberRow) -> None:
    row.dancer_id, row.switched_at = dancer.member_id, now()
    if row.kind == pb.SIGN_IN_KIND_OWN:
        row.kind = pb.SIGN_IN_KIND_LENT
