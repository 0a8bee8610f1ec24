"""The rating tool and the tip library in Chromium. The dancing is synthetic, and the teacher is simulated."""

import asyncio
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import replace

import numpy as np
from playwright.sync_api import expect

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.scoring.review import Criterion
from eightcount.sheets.rows import read_sheet
from eightcount_api.v1.options_pb2 import Role
from eightcount_cli.local.home import Home
from eightcount_service.identity import Caller
from eightcount_service.rpc import Peers
from tests.servers import wait_until
from tests.services.ratings.school import CALLS
from tests.services.ratings.test_rating_files import CONFIG, OUTPUT, as_json
from tests.web.accessibility import check_accessible
from tests.web.rating_steps import all_saved, fit, open_ratings, rate_by_keys
from tests.web.steps import LAPTOP, NO_WEBGL, arrive, press, submit, told

LESSON = "Demo: the first two eights"
COUNT_PRESSES = "window.presses = 0; addEventListener('keydown', () => presses++, true)"


async def fill_studio(demo, lesson, film):
    """Eight dancers who allow training have three takes each. The first also hands in a video, which is kept."""
    me, random = demo.owner.get("/api/me").json()["identity"], np.random.default_rng(0)
    service, settings = Caller.service(me["studio_id"]), Home(demo.folder).settings()
    demo.owner.patch("/api/studio", json={"video_days": 14}).raise_for_status()
    async with aclosing(Peers(settings)) as peers:

        async def ask(who, method, **fields):
            return await peers.call(CALLS[method], CALLS[method].request(**fields), who)

        for number in range(8):
            student = {"name": f"Dancer {number}", "role": "student", "minor": False}
            ids = {"dancer_id": (member_id := demo.owner.post("/api/members", json=student).json()["member_id"])}
            ids["lesson_id"], consent = (
                lesson["lesson_id"],
                {"recording": True, "training": True, "keeping_video": True},
            )
            await ask(
                Caller(Role.ROLE_STUDENT, me["studio_id"], member_id),
                "SetConsent",
                member_id=member_id,
                consent=consent,
            )
            if not number:
                video_id = demo.owner.post("/api/homework", json=ids).json()["take_id"]
                demo.owner.put(f"/api/takes/{video_id}/video", content=film.read_bytes()).raise_for_status()
                demo.owner.post(f"/api/takes/{video_id}/hand-in").raise_for_status()
            for start_s in time.time() - 3600 * np.arange(1, 4):
                motion = faults.smaller(teacher_motion().between(0, lesson["end_s"]), random.uniform(0.7, 1))
                motion = faults.late(motion, random.uniform(0, 0.12))
                timeline = {"marks": [{"clock_s": start_s, "speed": 1}], "end_s": start_s + lesson["end_s"]}
                motion = npz_bytes(replace(motion, times_s=start_s + motion.times_s))
                await ask(service, "ImportTake", **ids, timeline=timeline, motion=motion)
        return video_id, (await ask(service, "CreateSignInLink", member_id=me["member_id"])).url


def look(page):
    expect(page.get_by_text("Loading…")).to_have_count(0)
    check_accessible(page)


