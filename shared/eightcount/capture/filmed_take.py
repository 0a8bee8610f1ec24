"""Everyone who was followed through a folder's videos, and the way from there to its dancers' motion."""

from dataclasses import dataclass, field, replace

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.capture.trail import Trail, even_times
from eightcount.motion.motion import Motion
from eightcount.rig.body import Body
from eightcount.rig.cameras import Rig
from eightcount.rig.cast import choose_dancers
from eightcount.rig.lags import estimate_lags, measure_drift
from eightcount.rig.replay import replay
from eightcount.rig.sides import Exchange
from eightcount.rig.sighting import Sighting
from eightcount.rig.triangulation import View, triangulate

_MAX_FPS = 120
_MAX_CANDIDATES = 8
_MAX_KEPT_SIGHTINGS = 30_000  # about 100 MB


@dataclass(slots=True)
class FilmedTake:
    rig: Rig
    frame_times_s: list[list[float]]  # of each camera, on its own clock
    trails: dict[Body, Trail] = field(default_factory=dict)
    sightings: list[Sighting] = field(default_factory=list)  # as they were made, for a replay

    def witness(self, body: Body, news: Sighting | Exchange) -> None:
        if body not in self.trails:
            self.trails[body] = Trail(self.rig)
        self.trails[body].add(news)

    def keep(self, sightings: list[Sighting]) -> None:
        if self.can_replay:
            self.sightings += sightings

    @property
    def can_replay(self) -> bool:
        return None in self.lags_s and len(self.sightings) < _MAX_KEPT_SIGHTINGS

    @property
    def lags_s(self) -> list[float | None]:
        return [camera.lag_s for camera in self.rig.cameras]

    @property
    def followed_share(self) -> float:
        """How much of the take the best-followed person was seen in."""
        times_s = self._times_s()
        longest_s = max((body.seen_s for body in self.trails), default=0.0)
        return longest_s / float(np.ptp(times_s)) if len(times_s) > 1 else 0.0

    def estimate_lags(self) -> list[float | None]:
        """From the first person whose movement tells every lag, or else the one who tells most."""
        best_s = self.lags_s
        for trail in self._people():
            if None in best_s:
                best_s = min(best_s, estimate_lags(trail.views(), self.lags_s), key=lambda each: each.count(None))
        return best_s

    def replayed(self, rig: Rig) -> "FilmedTake":
        """The same sightings under other lags."""
        take = FilmedTake(rig, self.frame_times_s)
        replay(rig, self.sightings, take.witness)
        return take

    def dancers(self, *, may_drift: bool) -> list[Motion]:
        times_s, people = self._times_s(), [trail.views(self.lags_s) for trail in self._people()]
        if len(times_s) < 2 or not people:
            return []
        if may_drift:
            people = _without_drift(people)
        return choose_dancers([triangulate(views, times_s) for views in people], self.rig)

    def _times_s(self) -> FloatArray:
        """At the fastest camera's rate, from when two cameras are running until only one is."""
        pairs = list(zip(self.frame_times_s, self.lags_s, strict=True))
        starts_s, ends_s = (sorted(times_s[end] - (lag_s or 0) for times_s, lag_s in pairs) for end in (0, -1))
        fps = max((len(times_s) - 1) / (times_s[-1] - times_s[0]) for times_s in self.frame_times_s)
        return even_times(starts_s[1], ends_s[-2], min(fps, _MAX_FPS))

    def _people(self) -> list[Trail]:
        """Those who may be dancers, the longest seen first."""
        bodies = [body for body in self.trails if body.proven and not body.is_reflection]
        bodies.sort(key=lambda body: -body.seen_s)
        return [self.trails[body] for body in bodies[:_MAX_CANDIDATES]]


def _without_drift(people: list[list[View]]) -> list[list[View]]:
    reference = max(people[0], key=lambda view: len(view.times_s))
    drifts = [(0.0, 0.0) if view is reference else measure_drift(view, reference) for view in people[0]]
    return [
        [
            replace(view, times_s=view.times_s * (1 - rate) - at_s)
            for view, (rate, at_s) in zip(views, drifts, strict=True)
        ]
        for views in people
    ]
