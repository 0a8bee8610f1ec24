"""Signing in and dancing, in Chromium, against `eightcount up --demo`. All the dancing is synthetic."""

import json
import re
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount_api.link import make_seed, public_key
from tests.servers import wait_until
from tests.web import sync
from tests.web.accessibility import check_accessible
from tests.web.steps import LAPTOP, NO_WEBGL, arrive, press, submit, told

LESSON, RIG = "Demo: the first two eights", "Demo rig (simulated)"
PASSWORD = "a long password for a test"
TIMES = "\N{MULTIPLICATION SIGN}"
PRACTICE = f"{sync.STAGE}.practice"
# While `feetHidden` is set, poses come with no ankles.
SPY = """
window.sent = [];
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", ({ data }) => {
      if (window.feetHidden && typeof data !== "string") new Float32Array(data, 16, 132).fill(NaN, 4 * 27, 4 * 29);
    });
  }
  send(data) { window.socket = this; sent.push(JSON.parse(data)); super.send(data); }
};
"""
# Headphones that the browser knows to be 0.1 s late.
SLOW_OUTPUT = """
const { get } = Object.getOwnPropertyDescriptor(AudioContext.prototype, "outputLatency");
Object.defineProperty(AudioContext.prototype, "outputLatency", { get() { return get.call(this) + 0.1; } });
"""
# Taps 0.18 s after the output of each click, but for one that is missed and one stray.
FINGER = """() => {
  const start = OscillatorNode.prototype.start;
  let clicks = 0;
  OscillatorNode.prototype.start = function (at_s) {
    start.call(this, at_s);
    const late_s = clicks === 7 ? 0.5 : 0.18;
    if (clicks++ === 4) return;
    setTimeout(() => {
      const { contextTime, performanceTime } = this.context.getOutputTimestamp();
      const tap = new PointerEvent("pointerdown");
      Object.defineProperty(tap, "timeStamp", { value: performanceTime + 1000 * (at_s - contextTime + late_s) });
      document.querySelector(".dance-pad").dispatchEvent(tap);
    }, 1000 * (at_s - this.context.currentTime + late_s));
  };
}"""


def scores(page):
    return page.get_by_role("log").locator("p")


def lesson_id(demo):
    return next(each for each in demo.owner.get("/api/lessons").json()["lessons"] if each["title"] == LESSON)[
        "lesson_id"
    ]


def reviewed_take(page, demo):
    arrive(page, "Your dance review")
    told(page, "Count by count")
    return demo.owner.get(f"/api/takes/{page.url.rpartition('/')[2]}").json()


def takes_of(page):
    return page.evaluate("fetch('/api/takes').then((reply) => reply.json())")["takes"]


def on_the_rig(page, demo, lesson):
    page.goto(f"{demo.url}/#/dance/{lesson}")
    press(page, RIG)
    told(page, "is ready")


@pytest.fixture
def new_dancer(demo, visit):
    """Signs in a new adult student of the demo studio."""

    def new_dancer(**options):
        number = len(demo.owner.get("/api/members").json()["members"])
        student = {"name": "Adult", "role": "student", "minor": False, "email": f"student{number}@example.org"}
        member_id = demo.owner.post("/api/members", json=student).json()["member_id"]
        page = visit(demo.owner.post(f"/api/members/{member_id}/invitation").json()["url"], **options)
        submit(page, "Save and sign in", {"New password": PASSWORD})
        arrive(page, "Lessons")
        return page

    return new_dancer


