"""Two studios full of marked data, everyone who might ask for it, and all that is stored."""

import asyncio
import json
import re
import sqlite3
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from functools import cache

from sqlalchemy import delete, insert

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount.fitting.studio import StudioFit, fit_studio
from eightcount.rig.camera_files import write_rig
from eightcount.scoring.learned.scorer import DEFAULT_SCORER
from eightcount_api.catalog import calls
from eightcount_api.ids import ID_PATTERN, new_id
from eightcount_api.v1.options_pb2 import Role
from eightcount_scoring.tables.fits import FitRow
from eightcount_service import runtime
from eightcount_service.identity import Caller
from eightcount_service.tables import now
from eightcount_studio.tables.people import AttemptRow
from tests.edge.studio import RIG
from tests.services.cast import new_lesson, new_rig, new_studio
from tests.services.stack import Stack, eventually
from tests.services.takes import import_take, obeying, reviewed

PASSWORD = "five six seven eight"
CALLS = {call.name: call for call in calls().values()}
_ID = re.compile(rf"\b{ID_PATTERN}\b")


@dataclass(eq=False)
class Actor:
    """With `sign_in`, it has a real token. The public and services have none."""

    name: str
    sign_in: object = None
    caller: Caller = None
    token: str = ""

    async def enter(self):
        signed_in = await self.sign_in()
        self.token, self.caller = signed_in.token, Caller.of(signed_in.identity, new_id())
        return self


class World:
    """`home` is the studio that is aimed at. Within it, `home.child` and their guardian are."""

    def __init__(self, stack, exits):
        self.stack, self.exits, self.url = stack, exits, stack.settings.public_url
        self.public = Actor("the public", caller=Caller.public(new_id()))
        self.operator = Actor("the operator", lambda: self.by_link(Caller.service("")))
        paths = (stack.settings.folder / "databases").glob("*.sqlite")
        self._databases = [exits.enter_context(closing(sqlite3.connect(path))) for path in paths]

    async def ask(self, who, method, /, **fields):
        call = CALLS[method]
        return await self.stack.peers.call(call, call.request(**fields), getattr(who, "caller", who))

    async def by_link(self, member):
        link = await self.ask(Caller.service(member.studio_id), "CreateSignInLink", member_id=member.member_id)
        return await self.ask(self.public, "SignInWithLink", token=link.token)

    async def by_code(self, approver, **approval):
        code = await self.ask(self.public, "CreateDeviceCode")
        await self.ask(approver, "ApproveDeviceCode", code=code.code, **approval)
        return await self.ask(self.public, "SignInWithDeviceCode", secret=code.secret)

    @property
    def strangers(self):
        """Each comes before those whose own rightful call could sign them out."""
        away = self.away
        return [
            self.public,
            self.operator,
            away.service,
            away.screen,
            away.child,
            away.guardian,
            away.teacher,
            away.owner,
        ]

    def stored(self):
        """Every row of every service, every blob's name and size, and every command that a rig has had."""
        rows = {
            (table, *row)
            for database in self._databases
            for table in _tables(database)
            for row in database.execute(f"SELECT * FROM {table}")
        }
        blobs = [path for path in (self.stack.settings.folder / "blobs").rglob("*") if path.is_file()]
        rows |= {("blob", str(path), path.stat().st_size) for path in blobs}
        commands = [(studio.rig.rig_id, *each) for studio in (self.home, self.away) for each in enumerate(studio.told)]
        return rows | {("command", rig_id, number, str(command)) for rig_id, number, command in commands}

    async def forget_guesses(self):
        """Or the limits on guessing would do the refusing."""
        await self.write("studio", delete(AttemptRow))

    async def write(self, service, statement):
        async with self.stack.runtimes[service].database.locking("test") as session:
            await session.execute(statement)


