"""Live, the cameras take turns: each looks at a dancer 15 times a second, between the others' looks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

_LOOK_EVERY_S = 1 / 15
_GLANCE_EVERY_S = 1 / 6  # for bodies whose motion nobody needs
_JITTER_S = 0.01
_TOGETHER_S = 0.012


@dataclass(slots=True)
class _Looks:
    last_s: dict[str, float] = field(default_factory=dict)
    gave_way_s: float = -math.inf


class Turns:
    def __init__(self) -> None:
        self._looks: dict[int, _Looks] = {}

    def is_due(self, body_id: int, camera: str, time_s: float, *, glance: bool) -> bool:
        """Whether this camera looks at the body in its frame of this time. If so, it counts as having looked."""
        looks = self._looks.setdefault(body_id, _Looks())
        period_s = _GLANCE_EVERY_S if glance else _LOOK_EVERY_S
        if time_s - looks.last_s.get(camera, -math.inf) < period_s - _JITTER_S:
            return False
        others_s = [time_s - at_s for name, at_s in looks.last_s.items() if name != camera and time_s - at_s < 1]
        crowded = 2 * sum(abs(since_s) < _TOGETHER_S for since_s in others_s) > len(others_s)
        # Waiting one frame puts this camera between the others for good. Slow cameras have no frame between.
        if crowded and time_s - looks.gave_way_s > 1:
            looks.gave_way_s = time_s
            return False
        looks.last_s[camera] = time_s
        return True

    def keep_only(self, body_ids: Iterable[int]) -> None:
        self._looks = {body_id: self._looks.get(body_id, _Looks()) for body_id in body_ids}
