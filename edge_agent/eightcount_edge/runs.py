"""A calibration or a capture, from opening the cameras to closing them, with the screen kept up to date."""

import time
from collections.abc import Mapping, Sequence
from threading import Event

from eightcount.errors import BadInputError
from eightcount.rig.calibration.solve import Calibration
from eightcount.rig.cameras import MIN_CAMERAS, Lens
from eightcount_edge.agent import Agent
from eightcount_edge.cameras.bank import CameraBank
from eightcount_edge.cameras.source import CameraSource
from eightcount_edge.screen import Page, capture_page, showing, walk_page
from eightcount_edge.walk import Walk


def calibrate_live(sources: Sequence[CameraSource], height_m: float, lenses: Mapping[str, Lens] | None) -> Calibration:
    bank = CameraBank(sources)
    walk = Walk(bank.names, height_m, lenses)
    with bank, showing(lambda: walk_page(walk.guidance(), bank.statuses())) as refresh:
        require_pictures(bank, least=len(sources))
        while not walk.is_over and not bank.ended:
            walk.see(bank.next_frames())
            refresh()
        faults = [camera.fault for camera in bank.statuses() if camera.fault]
    try:
        return walk.solve()
    except BadInputError:
        # A camera that failed on the way explains more than whatever the solver made of it.
        if faults:
            raise faults[0] from None
        raise


def capture_live(agent: Agent, bank: CameraBank, stopping: Event, duration_s: float, *, recording: bool) -> list[str]:
    """Returns a summary, with whatever was wrong at the end."""

    def page() -> Page:
        if walk := agent.walk:
            return walk_page(walk.guidance(), bank.statuses())
        return capture_page(agent.status(), recording=recording)

    def is_over() -> bool:
        refresh()
        return stopping.is_set() or time.monotonic() - start_s > duration_s

    start_s = time.monotonic()
    with showing(page) as refresh:
        agent.run(until=is_over)
    last, elapsed_s = page(), time.monotonic() - start_s
    return [f"{agent.pose_count} poses in {elapsed_s:.1f} s.", *last.figures, *last.problems]


def require_pictures(bank: CameraBank, least: int = MIN_CAMERAS) -> None:
    cameras = bank.wait_until_open()
    failed = [camera for camera in cameras if camera.fault or not camera.size_px]
    if len(cameras) - len(failed) < least:
        raise failed[0].fault or BadInputError(failed[0].name, "it gave no picture", "Run `eightcount edge doctor`")
