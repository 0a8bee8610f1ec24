"""The web app in Chromium at a phone's size, against `eightcount up --demo`. All the dancing is synthetic."""

import re
from itertools import pairwise

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from tests.servers import wait_until
from tests.web.steps import NO_WEBGL, arrive, copied, press, submit, told

LESSON = "Demo: the first two eights"
PASSWORD = "a long password for a test"
MARKUP = "<img src=x>Child & co"
OUTPUT_DELAY_S = 0.3
# Headphones with a long delay. The page shares its clock with the gateway.
SPY = f"""
Object.defineProperty(AudioContext.prototype, "outputLatency", {{ value: {OUTPUT_DELAY_S} }});
Object.defineProperty(AudioContext.prototype, "baseLatency", {{ value: 0 }});
window.AudioBufferSourceNode = class extends AudioBufferSourceNode {{
  start(at_s, from_s) {{ window.music = this; this.zero_s = at_s - from_s; super.start(at_s, from_s); }}
}};
window.sent = [];
window.WebSocket = class extends WebSocket {{
  send(data) {{ window.socket = this; sent.push(JSON.parse(data)); super.send(data); }}
}};
window.playerAhead = () => {{
  const [mark] = sent.findLast((message) => message.type === "marks").marks;
  const position_s = (music.context.currentTime - music.zero_s) * mark.speed;
  return position_s - (mark.music_s + mark.speed * (Date.now() / 1000 - mark.clock_s));
}};
"""


def scores(page):
    return page.get_by_role("log").locator("p")


def reviewed_take(page, demo):
    arrive(page, "Your dance review")
    told(page, "Count by count")
    return demo.owner.get(f"/api/takes/{page.url.rpartition('/')[2]}").json()


def approve(phone, device, who):
    press(device, "Sign in with a code")
    told(device, "Waiting for the code")
    press(phone, "Account")
    phone.get_by_label("Who will use it").select_option(label=who)
    submit(phone, "Sign it in", {"Code": device.locator(".code").inner_text().lower()})
    told(phone, "Done.")


@pytest.fixture
def dancer_link(demo):
    """An invitation for a new adult student of the demo studio."""
    number = len(demo.owner.get("/api/members").json()["members"])
    student = {"name": "Adult", "role": "student", "minor": False, "email": f"student{number}@example.org"}
    member_id = demo.owner.post("/api/members", json=student).json()["member_id"]
    return demo.owner.post(f"/api/members/{member_id}/invitation").json()["url"]


def test_a_link_leads_to_a_rig_take_and_its_review_with_the_dancers_own_lateness(demo, visit):
    page = visit(demo.dancer_link)
    arrive(page, "Lessons")
    assert "sign-in" not in page.url
    fetched = page.evaluate("performance.getEntries().map((entry) => entry.transferSize ?? 0)")
    assert 10_000 < sum(fetched) < 100_000

    press(page, LESSON)
    arrive(page, LESSON)
    takes = page.locator(".row")
    expect(takes).to_have_count(6)
    press(page, "Show older takes")
    expect(takes).to_have_count(9)

    press(page, "Dance on a rig")
    told(page, "Press Start")
    press(page, "Start")
    expect(scores(page).first).to_have_text(re.compile(r"Counts 1.4 \d+\.\d"))
    take = reviewed_take(page, demo)
    assert take["review"]["lateness_ms"] == pytest.approx(40, abs=30)
    assert all(segment["not_scored"] is None for segment in take["review"]["segments"])
    told(page, "all its dancing is synthetic")

    press(page, "Back to the lesson")
    press(page, "Timing")
    expect(page.get_by_role("img", name="Timing · Rig takes").locator("circle")).to_have_count(9 + take["whole"])
    arrive(visit(demo.dancer_link), "This link did not open")


