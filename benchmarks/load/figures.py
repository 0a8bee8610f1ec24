"""The delays, counted from what should have arrived. What never did is infinitely late."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from benchmarks.load.dancers import COUNT_IN_S, Dancer
from benchmarks.load.studios import FPS

POSE_MS, SCORE_MS, PAST_END_MS, REVIEW_MS = 30, 250, 400, 1000
_HEADER = f"{'ms':34}{'number':>8}{'arrived':>10}{'p50':>8}{'p99':>8}{'max':>8}"


@dataclass(slots=True)
class Verdict:
    missed: list[str] = field(default_factory=list)

    def show(self, line: str, target: str, *, met: bool) -> None:
        print(f"{line}   {target}: {'met' if met else 'MISSED'}", flush=True)
        if not met:
            self.missed.append(target)


def show_delays(verdict: Verdict, dancers: Sequence[Dancer], start_s: float, end_s: float) -> None:
    """Of all that fell due between these times."""
    poses = [each for dancer in dancers for each in _poses(dancer, start_s, end_s)]
    scores = [each for dancer in dancers for each in _scores(dancer, start_s, end_s)]
    takes = [take for dancer in dancers for take in dancer.takes if take.whole and start_s <= take.end_s < end_s]
    print(_HEADER)
    line, p99_ms, _ = _row("Edge to screen", [delay_s for delay_s, _ in poses])
    verdict.show(line, f"poses' p99 under {POSE_MS}", met=p99_ms < POSE_MS)
    print(_row("  the generator's own lateness", [own_s for _, own_s in poses])[0])
    line, p99_ms, _ = _row("Last pose to score", [delay_s for delay_s, _ in scores])
    verdict.show(line, f"scores' p99 under {SCORE_MS}", met=p99_ms < SCORE_MS)
    line, _, max_ms = _row("  that pose, past the segment", [past_s for _, past_s in scores if math.isfinite(past_s)])
    verdict.show(line, f"last poses within {PAST_END_MS}", met=round(max_ms) <= PAST_END_MS)
    if takes:
        line, _, max_ms = _row("Finish to review", [take.reviewed_s - take.end_s for take in takes])
        verdict.show(line, f"reviews within {REVIEW_MS}", met=max_ms <= REVIEW_MS)


def show_attendance(verdict: Verdict, dancers: Sequence[Dancer], start_s: float, end_s: float) -> None:
    """A system that is slow to start takes would lighten its own load."""
    takes = [take for dancer in dancers for take in dancer.takes]
    danced_s = sum(max(min(take.end_s, end_s) - max(take.music_zero_s - COUNT_IN_S, start_s), 0) for take in takes)
    running = danced_s / (end_s - start_s)
    verdict.show(f"Takes running, on average: {running:.1f}", "everyone dancing", met=running > 0.97 * len(dancers))
    reviewed = sum(math.isfinite(take.reviewed_s) for take in takes)
    line = f"Reviewed: {reviewed} of {len(takes)} takes, with those cut short at the end"
    verdict.show(line, "every take reviewed", met=reviewed == len(takes))


def _poses(dancer: Dancer, start_s: float, end_s: float) -> Iterator[tuple[float, float]]:
    """A pose counts from when it was due, so that a stalled generator hides nothing, or from when it was made."""
    for frame in dancer.floor.frames(max(start_s, dancer.takes[0].music_zero_s), end_s):
        due_s, posed_s = dancer.floor.zero_s + frame / FPS, dancer.posed_s.get(frame, math.inf)
        yield dancer.seen_s.get(frame, math.inf) - min(due_s, posed_s), max(posed_s - due_s, 0)


def _scores(dancer: Dancer, start_s: float, end_s: float) -> Iterator[tuple[float, float]]:
    for take in dancer.takes:
        for counts, music_s in dancer.routine.segment_ends_s.items():
            if start_s <= (ended_s := take.music_zero_s + music_s) < min(end_s, take.end_s):
                score = take.scores.get(counts, {"received_s": math.inf})
                last_pose_s = score.get("last_pose_s")
                yield (score["received_s"] - last_pose_s, last_pose_s - ended_s) if last_pose_s else (math.inf,) * 2


def _row(name: str, delays_s: Sequence[float]) -> tuple[str, float, float]:
    """The line, the 99th percentile and the maximum."""
    delays_ms = 1000 * np.sort(delays_s or [math.inf])
    p50, p99, most = (delays_ms[math.ceil(share * len(delays_ms)) - 1] for share in (0.5, 0.99, 1))
    arrived = math.floor(np.isfinite(delays_ms).mean() * 1e5) / 1e5
    return f"{name:34}{len(delays_s):8,}{arrived:10.3%}{p50:8.1f}{p99:8.1f}{most:8.1f}", p99, most
