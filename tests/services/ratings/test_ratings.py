import io
import json
import zipfile
from collections import Counter

import pytest
from sqlalchemy import func, select, update

from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.evaluation.evaluate import evaluate, observe_table
from eightcount.evaluation.table import read_table
from eightcount.sheets.rows import read_rows
from eightcount_api.errors import InvalidError, NotNowError
from eightcount_api.ids import new_id
from eightcount_progress.ratings import reports
from eightcount_progress.tables.ratings import SchemeRow, VideoRatingRow
from eightcount_progress.tables.takes import RatingRow
from eightcount_service.blobs import export_folder
from tests.services.cast import new_lesson
from tests.services.ratings.school import CALLS, School
from tests.services.takes import import_take, reviewed

FIVE_POINTS = [{"value": value} for value in range(5, 0, -1)]


async def test_marks_outlive_a_new_scheme_travel_through_the_spreadsheet_and_are_exported_and_erased(either_stack):
    school = await School.open(either_stack)
    cast, dancer = school.cast, await school.dancer("=1+1")
    take = await school.take(dancer, by_segment=[8, 8])
    await school.ask("RateTake", take_id=take, scores={"timing": 7.5, "accuracy": 3})
    async with school.database.writing(cast.studio_id) as session:
        await session.execute(update(RatingRow).values(marks=None))  # as the last release stored it

    criteria = [{"name": "Musicality", "counts_as": "timing"}, {"name": "=1+1 <b>É"}, {"name": " DYNAMICS"}]
    scheme = await school.ask("SetRatingScheme", criteria=criteria, options=FIVE_POINTS)
    assert [each.key for each in scheme.criteria] == ["timing", "=1+1 <b>é", "dynamics"]
    assert await school.ask("GetRatingScheme", cast.owner) == scheme
    for criterion, value in (("dynamics", 1), ("dynamics", 4), ("=1+1 <b>é", 2), ("accuracy", None)):
        await school.mark(take, criterion, value, scale=(1, 5))
    await school.mark(take, "timing", 5, part=(1, 8), scale=(1, 5))
    await school.mark(take, "timing", 2.5, cast.owner)
    await school.mark("Clip É", "timing", 3, part=(9.9, 12.7), scale=(1, 5))
    given = {
        ("timing", 0, 0): (7.5, 1, 10),
        ("dynamics", 0, 0): (4, 1, 5),
        ("=1+1 <b>é", 0, 0): (2, 1, 5),
        ("timing", 1, 8): (5, 1, 5),
    }
    assert await school.marks(take) == given
    assert await school.marks("clip é", cast.owner) == {}
    assert dict((await school.for_fit())[0].scores) == {"timing": 5, "dynamics": 7.75}

    sheet = (await school.ask("DownloadRatings")).content
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(sheet)).read("xl/worksheets/sheet1.xml")
    rows = read_rows("", sheet, ["Dancer", "Musicality", "=1+1 <b>É"])
    assert Counter(row["dancer"].text for row in rows) == {"=1+1": 4, "": 1}
    for criterion, *part in given:
        await school.mark(take, criterion, None, part=tuple(part))
    assert len((await school.ask("GetRatingQueue")).takes) == 1
    await school.mark("clip é", "timing", 1, part=(9.9, 12.7))
    imported = await school.ask("ImportRatingFile", content=sheet)
    assert (imported.marks, imported.replaced) == (5, 1)
    assert "other teachers': 1" in imported.notes[0]
    assert await school.marks(take) == given
    assert await school.marks("CLIP É") == {("timing", 9.9, 12.7): (3, 1, 5)}

    async def upkeep(method, **fields):
        call = CALLS[method]
        await either_stack.peers.call(call, call.request(**fields), cast.service, "progress")

    async def stored():
        async with school.database.reading() as session:
            counts = (select(func.count()).select_from(table) for table in (RatingRow, VideoRatingRow, SchemeRow))
            return [await session.scalar(count) for count in counts]

    await upkeep("Export", member_id=dancer.member_id, export_id=(export_id := new_id()))
    exported = await either_stack.blobs.get(f"{export_folder(cast.studio_id, export_id)}/progress_ratings.jsonl")
    assert sorted(sum(len(it["values"]) for it in json.loads(line)["marks"]) for line in exported.splitlines()) == [
        1,
        4,
    ]
    await upkeep("Erase", member_id=cast.teacher.member_id)
    after = read_rows("", (await school.ask("DownloadRatings", cast.owner)).content, ["Teacher ID"])
    assert Counter(row["teacherid"].text for row in after) == {"": 4, cast.owner.member_id: 1}
    assert len((await school.ask("GetRaterAgreement", cast.owner)).teachers) == 1
    await upkeep("Erase", member_id=dancer.member_id)
    assert await stored() == [0, 1, 1]
    await school.ask("DeleteVideoRatings", cast.owner)
    assert await stored() == [0, 0, 1]
    await upkeep("Erase")
    assert await stored() == [0, 0, 0]


