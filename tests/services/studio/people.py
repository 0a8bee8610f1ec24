"""Short ways to make the calls about people."""

from datetime import timedelta

from sqlalchemy import select

from eightcount_api.catalog import calls
from eightcount_api.ids import new_id
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from tests.services.cast import new_studio, sign_in

PASSWORD = "five six seven eight"
_CALLS = {call.name: call for call in calls().values()}


class Desk:
    """`await desk(caller, "AddMember", name=...)`. With no caller, a stranger calls from an address of their own."""

    def __init__(self, stack):
        self.stack = stack

    @classmethod
    async def open(cls, stack, **settings):
        await stack.start("studio", **settings)
        return cls(stack), await new_studio(stack)

    async def __call__(self, caller, method, /, **fields):
        call = _CALLS[method]
        return await self.stack.peers.call(call, call.request(**fields), caller or Caller.public(new_id()))

    @property
    def runtime(self):
        return self.stack.runtimes["studio"]

    async def add(self, caller, role=Role.ROLE_STUDENT, **fields):
        return await self(caller, "AddMember", **{"name": "New member", "role": role, **fields})

    async def get(self, member):
        return await self(Caller.service(member.studio_id), "GetMember", member_id=member.member_id)

    async def holder(self, token):
        """As the gateway would see them now."""
        return Caller.of(await self(None, "Authenticate", token=token))

    async def token(self, member):
        return (await sign_in(self.stack, member)).token

    async def join(self, inviter, member, password=PASSWORD):
        link = await self(inviter, "InviteMember", member_id=member.member_id)
        return (await self(None, "ChoosePassword", token=link.token, password=password)).token

    async def device(self, approver, **approval):
        code = await self(None, "CreateDeviceCode")
        await self(approver, "ApproveDeviceCode", code=code.code, **approval)
        return (await self(None, "SignInWithDeviceCode", secret=code.secret)).token

    async def every(self, caller, method, items, **fields):
        """All pages, two items at a time."""
        found, token = [], ""
        while True:
            page = await self(caller, method, page_size=2, page_token=token, **fields)
            assert len(getattr(page, items)) <= 2
            found += getattr(page, items)
            if not (token := page.next_page_token):
                return found

    async def rows(self, table):
        async with self.runtime.database.reading() as session:
            return (await session.scalars(select(table))).all()

    async def age(self, column, **span):
        """As if this much time had passed for that column."""
        async with self.runtime.database.locking("time") as session:
            for row in await session.scalars(select(column.class_).where(column.is_not(None))):
                setattr(row, column.key, getattr(row, column.key) - timedelta(**span))


def token_in(url):
    return url.partition("=")[2]
