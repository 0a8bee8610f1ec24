"""A real `eightcount up`, through REST, the WebSocket and Chromium."""

import asyncio
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.features.costs import Cost
from benchmarks.features.inputs import GROUP_SIZE, Inputs
from benchmarks.lesson_making import as_owner
from benchmarks.load.system import System, running
from tests.services.screen import Screen

Costs = Iterator[tuple[str, Cost]]

_POLL_S = 0.05
_PATIENCE_S = 600


def costs(inputs: Inputs) -> Costs:
    with running(inputs.folder / "up", "--demo") as system, as_owner(system) as client:
        client.timeout = httpx.Timeout(_PATIENCE_S)
        studio, timed = _Studio(client), partial(_timed, system)
        teacher, student = (inputs.video(f"pair-feels-real/{name}.mp4") for name in "ab")
        files = [inputs.dancer(number) for number in range(GROUP_SIZE)]
        yield "REST: a 33 s video to a lesson", timed(lambda: studio.make_lesson(teacher))
        yield "REST: a 38 s video to its review", timed(lambda: studio.hand_in(student))
        yield "REST: six 60 s motion files to a rehearsal", timed(lambda: studio.rehearse(files))
        example = {"name": "Step", "counts": {"first_count": 9, "last_count": 12}}
        yield "REST: naming a move", timed(lambda: client.post(f"{studio.lesson}/move-examples", json=example))
        for name, path in {
            "the lesson's figure": f"{studio.lesson}/stage",
            "its music at half speed": f"{studio.lesson}/slow-music?speed=0.5",
            "its key poses": f"{studio.lesson}/key-poses",
            "its moves": f"{studio.lesson}/moves",
            "the take's replay": f"{studio.take}/replay",
            "its moves and their scores": f"{studio.take}/moves",
            "its export as BVH": f"{studio.take}/export?format=bvh",
            "the rehearsal's synchrony": f"{studio.rehearsal}/synchrony",
            "the rehearsal's replay": f"{studio.rehearsal}/replay",
            "a clip of its second eight": f"{studio.rehearsal}/clip?first_count=9",
        }.items():
            yield f"REST: {name}", timed(partial(client.get, path))
        yield from _browse(system, studio)
        studio.make_lesson(inputs.demo_routine(length_s := 30 * inputs.scale), "motion")
        yield from asyncio.run(_dance(system, studio, length_s))


class _Studio:
    """Each step leaves the path of what it made."""

    def __init__(self, client: httpx.Client) -> None:
        self.client = client
        self.token = client.headers["authorization"].split()[1]
        self.lesson = self.take = self.rehearsal = ""

    def make_lesson(self, file: Path, kind: str = "video") -> None:
        self.lesson = f"lessons/{self.client.post('lessons', json={'title': 'Lesson'}).json()['lesson_id']}"
        self.client.put(f"{self.lesson}/files/{kind}", params={"file_name": file.name}, content=file.read_bytes())
        self.client.post(f"{self.lesson}/submit", json={})
        self._wait(self.lesson, "ready")

    def hand_in(self, video: Path) -> None:
        self.take = f"takes/{self.client.post('homework', json={'lesson_id': _id(self.lesson)}).json()['take_id']}"
        self.client.put(f"{self.take}/video", content=video.read_bytes())
        self.client.post(f"{self.take}/hand-in")
        self._wait(self.take, "reviewed")

    def rehearse(self, files: list[Path]) -> None:
        made = self.client.post("rehearsals", json={"source": "files", "bpm": 120}).json()
        self.rehearsal = f"rehearsals/{made['rehearsal_id']}"
        for number, file in enumerate(files, start=1):
            self.client.put(f"{self.rehearsal}/files/{number}", content=file.read_bytes())
        self.client.post(f"{self.rehearsal}/submit", json={"file_names": [file.name for file in files]})
        adult = {"name": "Dancer", "role": "student", "minor": False}
        matches = [
            {"track": track["number"], "dancer_id": self.client.post("members", json=adult).json()["member_id"]}
            for track in self._wait(self.rehearsal, "matching")["tracks"]
        ]
        self.client.post(f"{self.rehearsal}/match", json={"matches": matches})

    def _wait(self, path: str, state: str) -> dict:
        began_s = time.monotonic()
        while (found := self.client.get(path).json())["state"] != state:
            if found["failure"] or time.monotonic() - began_s > _PATIENCE_S:
                raise SystemExit(f"{path} is {found['state']}. {found['failure']}")
            # Asking costs CPU too.
            time.sleep(max(_POLL_S, (time.monotonic() - began_s) / 50))
        return found


async def _dance(system: System, studio: _Studio, length_s: float) -> list[tuple[str, Cost]]:
    """On the demo's simulated rig, in real time."""
    rig_id = studio.client.get("rigs").json()["rigs"][0]["rig_id"]
    async with Screen(system.url, studio.token) as screen:
        stop = _stopwatch(system)
        await screen.watch(rig_id)
        take_id = (await screen.start(rig_id, _id(studio.lesson)))["take_id"]
        await screen.mark(take_id, 0)
        await asyncio.sleep(length_s)
        dancing, stop = stop(), _stopwatch(system)
        await screen.finish(take_id)
        if (await screen.outcome(take_id))["overall"] is None or screen.scores.empty():
            raise SystemExit("The rig's take was not scored")
        return [("WebSocket: 30 s of poses and live scores", dancing), ("WebSocket: its finish to its review", stop())]


def _browse(system: System, studio: _Studio) -> Costs:
    """From a cold tab until the figures' canvas is there. CPU is the page's main thread, and memory its heap."""
    pages = {
        "practising the lesson": f"dance/{_id(studio.lesson)}",
        "the lesson's editor": f"edit/{_id(studio.lesson)}",
        "the take's review": studio.take,
        "the rehearsal": f"together/{_id(studio.rehearsal)}",
    }
    with sync_playwright() as tools:
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        browser = tools.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for name, path in pages.items():
            with browser.new_context(extra_http_headers={"authorization": f"Bearer {studio.token}"}) as context:
                yield f"Browser: {name}", _opened(context.new_page(), f"{system.url}/#/{path}")


def _opened(page: Page, url: str) -> Cost:
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    began_s = time.monotonic()
    page.goto(url)
    page.locator("canvas").first.wait_for(timeout=60_000)
    wall_s = time.monotonic() - began_s
    metrics = {each["name"]: each["value"] for each in devtools.send("Performance.getMetrics")["metrics"]}
    return Cost(wall_s, metrics["TaskDuration"], metrics["JSHeapTotalSize"] / 1e6)


def _timed(system: System, step: Callable[[], object]) -> Cost:
    stop = _stopwatch(system)
    step()
    return stop()


def _stopwatch(system: System) -> Callable[[], Cost]:
    """CPU is all the services', and memory is the peak of the one that worked hardest."""
    for process in psutil.Process(system.process.pid).children(recursive=True):
        Path(f"/proc/{process.pid}/clear_refs").write_text("5", encoding="ascii")
    cpu_s, began_s = system.cpu_s(), time.monotonic()

    def stop() -> Cost:
        wall_s, spent_s = time.monotonic() - began_s, system.cpu_s() - cpu_s
        return Cost(
            wall_s, spent_s.total(), system.peak_memory_mb()[max(spent_s, key=spent_s.__getitem__, default="up")]
        )

    return stop


def _id(path: str) -> str:
    return path.partition("/")[2]
