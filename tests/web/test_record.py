"""Getting scored with no rig, in Chromium at a phone's size, with a video as its camera."""

import asyncio
import shutil
import threading
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from eightcount.film import write_film
from eightcount.music.audio import Audio, read_audio
from eightcount.vision.decode import open_video
from tests.report.conftest import SOFTWARE_RENDERING
from tests.servers import wait_until
from tests.services.proxy import Proxy
from tests.web.accessibility import check_accessible
from tests.web.fake_camera import FPS, camera_flags, write_camera
from tests.web.steps import NO_WEBGL, PHONE, arrive, press, submit, told

PASSWORD = "a long password for a test"
MB = 2**20
# From the frame that `SPY` waits for: one more frame, and the player's lead.
UNTIL_COUNT_IN_S = 1 / FPS + 0.1
# Notes what is said and whether the screen is kept awake. The fake camera cannot wait for the music, so the last frame
# that the page watches before it records is held back until the camera's loop shows its cue: a white corner.
SPY = """
const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (kind) {
  return kind === "2d" ? getContext.call(this, kind, { willReadFrequently: true }) : null;
};
window.said = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [{ localService: true, lang: "en-GB" }];
speechSynthesis.speak = ({ text }) => said.push(text);
navigator.wakeLock.request = async () => { window.awake = true; return { release() { window.awake = false; } }; };
const { requestVideoFrameCallback } = HTMLVideoElement.prototype;
let framesSeen = 0;
const corner = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
HTMLVideoElement.prototype.requestVideoFrameCallback = function (callback, wasWhite = true) {
  requestVideoFrameCallback.call(this, (...frame) => {
    if (!window.awaitsCue || ++framesSeen < 10) return callback(...frame);
    corner.drawImage(this, 2, 2, 4, 4, 0, 0, 1, 1);
    const isWhite = corner.getImageData(0, 0, 1, 1).data[0] > 128;
    window.awaitsCue = wasWhite || !isWhite;
    if (awaitsCue) this.requestVideoFrameCallback(callback, isWhite);
    else callback(...frame);
  });
};
"""
# A quick countdown, and a page that is hidden a few counts into the dance.
INTERRUPTED = """
const [later, { start }] = [setTimeout, MediaRecorder.prototype];
window.setTimeout = (work, ms) => later(work, ms === 1000 ? 50 : ms);
MediaRecorder.prototype.start = function () {
  start.call(this);
  later(() => {
    Object.defineProperty(document, "hidden", { value: true, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
    delete document.hidden;
  }, 5800);
};
"""


