"""What must hold afterwards, read from Postgres, the blobs, NATS, the rigs' disks, the logs and the API."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass

import asyncpg
import numpy as np

from drills.dancers import Danced
from drills.drill import KILLED_RIG, Drill
from drills.rig import TRUE_LATENESS_MS
from eightcount.arrays import FloatArray
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.motion.motion import TAKE_FPS
from eightcount_api import subjects
from eightcount_api.catalog import GRPC_SERVICES, SERVICES
from eightcount_api.link import Link
from eightcount_api.subjects import Event
from eightcount_api.v1.progress_pb2 import TAKE_STATE_FAILED, TAKE_STATE_REVIEWED, TakeRequest
from eightcount_api.v1.progress_pb2_grpc import TakeWorkServiceStub
from eightcount_edge.hosted.state import SPOOL_FOLDER
from eightcount_edge.hosted.takes import CHUNK_S
from eightcount_progress.chunks import NO_MUSIC
from eightcount_service import streams

MAX_TIMING_ERROR_MS = 20
_FAULTS_SHOWN = 5
_TROUBLE = re.compile(r'^.*(?:"level": "(?:ERROR|CRITICAL)"|Traceback|panic:).*$', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Check:
    claim: str
    faults: list[str]
    measured: str = ""


@dataclass(frozen=True, slots=True)
class Inspection:
    drill: Drill
    database: asyncpg.Connection
    link: Link

    async def storage(self) -> list[Check]:
        """These come true as the system catches up."""
        rows = {row["take_id"]: row for row in await self.database.fetch("SELECT * FROM progress_takes")}
        ids = [*(take.take_id for take in self.drill.takes), self.drill.homework_id]
        done = {key for key, row in rows.items() if row["state"] == TAKE_STATE_REVIEWED and not row["partial"]}
        # A start whose answer was lost is sent again, and leaves a take in which nobody danced.
        empty = {key for key, row in rows.items() if (row["state"], row["failure"]) == (TAKE_STATE_FAILED, NO_MUSIC)}
        counts = {key: await self._counts(key) for key in ids}
        return [
            Check(
                "Every take is reviewed, and none is partial",
                [key for key in ids if key not in done],
                f"{len(ids) - 1} on rigs, 1 by phone",
            ),
            Check("No other take was stored", [*rows.keys() - {*ids, *empty}], f"{len(empty)} repeated starts"),
            Check(
                "Each was recorded, reviewed and advised once",
                [f"{key}: {each}" for key, each in counts.items() if set(each.values()) != {1}],
            ),
            Check("Nothing is parked, spooled or in an outbox", await self._leftovers()),
        ]

    async def frames(self) -> Check:
        faults, frames, lost_s = [], 0, 0.0
        deaths = [outage for outage in self.drill.outages if outage.name == KILLED_RIG]
        for take in self.drill.takes:
            times_s = await self._frame_times_s(take)
            frames += len(times_s)
            if (np.diff(times_s) < 0.5 / TAKE_FPS).any():
                faults.append(f"{take.take_id} holds a frame twice")
            times_s = np.r_[take.start_s, times_s[(times_s > take.start_s) & (times_s < take.end_s)], take.end_s]
            for gap in np.flatnonzero(np.diff(times_s) > 1.5 / TAKE_FPS):
                start_s, end_s = times_s[gap : gap + 2]
                # The chunk that the agent was filling dies with it.
                died = any(death.start_s - CHUNK_S - 0.5 < start_s and end_s < death.end_s for death in deaths)
                if take.rig == KILLED_RIG and died:
                    lost_s = max(lost_s, end_s - start_s)
                else:
                    faults.append(f"{take.take_id} lacks {end_s - start_s:.2f} s from {start_s - take.start_s:.1f} s")
        cost = f"; the edge's death cost {lost_s:.1f} s" if deaths else ""
        return Check("Each holds its frames once", faults, f"{frames:,}{cost}")

    async def timing(self) -> Check:
        errors_ms = {}
        for dancer in self.drill.dancers:
            for take in dancer.takes:
                review = (await dancer.screen.call("GET", f"/api/takes/{take.take_id}"))["review"] or {}
                lateness_ms = review.get("lateness_ms")
                errors_ms[take.take_id] = np.inf if lateness_ms is None else abs(lateness_ms - TRUE_LATENESS_MS)
        faults = [f"{key}: {error:.0f} ms" for key, error in errors_ms.items() if error > MAX_TIMING_ERROR_MS]
        worst = f"{max(errors_ms.values()):.0f} ms at worst"
        return Check(f"Each one's lateness is within {MAX_TIMING_ERROR_MS} ms of the truth", faults, worst)

    def restarts(self) -> Check:
        log = self.drill.site.log.read_text()
        deaths = Counter(re.findall(r"^(\w+) stopped with status", log, re.MULTILINE))
        faults = [f"{name} died {deaths[name]} times" for name in ("nats", *SERVICES) if deaths[name] != 1]
        return Check("NATS and each service died only when killed", faults)

    def logs(self) -> Check:
        logs = self.drill.site.logs()
        return Check("Nothing logged an error", [line for log in logs for line in _TROUBLE.findall(log.read_text())])

    async def _counts(self, take_id: str) -> dict[str, int]:
        """A second review would replace the first's row, but its event would show it."""
        queries = {
            "revisions": "SELECT revision FROM progress_takes",
            "reviews": "SELECT count(*) FROM progress_reviews",
            "tips": "SELECT count(*) FROM advice_given",
        }
        counts = {
            name: await self.database.fetchval(f"{it} WHERE take_id = $1", take_id) for name, it in queries.items()
        }
        for kind in (Event.TAKE_RECORDED, Event.TAKE_REVIEWED):
            subject = subjects.event(self.drill.cast.studio_id, kind, take_id)
            info = await self.link.client.jetstream().stream_info(streams.EVENTS, subject)
            counts[kind.value] = (info.state.subjects or {}).get(subject, 0)
        return counts

    async def _leftovers(self) -> list[str]:
        site, jetstream = self.drill.site, self.link.client.jetstream()
        tables = [f"{name}_{kind}" for name in GRPC_SERVICES for kind in ("outbox", "failures")]
        left = {table: await self.database.fetchval(f"SELECT count(*) FROM {table}") for table in tables}
        # The empty take of a repeated start keeps its chunks for a day, in case its screen still sends a timeline.
        chunks = "SELECT count(*) FROM progress_chunks JOIN progress_takes USING (take_id) WHERE failure = $1"
        left["progress_chunks"] = await self.database.fetchval("SELECT count(*) FROM progress_chunks")
        left["progress_chunks"] -= await self.database.fetchval(chunks, NO_MUSIC)
        rigs = {dancer.rig for dancer in self.drill.dancers}
        left |= {f"{rig}'s spool": len(list((site.folder / rig / SPOOL_FOLDER).iterdir())) for rig in rigs}
        left["the spool stream"] = (await jetstream.stream_info(streams.SPOOL)).state.messages
        for stream in (streams.EVENTS, streams.SPOOL):
            for consumer in await jetstream.consumers_info(stream):
                left[consumer.name] = (consumer.num_pending or 0) + (consumer.num_ack_pending or 0)
        return [f"{place}: {count}" for place, count in left.items() if count]

    async def _frame_times_s(self, take: Danced) -> FloatArray:
        site = self.drill.site
        work = await site.stub(TakeWorkServiceStub, self.drill.cast.service).GetTakeWork(
            TakeRequest(take_id=take.take_id)
        )
        return motion_from_npz_bytes(await site.blobs.get(work.motion_key)).times_s if work.motion_key else np.zeros(0)


async def inspect(inspection: Inspection, within_s: float) -> list[Check]:
    clock = asyncio.get_running_loop().time
    deadline_s = clock() + within_s
    while any(check.faults for check in await inspection.storage()) and clock() < deadline_s:
        await asyncio.sleep(2)
    return [*await inspection.storage(), await inspection.frames(), await inspection.timing(), inspection.logs()]


def show(checks: list[Check]) -> bool:
    """True if all have passed."""
    for check in checks:
        print(f"{'FAIL' if check.faults else 'ok':<6}{check.claim:<52}{check.measured}".rstrip())
        for fault in check.faults[:_FAULTS_SHOWN]:
            print(f"{'':<8}{fault:.300}")
    return not any(check.faults for check in checks)
