"""The couples are synthetic, and so are their levels."""

import json

import pytest
from sqlalchemy import select

from eightcount.demo.salsa import Style, salsa_couple
from eightcount.motion.files.npz import motion_from_npz_bytes, npz_bytes
from eightcount.together.couples.review import review_couple
from eightcount_api.errors import ForbiddenError, NotFoundError, NotNowError
from eightcount_api.v1 import couples_pb2 as pb
from eightcount_scoring.tables.couples import CoupleExampleRow, CoupleLabelRow
from tests.services.cast import set_consent
from tests.services.rehearsals.troupe import Troupe
from tests.services.stack import eventually

BASICS = pb.COUPLE_SEQUENCE_BASICS
STYLES = {pb.COUPLE_LEVEL_BEGINNER: Style(uneven_s=0.07, step_m=0.36), pb.COUPLE_LEVEL_ADVANCED: Style(step_m=0.22)}


async def couple_of(troupe, dancers, style, seed=0):
    rehearsal = await troupe.filmed(salsa_couple(style, style, bpm=110, eights=3, fps=15, seed=seed)[:2])
    return await troupe.match(rehearsal, dancers, leader_id=dancers[0].member_id)


async def result_of(troupe, rehearsal, caller=None):
    return json.loads((await troupe.about(rehearsal, "GetCoupleReview", caller)).result)


async def test_a_couple_s_review_is_the_library_s_and_is_for_the_two_and_their_guardians(stack):
    await stack.start("studio", "progress", "scoring")
    troupe = await Troupe.of(stack)
    cast, stranger = troupe.cast, await troupe.new_adult("Stranger")
    motions = [
        motion_from_npz_bytes(npz_bytes(each)) for each in salsa_couple(follower=Style((0.08,) * 4), bpm=110)[:2]
    ]
    rehearsal = await troupe.match(await troupe.filmed(motions[::-1]), troupe.pair)
    assert "Nobody is named as the leader" in (await result_of(troupe, rehearsal))["notes"][0]
    with pytest.raises(NotFoundError):
        await result_of(troupe, rehearsal, cast.child)
    assert not (await troupe.ask("ListCouples", cast.child)).couples

    await troupe.about(rehearsal, "ChangeRehearsal", leader_id=cast.classmate.member_id)
    await troupe.about(rehearsal, "LabelCouple", sequence=BASICS, level=pb.COUPLE_LEVEL_BEGINNER)
    for caller in (cast.teacher, cast.child, cast.guardian, cast.classmate):
        result = await result_of(troupe, rehearsal, caller)
        assert result.items() >= review_couple(*motions, bpm=110).to_json().items()
        assert result["follower_lag_ms"] == 80
        (listed,) = (await troupe.ask("ListCouples", caller)).couples
        assert [each.dancer_id for each in listed.partners] == [cast.classmate.member_id, cast.child.member_id]
        assert bool(listed.label.level) == caller.teaches
    replay = json.loads((await troupe.about(rehearsal, "GetCoupleReplay", cast.child)).payload)["replay"]
    assert (len(replay["dancers"]), replay["common_floor"], replay["music"]) == (2, True, None)

    assert not (await troupe.ask("ListCouples", stranger)).couples
    for call in ("GetCoupleReview", "GetCoupleReplay"):
        with pytest.raises(NotFoundError):
            await troupe.about(rehearsal, call, stranger)
    with pytest.raises(ForbiddenError):
        await troupe.about(rehearsal, "LabelCouple", cast.child, sequence=BASICS)
    with pytest.raises(NotNowError, match="A couple is two dancers"):
        await result_of(troupe, await troupe.with_video([*troupe.pair, stranger]))


async def test_levels_are_shown_once_trained_and_lose_whoever_leaves(stack):
    await stack.start("studio", "progress", "scoring")
    troupe = await Troupe.of(stack)
    labelled = []
    for number, level in enumerate([*STYLES] * 5):
        dancers = [await troupe.new_adult(f"Dancer {number}{role}") for role in "ab"]
        rehearsal = await couple_of(troupe, dancers, STYLES[level], seed=number)
        await troupe.about(rehearsal, "LabelCouple", sequence=BASICS, level=level)
        labelled.append((rehearsal, dancers))
    new = await couple_of(troupe, troupe.pair, STYLES[pb.COUPLE_LEVEL_BEGINNER], seed=99)
    assert "level" not in await result_of(troupe, new)

    basics, improvisation = (await troupe.ask("TrainCoupleLevels", sequence=BASICS)).sequences
    assert (basics.labelled_couples, basics.outdated, improvisation.report) == ([5, 0, 5], False, "")
    assert json.loads(basics.report)["used"]
    assert (await result_of(troupe, new, troupe.cast.guardian))["level"]["level"] == "beginner"
    await troupe.about(new, "LabelCouple", sequence=pb.COUPLE_SEQUENCE_IMPROVISATION)
    assert "level" not in await result_of(troupe, new)
    await troupe.about(new, "LabelCouple", sequence=BASICS, level=pb.COUPLE_LEVEL_BEGINNER)
    assert (await troupe.ask("GetCoupleLevels")).sequences[0].outdated
    await troupe.about(new, "LabelCouple", sequence=BASICS)

    async def stored(table):
        async with stack.runtimes["scoring"].database.reading() as session:
            return set(await session.scalars(select(table.rehearsal_id).where(table.level.is_not(None))))

    (withdrawn, (leader, _)), (deleted, _), (_, (_, follower)), *others = labelled
    await set_consent(stack, leader, leader, recording=True)
    await troupe.about(deleted, "DeleteRehearsal")
    await troupe.ask("EraseMember", troupe.cast.owner, member_id=follower.member_id)
    with pytest.raises(NotNowError, match="no consent to training for Dancer 0a"):
        await troupe.about(withdrawn, "LabelCouple", sequence=BASICS, level=pb.COUPLE_LEVEL_BEGINNER)

    async def only_the_others_are_left():
        kept = {rehearsal.rehearsal_id for rehearsal, _ in others}
        return await stored(CoupleLabelRow) == await stored(CoupleExampleRow) == kept

    await eventually(only_the_others_are_left)
    assert "level" not in await result_of(troupe, new)
    report = json.loads((await troupe.ask("GetCoupleLevels")).sequences[0].report)
    assert (report["used"], report["couples"]) == (False, {"beginner": 3, "intermediate": 0, "advanced": 4})

    basics, _ = (await troupe.ask("DeleteCoupleLevels", sequence=BASICS)).sequences
    assert (basics.report, basics.labelled_couples, await stored(CoupleExampleRow)) == ("", [3, 0, 4], set())
