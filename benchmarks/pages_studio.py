"""A large synthetic studio. The services make one lesson and one take, and the rest are rows copied from them."""

import asyncio
import json
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import islice
from typing import Any

import numpy as np
from sqlalchemy import Table, insert, select

from benchmarks.load.studios import Routine, Studio
from eightcount.coaching.library import tip_library
from eightcount.motion.files.npz import npz_bytes
from eightcount_advice import tables as advice
from eightcount_api.catalog import calls
from eightcount_api.ids import new_id
from eightcount_api.v1.options_pb2 import Role
from eightcount_progress import tables as progress
from eightcount_progress.store import CRITERIA
from eightcount_service.blobs import Blobs
from eightcount_service.database import Database
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers
from eightcount_service.settings import Settings
from eightcount_service.tables import now
from eightcount_studio import tables as studio

CLASS_SIZE, LESSONS, TERM_DAYS = 25, 60, 180
# A review is some kilobytes, so only the takes whose reviews a page reads have one:
# the newest, the rated, one dancer's.
_REVIEWED_SHARE, _RATED_SHARE, _COMMENTED_SHARE = 0.35, 0.06, 0.1
_CALLS = {call.name: call for call in calls().values()}

Record = dict[str, Any]


@dataclass
class LargeStudio:
    settings: Settings
    peers: Peers
    chance: random.Random = field(default_factory=lambda: random.Random(0))

    async def ask(self, caller: Caller, method: str, /, **fields: Any) -> Any:
        return await self.peers.call(_CALLS[method], _CALLS[method].request(**fields), caller)

    async def token(self, member_id: str) -> str:
        link = await self.ask(Caller.service(self.id), "CreateSignInLink", member_id=member_id)
        return str((await self.ask(Caller.public(new_id()), "SignInWithLink", token=link.token)).token)

    async def fill(self, dancers: int, takes: int) -> None:
        names = {"name": "Large studio", "owner_name": "Owner", "owner_email": "owner@example.org"}
        made = await self.ask(Caller(Role.ROLE_OPERATOR), "CreateStudio", **names, demo=True)
        self.id: str = made.studio.studio_id
        self.owner = Caller(Role.ROLE_OWNER, self.id, made.owner_id)
        self.dancer_ids, self.guardian_ids, self.teacher_ids = (
            [new_id() for _ in range(n)] for n in (dancers, dancers, 3)
        )
        await self._add_people(takes)
        await self._add_lessons(routine := Routine.of(30, 120, 0))
        await self._add_classes()
        await self._add_takes(await self._real_take(routine), takes)
        await self._name_moves()

    async def _name_moves(self) -> None:
        """One from a take, so that consent is asked for too. It returns once the lessons have been gone through."""
        for first in (1, 9, 17):
            counts = {"first_count": first, "last_count": first + 3}
            await self.ask(
                self.owner, "MarkLessonExample", lesson_id=self.lesson_id, name=f"Move {first}", counts=counts
            )
        await self.ask(
            self.owner, "MarkTakeExample", take_id=self.take_id, name="Move", span={"start_s": 12, "end_s": 14}
        )
        for call, fields in (
            ("ListThumbnails", {"page_size": 200}),
            ("GetMoveTrends", {"dancer_id": self.dancer_ids[0]}),
        ):
            while (await self.ask(self.owner, call, **fields)).updating:
                await asyncio.sleep(1)

    async def _add_people(self, audit_entries: int) -> None:
        groups = {"Dancer": self.dancer_ids, "Guardian": self.guardian_ids, "Teacher": self.teacher_ids}
        roles = {"Dancer": Role.ROLE_STUDENT, "Guardian": Role.ROLE_GUARDIAN, "Teacher": Role.ROLE_TEACHER}
        members = (
            {
                "member_id": key,
                "name": f"{word} {number}",
                "role": roles[word],
                "minor": word == "Dancer",
                "created_at": now(),
            }
            for word, ids in groups.items()
            for number, key in enumerate(ids, 1)
        )
        families = list(zip(self.dancer_ids, self.guardian_ids, strict=True))
        consent = {"recording": True, "training": True, "keeping_video": False, "way": 1, "given_at": now()}
        seen = {"actor_id": self.teacher_ids[0], "actor_role": Role.ROLE_TEACHER, "action": "changed a member's name"}
        await self._insert(
            "studio",
            members=members,
            guardianships=({"child_id": child, "guardian_id": guardian} for child, guardian in families),
            consents=(consent | {"member_id": child, "giver_id": guardian} for child, guardian in families),
            audit=(
                seen | {"entry_id": new_id(), "member_id": self.chance.choice(self.dancer_ids), "made_at": now()}
                for _ in range(audit_entries)
            ),
        )

    async def _add_lessons(self, routine: Routine) -> None:
        blobs = Blobs(self.settings, self.settings.folder)
        self.lesson_id = await Studio(self.peers, self.owner).add_lesson(blobs, routine)
        self.lesson_ids = [*(new_id() for _ in range(LESSONS - 1)), self.lesson_id]
        lesson, version = await self._first("studio", "lessons"), await self._first("studio", "lesson_versions")
        await self._insert(
            "studio",
            lessons=(
                lesson | {"lesson_id": key, "title": f"Routine {n}"} for n, key in enumerate(self.lesson_ids[:-1], 1)
            ),
            lesson_versions=(version | {"lesson_id": key} for key in self.lesson_ids[:-1]),
        )
        material = await self.ask(Caller.service(self.id), "GetLessonMaterial", lesson_id=self.lesson_id)
        for stored in filter(None, (material.motion_key, material.sound_key)):
            for key in self.lesson_ids[:-1]:
                await blobs.put(stored.replace(self.lesson_id, key), await blobs.get(stored))

    def _lesson_of(self, dancer: int, days_ago: float) -> str:
        """Each class moves on to another every two weeks."""
        return self.lesson_ids[-1 - (int(days_ago // 14) + 3 * (dancer // CLASS_SIZE)) % LESSONS]

    async def _add_classes(self) -> None:
        self.class_ids = []
        for number, first in enumerate(range(0, len(self.dancer_ids), CLASS_SIZE), 1):
            dancer_ids = self.dancer_ids[first : first + CLASS_SIZE]
            made = await self.ask(self.owner, "CreateClass", name=f"Class {number}", dancer_ids=dancer_ids)
            self.class_ids.append(made.class_id)
            for days_ago in range(0, TERM_DAYS, 14):
                due_on, from_day = (str((now() - timedelta(days=days_ago + more)).date()) for more in (-3, 4))
                days = {"due_on": due_on, "from_day": from_day, "time_zone": "UTC"}
                await self.ask(
                    self.owner,
                    "AssignLesson",
                    class_id=made.class_id,
                    lesson_id=self._lesson_of(first, days_ago),
                    **days,
                )

    async def _real_take(self, routine: Routine) -> Record:
        start_s, teacher = time.time() - 100, routine.teacher
        danced = replace(
            teacher, times_s=start_s + teacher.times_s, joints_m=routine.student_m(np.random.default_rng(0))
        )
        timeline = {"marks": [{"clock_s": start_s, "speed": 1}], "end_s": start_s + routine.duration_s}
        ids, service = {"dancer_id": self.dancer_ids[0], "lesson_id": self.lesson_id}, Caller.service(self.id)
        self.take_id = (
            await self.ask(service, "ImportTake", **ids, timeline=timeline, motion=npz_bytes(danced))
        ).take_id
        async with asyncio.timeout(60):
            while not (await self.ask(service, "GetTake", take_id=self.take_id)).review:
                await asyncio.sleep(0.2)
        return await self._first("progress", "takes")

    async def _add_takes(self, real: Record, count: int) -> None:
        takes = [real | self._take(TERM_DAYS * number / count) for number in range(1, count)]
        review, tips = await self._first("progress", "reviews"), tip_library()
        rated = self.chance.sample(takes, round(_RATED_SHARE * count))
        own = [take for take in takes if take["dancer_id"] == real["dancer_id"]]
        read = {take["take_id"]: take for take in (*takes[: round(_REVIEWED_SHARE * count)], *rated, *own)}
        comment = {"count": 5, "text": "Reach all the way.", "read_by_dancer": True, "read_by_guardian": False}
        await self._insert(
            "progress",
            takes=iter(takes),
            reviews=(
                review | _owned(take) | {"review": self._review(review["review"], take)} for take in read.values()
            ),
            ratings=(
                _owned(take) | {"rating_id": new_id(), "teacher_id": key, "rated_at": now(), "scores": self._near(take)}
                for take in rated
                for key in self.chance.sample(self.teacher_ids, self.chance.choice((1, 2, 2)))
            ),
            comments=(
                _owned(take)
                | comment
                | {"comment_id": new_id(), "teacher_id": self.teacher_ids[0], "written_at": take["started_at"]}
                for take in self.chance.sample(takes, round(_COMMENTED_SHARE * count))
            ),
        )
        await self._insert(
            "advice",
            given=(
                _owned(take)
                | {"started_at": take["started_at"], "tip": tip.id, "criterion": str(tip.criterion), "text": tip.text}
                | {"scores": self._near(take), "partial": False, "change": self.chance.gauss(0, 1)}
                for take, tip in zip(takes, self.chance.choices(tips, k=len(takes)), strict=True)
            ),
        )

    def _take(self, days_ago: float) -> Record:
        dancer = self.chance.randrange(len(self.dancer_ids))
        skill = 6 + dancer % 7 / 2.5 - days_ago % 14 / 10
        scores = self._near(dict.fromkeys(CRITERIA, skill))
        ids = {
            "take_id": new_id(),
            "dancer_id": self.dancer_ids[dancer],
            "lesson_id": self._lesson_of(dancer, days_ago),
        }
        about = {"started_at": now() - timedelta(days=days_ago), "whole": self.chance.random() < 0.8}
        return ids | about | scores | {"overall": round(sum(scores.values()) / len(scores), 1)}

    def _near(self, scores: Record) -> dict[str, float]:
        return {name: round(min(max(self.chance.gauss(scores[name], 0.6), 1), 10), 1) for name in CRITERIA}

    def _review(self, text: str, take: Record) -> str:
        """Everyone is late in the second eight."""
        review = json.loads(text)
        for segment in review["segments"]:
            segment["scores"] = self._near(take | {"timing": take["timing"] - 2 * (9 <= segment["counts"][0] <= 16)})
        return json.dumps(review)

    def _open(self, service: str) -> Database:
        tables = {"studio": studio, "progress": progress, "advice": advice}[service]
        return Database(service, tables.metadata, self.settings)

    async def _first(self, service: str, name: str) -> Record:
        database = self._open(service)
        async with database.reading() as session:
            row = (await session.execute(select(_table(database, name)))).mappings().one()
        await database.engine.dispose()
        return dict(row)

    async def _insert(self, service: str, **tables: Iterator[Record]) -> None:
        database = self._open(service)
        for name, rows in tables.items():
            while batch := [row | {"studio_id": self.id} for row in islice(rows, 2000)]:
                async with database.locking(self.id) as session:
                    await session.execute(insert(_table(database, name)), batch)
        await database.engine.dispose()


def _table(database: Database, name: str) -> Table:
    return database.metadata.tables[f"{database.service}_{name}"]


def _owned(take: Record) -> Record:
    return {"take_id": take["take_id"], "dancer_id": take["dancer_id"]}
