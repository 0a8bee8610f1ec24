"""How well one camera could see a dancer. benchmarks/fairness.py measures what each limit rests on."""

from dataclasses import dataclass

MIN_HEIGHT_PX = 110
MIN_BRIGHTNESS = 0.22
# The network's changes of mind between a back and a front.
MAX_FLIPS_PER_S = 0.1


@dataclass(frozen=True, slots=True)
class Filming:
    height_px: float  # of the dancer standing, even where part of them is outside the picture
    brightness: float = 1.0  # of the picture's brightest parts, from 0 to 1
    flips_per_s: float = 0.0  # counted only from behind

    @property
    def is_far(self) -> bool:
        return self.height_px < MIN_HEIGHT_PX

    @property
    def is_dark(self) -> bool:
        return self.brightness < MIN_BRIGHTNESS

    @property
    def is_confusing(self) -> bool:
        return self.flips_per_s > MAX_FLIPS_PER_S
