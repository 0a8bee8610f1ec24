"""Watching a running rig for a camera that has been knocked or swapped."""

import math
from collections.abc import Mapping

from eightcount.capture.picture_watch import PictureWatch
from eightcount.capture.rig_loop import RigLoop
from eightcount.motion.resample import MAX_GAP_S
from eightcount.rig.alerts import CameraAlert
from eightcount.rig.cameras import Rig
from eightcount.rig.geometry_watch import GeometryWatch
from eightcount.rig.sighting import Sighting
from eightcount.vision.frame import Frame

_SAMPLE_S = 0.3


class CameraWatch:
    """The pictures say which camera moved. The dancer shows it in a bare room, or if it moved before the start."""

    def __init__(self, rig: Rig) -> None:
        self.alerts: tuple[CameraAlert, ...] = ()
        self._pictures = PictureWatch()
        self._geometry = GeometryWatch(rig)
        self._sampled_s = -math.inf

    def step(self, loop: RigLoop, frames: Mapping[str, Frame]) -> None:
        """Call after each step of the loop. To keep the step short, it looks at one picture at most."""
        if name := next((name for name, frame in frames.items() if self._pictures.is_due(name, frame)), None):
            people_m = [body.joints_at(loop.time_s) for body in loop.roster.bodies]
            self._pictures.look(loop.cameras[name], frames[name], people_m)
        self._sample(loop)
        self.alerts = tuple(self._pictures.alerts or filter(None, [self._geometry.alert]))

    def _sample(self, loop: RigLoop) -> None:
        """The longest-followed body; in a camera that has lost it, the largest person that a search found there."""
        seen = [body for body in loop.roster.bodies if body.is_seen(loop.time_s) and not body.is_reflection]
        body = max(seen, key=lambda body: body.seen_s, default=None)
        latest = body.latest if body else {}
        followed = {name: each for name, each in latest.items() if loop.time_s - each.time_s <= MAX_GAP_S}
        found: dict[str, Sighting] = {}
        for sighting in sorted(loop.searched or [], key=lambda sighting: sighting.pose.region.side_px):
            found[sighting.camera.name] = sighting
        if found.keys() - followed.keys():
            sample = found | followed
        elif loop.time_s - self._sampled_s >= _SAMPLE_S and followed.keys() >= loop.cameras_facing(body):
            sample = followed
        else:
            return
        if len(sample) > 1:
            self._sampled_s = loop.time_s
            self._geometry.add(sample, body.id if body else None)
