"""A group's rehearsal in the app, by each of the four ways, and its report. All the dancing is synthetic."""

import re

import av
import cv2
import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from eightcount.demo import faults
from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import BPM, FIRST_COUNT_S, count_grid, routine_at
from eightcount.demo.tune import recorded_music
from eightcount.film import write_film
from eightcount.motion.files.npz import npz_bytes
from eightcount.report.group import group_payload, render_group_report
from eightcount.together.groups.inputs import Dancer, Options
from eightcount.together.groups.measure import measure_synchrony
from tests.web.accessibility import check_accessible
from tests.web.steps import LAPTOP, arrive, check_fit, press, submit, told
from tests.web.studio_steps import PASSWORD

NAME = "<b>Adult student"
FILM_FPS, FILM_S = 15, 5
EN = "\N{EN DASH}"


@pytest.fixture
def page(visit, demo):
    page = visit(f"{demo.url}/#/together", extra_http_headers={"authorization": demo.owner.headers["authorization"]})
    page.on("dialog", lambda dialog: dialog.accept())
    arrive(page, "Together")
    return page


def begin(page, way, title, lesson=None):
    press(page, "New rehearsal")
    page.get_by_role("radio", name=way).check()
    page.get_by_label("Title").fill(title)
    if lesson:
        page.get_by_label("Lesson", exact=True).select_option(label=lesson)


def match(page, *names):
    for number, name in enumerate(names, 1):
        page.get_by_label(f"Person {number}").select_option(label=name or "Nobody: delete")


def rehearsal_on(page, demo, part=""):
    return demo.owner.get(f"/api/rehearsals/{re.search('[0-9a-f]{32}', page.url)[0]}{part}").json()


def cells(page, measure, name):
    return page.get_by_role("rowgroup", name=measure).get_by_role("row", name=name).get_by_role("cell")


def duo(times_s):
    """Side by side. The one on the right holds their left arm wrongly."""
    routine = routine_at(times_s)
    other = faults.wrong_arm(routine, faults.LEFT_ARM, -np.inf, np.inf, degrees=70)
    return faults.placed(routine, at_m=(-0.9, 0)), faults.placed(other, at_m=(0.9, 0))


def adult_who_allows_video(demo):
    fields = {"name": NAME, "role": "student", "minor": False, "email": "groups@example.org"}
    member_id = demo.owner.post("/api/members", json=fields).json()["member_id"]
    token = demo.owner.post(f"/api/members/{member_id}/invitation", json={}).json()["token"]
    with httpx.Client(base_url=demo.url, trust_env=False) as adult:
        signed_in = adult.post("/auth/password", json={"token": token, "password": PASSWORD}).json()
        adult.headers["authorization"] = f"Bearer {signed_in['token']}"
        allow_video(adult)


def allow_video(member, *, allows=True):
    member_id = member.get("/api/me").json()["identity"]["member_id"]
    consent = {"consent": {"recording": True, "keeping_video": allows}}
    member.put(f"/api/members/{member_id}/consent", json=consent).raise_for_status()


