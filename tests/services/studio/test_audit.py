"""What the gateway tells the audit log, with no help from the services that answer."""

from contextlib import AsyncExitStack
from datetime import datetime, timedelta

from eightcount_api.v1.studios_pb2 import AUDIT_KIND_VIEW
from eightcount_service.tables import now
from eightcount_studio.privacy.retention import expire
from eightcount_studio.tables.people import AuditRow, StudioRow
from tests.services.cast import new_lesson, new_studio
from tests.services.gateway.world import World, exchange
from tests.services.stack import eventually
from tests.services.studio.people import Desk
from tests.services.takes import import_take


async def test_views_downloads_and_changes_are_logged_once_and_go_with_erasure_and_retention(stack):
    await stack.start()
    desk, cast = Desk(stack), await new_studio(stack, demo=True)
    lesson = await new_lesson(stack, cast)
    take_id = (await import_take(stack, cast, lesson)).take_id
    take, child_id = f"/api/takes/{take_id}", cast.child.member_id

    async with AsyncExitStack() as exits:
        world = World(stack, cast, exits)
        owner, teacher, guardian, child, classmate = [
            await world.client(who) for who in ("owner", "teacher", "guardian", "child", "classmate")
        ]
        socket, start = await world.socket("guardian"), now()

        async def logged(**params):
            page = (await owner.get("/api/studio/audit", params=params)).json()
            names = {key: name.split()[0] for key, name in page["names"].items()}
            fresh = [each for each in page["entries"][::-1] if datetime.fromisoformat(each["made_at"]) > start]
            return [(names.get(e["actor_id"]), e["kind"], names.get(e["member_id"]), e["times"]) for e in fresh]

        for _ in range(3):
            assert (await teacher.get(take)).is_success
            assert (await child.get(take)).is_success
            assert (await teacher.get(f"/api/lessons/{lesson.lesson_id}/motion")).is_success
        assert (await classmate.get(take)).status_code == 404
        assert (await guardian.get(f"{take}/motion")).is_success
        for score in (4, 5):
            assert (await teacher.put(f"{take}/rating", json={"scores": {"timing": score}})).is_success
        assert (await teacher.post("/api/tips", json={"criterion": "timing", "text": "Count aloud"})).is_success
        await exchange(socket, {"type": "follow", "id": 1, "take_id": take_id})
        await eventually(lambda: logged(kind="view", member_id=cast.guardian.member_id))
        assert (await child.delete(take)).is_success
        assert await logged() == [
            ("Teacher", "view", "Child", 1),
            ("Guardian", "download", "Child", 1),
            ("Teacher", "change", "Child", 2),
            ("Teacher", "change", None, 1),
            ("Guardian", "view", "Child", 1),
            ("Child", "change", "Child", 1),
        ]
        assert not await logged(before=(start - timedelta(seconds=1)).isoformat())

        await desk(cast.guardian, "EraseMember", member_id=child_id)
        assert child_id not in (await owner.get("/api/studio/audit")).text

    await desk.age(AuditRow.made_at, days=731)
    await expire(desk.runtime, next(row for row in await desk.rows(StudioRow) if row.studio_id == cast.studio_id))
    assert not (await desk(cast.owner, "ListAuditEntries")).entries


async def test_a_view_that_several_gateways_report_is_one_entry_for_a_quarter_of_an_hour(either_stack):
    desk, cast = await Desk.open(either_stack)
    view = {"actor_id": cast.teacher.member_id, "kind": AUDIT_KIND_VIEW, "action": "A take"}
    for minutes, entries in ((0, 1), (14, 1), (2, 2)):
        await desk.age(AuditRow.made_at, minutes=minutes)
        await desk(cast.service, "RecordAuditEntry", member_id=cast.child.member_id, **view)
        assert len((await desk(cast.owner, "ListAuditEntries", kind=AUDIT_KIND_VIEW)).entries) == entries
