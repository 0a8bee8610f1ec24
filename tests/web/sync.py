"""How far the teacher's figure is from the music, found without the player's clock.

The lesson's music is a pip between each two beats, whose pitch says which it is. A worklet hears what reaches the audio
graph's output, and `getOutputTimestamp`, which the player does not use, says when. That is set against the time for
which the teacher was being posed just then. The display's own delay is not included.
"""

import random
import time
from dataclasses import dataclass

import numpy as np

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount.music.audio import Audio, wav_bytes
from eightcount.music.grid import CountGrid
from eightcount.music.labels import labels_text
from tests.servers import wait_until

RATE, BEAT_S, BEATS = 44_100, 0.5, 40
PIP_S, LOWEST_HZ, STEP_HZ = 0.03, 2000, 120
HEARD_SAMPLES = 512
# Between frames further apart than this, the figure could have been anywhere.
MAX_FRAME_S = 0.25
JUMP_S = 0.1

WORKLET = f"""
registerProcessor("ear", class extends AudioWorkletProcessor {{
  quiet = 0;
  process([[samples = new Float32Array(128)]]) {{
    samples.forEach((sample, index) => {{
      const isLoud = Math.abs(sample) > 0.1;
      const at_s = (currentFrame + index) / sampleRate;
      if (isLoud && this.quiet > 0.05 * sampleRate) this.pip = {{ at_s, samples: [] }};
      this.quiet = isLoud ? 0 : this.quiet + 1;
      if (this.pip?.samples.push(sample) === {HEARD_SAMPLES}) this.port.postMessage(this.pip), (this.pip = null);
    }});
    return true;
  }}
}});
"""
EAR = (
    f"const worklet = new Blob([{WORKLET!r}], {{ type: 'text/javascript' }});"
    """
window.pips = [];
window.AudioContext = class extends AudioContext {
  constructor() {
    super();
    this.audioWorklet.addModule(URL.createObjectURL(worklet)).then(() => {
      this.ear = new AudioWorkletNode(this, "ear", { numberOfOutputs: 0 });
      this.ear.port.onmessage = ({ data }) => {
        const { contextTime, performanceTime } = this.getOutputTimestamp();
        pips.push({ ...data, rate: this.sampleRate, heard_s: performanceTime / 1000 + data.at_s - contextTime });
      };
    });
  }
};
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (to) {
  if (this instanceof OscillatorNode) to.isCountIn = true;
  if (to === this.context.destination && this.context.ear && !this.isCountIn) connect.call(this, this.context.ear);
  return connect.call(this, to);
};
"""
)
# What the stage was given, from Preact's tree.
STAGE = """(function find(node) {
  return node?.props?.practice && node.props.teacher ? node.props : node?.__k?.map(find).find(Boolean);
})(document.querySelector("body > div").__k)"""
EYE = f"""() => {{
  const {{ teacher, practice }} = {STAGE};
  const poseAt = teacher.poseAt.bind(teacher);
  window.drawn = [];
  teacher.poseAt = (time_s) => (drawn.push([performance.now() / 1000, time_s, practice.player.speed]), poseAt(time_s));
  // Software rendering would leave few frames to compare.
  WebGL2RenderingContext.prototype.drawElements = WebGL2RenderingContext.prototype.clear = () => {{}};
  Object.assign(document.querySelector("canvas").style, {{ width: "32px", height: "32px" }});
}}"""


@dataclass(frozen=True)
class Sync:
    ahead_ms: np.ndarray  # of the figure, in real time, at each pip
    speeds: np.ndarray
    skipped: int  # pips at which the figure was jumping, or no frame was near


def add_lesson(owner, title, **files):
    """Each file is its name and its content."""
    lesson_id = owner.post("/api/lessons", json={"title": title}).json()["lesson_id"]
    path = f"/api/lessons/{lesson_id}"
    for kind, (name, content) in files.items():
        owner.put(f"{path}/files/{kind}", params={"file_name": name}, content=content).raise_for_status()
    owner.post(f"{path}/submit", json={}).raise_for_status()
    wait_until(lambda: owner.get(path).json()["state"] == "ready", "the lesson")
    return lesson_id


def add_pip_lesson(owner):
    times_s = np.arange(round(BEATS * BEAT_S * RATE)) / RATE
    beats, since_s = np.divmod(times_s - BEAT_S / 2, BEAT_S)
    samples = 0.6 * np.sin(2 * np.pi * (LOWEST_HZ + STEP_HZ * beats) * since_s) * (since_s < PIP_S)
    return add_lesson(
        owner,
        "Pips",
        motion=("dance.npz", npz_bytes(teacher_motion().between(0, BEATS * BEAT_S))),
        music=("pips.wav", wav_bytes(Audio(samples.astype(np.float32), RATE))),
        counts=("counts.txt", labels_text(CountGrid(BEAT_S * np.arange(BEATS + 1.0), first_count=0)).encode()),
    )


def watch(page):
    """On the dance floor. The page must run EAR, for which it must bypass the content security policy."""
    page.wait_for_selector("canvas[tabindex]")
    page.evaluate(EYE)


def fidget(page, seconds, seed=0):
    """Seeks, loops, changes speed and pauses as a restless dancer would. Gives how often it did each."""
    chance, end_s = random.Random(seed), time.monotonic() + seconds
    done = dict.fromkeys(("seek", "loop", "speed", "pause"), 0)
    while time.monotonic() < end_s:
        [action] = chance.choices(list(done), (3, 3, 4, 1))
        done[action] += 1
        first = chance.randint(1, BEATS - 8)
        if action == "seek":
            press_count(page, first)
        elif action == "loop":
            press_count(page, first)
            press_count(page, first + chance.randint(1, 5), shiftKey=True)
        elif action == "speed":
            page.get_by_role("group", name="Speed").get_by_role("button").nth(chance.randrange(5)).click()
        else:
            page.keyboard.press("k")
        page.wait_for_timeout(300)
        if page.get_by_role("button", name="Play", exact=True).count():
            page.keyboard.press("k")
        page.wait_for_timeout(chance.uniform(1000, 6000))
    return done


def press_count(page, count, **event):
    page.locator(".dance-counts .count").nth(count - 1).dispatch_event("click", event)


def await_pips(page, more):
    wanted = page.evaluate("pips.length") + more
    wait_until(lambda: page.evaluate("pips.length") >= wanted, "the music")


def measured(page, unreported_delay_s=0.0):
    """`unreported_delay_s` is how much later than the browser's output the sound is taken to reach the ears."""
    drawn = np.array(page.evaluate("drawn"))
    found, skipped = [], 0
    for pip in page.evaluate("pips"):
        spectrum = abs(np.fft.rfft(pip["samples"], 8192))
        beat = round((spectrum.argmax() * pip["rate"] / 8192 - LOWEST_HZ) / STEP_HZ)
        heard_s = pip["heard_s"] + unreported_delay_s
        after = np.searchsorted(drawn[:, 0], heard_s)
        if after == len(drawn):  # not yet heard
            continue
        (before_s, from_s, _), (after_s, to_s, speed) = drawn[max(after - 1, 0)], drawn[after]
        if not 0 < after_s - before_s < MAX_FRAME_S or abs(to_s - from_s - speed * (after_s - before_s)) > JUMP_S:
            skipped += 1
            continue
        shown_s = np.interp(heard_s, (before_s, after_s), (from_s, to_s))
        found.append((1000 * (shown_s - (beat + 0.5) * BEAT_S) / speed, speed))
    return Sync(*np.reshape(found, (-1, 2)).T, skipped)