def test_a_teacher_reads_a_review_marks_counts_rates_them_and_downloads_a_clip(page, demo):
    check_accessible(page)
    press(page, "Demo: first run-through")
    told(page, re.compile("On counts 9 to 16, Demo classmate C's left arm"))
    result = rehearsal_on(page, demo, "/synchrony")["result"]
    shapes, timing = cells(page, "Shapes", "Everyone"), cells(page, "Timing", "Demo classmate B")
    assert [int(each) / 100 for each in shapes.all_inner_texts()[:4]] == pytest.approx(
        [each["similarity"] for each in result["segments"][:4]], abs=0.0051
    )
    assert [int(each) for each in timing.all_inner_texts()[:4]] == pytest.approx([140] * 4, abs=20)
    press(page, f"Counts 9{EN}16")
    assert set(page.locator(".group-limbs li").all_inner_texts()) == {"Left upper arm", "Left forearm"}
    expect(page.get_by_role("img", name="The floor from above").locator("text")).to_have_count(4)
    expect(page.get_by_role("region", name="Rehearsal by rehearsal").get_by_role("link")).to_contain_text("second")
    check_accessible(page)

    with page.expect_download() as started:
        page.get_by_role("list", name="Least together").get_by_role("button", name="Download").first.click()
    assert started.value.suggested_filename.endswith("counts 9-16.mp4")
    with av.open(started.value.path()) as clip:
        assert {stream.type for stream in clip.streams} == {"video", "audio"}

    standard = int(shapes.nth(1).inner_text())
    page.get_by_role("slider", name="Sensitivity").press("Home")
    expect(shapes.nth(1)).not_to_have_text(str(standard))
    assert int(shapes.nth(1).inner_text()) < standard
    page.get_by_text("Counts where dancers are meant to differ").click()
    submit(page, "Mark", {"From count": "16", "To count": "9"})
    expect(shapes.nth(1)).to_have_text("Differ")
    expect(page.get_by_text("C's left arm")).to_have_count(0)

    page.get_by_role("link", name="Rate", exact=True).click()
    told(page, "0 of 3 eights rated")
    press(page, "5 Excellent")
    page.keyboard.press("1")
    told(page, "2 of 3 eights rated")
    check_accessible(page)
    press(page, "Fit to our ratings")
    told(page, "20 ratings")
    assert rehearsal_on(page, demo, "/ratings")["ratings"] == [
        {"first_count": 1, "rating": 10},
        {"first_count": 17, "rating": 1},
    ]


def test_a_video_is_kept_and_overlaid_only_while_everyone_in_it_allows_that(page, demo, tmp_path):
    dancers = duo(FIRST_COUNT_S + np.arange(FILM_S * FILM_FPS) / FILM_FPS)
    camera = camera_facing_dancer(distance_m=4.2, width_px=640, height_px=400)
    pictures = render(camera, [(motion.joints_m, look) for motion, look in zip(dancers, LOOKS, strict=False)])
    write_film(tmp_path / "duo.mp4", pictures, FILM_FPS, recorded_music(FIRST_COUNT_S, FILM_S))
    demo.owner.patch("/api/studio", json={"video_days": 30}).raise_for_status()
    adult_who_allows_video(demo)
    allow_video(demo.owner)

    begin(page, "One video", "Duo")
    submit(page, "Next", {"Tempo (bpm)": str(BPM)})
    page.get_by_label("Video of the group").set_input_files(tmp_path / "duo.mp4")
    press(page, "Find the dancers")
    match(page, "Demo teacher", "Demo dancer")
    told(page, "no consent for video of Demo dancer")
    match(page, "Demo teacher", NAME)
    page.get_by_label("Keep the video").check()
    page.get_by_label("Leader", exact=True).select_option(label="Demo teacher")
    told(page, "The video, for 30 days")
    check_accessible(page)
    press(page, "Keep these dancers")

    told(page, f"{NAME}'s left arm")
    press(page, "Play")
    page.wait_for_function("() => document.querySelector('video').currentTime > 1")
    press(page, "Pause")
    # The thickest line is the limb that is furthest off: an arm of the dancer on the right.
    lines = page.locator(".group-footage polyline").evaluate_all(
        "lines => lines.map((line) => [parseFloat(line.style.strokeWidth), line.points[0].x, line.points[0].y])"
    )
    _, x_px, y_px = max(lines)
    assert (x_px > 320, y_px < 220) == (True, True)
    expect(page.get_by_role("link", name="As a couple")).to_be_visible()

    allow_video(demo.owner, allows=False)
    page.reload()
    told(page, f"{NAME}'s left arm")
    expect(page.locator("video")).to_have_count(0)


