"""A real `eightcount up`, through REST, the WebSocket and Chromium."""

import asyncio
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial

import httpx
from playwright.sync_api import Page, sync_playwright

from benchmarks.features.costs import Cost
from benchmarks.features.inputs import GROUP_SIZE, Inputs
from benchmarks.features.studio import PATIENCE_S, Studio, id_of
from benchmarks.lesson_making import as_owner
from benchmarks.load.system import System, running
from tests.services.screen import Screen

Costs = Iterator[tuple[str, Cost]]


def costs(inputs: Inputs) -> Costs:
    with running(inputs.folder / "up", "--demo") as system, as_owner(system) as client:
        client.timeout = httpx.Timeout(PATIENCE_S)
        studio, timed = Studio(client), partial(_timed, system)
        teacher, student = (inputs.video(f"pair-feels-real/{name}.mp4") for name in "ab")
        files = [inputs.dancer(number) for number in range(GROUP_SIZE)]
        yield "REST: a 33 s video to a lesson", timed(lambda: studio.make_lesson(video=teacher))
        yield "REST: a 38 s video to its review", timed(lambda: studio.hand_in(student))
        yield "REST: six 60 s motion files to a rehearsal", timed(lambda: studio.rehearse(files, bpm=120))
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
        studio.make_lesson(motion=inputs.demo_routine(length_s := 30 * inputs.scale))
        yield from asyncio.run(_dance(system, studio, length_s))


async def _dance(system: System, studio: Studio, length_s: float) -> list[tuple[str, Cost]]:
    """On the demo's simulated rig, in real time."""
    rig_id = studio.client.get("rigs").json()["rigs"][0]["rig_id"]
    async with Screen(system.url, studio.token) as screen:
        stop = _stopwatch(system)
        await screen.watch(rig_id)
        take_id = (await screen.start(rig_id, id_of(studio.lesson)))["take_id"]
        await screen.mark(take_id, 0)
        await asyncio.sleep(length_s)
        dancing, stop = stop(), _stopwatch(system)
        await screen.finish(take_id)
        if (await screen.outcome(take_id))["overall"] is None or screen.scores.empty():
            raise SystemExit("The rig's take was not scored")
        return [("WebSocket: 30 s of poses and live scores", dancing), ("WebSocket: its finish to its review", stop())]


def _browse(system: System, studio: Studio) -> Costs:
    """From a cold tab until the figures' canvas is there. CPU is the page's main thread, and memory its heap."""
    pages = {
        "practising the lesson": f"dance/{id_of(studio.lesson)}",
        "the lesson's editor": f"edit/{id_of(studio.lesson)}",
        "the take's review": studio.take,
        "the rehearsal": f"together/{id_of(studio.rehearsal)}",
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
    system.forget_peaks()
    cpu_s, began_s = system.cpu_s(), time.monotonic()

    def stop() -> Cost:
        wall_s, spent_s = time.monotonic() - began_s, system.cpu_s() - cpu_s
        return Cost(
            wall_s, spent_s.total(), system.peak_memory_mb()[max(spent_s, key=spent_s.__getitem__, default="up")]
        )

    return stop