def test_a_teacher_rates_blind_by_keys_and_offline_fits_imports_and_edits_tips(demo, visit, films):
    def get(path, **params):
        return demo.owner.get(f"/api/{path}", params=params).json()

    [lesson] = [each for each in get("lessons")["lessons"] if each["title"] == LESSON]
    with ThreadPoolExecutor() as thread:
        video_id, link = thread.submit(asyncio.run, fill_studio(demo, lesson, films / "student.mp4")).result()
    page = visit(link, viewport=LAPTOP, init_script=f"{NO_WEBGL};{COUNT_PRESSES}")
    open_ratings(page, "Agreement and fit")
    told(page, "It needs 20 more rated takes, including 4 more dancers.")
    look(page)
    assert fit(page).startswith("Rate 20 more takes")

    def queue(**more):
        return get("rating/queue", lesson_id=lesson["lesson_id"], **more)["takes"]

    count = len(get("takes", lesson_id=lesson["lesson_id"])["takes"])
    wait_until(lambda: len(queue()) == count, "the queue")
    order, replies = [take["take_id"] for take in queue()], []
    page.on("response", lambda reply: replies.append(reply) if "/api/" in reply.url else None)
    open_ratings(page)
    page.get_by_label("Lesson").select_option(label=LESSON)

    def strict_scores(take_id):
        scores = get(f"takes/{take_id}")["scores"]
        return [round(max(2 * scores.get(name, 10) - 10, 1)) for name in Criterion]

    for number, take_id in enumerate(order[:8], 1):
        told(page, f"{number} of {count}")
        if take_id == video_id:
            video = page.get_by_label("The dancer's video")
            page.get_by_label("Position").fill("4")
            wait_until(
                lambda video=video: abs(video.evaluate("it => it.currentTime") - (4 - 1.5)) < 0.05, "following", 10
            )
            look(page)
        rate_by_keys(page, strict_scores(take_id))
    told(page, f"9 of {count}")
    assert page.evaluate("presses") == 7 * 8
    assert video_id in order[:8]
    all_saved(page)
    look(page)
    texts = [reply.text() for reply in replies if "json" in reply.headers.get("content-type", "")]
    assert sum('"replay"' in text for text in texts) > 1
    assert not [text[:200] for text in texts if re.search(r'"(scores|overall|findings|advice|lateness_ms)"', text)]

    # The connection drops, and the tab is reloaded before the marks have gone.
    page.get_by_label("Rate", exact=True).select_option(label="By segment")
    told(page, "Counts 1\N{EN DASH}8")
    page.route("**/api/rating/mark", lambda route: route.abort("internetdisconnected"))
    for key in ("Enter", "3", "4", "Backspace", "0"):
        page.keyboard.press(key)
    told(page, "No connection. 4 ratings kept on this device")
    look(page)
    page.reload()
    page.unroute("**/api/rating/mark")
    all_saved(page)
    [marks] = [take["marks"] for take in queue(rated=True) if take["take_id"] == order[8]]
    assert [(it["criterion"], it["start"], it["end"], it["value"]) for it in marks] == [
        ("dynamics", 9, 16, 3),
        ("sharpness", 9, 16, 10),
    ]

    for take_id in order[9:25]:
        scores = dict(zip(Criterion, strict_scores(take_id), strict=True))
        demo.owner.put(f"/api/takes/{take_id}/rating", json={"scores": scores}).raise_for_status()
    assert "being scored again" in fit(page)
    told(page, "now follow your ratings")
    told(page, "Too few to tell")
    told(page, re.compile(r"in common · kappa"))
    look(page)
    press(page, "Undo the last fit")
    told(page, "Your studio uses the standard scores.")

    open_ratings(page, "Criteria and files")
    for name, content, outcome in (
        ("config.json", b'{"labels": [1,]}', "config.json: line 1"),
        ("config.json", as_json(CONFIG, "utf-16"), "Imported 2 criteria, 3 options, 2 segments"),
        ("output.json", as_json(OUTPUT), "Imported 2 ratings."),
    ):
        page.get_by_label("Config or label file").set_input_files({"name": name, "mimeType": "", "buffer": content})
        press(page, "Import")
        told(page, outcome)
    press(page, "Add a criterion")
    submit(page, "Save", {"Criteria 3: Name": "=1+1 <b>"})
    told(page, "Saved.")
    look(page)

    open_ratings(page, "Videos")
    look(page)
    film = (films / "student.mp4").read_bytes()
    files = [{"name": name, "mimeType": "video/mp4", "buffer": film} for name in ("é.mp4", "a.mp4")]
    page.get_by_label("Videos", exact=True).set_input_files(files)
    told(page, "Segment 1")
    for button in ("2", "1 Lost", "10 out of this world", "Next", "Next", "Next"):
        press(page, button)
    expect(page.get_by_role("button", name="Timing 7.5")).to_be_visible()
    expect(page.get_by_role("button", name="=1+1 <b>: not rated")).to_be_visible()
    all_saved(page)
    look(page)
    open_ratings(page, "Criteria and files")
    with page.expect_download() as download:
        press(page, "Download the spreadsheet")
    rows = read_sheet(download.value.path(), ["Take or video"])
    assert (len(rows), rows[-1]["takeorvideo"].text, rows[-1]["=1+1<b>"].text) == (27, "a", "10")

    press(page, "Tips")
    arrive(page, "Tips")
    press(page, "Timing")
    page.get_by_label("Words").fill("Clap <b>{counts} with {part}.")
    told(page, "Clap <b>counts 5 to 8 with your left arm.")
    press(page, "Add the tip")
    expect(page.get_by_role("button", name="Remove")).to_be_visible()
    built_in = page.get_by_role("listitem").nth(1)
    press(built_in, "Turn off")
    expect(built_in).to_contain_text("Turn on")
    press(built_in, "Edit")
    submit(built_in, "Save", {"Words": "Listen first."})
    expect(built_in).to_contain_text("Reworded")
    press(page, "Edit")
    look(page)
    assert [(tip["text"], tip["built_in"]) for tip in get("tips")["tips"] if tip["off"]] == [("Listen first.", True)]
