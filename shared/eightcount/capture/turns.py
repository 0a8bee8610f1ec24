"""Live, the cameras take turns: each looks at a dancer 15 times a second, between the others' looks."""

import math
from collections.abc import Iterable

_LOOK_EVERY_S = 0.055  # every second frame at 30 a second, with room for jitter
_GLANCE_EVERY_S = 0.15  # for bodies whose motion nobody needs
_TOGETHER_S = 0.015
_OVERDUE = 1.6
_ABSENT_S = 0.5


class Turns:
    def __init__(self) -> None:
        self._looked_s: dict[int, dict[str, float]] = {}

    def is_due(self, body_id: int, camera: str, time_s: float, *, glance: bool) -> bool:
        """Whether this camera looks at the body in its frame of this time. If so, it counts as having looked."""
        looked_s = self._looked_s.setdefault(body_id, {})
        period_s = _GLANCE_EVERY_S if glance else _LOOK_EVERY_S
        waited_s = time_s - looked_s.get(camera, -math.inf)
        if waited_s < period_s:
            return False
        others_s = [time_s - at_s for name, at_s in looked_s.items() if name != camera and time_s - at_s < _ABSENT_S]
        crowded = 2 * sum(abs(since_s) < _TOGETHER_S for since_s in others_s) > len(others_s)
        if crowded and waited_s < _OVERDUE * period_s:
            return False
        looked_s[camera] = time_s
        return True

    def keep_only(self, body_ids: Iterable[int]) -> None:
        self._looked_s = {body_id: self._looked_s.get(body_id, {}) for body_id in body_ids}