def test_a_laptop_goes_from_sign_in_through_practice_and_a_scored_take_to_looping_the_weak_counts(demo, visit):
    page = visit(demo.dancer_link, viewport=LAPTOP)
    arrive(page, "Lessons")
    assert "sign-in" not in page.url
    fetched = page.evaluate("performance.getEntries().map(({name, transferSize}) => [name, transferSize ?? 0])")
    assert 10_000 < sum(size for _, size in fetched) < 300_000
    scripts = [demo.owner.get(name).text for name, _ in fetched if name.endswith(".js")]
    assert scripts
    assert not any("THREE." in script for script in scripts)
    check_accessible(page)

    for step in (LESSON, "Practise", RIG, "Loop Punches", f"1.5{TIMES}"):
        press(page, step)
    told(page, "Looping counts 1\N{EN DASH}8")
    told(page, "is ready")
    check_accessible(page)
    press(page, "Play")
    expect(scores(page).first).to_have_text(re.compile(r"Counts 1.4 \d+\.\d"))
    page.get_by_role("switch", name="Live scores").click()
    expect(scores(page)).to_have_count(0)
    page.get_by_role("switch", name="Live scores").click()

    press(page, "Get scored")
    expect(page.locator(".dance-count-in")).to_be_visible()
    told(page, "Robot arms")
    expect(page.get_by_role("log")).to_contain_text("Counts 9")
    take = reviewed_take(page, demo)
    assert take["review"]["lateness_ms"] == pytest.approx(40, abs=30)
    assert all(segment["not_scored"] is None for segment in take["review"]["segments"])
    assert not takes_of(page)[1]["whole"]

    page.locator("a[href^='#/dance/'][href$='/50']").first.click()
    told(page, "Looping counts 9")
    expect(page.get_by_role("button", name=f"0.5{TIMES}")).to_have_attribute("aria-pressed", "true")
    told(page, f"Recording on {RIG}")
    expect(scores(page).first).to_contain_text("Counts 9")
    arrive(visit(demo.dancer_link), "This link did not open")


def test_a_loop_is_recorded_through_a_change_of_speed_a_lost_socket_and_a_full_take(demo, new_dancer):
    page = new_dancer(init_script=f"{NO_WEBGL};{SPY};localStorage.setItem('eightcount.numbers', 'false')")
    on_the_rig(page, demo, lesson_id(demo))
    for step in ("Loop", "Count 8", "Count 5", "Play"):
        page.get_by_role("button", name=re.compile(f"^{step}($|,)")).click()
    expect(scores(page).first).to_have_text(re.compile(r"Counts 5.8 \D+$"))
    page.evaluate("window.feetHidden = true")
    told(page, "cannot see your feet")
    page.evaluate("window.feetHidden = false; socket.close()")
    told(page, "the rig is still recording")
    told(page, f"Recording on {RIG}")

    page.evaluate(f"{PRACTICE}.recording.started_s -= 600")
    page.wait_for_function("() => sent.filter(({type}) => type === 'start').length === 2")
    press(page, f"1.5{TIMES}")
    page.wait_for_function("() => sent.filter(({marks}) => marks?.at(-1).speed === 1.5).length > 2")
    press(page, "See review")
    take = reviewed_take(page, demo)
    assert [each["counts"] for each in take["review"]["segments"] if not each["not_scored"]] == [[5, 8]]
    assert take["review"]["lateness_ms"] == pytest.approx(40, abs=30)
    wait_until(lambda: [each["state"] for each in takes_of(page)] == ["reviewed"] * 2, "both takes")

    marks = [mark for each in page.evaluate("sent") if each["type"] == "finish" for mark in each["marks"]]
    lead_in_s, end_s = count_grid().time_s(3), count_grid().time_s(9)
    turns = [pair for pair in pairwise(marks) if pair[1]["music_s"] == pytest.approx(lead_in_s, abs=1e-3)]
    reached_s = [mark["music_s"] + mark["speed"] * (turn["clock_s"] - mark["clock_s"]) for mark, turn in turns]
    assert np.median(reached_s) == pytest.approx(end_s, abs=0.03)


def test_the_figure_keeps_with_the_sound_after_the_tap_test_has_found_its_delay(demo, new_dancer):
    page = new_dancer(init_script=f"{SLOW_OUTPUT};{sync.EAR}", bypass_csp=True)
    page.goto(f"{demo.url}/#/dance/{sync.add_pip_lesson(demo.owner)}")
    sync.watch(page)
    page.evaluate(FINGER)
    page.get_by_text("Sound delay").click()
    press(page, "Start the tap test")
    told(page, "ms more than the browser reports")
    check_accessible(page)
    assert json.loads(page.evaluate("localStorage['eightcount.extra-delay']")) == pytest.approx(0.08, abs=0.02)

    page.keyboard.press("k")
    for keys, pips in (("", 2), ("ll", 2), ("++", 4), ("][", 4), ("x---", 2)):
        page.keyboard.type(keys)
        sync.await_pips(page, pips)
    # A busy machine breaks up the sound now and then. benchmarks/avatar_sync.py gives the worst case.
    assert np.median(abs(sync.measured(page, unreported_delay_s=0.18).ahead_ms)) < 20

    press(page, "Reset the delay")
    told(page, "uses the delay that the browser reports")


