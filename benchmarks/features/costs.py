"""What one use of a feature costs, and how that grows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# A machine's speed wanders this much from run to run, and its CPU times come in steps.
_SLACK, _LEAST_CPU_S = 1.25, 0.05


@dataclass(frozen=True, slots=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{_short(self.wall_s)} s, {_short(self.cpu_s)} CPU-s, {self.peak_mb:.0f} MB"


def show(table: Mapping[str, Sequence[Cost]], times_larger: float) -> int:
    """Prints Markdown. 1 if anything grew faster than its input."""
    print("| Feature | Usual size | Ten times | Growth in CPU |\n|---|---|---|---|")
    too_fast = []
    for feature, (usual, large) in table.items():
        growth = large.cpu_s / max(usual.cpu_s, _LEAST_CPU_S)
        print(f"| {feature} | {usual} | {large} | {growth:.1f}x |")
        if max(growth, large.peak_mb / usual.peak_mb) > _SLACK * times_larger:
            too_fast.append(feature)
    print(f"\nGrew faster than their input: {'; '.join(too_fast)}." if too_fast else "\nNothing outgrew its input.")
    return bool(too_fast)


def _short(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 100 else 0}f}"
