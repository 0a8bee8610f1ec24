"""Why a calibration can be refused. Each has its own words and remedy."""

from collections.abc import Sequence

from eightcount.errors import BadInputError
from eightcount.rig.cameras import MAX_CAMERAS, MIN_CAMERAS

MIN_HEIGHT_M, MAX_HEIGHT_M = 0.8, 2.4


class CalibrationRefusedError(BadInputError):
    """`cameras` names those at fault, so that a screen can point at them."""

    def __init__(self, cameras: Sequence[str], cause: str, remedy: str, *, source: str = "calibration") -> None:
        super().__init__(", ".join(cameras) or source, cause, remedy)
        self.cameras = tuple(cameras)


class CameraCountError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__(
            cameras,
            f"calibration needs {MIN_CAMERAS} to {MAX_CAMERAS} cameras, not {len(cameras)}",
            "Add a second camera, about a quarter of the way round the dancer"
            if len(cameras) < MIN_CAMERAS
            else "Leave some out",
        )


class ImpossibleHeightError(CalibrationRefusedError):
    def __init__(self, height_m: float, source: str) -> None:
        super().__init__(
            (),
            f"the dancer would be {height_m:.3g} m tall, which is not between {MIN_HEIGHT_M} and {MAX_HEIGHT_M} m",
            "Give it in metres, such as 1.70",
            source=source,
        )


class NobodySeenError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__(
            cameras,
            "nobody was seen for as long as a second",
            "Uncover the lens, turn the lights on and aim it at the dancer",
        )


class FrameRateError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__(
            cameras,
            "there are too few frames a second to follow a walk",
            "Film at 15 frames a second or more, in good light",
        )


class FeetUnseenError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__(
            cameras,
            "the dancer's feet were not in view, so the floor cannot be found",
            "Tilt the camera down or move it back, until it shows the dancer from head to toe",
        )


class BodyCutOffError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__(
            cameras,
            "no two cameras saw the whole dancer at once, so their height gives no scale",
            "Move the cameras back, until they show the dancer from head to toe",
        )


class StandingStillError(CalibrationRefusedError):
    def __init__(self) -> None:
        super().__init__(
            (),
            "the dancer stood still",
            "Walk to each corner of the dance floor and back to the middle, turning and swinging your arms",
        )


class NoOverlapError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str], others: Sequence[str]) -> None:
        super().__init__(
            cameras,
            f"the dancer was never in view here and in {' or '.join(others)} at the same time",
            "Aim the cameras at the same part of the floor, and walk there",
        )


class ViewsDisagreeError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str], others: Sequence[str]) -> None:
        super().__init__(
            cameras,
            f"the movement seen here is not that in {' or '.join(others)}, so it is another person or another time",
            "Film one walk on all cameras at once, with nobody else in view",
        )


class DancerLostError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__(
            cameras,
            "for part of a short take the dancer was lost or taken for someone else",
            "Walk for about 20 s, with nobody else in view",
        )


class MirroredViewError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str], others: Sequence[str]) -> None:
        super().__init__(
            cameras,
            f"the dancer here is a mirror image of the one in {' or '.join(others)}",
            "Turn off mirroring in the camera's settings, and aim it away from wall mirrors",
        )


class CamerasTooCloseError(CalibrationRefusedError):
    def __init__(self, cameras: Sequence[str]) -> None:
        super().__init__(
            cameras,
            "they all see the dancer from the same direction, which shows no depth",
            "Move one about a quarter of the way round the dancer",
        )


class HeadsetMismatchError(CalibrationRefusedError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            (), cause, "Wear the headset while the cameras film, and walk a curve across the floor", source="headset"
        )