def stretch(path, start_s, length_s):
    """Its pictures, 480 pixels high and at the fake camera's rate."""
    pictures = []
    with open_video(path) as video:
        for frame in video.frames():
            while start_s + len(pictures) / FPS <= frame.time_s + 0.5 / FPS:
                width, height = frame.size_px
                pictures.append(cv2.resize(frame.rgb(), (240 * width // height * 2, 480), interpolation=cv2.INTER_AREA))
            if len(pictures) >= length_s * FPS:
                break
    return pictures[: round(length_s * FPS)]


@pytest.fixture(scope="module")
def pair(request, films, tmp_path_factory):
    """A teacher's video, and a student's pictures over the same music. Real people if the data is there."""
    try:
        folder = request.getfixturevalue("data") / "video/pair-feels-real"
    except pytest.skip.Exception:
        return films / "teacher.mp4", stretch(films / "student.mp4", 0.5, 5.4)
    start_s, length_s, student_ahead_s = 8, 7, -3.045
    sound, path = read_audio(folder / "a.mp4"), tmp_path_factory.mktemp("pair") / "teacher.mp4"
    samples = sound.samples[start_s * sound.rate : (start_s + length_s) * sound.rate]
    write_film(path, stretch(folder / "a.mp4", start_s, length_s), FPS, Audio(samples, sound.rate))
    return path, stretch(folder / "b.mp4", start_s + student_ahead_s, length_s)


@pytest.fixture(scope="module")
def lesson(demo, pair):
    route = f"/api/lessons/{demo.owner.post('/api/lessons', json={'title': 'Chorus'}).json()['lesson_id']}"
    demo.owner.put(f"{route}/files/video", content=pair[0].read_bytes())
    demo.owner.post(f"{route}/submit")
    wait_until(lambda: not demo.owner.get(route).json()["preparing"], "the lesson")
    return demo.owner.get(route).json()


@pytest.fixture(scope="module")
def phone(browser, pair, lesson, tmp_path_factory):
    """Its camera shows the student dancing the lesson over and over."""
    beats_s = lesson["counts"]["beats_s"]
    beat_s = np.median(np.diff(beats_s))
    # The count-in's four beats lead to the first beat that is heard.
    first_s = next(time_s for time_s in beats_s if time_s > lesson["start_s"]) % beat_s
    pictures, cue = pair[1], round((first_s - 4 * beat_s - UNTIL_COUNT_IN_S) * FPS)
    for number, picture in enumerate(pictures):
        picture[:8, :8] = 255 * ((number - cue) % len(pictures) < FPS)
    camera = write_camera(tmp_path_factory.mktemp("camera") / "dancer.y4m", pictures)
    launched = browser.browser_type.launch(
        executable_path=shutil.which("chromium"),
        args=[*camera_flags(camera), *SOFTWARE_RENDERING],
    )
    yield launched
    launched.close()


def invitation(demo, name):
    student = {"name": name, "role": "student", "minor": False, "email": f"{name}@example.org"}
    member_id = demo.owner.post("/api/members", json=student).json()["member_id"]
    return demo.owner.post(f"/api/members/{member_id}/invitation").json()["url"]


def accept(page):
    submit(page, "Save and sign in", {"New password": PASSWORD})
    arrive(page, "Lessons")


def reviewed_take(page, demo):
    expect(page.get_by_text("Count by count")).to_be_visible(timeout=120_000)
    return demo.owner.get(f"/api/takes/{page.url.rpartition('/')[2]}").json()


def test_a_phone_goes_from_sign_in_through_practice_and_a_hands_free_take_to_looping_the_weak_counts(
    demo, visit, phone
):
    page = visit(invitation(demo, "first"), using=phone, init_script=SPY)
    accept(page)
    press(page, "Chorus")
    told(page, "Record with this camera")
    check_accessible(page)
    press(page, "Practise")
    press(page, "Play")
    told(page, "Count 2")
    page.go_back()

    press(page, "Record with this camera")
    told(page, "never keeps them")
    check_accessible(page)
    page.evaluate("window.awaitsCue = true")
    press(page, "Start hands-free")
    told(page, "Get ready")
    check_accessible(page)
    assert page.evaluate("awake")
    expect(page.get_by_text("Happy with it?")).to_be_visible(timeout=90_000)
    said = page.evaluate("said")
    assert ("Good. Stay there" in said, said[-4:], page.evaluate("awake")) == (
        True,
        ["3", "2", "1", "Well done"],
        False,
    )

    page.reload()
    told(page, "Happy with it?")
    page.wait_for_function("() => document.querySelector('video').videoWidth")
    check_accessible(page)
    page.context.set_offline(True)
    press(page, "Hand in")
    told(page, "The connection is lost")
    page.context.set_offline(False)
    take = reviewed_take(page, demo)
    review = take["review"]
    assert (take["source"], review["outcome"], review["mirrored"], review["offset_s"]) == ("phone", "scored", False, 0)

    press(page, "Practise the weakest counts slowly")
    told(page, "Looping count")
    page.goto(f"{demo.url}/#/record/{take['lesson_id']}")
    told(page, "Start hands-free")


def test_each_thing_that_stops_a_recording_says_what_to_do_and_what_was_danced_can_be_discarded(
    demo, visit, phone, lesson
):
    page = visit(invitation(demo, "second"), using=phone, init_script=SPY + INTERRUPTED)
    accept(page)
    address = f"{demo.url}/#/record/{lesson['lesson_id']}"
    page.goto(address)

    for name, words in {
        "NotAllowedError": "Allow it",
        "NotFoundError": "No camera",
        "NotReadableError": "other app",
    }.items():
        page.evaluate("name => { navigator.mediaDevices.getUserMedia = async () => { throw { name }; }; }", name)
        press(page, "Start hands-free")
        told(page, words)
    page.evaluate("delete navigator.mediaDevices.getUserMedia")
    page.evaluate("Object.defineProperty(window, 'isSecureContext', { value: false, configurable: true })")
    press(page, "Start hands-free")
    told(page, "https address")
    page.evaluate("Object.defineProperty(window, 'isSecureContext', { value: true })")

    page.context.set_offline(True)
    press(page, "Start hands-free")
    told(page, "Use the timer")
    page.evaluate("document.querySelector('.record-self').srcObject.getTracks()[0].dispatchEvent(new Event('mute'))")
    told(page, "perhaps by a call")
    page.context.set_offline(False)

    stills = []
    page.on("request", lambda request: request.url.endswith("/framing") and stills.append(request))
    press(page, "Start in 10 seconds")
    told(page, "this page was hidden. Keep it in front next time. Record again, or hand in the part")
    told(page, "It is kept on this device")
    press(page, "Account")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog", lambda dialog: "has not been handed in" in dialog.message):
        press(page, "Sign out")
    page.goto(address)
    press(page, "Discard")
    told(page, "Record with this camera")
    page.goto(address)
    told(page, "Start hands-free")
    assert not stills

    press(page, "Account")
    page.get_by_label("Record and score the dancing").uncheck()
    press(page, "Save my choices")
    told(page, "Your choices are saved")
    page.goto(address)
    told(page, "without the dancer's consent")


class CutProxy(Proxy):
    """Once `cut_at` bytes have gone through, it drops every connection, and refuses others for a second."""

    carried, cut_at = 0, float("inf")

    def _accept(self, reader, writer):
        if not self.passing.is_set():
            writer.transport.abort()
            return
        read = reader.read

        async def counted(size):
            data = await read(size)
            self.carried += len(data)
            if self.carried >= self.cut_at:
                self.cut_at = float("inf")
                self.passing.clear()
                asyncio.get_running_loop().call_later(1, self.passing.set)
                for connection in self._connections:
                    connection.cancel()
            return data

        reader.read = counted
        super()._accept(reader, writer)


@contextmanager
def running(proxy):
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield asyncio.run_coroutine_threadsafe(proxy.__aenter__(), loop).result()
    asyncio.run_coroutine_threadsafe(proxy.__aexit__(), loop).result()
    loop.call_soon_threadsafe(loop.stop)


def test_a_clip_whose_upload_is_cut_in_the_middle_carries_on_and_arrives_whole(demo, browser, films):
    # An MP4 may end with a box that players pass over.
    clip = (
        (films / "student.mp4").read_bytes()
        + (8 * MB + 8).to_bytes(4)
        + b"free"
        + np.random.default_rng(0).bytes(8 * MB)
    )
    with running(CutProxy(demo.url)) as proxy, browser.new_context(viewport=PHONE) as context:
        page, handed_in = context.new_page(), []
        page.add_init_script(NO_WEBGL)
        page.goto(demo.dancer_link.replace(demo.url, proxy.url))
        press(page, "Demo: the first two eights")
        page.get_by_text("Upload a clip instead").click()
        page.get_by_label("Video", exact=True).set_input_files(
            {"name": "Zoë.mp4", "mimeType": "video/mp4", "buffer": clip}
        )

        def on_hand_in(route):
            handed_in.extend(path.read_bytes() for path in demo.folder.glob("**/takes/*/video/upload"))
            route.continue_()

        page.route("**/hand-in", on_hand_in)
        proxy.cut_at = proxy.carried + 4 * MB
        press(page, "Hand in")
        take = reviewed_take(page, demo)
    assert handed_in == [clip]
    # What was on its way at the cut is sent again, and nothing before it.
    assert (proxy.cut_at, proxy.carried < len(clip) + 3 * MB) == (float("inf"), True)
    assert take["review"]["aligned_by"] == "music"
