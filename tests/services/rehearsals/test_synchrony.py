"""Synchrony, timelines, fits and clips through the services. The dancers are synthetic, but for the real duo."""

import json
from dataclasses import replace

import av
import numpy as np
import pytest

from eightcount.demo import faults
from eightcount.demo.faults import LEFT_ARM
from eightcount.demo.routine import BPM
from eightcount.motion.files.npz import write_npz
from eightcount_api.errors import InvalidError, NotNowError
from eightcount_api.v1 import rehearsals_pb2 as pb
from eightcount_api.v1.synchrony_pb2 import CLIP_MOMENT_WORST
from eightcount_cli.main import main
from eightcount_scoring.groups import fits
from tests.services.cast import new_lesson, set_consent, sign_in
from tests.services.rehearsals.troupe import Troupe, danced
from tests.services.screen import rest_client
from tests.services.stack import eventually, files_holding
from tests.services.takes import import_take, reviewed


async def synchrony_of(troupe, rehearsal):
    return json.loads((await troupe.about(rehearsal, "GetSynchrony")).result)


def opened(clip, folder):
    """Its middle picture, and how long its pictures and its sound last."""
    (path := folder / "clip.mp4").write_bytes(clip)
    with av.open(path) as media:
        lengths_s = [float(stream.duration * stream.time_base) for stream in media.streams]
        frames = list(media.decode(video=0))
    return frames[len(frames) // 2].to_ndarray(format="rgb24"), lengths_s


async def test_synchrony_is_the_command_lines_and_its_clip_is_never_stored(stack, tmp_path):
    await stack.start("studio", "progress", "video", "scoring", "gateway")
    troupe = await Troupe.of(stack)
    motions = [danced(0), faults.wrong_arm(danced(1, late_s=0.1), LEFT_ARM, 5, 8)]
    rehearsal = await troupe.match(await troupe.from_files(motions, bpm=BPM), leader_id=troupe.cast.child.member_id)
    differing = {"ranges": [{"first_count": 17, "last_count": 24}]}
    await troupe.about(rehearsal, "ChangeRehearsal", sensitivity=0.5, differing=differing)
    told = await synchrony_of(troupe, rehearsal)

    paths = [tmp_path / f"{dancer.name}.npz" for dancer in rehearsal.dancers]
    for path, motion in zip(paths, motions, strict=True):
        write_npz(path, motion)
    options = f"--bpm {BPM} --same-room --sensitivity 0.5 --differ 17-24 --json"
    main(["sync", *map(str, paths), *options.split(), str(tmp_path / "told.json")])
    assert told == json.loads((tmp_path / "told.json").read_text())
    assert told["dancers"][1]["lateness_ms"] == pytest.approx(100, abs=20)

    clip = await troupe.about(rehearsal, "DownloadClip", moment=CLIP_MOMENT_WORST)
    assert clip.file_name.endswith("counts-9-16.mp4")
    assert opened(clip.content, tmp_path)[1] == pytest.approx([8 * 60 / BPM] * 2, abs=0.1)
    assert not files_holding(stack.settings.folder, clip.content[-200:])
    for wrong in ({}, {"first_count": 1, "last_count": 40}, {"first_count": 400}):
        with pytest.raises(InvalidError):
            await troupe.about(rehearsal, "DownloadClip", **wrong)

    async with rest_client(stack.settings.public_url, (await sign_in(stack, troupe.cast.teacher)).token) as http:
        payload = (await http.get(f"/api/rehearsals/{rehearsal.rehearsal_id}/replay")).json()["payload"]
    assert (payload["synchrony"], payload["video_offset_s"]) == (told, None)
    entries = (await troupe.ask("ListAuditEntries", troupe.cast.owner)).entries
    assert "Everything a rehearsal's screen shows" in [entry.action for entry in entries]

    await troupe.ask("DeleteTake", take_id=rehearsal.dancers[0].take_id)
    with pytest.raises(NotNowError, match="Only one dancer is left"):
        await synchrony_of(troupe, rehearsal)


async def test_takes_danced_apart_files_that_start_early_and_a_video_with_its_music_are_on_the_lessons_counts(stack):
    await stack.start("studio", "progress", "video", "scoring")
    troupe = await Troupe.of(stack, demo=True)
    cast, lesson = troupe.cast, await new_lesson(stack, troupe.cast, danced(0))
    takes = [
        await import_take(stack, cast, lesson, danced(1, late_s=0.08), days_ago=2),
        await import_take(stack, cast, lesson, danced(2), dancer=cast.classmate, speed=0.75),
    ]
    take_ids = [(await reviewed(stack, cast, take)).take_id for take in takes]
    for wrong in ({"take_ids": take_ids[:1] * 2}, {"take_ids": take_ids, "leader_id": cast.teacher.member_id}, {}):
        with pytest.raises(InvalidError):
            await troupe.ask("CreateRehearsal", source=pb.REHEARSAL_SOURCE_TAKES, **wrong)
    apart = await troupe.ask("CreateRehearsal", source=pb.REHEARSAL_SOURCE_TAKES, take_ids=take_ids)
    told = await synchrony_of(troupe, apart)
    assert (told["leader"], told["dancers"][2]["name"]) == (2, "Teacher")
    assert [each["lateness_ms"] for each in told["dancers"]] == pytest.approx([80, 0, 0], abs=20)

    motions = [danced(1), faults.wrong_arm(danced(2, late_s=0.08), LEFT_ARM, 5, 8)]
    early = [replace(motion, times_s=motion.times_s + 30) for motion in motions]
    together = await troupe.match(await troupe.from_files(early, lesson_id=lesson.lesson_id))
    first, second = (each["lateness_ms"] for each in (await synchrony_of(troupe, together))["dancers"])
    assert second - first == pytest.approx(80, abs=20)

    await troupe.about(together, "ChangeRehearsal", sensitivity=3)
    await troupe.ask("CreateRehearsal", source=pb.REHEARSAL_SOURCE_VIDEO, lesson_id=lesson.lesson_id)
    newer, older = (await troupe.ask("GetSynchronyTimelines", lesson_id=lesson.lesson_id)).timelines
    assert (newer.rehearsal_id, older.rehearsal_id) == (together.rehearsal_id, apart.rehearsal_id)
    assert [each.counts for each in newer.segments[:2]] == [each.counts for each in older.segments[:2]]
    assert newer.segments[1].similarity < min(newer.segments[0].similarity, older.segments[1].similarity) - 0.02
    await troupe.about(apart, "DeleteRehearsal", with_takes=True)
    assert len((await troupe.ask("ListTakes")).takes) == 4

    await stack.stop("video")
    # Both are late for the music, which lining them up by their movement would hide.
    filmed = [replace(motion, times_s=motion.times_s + 3) for motion in (danced(1, 0.1), danced(2, 0.1))]
    tracked = await troupe.filmed(filmed, lesson_id=lesson.lesson_id, music_offsets_s=[3], has_sound=False)
    rehearsal = await troupe.match(tracked, keep_video=True)
    payload = json.loads((await troupe.about(rehearsal, "GetGroupReplay")).payload)
    assert payload["video_offset_s"] == pytest.approx(3)
    assert json.loads((await reviewed(stack, troupe.cast, rehearsal.dancers[0])).review)["lateness_ms"] > 80

    with pytest.raises(NotNowError, match="its lesson's counts"):
        await troupe.about(rehearsal, "ChangeRehearsal", bpm=100)


async def test_a_fit_is_the_score_only_while_it_beats_the_sum_and_every_dancer_allows_training(stack, monkeypatch):
    monkeypatch.setattr("eightcount.together.groups.fit.MIN_RATINGS", 8)
    await stack.start("studio", "progress", "scoring")
    troupe, rehearsals = await Troupe.of(stack), []
    for number in range(4):
        span_s = (0, 4.2) if number % 2 else (4.6, 9)
        pair = [danced(0, length_s=8.8), faults.wrong_arm(danced(1, length_s=8.8), LEFT_ARM, *span_s, 70 + number)]
        rehearsals.append(await troupe.match(await troupe.filmed(pair)))

    async def fitted(rate):
        for rehearsal in rehearsals:
            segments = (await synchrony_of(troupe, rehearsal))["segments"]
            ratings = [{"first_count": each["counts"][0], "rating": rate(each)} for each in segments]
            await troupe.about(rehearsal, "RateRehearsal", ratings=ratings)
        return await troupe.ask("FitSynchrony")

    def minds_arms(segment):
        return 2 if max(segment["limb_distances"]) > 0.15 else 9

    assert not (await fitted(lambda each: 1 + 9 * each["similarity_summed"])).accepted
    fit = await fitted(minds_arms)
    assert fit.accepted
    assert fit.fitted_error < fit.standard_error / 2
    told = await synchrony_of(troupe, rehearsals[0])
    assert told["scored_by"] == "fit"
    assert told["segments"][1]["similarity"] < 0.5 < told["segments"][1]["similarity_summed"]

    await troupe.ask("DeleteTake", take_id=rehearsals.pop().dancers[0].take_id)

    async def is_gone():
        async with stack.runtimes["scoring"].database.reading() as session:
            return not await session.get(fits.SynchronyFitRow, troupe.cast.studio_id)

    await eventually(is_gone)
    monkeypatch.setattr("eightcount.together.groups.fit.MIN_RATINGS", 6)
    assert (await troupe.ask("FitSynchrony")).accepted
    await set_consent(stack, troupe.cast.guardian, troupe.cast.child, recording=True)
    assert (await synchrony_of(troupe, rehearsals[0]))["scored_by"] == "sum"
    assert await is_gone()
    assert (await troupe.ask("FitSynchrony")).ratings == 0


async def test_a_real_duos_video_is_tracked_and_its_clip_shows_the_footage_only_while_both_allow_it(
    stack, data, tmp_path
):
    await stack.start("studio", "progress", "video", "scoring")
    troupe, video = await Troupe.of(stack), data / "video" / "group" / "duo.mp4"
    rehearsal = await troupe.tracked(await troupe.submit(pb.REHEARSAL_SOURCE_VIDEO, {"": video}))
    assert [track.jpeg[:2] for track in rehearsal.tracks] == [b"\xff\xd8"] * 2
    matched = await troupe.match(rehearsal, keep_video=True)
    assert not files_holding(stack.settings.folder, rehearsal.tracks[0].jpeg[-200:])
    assert (await synchrony_of(troupe, matched))["similarity"] > 0.7

    async def likeness_to_footage():
        clip = await troupe.about(matched, "DownloadClip", first_count=2, last_count=2)
        picture, _ = opened(clip.content, tmp_path)
        with av.open(video) as media:
            filmed = next(media.decode(video=0)).reformat(picture.shape[1], picture.shape[0], "rgb24").to_ndarray()
        return np.corrcoef(picture.ravel(), filmed.ravel())[0, 1]

    assert await likeness_to_footage() > 0.6
    await set_consent(stack, troupe.cast.classmate, troupe.cast.classmate, recording=True)
    assert await likeness_to_footage() < 0.4