async def test_the_queue_is_blind_and_gives_dancers_turns_beginning_with_those_a_fit_can_use(stack):
    school = await School.open(stack)
    keen, shy, private = await school.dancer(), await school.dancer(), await school.dancer(training=False)
    shys = await school.take(shy, video_kept=True)
    keens, privates = [await school.take(keen, 6.54321) for _ in range(8)][::-1], await school.take(private)
    elsewhere = await school.take(keen, lesson_id=(other_lesson := new_id()))
    await school.take(shy, None)
    await school.mark(keens[0], "timing", 5)
    await school.mark(keens[1], "timing", 9.8765, school.cast.owner)

    queue = await school.ask("GetRatingQueue", lesson_id=school.lesson_id)
    order = [take.take_id for take in queue.takes]
    assert order[:5] == [shys, *keens[1:5]]
    assert (set(order[5:7]), order[7:]) == ({keens[5], privates}, keens[6:])
    assert [(mark.clock_s, mark.speed) for take in queue.takes for mark in take.video_marks] == [(1.5, 1)]
    assert not [secret for secret in ("6.54", "9.87") if secret in str(queue)]
    assert [it.take_id for it in (await school.ask("GetRatingQueue", lesson_id=other_lesson)).takes] == [elsewhere]

    for wrong in ({"value": 11}, {"scale": (5, 5)}, {"part": (8, 1)}, {"part": (1.5, 8)}):
        with pytest.raises(InvalidError):
            await school.mark(shys, "timing", **{"value": 5} | wrong)


async def test_a_segments_mark_is_fitted_and_compared_against_that_segment_alone(stack):
    school = await School.open(stack, "scoring")
    dancer = await school.dancer()
    for score in range(1, 11):
        take = await school.take(dancer, 5, by_segment=[10, 10, score, None, 1])
        await school.mark(take, "timing", score, part=(9, 16))
    unscored = await school.take(dancer, 5, by_segment=[10, 10, None, None])
    await school.mark(unscored, "timing", 1, part=(9, 16))

    rated = await school.for_fit()
    assert [each.scores["timing"] for each in rated] == list(range(10, 0, -1))
    assert json.loads(rated[-1].summary)["shortfalls"]["timing"] == [None, None, 9, None, None]
    [timing] = (await school.ask("GetRaterAgreement")).teachers[0].criteria
    assert (timing.model.rated, timing.model.figures.qwk, timing.model.figures.mae) == (10, 1, 0)
    readiness = await school.ask("GetFitReadiness")
    assert (readiness.usable, readiness.not_scored) == (10, 1)


async def test_agreement_and_what_a_fit_needs_are_counted_from_every_kind_of_rating(stack, monkeypatch):
    school = await School.open(stack, "scoring")
    owner, dancers = school.cast.owner, [await school.dancer() for _ in range(3)]
    for number in range(10):
        assert "figures" not in str(await school.ask("GetRaterAgreement"))
        take = await school.take(dancers[number % 3], score := 3 + number % 8)
        await school.mark(take, "timing", score - 2)
        await school.ask("RateTake", owner, take_id=take, scores={"timing": score})
        for who in (school.cast.teacher, owner):
            await school.mark(f"clip {number}", "presence", score if who is owner else 11 - score, who)
    mine, owners = (await school.ask("GetRaterAgreement")).teachers
    presence, timing = mine.criteria
    assert mine.name.startswith("Teacher")
    assert (timing.others.lean, timing.model.lean, timing.model.figures.spearman) == (-2, -2, 1)
    assert (owners.criteria[1].model.figures.qwk, owners.criteria[1].others.lean) == (1, 2)
    assert (presence.others.figures.pearson, presence.HasField("model")) == (-1, False)

    await school.mark(await school.take(await school.dancer(training=False)), "timing", 5)
    await school.mark(await school.take(dancers[0]), "presence", 5)
    await school.mark(await school.take(dancers[0]), "stability", 5)
    await school.mark(await school.take(dancers[0], scorer_version="old+fit-1"), "timing", 5)
    monkeypatch.setattr(reports, "MOST_RATINGS", 5)  # too few to answer from
    readiness = await school.ask("GetFitReadiness")
    assert {field.name: value for field, value in readiness.ListFields()} == {
        "usable": 10,
        "dancers": 3,
        "takes_needed": 10,
        "dancers_needed": 1,
        "videos": 10,
        **dict.fromkeys(("without_consent", "own_criteria_only", "not_scored", "outdated"), 1),
    }


async def test_evaluate_reads_the_download_and_a_fit_counts_what_readiness_does(stack, tmp_path):
    """The dancing is synthetic, and the teacher is simulated."""
    school = await School.open(stack, "video", "scoring")
    cast, teacher = school.cast, teacher_motion().between(0, count_grid().time_s(13))
    lesson, scores = await new_lesson(stack, cast, teacher), {}
    with pytest.raises(NotNowError, match="Rate some"):
        await school.ask("DownloadEvaluationSet")
    for late_s in (0.02, 0.08, 0.15, 0.1):
        dancer = await school.dancer(training=late_s != 0.1)
        take = await import_take(stack, cast, lesson, faults.late(teacher, late_s), dancer=dancer)
        scores[take.take_id] = (await reviewed(stack, cast, take)).scores["timing"]
        await school.mark(take.take_id, "timing", scores[take.take_id])
        await school.mark(take.take_id, "=presence", 5)
    take = await reviewed(stack, cast, await import_take(stack, cast, lesson, teacher, dancer=await school.dancer()))
    await school.mark(take.take_id, "accuracy", 9, part=(9, 12))

    readiness, fitting = await school.ask("GetFitReadiness"), await school.ask("FitScorer")
    assert (readiness.usable, readiness.takes_needed) == (fitting.ratings, fitting.ratings_needed) == (4, 16)
    zipfile.ZipFile(io.BytesIO((await school.ask("DownloadEvaluationSet")).content)).extractall(tmp_path / "set")
    table = read_table(tmp_path / "set/ratings.xlsx")
    assert table.criteria == ("timing", "=presence")
    default = evaluate(table, observe_table(table, lambda *_: None))["models"]["default"]["criteria"]["timing"]
    assert (default["ratings"], default["mae"]) == (3, pytest.approx(0, abs=0.2))
