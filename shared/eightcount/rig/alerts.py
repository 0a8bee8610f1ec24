"""What a teacher is told when a camera is no longer where it was calibrated."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class CameraAlert:
    """A knocked alert with several cameras means that one of them moved, and nothing tells which."""

    kind: Literal["knocked", "swapped"]
    cameras: tuple[str, ...]

    @property
    def message(self) -> str:
        if self.kind == "swapped":
            return f"Cameras {' and '.join(self.cameras)} have changed places. Swap them back, or calibrate again."
        return f"Camera {' or '.join(self.cameras)} has moved since calibration. Calibrate again."
