"""Draw calls and script time for a frame of the headset's app, in Chromium with an emulated headset.

python -m benchmarks.headset

Calls are counted at WebGL, for both eyes. Drawing is in software and in another process, and is not timed.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.test_up import next_link, running_up
from tests.web.steps import arrive
from tests.web.wearer import TINY, Wearer, emulator

FRAMES = 150


def measure(name, wearer, devtools):
    def thread_s():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ScriptDuration")

    first, start_s = wearer.do("wearer.frames.length"), thread_s()
    wearer.do(f"wearer.wait({FRAMES})")
    cpu_s, frames = thread_s() - start_s, wearer.do(f"wearer.frames.slice({first})")
    median_ms, slow_ms = np.percentile([frame["script_ms"] for frame in frames], [50, 95])
    calls = max(frame["calls"] for frame in frames)
    print(f"{name:34} {calls:5} {median_ms:10.1f} {slow_ms:7.1f} {1000 * cpu_s / len(frames):12.1f}", flush=True)


def visit(page):
    wearer, devtools = Wearer(page, hands=True), page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    wearer.do("wearer.frame_ms = 10, wearer.draws = true")
    wearer.enter(1.0, 0.5, -0.5)
    wearer.press("Demo rig", "Demo: the first two eights")
    assert wearer.is_aligned()
    wearer.press_nothing()
    print(f"{'':34} calls  median ms  p95 ms  page CPU ms")
    measure("Studio, with the panel", wearer, devtools)
    wearer.press("Loop", "Play the loop")
    wearer.reads('"counts"')
    measure("Dancing, with live scores", wearer, devtools)
    wearer.call_panel()
    wearer.press("See review", "Overlaid", "Play")
    measure("Review, playing", wearer, devtools)
    print("Page CPU is all its script over its frames: the socket, the timers and the emulator too.")


def main():
    with tempfile.TemporaryDirectory() as folder, running_up(Path(folder), "--demo") as up, sync_playwright() as tools:
        url, token = next_link(up)
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        page = tools.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(viewport=TINY)
        page.add_init_script(emulator())
        page.goto(f"{url}/#sign-in={token}")
        arrive(page, "Lessons")
        page.goto(f"{url}/#/headset")
        visit(page)


if __name__ == "__main__":
    main()
