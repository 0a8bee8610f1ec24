"""What the service's side of a rig needs from the dance floor. All times are true times on the rig's clock."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from eightcount.motion.motion import Motion
from eightcount.rig.cameras import Rig
from eightcount_api.v1 import bus_pb2
from eightcount_edge.hosted.signs import Sign

# Of a notice, a fault or an alert.
MAX_TEXT = 500
# The track of a take that has one dancer.
ONLY_TRACK = 0

# Gets poses on the rig's clock, each with the screen whose dancer it is, or None.
Audience = Callable[[Sequence[tuple[str | None, bus_pb2.Pose]]], None]


class Reel(Protocol):
    """One screen's dancer or everyone on the floor, being recorded."""

    @property
    def margin_s(self) -> float:
        """How long after a frame its motion is final."""

    @property
    def likeness(self) -> str:
        """What would find them again after a restart. Empty if nothing would."""

    async def cut(self, until_s: float) -> Mapping[int, Motion]:
        """Each track's frames since the last cut. Within the margin of now, they are as good as they can be yet."""

    def close(self) -> None: ...


class Floor(Protocol):
    """Used from the event loop. What it cannot do raises NotNowError."""

    def now_s(self) -> float: ...

    def running(self, audience: Audience) -> AbstractAsyncContextManager[None]: ...

    def health(self) -> bus_pb2.RigHealth:
        """Its own part: cameras, alerts, guidance, and whether it is simulated."""

    def obstacle(self) -> str:
        """Why nobody can be followed now, or nothing."""

    def attend(self, screen_ids: Sequence[str]) -> None:
        """The screens that want a dancer. Any other loses theirs."""

    def show_everyone(self, *, watched: bool) -> None:
        """Whether any screen is watching the whole floor."""

    def waiting(self) -> Mapping[str, Sign]:
        """Those of them that have none, each with the sign that it is to show. That is empty until one is free."""

    def add_head(self, screen_id: str, sample: bus_pb2.HeadSample) -> None: ...

    def record(self, screen_id: str, start_s: float, likeness: str = "") -> Reel:
        """For a screen that is attended."""

    def record_everyone(self, screen_id: str, start_s: float, likeness: str = "") -> Reel:
        """To the music of this screen, which gets no dancer by it."""

    def fitted(self, rig: Rig) -> Rig:
        """The calibration for this floor's cameras, or BadInputError."""

    def use(self, rig: Rig) -> None:
        """Every screen loses its dancer."""

    def check_walk(self) -> None: ...

    async def walk(self, height_m: float) -> bus_pb2.Walk:
        """All but the head's path. The height is 0 where a headset gives the scale."""

    async def preview(self, camera: str) -> bytes:
        """A small JPEG."""