def test_a_rig_records_everyone_and_only_those_who_are_matched_are_kept(page, demo):
    begin(page, "On a rig", "On the floor", "Demo: the first two eights")
    press(page, "Next")
    told(page, "The rig sees 4 people")
    check_accessible(page)
    press(page, "Start recording")
    told(page, re.compile("Recording: 0:0[7-9]"))
    press(page, "Stop and find the dancers")
    match(page, "Demo dancer", "Demo classmate A", "Demo classmate B", None)
    told(page, "Nothing of the person left as nobody")
    press(page, "Keep these dancers")
    told(page, re.compile(r"Demo classmate B was \d+ ms behind"))
    told(page, "Spacing and formation")
    take_ids = [each["take_id"] for each in rehearsal_on(page, demo)["dancers"]]

    press(page, "Settings")
    page.get_by_label("Delete each dancer's take").check()
    check_accessible(page)
    press(page, "Delete this rehearsal")
    arrive(page, "Together")
    assert [demo.owner.get(f"/api/takes/{take_id}").status_code for take_id in take_ids] == [404] * 3


def test_separate_takes_are_compared_with_their_leader(page):
    begin(page, "Separate takes", "Homework", "Demo: the first two eights")
    page.get_by_label("Demo classmate A").check()
    press(page, "Compare them")
    told(page, "Tick at least two dancers")
    page.get_by_label("Demo dancer").check()
    page.get_by_label("Leader", exact=True).select_option(label="Demo dancer")
    check_accessible(page)
    press(page, "Compare them")
    told(page, "Each is compared with Demo dancer")
    expect(page.get_by_text("Spacing and formation")).to_have_count(0)


def test_a_motion_file_that_cannot_be_read_is_named_and_others_can_be_sent(page):
    def send(*contents):
        files = [
            {"name": f"dancer {number}.npz", "mimeType": "application/octet-stream", "buffer": content}
            for number, content in enumerate(contents, 1)
        ]
        page.get_by_label("Motion files", exact=True).set_input_files(files)
        press(page, "Find the dancers")

    left, right = map(npz_bytes, duo(np.arange(90) / 30))
    begin(page, "Motion files", "Captured")
    press(page, "Next")
    send(left, b"not a motion")
    expect(page.get_by_role("alert")).to_contain_text("dancer 2.npz")
    press(page, "Upload another recording")
    send(left, right)
    match(page, "Demo dancer", "Demo dancer")
    press(page, "Keep these dancers")
    told(page, "Match at least two different dancers")
    arrive(page, "Captured")


def test_the_report_colours_the_limb_that_is_off_and_a_larger_sensitivity_calms_it(browser, tmp_path):
    leader, follower = duo(FIRST_COUNT_S + np.arange(150) / 30)
    synchrony = measure_synchrony([Dancer("Leader", leader), Dancer(NAME, follower)], count_grid(), Options(leader=0))
    path = tmp_path / "report.html"
    path.write_text(render_group_report(group_payload(synchrony, title="</script>")), encoding="utf-8")
    problems = []

    def orange_columns():
        page.evaluate("new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))")
        picture = cv2.imdecode(np.frombuffer(page.locator("canvas").screenshot(), np.uint8), cv2.IMREAD_COLOR)
        blue, green, red = picture.astype(int).transpose(2, 0, 1)
        return np.nonzero((red - blue > 110) & (green > 100))[1] / picture.shape[1]

    with browser.new_context(offline=True, viewport=LAPTOP, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: "GL Driver Message" in message.text or problems.append(message.text))
        page.goto(path.as_uri())
        told(page, f"{NAME}'s left arm")
        expect(page.locator(".group-names span").last).to_be_visible()
        page.get_by_role("slider", name="Position").press("PageUp")
        standard = orange_columns()
        assert len(standard) > 100
        assert standard.min() > 0.5
        page.get_by_role("slider", name="Sensitivity").press("End")
        told(page, "3.00")
        assert len(orange_columns()) < len(standard) / 4
        check_fit(page)
    assert problems == []
