"""A synthetic studio's whole data folder and its backup, with what the services said about it at the time."""

import asyncio
import json
import re
import shutil
import sqlite3
from contextlib import AsyncExitStack, closing, suppress

from google.protobuf.json_format import MessageToDict

from eightcount_api.errors import RefusalError
from eightcount_cli.backups.making import make_backup
from eightcount_gateway.routes import routes
from tests.services.isolation.requests import fields_for
from tests.services.isolation.world import CALLS, Studio, World
from tests.services.stack import Stack
from tests.stored.files import SECRET

# Their answers depend on neither the date nor the scorer. Other reads only have to work, or to have expired.
TIMELESS = {"GetMember", "GetLesson", "GetTake", "GetNotes", "GetCalibration", "GetRatingScheme", "ListClasses"}
# Calls that leave a row or a blob, and take nothing away.
_ADDING = re.compile(r"Add|Assign|Label|Match|Rate|Save(Mark|Rehearsal)|ScoreAs|SetRating|UseAvatar")


def stack_in(folder, backups):
    return Stack(folder, hash_secret=SECRET, backup_url=backups.as_uri())


async def write_system(target, scratch):
    """`system.tar.xz` holds data/, backups/ and answers.json."""
    kept = scratch / "kept"
    async with AsyncExitStack() as exits:
        stack = await exits.enter_async_context(stack_in(scratch / "running", kept / "backups"))
        await stack.start()
        world = World(stack, exits)
        await world.operator.enter()
        studio = world.home = world.away = await Studio().fill(world)
        for name in filter(_ADDING.match, CALLS):
            await _answer(studio, CALLS[name], await _request(studio, CALLS[name]))
        reads = {route.call.name: route.call for route in routes() if route.method == "GET"}.values()
        requests = [(call, await _request(studio, call)) for call in reads]
        await _settled(world)
        answers = [answer for each in requests if (answer := await _answer(studio, *each))]
        await _settled(world)
        await make_backup(stack.settings, 30)
        shutil.copytree(
            stack.settings.folder / "blobs", kept / "data" / "blobs", ignore=shutil.ignore_patterns("exports")
        )
        (databases := kept / "data" / "databases").mkdir()
        for path in (stack.settings.folder / "databases").glob("*.sqlite"):
            with closing(sqlite3.connect(path)) as database:
                database.execute("VACUUM INTO ?", [str(databases / path.name)])
    (kept / "answers.json").write_text(json.dumps(answers))
    shutil.make_archive(target / "system", "xztar", kept)
    return len(answers), len(requests)


async def _request(studio, call):
    with suppress(RefusalError):  # such as one that needs a mail server
        return call.request(**await fields_for(call, studio))


async def _answer(studio, call, request):
    for who in (studio.child, studio.teacher, studio.owner) if request is not None else ():
        with suppress(RefusalError):
            reply = await studio.world.stack.peers.call(call, request, who.caller)
            caller = {"role": who.caller.role, "studio_id": who.caller.studio_id, "member_id": who.caller.member_id}
            said = MessageToDict(reply) if call.name in TIMELESS else None
            return {"call": call.name, "by": caller, "request": MessageToDict(request), "reply": said}
    return None


async def _settled(world):
    """Until the queues have emptied, or for 10 s, since some rows never stop changing."""
    for _ in range(5):
        before = world.stored()
        await asyncio.sleep(2)
        if world.stored() == before:
            return


def rows_in(folder):
    """By table, as dicts."""
    tables = {}
    for path in (folder / "databases").glob("*.sqlite"):
        with closing(sqlite3.connect(path)) as database:
            database.row_factory = sqlite3.Row
            for [name] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                tables[name] = [dict(row) for row in database.execute(f"SELECT * FROM {name}")]
    return tables
