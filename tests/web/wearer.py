"""Someone in an emulated headset, and a rig that films their calibration walk. All of it is synthetic."""

import asyncio
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from eightcount.motion.skeleton import Joint
from eightcount.rig.camera_files import lenses_json
from eightcount_api.conversions import to_camera_track
from eightcount_api.v1.bus_pb2 import Walk
from eightcount_edge.hosted.pairing import pair
from eightcount_edge.hosted.rig import ConnectedRig
from eightcount_edge.hosted.simulated import SimulatedFloor
from tests.rig.scenes import film, lenses_of, walking
from tests.web.steps import press

HERE = Path(__file__).parent
TINY = {"width": 320, "height": 240}
GUIDANCE = "Walk to the front left, as you face the cameras."


def emulator():
    return "\n;".join(
        path.read_text() for path in (HERE.parents[1] / "web/node_modules/iwer/build/iwer.min.js", HERE / "wearer.js")
    )


class Wearer:
    def __init__(self, page, *, hands=False):
        self.page = page
        self.do(f"wearer.xr.primaryInputMode = '{'hand' if hands else 'controller'}'")

    def do(self, script, given=None):
        return self.page.evaluate(script, given)

    def until(self, script, given=None):
        deadline = time.monotonic() + 30
        while not self.do(script, given):
            assert time.monotonic() < deadline, f"{given or script} never came. The wearer sees {self.sees()}"
            self.page.wait_for_timeout(60)

    def enter(self, yaw, x, z, door="Enter VR"):
        """With the headset's origin there in the rig's room."""
        self.do("origin => { wearer.origin = origin; wearer.wear() }", {"yaw": yaw, "x": x, "z": z})
        before = self.do("wearer.frames.length")
        press(self.page, door)
        self.until(f"wearer.frames.length > {before + 1}")

    def sees(self):
        return self.do("wearer.sees()")

    def reads(self, words):
        self.until("words => wearer.sees().includes(words)", words)

    def press(self, *labels, by="press"):
        for label in labels:
            self.reads(f'"label":"{label}')
            self.do(f"label => wearer.{by}(label)", label)

    def press_nothing(self):
        """Brings the panel in front of the wearer, who has moved since it was placed."""
        self.do("wearer.press({x: 0, y: 9, z: 0})")

    def call_panel(self):
        """While dancing. Gives what it shows."""
        self.do("wearer.aim({x: 0, y: 9, z: 0}).then(() => wearer.squeeze(1))")
        self.reads("Pause")
        return self.do("[wearer.sees(), wearer.squeeze(0)][0]")

    def is_aligned(self):
        self.until("wearer.space().isAligned")
        return self.do("wearer.error_m()") < 0.03

    def really_m(self, places):
        """Where the wearer sees these places of the scene, in the real room."""
        own_m, origin = (
            self.do(f"{places}.map(at => wearer.space().worldToLocal(at).toArray())"),
            self.do("wearer.origin"),
        )
        return np.add(Rotation.from_euler("y", origin["yaw"]).apply(own_m), (origin["x"], 0, origin["z"]))

    def picture(self):
        """Both eyes, as a PNG."""
        self.do("wearer.draws = 'once', wearer.wait(1)")
        picture = self.page.screenshot()
        self.do("wearer.draws = wearer.isHeld = false")
        return picture

    def follow_guide(self, floor):
        """Walks where the guide's path is shown, at the guide's pace and a little behind."""
        self.until("wearer.shown(each => each.path).length > 0")
        path = "guide.path.getSpacedPoints(600).map(at => guide.localToWorld(at))"
        path_m = self.really_m(f"wearer.shown(each => each.path).flatMap(guide => {path})")
        start_s, rate = time.time(), 200
        joints_m = walking(path_m, np.arange(0, floor.walk_s + 2, 1 / rate))
        eyes_m = joints_m[:, [Joint.L_EYE, Joint.R_EYE]]
        right_m = eyes_m[:, 1] - eyes_m[:, 0]
        yaws = np.arctan2(-right_m[:, 2], right_m[:, 0])
        heads = [dict(zip("xyz", at, strict=True), yaw=yaw) for at, yaw in zip(eyes_m.mean(1), yaws, strict=True)]
        self.do("walk => { wearer.walk = walk }", {"start_s": start_s, "rate": rate, "heads": heads})
        floor.walked = time.time(), lambda times_s: walking(path_m, times_s - start_s)


class FilmedFloor(SimulatedFloor):
    """Its cameras film whatever walk it is told of, through a pose network without bias."""

    def __init__(self, cameras, walk_s):
        super().__init__(clock=time.time)
        self.cameras, self.walk_s, self.walked, self.rig = cameras, walk_s, None, None

    def health(self):
        health = super().health()
        health.guidance = GUIDANCE
        return health

    def attend(self, screen_ids):
        """Nobody dances here."""

    def use(self, rig):
        self.rig = rig

    def check_walk(self):
        pass

    async def walk(self, height_m):
        while not self.walked or time.time() < self.walked[0] + self.walk_s:
            await asyncio.sleep(0.1)
        start_s, movement = self.walked
        tracks = film(self.cameras, lambda times_s: movement(times_s + start_s), duration_s=self.walk_s)
        filmed = [to_camera_track(name, replace(it, times_s=it.times_s + start_s)) for name, it in tracks.items()]
        return Walk(tracks=filmed, lenses=lenses_json(lenses_of(self.cameras)))


@contextmanager
def running_rig(demo, folder, floor):
    """A new rig of the demo studio, in a thread. Gives its id."""
    pairing = pair(folder, demo.url, demo.owner.post("/api/rigs", json={"name": "Walked room"}).json()["code"])
    done = threading.Event()

    async def run():
        rig = ConnectedRig(pairing, folder, floor)
        running = asyncio.create_task(rig.run())
        await asyncio.to_thread(done.wait)
        rig.stop()
        await running

    (thread := threading.Thread(target=lambda: asyncio.run(run()))).start()
    try:
        yield pairing.rig_id
    finally:
        done.set()
        thread.join()