class Studio:
    async def fill(self, world):
        self.world, self.ask, stack = world, world.ask, world.stack
        cast = self.cast = await new_studio(stack, demo=True)
        self.id, self.name = cast.studio_id, (await self.ask(cast.owner, "GetStudio")).name
        self.tag = self.name.split()[-1]
        await self.ask(world.operator, "SetPlan", studio_id=self.id, plan={"seats": 99, "rigs": 99, "storage_mb": 999})
        await self.ask(cast.owner, "ChangeStudio", video_days=30)
        await self._add_people()
        self.rig, self.rig_link = await new_rig(stack, cast)
        self.told = await world.exits.enter_async_context(obeying(self.rig, self.rig_link))
        write_rig(RIG, path := stack.settings.folder / "cameras.json")
        self.cameras = json.dumps(json.loads(path.read_text()))
        self.calibration = await self.ask(self.teacher, "SetCameras", rig_id=self.rig.rig_id, cameras=self.cameras)
        self.tip = await self.ask(self.teacher, "AddTip", criterion="timing", text=f"Tip {self.tag}")
        self.lesson = await new_lesson(stack, cast, teacher_motion().between(0, 8))
        own = StudioFit(scorer_version=DEFAULT_SCORER.version, corrections={})
        fit = fit_studio([]).model_copy(update={"reason": self.tag, "fit": own}).model_dump_json()
        await world.write(
            "scoring", insert(FitRow).values(fit_id=new_id(), studio_id=self.id, result=fit, made_at=now())
        )
        danced = faults.late(teacher_motion(), 0.1).between(0, 8)
        self.take = await reviewed(stack, cast, await import_take(stack, cast, self.lesson, danced))
        await self.ask(self.child, "GetAdvice", take_id=self.take.take_id)
        await self.ask(self.teacher, "RateTake", take_id=self.take.take_id, scores={"timing": 5})
        self.export = await self.ask(self.guardian, "StartExport", member_id=cast.child.member_id)
        await eventually(self._has_export)
        return self

    def marks(self, stored):
        """Whatever would give this studio away."""
        return {self.tag}.union(*(ids for ids in map(_ids_in, stored) if self.id in ids))

    def family_marks(self, stored):
        """The ids and names of the guardian and their children, and the ids of what is theirs."""
        guardian_id = self.cast.guardian.member_id
        links = [row for row in stored if row[0] == "studio_guardianships" and guardian_id in row]
        members = set().union(*map(_ids_in, links)) - {self.id}
        keys = {row[1] for row in stored if members & _ids_in(row) and _ID.fullmatch(str(row[1]))}
        return members | keys | {f"Child {self.tag}", f"Guardian {self.tag}", f"guardian-{self.tag}"}

    async def _add_people(self):
        world, cast = self.world, self.cast

        async def add(role, **fields):
            member = await self.ask(cast.owner, "AddMember", name=f"Neighbour {self.tag}", role=role, **fields)
            return Caller(role, self.id, member.member_id)

        async def member(name, who):
            return await Actor(f"{name} of {self.name}", lambda: world.by_link(who)).enter()

        async def device(name, approver, **approval):
            return await Actor(f"{name} of {self.name}", lambda: world.by_code(approver, **approval)).enter()

        self.owner, self.teacher, self.guardian, self.child, classmate = [
            await member(name, getattr(cast, name)) for name in ("owner", "teacher", "guardian", "child", "classmate")
        ]
        parent = await member("another guardian", await add(Role.ROLE_GUARDIAN, email="neighbour@example.org"))
        pupil = await add(Role.ROLE_STUDENT, guardian_ids=[parent.caller.member_id])
        for guardian, child in ((self.guardian, cast.child), (await parent.enter(), pupil)):
            consent = {"recording": True, "training": True, "keeping_video": True}
            await self.ask(guardian, "SetConsent", member_id=child.member_id, consent=consent)
        await self.ask(self.guardian, "ResetPin", member_id=cast.child.member_id)
        await self.ask(self.guardian, "ChangePassword", password=PASSWORD)
        self.screen = await device("a shared screen", self.teacher, shared=True, device_name=self.tag)
        self.service = Actor(f"a service of {self.name}", caller=cast.service)
        lent = await device("another child's headset", parent, child_id=pupil.member_id)
        self.neighbours = [self.screen, lent, parent, classmate]
        self.rightful = [
            self.child,
            self.guardian,
            self.teacher,
            self.owner,
            self.service,
            world.operator,
            world.public,
        ]

    async def _has_export(self):
        return (await self.ask(self.guardian, "GetExport", export_id=self.export.export_id)).ready


@asynccontextmanager
async def new_world(folder, monkeypatch):
    async with AsyncExitStack() as exits:
        # Some calls need a mail server to be named. This one hangs up.
        mail = await exits.enter_async_context(await asyncio.start_server(lambda _, it: it.close(), "127.0.0.1"))
        settings = {"smtp_url": f"smtp://127.0.0.1:{mail.sockets[0].getsockname()[1]}", "requests_per_minute": 10**6}
        stack = await exits.enter_async_context(Stack(folder, **settings))
        await stack.start()
        world = World(stack, exits)
        await world.operator.enter()
        world.home, world.away = await asyncio.gather(Studio().fill(world), Studio().fill(world))
        await _stop_background_work(monkeypatch)
        yield world


async def _stop_background_work(monkeypatch):
    """From here on, nothing changes but by a call."""
    monkeypatch.setattr(runtime, "patiently", lambda work: asyncio.Event().wait())
    await asyncio.sleep(1)


def shown(marks, text):
    return sorted(mark for mark in marks if mark in text)


def changes(marks, before, after):
    return [repr(row)[:300] for row in before ^ after if shown(marks, repr(row))]


@cache
def _tables(database):
    return [name for [name] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


@cache
def _ids_in(row):
    return frozenset(_ID.findall(repr(row)))