def test_a_remote_works_a_lesson_without_music_and_a_take_that_never_began_is_not_kept(demo, new_dancer):
    lesson = sync.add_lesson(demo.owner, "Silent", motion=("dance.npz", npz_bytes(teacher_motion().between(2, 6))))
    page = new_dancer(viewport=LAPTOP)
    on_the_rig(page, demo, lesson)
    for step in ("Get scored", "Stop"):
        press(page, step)
    told(page, "is ready")
    for key in ["ArrowLeft"] * 20 + ["ArrowRight", "Enter"]:
        page.keyboard.press(key)
    told(page, "Recording on")
    told(page, "is ready")
    page.dispatch_event("body", "keydown", {"key": "MediaStop"})
    take = reviewed_take(page, demo)
    assert take["review"]["lateness_ms"] == pytest.approx(40, abs=30)
    assert len(takes_of(page)) == 1


def test_the_teachers_video_follows_a_seek_and_a_change_of_speed_beside_an_offline_rig(demo, new_dancer, films):
    lesson = sync.add_lesson(demo.owner, "Filmed", video=("teacher.mp4", (films / "teacher.mp4").read_bytes()))
    code = demo.owner.post("/api/rigs", json={"name": "Switched off"}).json()["code"]
    demo.owner.post("/auth/rigs/pair", json={"code": code, "public_key": public_key(make_seed())}).raise_for_status()
    page = new_dancer()
    page.goto(f"{demo.url}/#/dance/{lesson}/3-8/75")
    press(page, "Switched off")
    told(page, "Check that its computer is on")
    told(page, "nothing is recorded")
    page.get_by_role("switch", name="Teacher's video").click()
    in_step = f"""(speed) => {{
      const [video, {{ player }}] = [document.querySelector("video"), {PRACTICE}];
      const behind_s = player.time_s - player.lesson.videos[0].start_s - video.currentTime;
      return player.heard().speed === speed && video.paused === !speed && Math.abs(behind_s) < 0.04;
    }}"""
    page.wait_for_function(in_step, arg=0.75)
    expect(page.locator("video")).to_have_css("scale", "-1 1")
    for step in (f"1.25{TIMES}", "Rewind", "Front"):
        press(page, step)
    page.wait_for_function(in_step, arg=1.25)
    expect(page.locator("video")).to_have_css("scale", "none")
    for step in ("Pause", "Rewind"):
        press(page, step)
    page.wait_for_function(in_step, arg=0)
    check_accessible(page)


def test_a_guardian_withdraws_consent_hands_over_to_a_child_and_comes_back_by_password(demo, visit):
    guardian = {"name": "Parent", "role": "guardian", "email": "parent@example.org"}
    guardian_id = demo.owner.post("/api/members", json=guardian).json()["member_id"]
    demo.owner.post("/api/members", json={"name": "Child", "role": "student", "guardian_ids": [guardian_id]})
    page = visit(demo.owner.post(f"/api/members/{guardian_id}/invitation").json()["url"])
    submit(page, "Save and sign in", {"New password": PASSWORD})
    arrive(page, "Family")
    page.goto(f"{demo.url}/#/dance/{lesson_id(demo)}")
    told(page, "nothing is recorded")
    press(page, "Play")
    expect(page.locator(".dance-count-in")).to_be_visible()
    page.goto(demo.url)
    for agrees in (True, False):
        page.get_by_label("Record and score").set_checked(agrees)
        press(page, "Save my choices")
        told(page, "Your choices are saved")
        page.reload()
        expect(page.get_by_label("Record and score")).to_be_checked(checked=agrees)

    press(page, "Hand to Child")
    press(page, LESSON)
    told(page, "Nothing can be recorded until a guardian agrees")
    for step in ("Practise", RIG):
        press(page, step)
    told(page, "Your parent or guardian has not said yes")
    told(page, "nothing is recorded")
    expect(page.get_by_role("link", name="Get scored")).to_have_attribute("href", f"#/record/{lesson_id(demo)}")
    page.goto(f"{demo.url}/#/account")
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