def test_a_slow_take_allows_for_the_sounds_delay_and_outlasts_a_pause_and_a_lost_socket(demo, visit, dancer_link):
    page = visit(dancer_link, init_script=f"{NO_WEBGL};{SPY}")
    submit(page, "Save and sign in", {"New password": PASSWORD})
    for step in (LESSON, "Dance on a rig", "0.75\N{MULTIPLICATION SIGN}", "Start"):
        press(page, step)
    expect(scores(page)).not_to_have_count(0)
    ahead_s = []
    for _ in range(5):
        ahead_s.append(page.evaluate("playerAhead()"))
        page.wait_for_timeout(100)
    assert np.median(ahead_s) == pytest.approx(0.75 * OUTPUT_DELAY_S, abs=0.08)
    slow_s = page.evaluate("music.buffer.duration")

    press(page, "Pause")
    press(page, "1\N{MULTIPLICATION SIGN}")
    page.evaluate("socket.close()")
    told(page, "the rig is still recording")
    press(page, "Resume")
    expect(scores(page).last).to_contain_text("Counts 9")
    assert page.evaluate("music.buffer.duration") == pytest.approx(0.75 * slow_s, abs=0.01)
    press(page, "Stop")
    take = reviewed_take(page, demo)
    assert (take["whole"], take["review"]["outcome"]) == (False, "scored")
    marks = page.evaluate("sent.findLast((message) => message.type === 'finish').marks")
    paused, resumed = next(pair for pair in pairwise(marks) if not pair[0]["speed"])
    assert (resumed["music_s"], resumed["speed"]) == pytest.approx((paused["music_s"], 1), abs=0.01)
    assert take["review"]["lateness_ms"] == pytest.approx(40, abs=30)


def test_a_lesson_without_music_plays_on_a_silent_clock(demo, visit, dancer_link):
    lesson_id = demo.owner.post("/api/lessons", json={"title": "Silent"}).json()["lesson_id"]
    path, motion = f"/api/lessons/{lesson_id}", npz_bytes(teacher_motion().between(2, 7))
    demo.owner.put(f"{path}/files/motion?file_name=dance.npz", content=motion)
    demo.owner.post(f"{path}/submit", json={})
    wait_until(lambda: demo.owner.get(path).json()["state"] == "ready", "the lesson")
    page = visit(dancer_link)
    submit(page, "Save and sign in", {"New password": PASSWORD})
    for step in ("Silent", "Dance on a rig", "Start", "Stop", "Start"):
        press(page, step)
    take = reviewed_take(page, demo)
    assert take["whole"]
    assert take["review"]["lateness_ms"] == pytest.approx(40, abs=30)
    assert len(demo.owner.get("/api/takes", params={"lesson_id": lesson_id}).json()["takes"]) == 1


def test_both_figures_stand_on_the_stage_before_the_music(visit, dancer_link):
    page = visit(dancer_link, init_script="")
    submit(page, "Save and sign in", {"New password": PASSWORD})
    for step in (LESSON, "Dance on a rig"):
        press(page, step)
    told(page, "Press Start")
    expect(page.get_by_text("Not in view")).to_have_count(0)
    picture = cv2.imdecode(np.frombuffer(page.locator("canvas").screenshot(), np.uint8), cv2.IMREAD_COLOR)
    teacher, student = np.array_split(picture[40:].astype(int), 2, axis=1)
    assert (teacher.min(axis=2) > 170).mean() > 0.01
    assert ((student[..., 0] - student[..., 2] > 90) & (student[..., 0] > 170)).mean() > 0.02


def test_a_new_studio_goes_from_its_invitation_to_a_childs_consent_and_a_shared_screen(demo, visit):
    operator = visit(demo.operator_link())
    arrive(operator, "Studios")
    studio = {"Studio's name": "Test studio", "Owner's name": "Owner", "Owner's email address": "owner@example.org"}
    submit(operator, "Create the studio", studio)
    owner = visit(copied(operator, "Invitation link"))
    arrive(owner, "Welcome to Test studio")
    assert "invite" not in owner.url
    submit(owner, "Save and sign in", {"New password": PASSWORD})
    arrive(owner, "Lessons")
    expect(owner.get_by_text("synthetic")).to_have_count(0)

    press(owner, "Rigs")
    for number in range(4):
        submit(owner, "Add the rig", {"Name": f"Room {number}"})
        told(owner, f"Room {number}")
    assert copied(owner, "Run this on the rig's computer").startswith(f"eightcount edge pair {demo.url} ")
    press(owner, "Members")
    expect(owner.get_by_role("alert")).to_contain_text("rigs")

    arrive(owner, "Members")
    submit(owner, "Add", {"Name": MARKUP})
    arrive(owner, MARKUP)
    submit(owner, "Add as guardian", {"Name": "Guardian", "Email address": "guardian@example.org"})
    press(owner, "Get a consent link")
    guardian = visit(copied(owner, "Consent link"))
    arrive(guardian, f"Consent for {MARKUP}")
    expect(guardian.get_by_role("checkbox", checked=True)).to_have_count(0)
    guardian.get_by_label("Record and score").check()
    press(guardian, "Save my choices")
    told(guardian, "can now be recorded")
    owner.reload()
    press(owner, "Get a new PIN")
    pin = owner.locator(".code").inner_text()
    told(owner, "May be recorded")

    screen = visit(demo.url)
    arrive(screen, "Sign in")
    approve(owner, screen, "Any student, with their PIN")
    arrive(screen, "Who is dancing?")
    press(screen, MARKUP)
    submit(screen, "Let's dance", {f"PIN for {MARKUP}": f"{(int(pin) + 1) % 10_000:04}"})
    told(screen, "That is not your PIN")
    submit(screen, "Let's dance", {f"PIN for {MARKUP}": pin})
    arrive(screen, "Lessons")
    press(screen, "I'm done")
    arrive(screen, "Who is dancing?")


