"""What the teacher sees while the agent runs, on standard error."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from eightcount_edge.agent import RigStatus
from eightcount_edge.cameras.feed import CameraStatus
from eightcount_edge.sketch import floor_map, stick_figures
from eightcount_edge.walk import LONGEST_S, Guidance

_REFRESH_S = 0.12


@dataclass(frozen=True, slots=True)
class Page:
    drawing: str
    figures: list[str]
    notes: list[str]
    problems: list[str]


@contextmanager
def showing(page: Callable[[], Page]) -> Iterator[Callable[[], None]]:
    """Yields a function to call often. A terminal is redrawn; a log gets a line whenever there is news."""
    console = Console(stderr=True, highlight=False, markup=False, emoji=False)
    shown_s = -math.inf
    told: list[str] = []

    def refresh() -> None:
        nonlocal shown_s, told
        if time.monotonic() - shown_s < _REFRESH_S:
            return
        shown_s, now = time.monotonic(), page()
        if console.is_terminal:
            live.update(layout(now), refresh=True)
            return
        for line in now.notes + now.problems:
            if line not in told:
                console.print(line, soft_wrap=True)
        told = now.notes + now.problems

    with Live(console=console, auto_refresh=False, transient=True) as live:
        yield refresh


def layout(page: Page) -> Group:
    """What needs doing comes first, since a small window cuts off the end."""
    return Group(
        *(Text(line, "bold red") for line in page.problems),
        *(Text(line, "bold") for line in page.notes),
        Text(page.drawing, "cyan", no_wrap=True, overflow="crop"),
        *map(Text, page.figures),
        Text("Ctrl-C stops.", "dim"),
    )


def capture_page(status: RigStatus, *, recording: bool) -> Page:
    unclaimed = "is not being recorded. Hold one hand above your head to join" if recording else "is in view"
    claimed = "is being recorded" if recording else "has joined"
    poses = [dancer.pose for dancer in status.dancers]
    notes = [f"Dancer {pose.dancer_id} {claimed if pose.claimed else unclaimed}." for pose in poses]
    figures = [f"Dancer {each.pose.dancer_id}: {each.poses_per_s:.0f} poses a second" for each in status.dancers]
    if status.delay_s is not None:
        figures.append(f"Capture to pose: {1000 * status.delay_s:.0f} ms")
    return Page(
        stick_figures([pose.joints_m for pose in poses]),
        _rates(status.cameras) + figures,
        notes or ["Nobody is in view of two cameras."],
        _faults(status.cameras) + status.alerts,
    )


def walk_page(guidance: Guidance, cameras: Sequence[CameraStatus]) -> Page:
    drawing, progress = "", f"{guidance.walked_s:.0f} s of at most {LONGEST_S:.0f}"
    if guidance.draft:
        drawing = floor_map(guidance.draft.coverage, guidance.walker_m)
        progress += f", {guidance.draft.coverage.share:.0%} of the floor covered"
    return Page(drawing, [progress, *_rates(cameras)], [guidance.text], _faults(cameras))


def _rates(cameras: Sequence[CameraStatus]) -> list[str]:
    return [
        f"{camera.name}: {camera.fps:.0f} frames a second, {camera.dropped} dropped, {camera.reopened} reopenings"
        for camera in cameras
    ]


def _faults(cameras: Sequence[CameraStatus]) -> list[str]:
    return [str(camera.fault) for camera in cameras if camera.fault]
