"""How long an owner's pages wait for their data, over REST, in a large studio of placeholders."""

import argparse
import asyncio
import base64
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from sqlalchemy import insert

from eightcount_api.ids import new_id
from eightcount_service.tables import now
from eightcount_studio.tables.people import AuditRow
from tests.services.cast import OPERATOR, new_studio, sign_in
from tests.services.screen import rest_client
from tests.services.stack import Stack
from tests.services.studio.people import Desk

ROWS_AT_ONCE = 2500


def roster(dancers):
    lines = ["First name,Last name,Date of birth,Mother,Mother's email,Father,Father's email,Class"]
    for at in dancers:
        family, born = f"Fämily{at * 4 // 5}", f"{now().year - 6 - at % 11}-03-{1 + at % 28:02}"
        parents = (f"{who} {family},{who}{at * 4 // 5}@example.org" for who in ("Mother", "Father"))
        lines.append(f"Dancer{at},{family},{born},{','.join(parents)},Class {at // 25}")
    return {"content": base64.b64encode("\n".join(lines).encode()).decode()}


async def timed(name, ask, repeats=1):
    walls_ms, cpu_s = [], time.process_time()
    for _ in range(repeats):
        start_s = time.perf_counter()
        reply = (await ask()).raise_for_status()
        walls_ms.append(1000 * (time.perf_counter() - start_s))
    cpu_ms = 1000 * (time.process_time() - cpu_s) / repeats
    print(f"{name:34} median {statistics.median(walls_ms):6.0f} ms, worst {max(walls_ms):6.0f}, CPU {cpu_ms:6.0f}")
    return reply.json()


async def fill_audit_log(desk, cast, member_ids, entries):
    seen = {"studio_id": cast.studio_id, "actor_id": cast.teacher.member_id, "actor_role": 2, "action": "A take"}
    rows = [
        seen
        | {"entry_id": new_id(), "kind": 2, "member_id": member_ids[at % len(member_ids)]}
        | {"made_at": now() - timedelta(minutes=at)}
        for at in range(entries)
    ]
    async with desk.runtime.database.locking(cast.studio_id) as session:
        await session.execute(insert(AuditRow.__table__), rows)


async def measure(stack, dancers, entries):
    await stack.start("studio", "progress", "gateway")
    desk, cast = Desk(stack), await new_studio(stack)
    await desk(OPERATOR, "SetPlan", studio_id=cast.studio_id, plan={"seats": 100_000, "storage_mb": 1000})
    async with rest_client(stack.settings.public_url, (await sign_in(stack, cast.owner)).token) as http:
        http.timeout = 120

        async def post(name, path, body):
            await timed(name, lambda: http.post(f"/api/roster/{path}", json=body))

        async def get(name, path, **params):
            return await timed(name, lambda: http.get(path, params=params), repeats=9)

        for start in range(0, dancers, ROWS_AT_ONCE):
            file = roster(range(start, min(start + ROWS_AT_ONCE, dancers)))
            for step in ("preview", "import"):
                await post(f"{step} a roster", step, file)
        await post("every consent request, with codes", "consent-requests", {})
        await post("every card", "cards", {})
        page = await get("members", "/api/roster")
        print(f"{page['found']:,} members, {entries:,} audit entries")
        member_ids = [each["member"]["member_id"] for each in page["members"]]
        await get("search", "/api/roster", text="family1 dancer")
        await get("consent", "/api/roster", standing="asked")
        await get("one member", "/api/roster", member_id=member_ids[0])
        await get("usage", "/api/studio/usage")
        await fill_audit_log(desk, cast, member_ids, entries)
        await get("audit log", "/api/studio/audit")
        await get("audit log, about a dancer", "/api/studio/audit", member_id=member_ids[0])
        await get("audit log, by the busiest teacher", "/api/studio/audit", member_id=cast.teacher.member_id)
        await get("audit log, about nobody seen", "/api/studio/audit", member_id=cast.classmate.member_id)
        await get("audit log, a kind with no entry", "/api/studio/audit", kind="download")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dancers", type=int, default=500)
    parser.add_argument("--entries", type=int, default=200_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        async with Stack(Path(folder) / "stack") as stack:
            await measure(stack, arguments.dancers, arguments.entries)


if __name__ == "__main__":
    asyncio.run(main())
