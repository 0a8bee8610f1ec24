"""What can be wrong with the cameras that filmed a folder. Nobody watched them, so their videos have to tell."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import cv2

from eightcount.arrays import ByteArray
from eightcount.capture.camera_watch import CameraWatch
from eightcount.capture.rig_loop import RigLoop
from eightcount.errors import BadInputError
from eightcount.rig.alerts import CameraAlert
from eightcount.rig.cameras import MIN_CAMERAS, Rig
from eightcount.rig.sighting import Sighting
from eightcount.vision.frame import Frame

# Of 255. Compression alters a repeated picture by this much, and a moving person by far more.
_SAME_LEVELS = 4
_FROZEN_S = 0.1
# Fewer may be a coat on a hook.
_MIN_SIGHTINGS = 5


class CameraFaults:
    """Over one pass through the videos."""

    def __init__(self, rig: Rig) -> None:
        self._names = rig.names
        self._watch = CameraWatch(rig)
        self._alerts: Counter[CameraAlert] = Counter()
        self._frames: Counter[str] = Counter()
        self._sightings: Counter[str] = Counter()
        self._latest: dict[str, ByteArray] = {}
        self._changed_s: dict[str, float] = {}
        self._frozen: Counter[str] = Counter()

    def is_frozen(self, camera: str, frame: Frame, true_s: float) -> bool:
        """Its picture stays the same while another's changes. If none does, the dancer holds a pose."""
        grey, before = frame.thumbnail(), self._latest.get(camera)
        if before is None or cv2.norm(grey, before, cv2.NORM_INF) > _SAME_LEVELS:
            self._changed_s[camera] = true_s
        self._latest[camera] = grey
        others_s = max((at_s for name, at_s in self._changed_s.items() if name != camera), default=-math.inf)
        frozen = others_s - self._changed_s[camera] > _FROZEN_S and true_s - others_s < _FROZEN_S
        self._frames[camera] += 1
        self._frozen[camera] += frozen
        return frozen

    def step(self, loop: RigLoop, sightings: Iterable[Sighting]) -> None:
        # Without frames it goes by the dancer alone: a picture cannot show a move that was made before it began.
        self._watch.step(loop, {})
        self._alerts.update(self._watch.alerts)
        self._sightings.update(sighting.camera.name for sighting in sightings)

    def check(self, folder: Path, *, followed: bool) -> None:
        """A rough calibration can look like a knock, so that is blamed only if no dancer could be `followed`."""
        for alert, _ in self._alerts.most_common():
            if not followed or (alert.kind == "swapped" and alert in self._watch.alerts):
                cause, _, remedy = alert.message.rstrip(".").rpartition(". ")
                raise BadInputError(folder, cause[0].lower() + cause[1:], remedy)
        if followed:
            return
        if stuck := [name for name in self._names if self._frozen[name] > self._frames[name] / 2]:
            cause = f"the picture of {' and '.join(stuck)} does not change"
            raise BadInputError(folder, cause, "Uncover its lens or restart it, and film again")
        blind = [name for name in self._names if not self._sightings[name]]
        if len(self._names) - len(blind) < MIN_CAMERAS and self._sightings.total() >= _MIN_SIGHTINGS:
            cause = f"only one camera sees someone: nobody is in view of {' or '.join(blind)}"
            raise BadInputError(folder, cause, "Uncover its lens, and aim it at the dancer")