def test_a_guardian_withdraws_consent_hands_over_to_a_child_and_comes_back_by_password(demo, visit):
    guardian = {"name": "Parent", "role": "guardian", "email": "parent@example.org"}
    guardian_id = demo.owner.post("/api/members", json=guardian).json()["member_id"]
    demo.owner.post("/api/members", json={"name": "Child", "role": "student", "guardian_ids": [guardian_id]})
    page = visit(demo.owner.post(f"/api/members/{guardian_id}/invitation").json()["url"])
    submit(page, "Save and sign in", {"New password": PASSWORD})
    arrive(page, "Family")
    for agrees in (True, False):
        page.get_by_label("Record and score").set_checked(agrees)
        press(page, "Save my choices")
        told(page, "Your choices are saved")
        page.reload()
        expect(page.get_by_label("Record and score")).to_be_checked(checked=agrees)

    press(page, "Hand to Child")
    press(page, LESSON)
    told(page, "Nothing can be recorded until a guardian agrees")
    press(page, "Account")
    arrive(page, "Account")
    submit(page, "Switch back", {"Guardian's password": PASSWORD})
    arrive(page, "Family")

    for step in ("Account", "Sign out", "Forgotten your password?"):
        press(page, step)
    arrive(page, "Forgotten your password?")
    submit(page, "Send the link", {"Email address": guardian["email"]})
    told(page, "This service sends no mail. Ask your studio")
    page.goto(demo.owner.post(f"/api/members/{guardian_id}/password-reset").json()["url"])
    submit(page, "Save and sign in", {"New password": f"{PASSWORD} 2"})
    for step in ("Account", "Sign out"):
        press(page, step)
    arrive(page, "Sign in")
    submit(page, "Sign in", {"Email address": guardian["email"], "Password": PASSWORD})
    expect(page.get_by_role("alert")).to_contain_text("password")
    submit(page, "Sign in", {"Password": f"{PASSWORD} 2"})
    arrive(page, "Family")


def test_a_teacher_makes_a_lesson_from_a_video_and_a_clip_is_handed_in_at_the_second_try(demo, visit, films):
    teacher = {"name": "Teacher", "role": "teacher", "email": "teacher@example.org"}
    teacher_id = demo.owner.post("/api/members", json=teacher).json()["member_id"]
    page = visit(demo.owner.post(f"/api/members/{teacher_id}/invitation").json()["url"])
    submit(page, "Save and sign in", {"New password": PASSWORD})
    page.get_by_label("Video", exact=True).set_input_files(films / "empty room.mp4")
    submit(page, "Make the lesson", {"Title": "Chorus"})
    told(page, "Could not be prepared")
    page.get_by_label("Video", exact=True).set_input_files(films / "teacher.mp4")
    press(page, "Make the lesson")
    expect(page.get_by_text("Hand in a clip")).to_be_visible(timeout=90_000)
    arrive(page, "Chorus")

    page.get_by_label("Video", exact=True).set_input_files(films / "student.mp4")
    page.context.set_offline(True)
    press(page, "Hand in")
    told(page, "Check your connection")
    page.context.set_offline(False)
    press(page, "Hand in")
    told(page, "Reading the movement in the clip")
    take = reviewed_take(page, demo)
    assert (take["source"], take["review"]["aligned_by"]) == ("phone", "music")
