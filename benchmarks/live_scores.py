"""How closely live segment scores agree with the final review's, and what each costs.

python -m benchmarks.live_scores [--every N]
"""

import argparse
import csv
import time
from dataclasses import replace

import numpy as np

from benchmarks.scoring import AIST, FAULTS, read_clips
from eightcount.coaching.coach import review_played
from eightcount.demo import faults
from eightcount.demo.routine import BPM, DURATION_S, routine_at
from eightcount.motion.motion import Motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.live import LiveScorer
from eightcount.scoring.review import Criterion
from eightcount.scoring.take import Reference
from tests.timing.studio import danced, live_jobs, timeline_of


def played_through(motion, speed=1.0):
    return timeline_of((0, motion.duration_s, speed))


def both_ways(clip, routine, noise_m, speed=1.0):
    """Each segment as scored live and in the review. Nothing when the review refuses the take."""
    reference = Reference.of(clip.motion, CountGrid.steady(clip.bpm, 0, clip.motion.duration_s))
    timeline = played_through(clip.motion, speed)
    student = faults.noisy(danced(routine, timeline), noise_m)
    final = {segment.counts: segment for segment in review_played(reference, student, timeline).segments}
    live = [job.run().segment for _, job in live_jobs(reference, student, timeline)]
    return [(segment, final[segment.counts]) for segment in live if final]


def print_agreement(label, takes):
    pairs = [pair for take in takes for pair in take]
    rows = [[[*map(each.scores.get, Criterion), each.lateness_ms] for each in pair] for pair in pairs]
    live, final = np.array(rows, float).swapaxes(0, 1)
    apart = np.abs(live - final)
    points = apart[:, :-1][np.isfinite(apart[:, :-1])]
    by_criterion = ", ".join(
        f"{name} {mean:.2f}" for name, mean in zip(Criterion, np.nanmean(apart[:, :-1], axis=0), strict=True)
    )
    print(
        f"{label}, {len(pairs)} segments: {points.mean():.2f} points apart, {np.mean(points <= 1):.1%} within 1; "
        f"scored by only one {np.mean(np.isnan(live) != np.isnan(final)):.1%}; "
        f"lateness within 20 ms {np.mean(apart[np.isfinite(apart[:, -1]), -1] <= 20):.1%}\n  {by_criterion}",
        flush=True,
    )


def print_agreements(every):
    clips = read_clips()
    for label, noise_m, speed, mirrored in (
        ("Synthetic faults", 0, 1, False),
        ("With 1 cm of noise", 0.01, 1, False),
        ("With 1 cm of noise, mirrored, at 0.5x", 0.01, 0.5, True),
    ):
        students = ((clip, inject(clip)) for clip in clips[::every] for _, inject in FAULTS.values())
        takes = (both_ways(clip, each.mirrored() if mirrored else each, noise_m, speed) for clip, each in students)
        print_agreement(label, takes)
    by_name = {clip.name: clip for clip in clips}
    with (AIST / "pairs.csv").open() as table:
        pairs = [(by_name[row["file_a"]], by_name[row["file_b"]]) for row in csv.DictReader(table)]
    print_agreement("Two real dancers, one move", (both_ways(teacher, other.motion, 0) for teacher, other in pairs))


def cpu_ms(work):
    started_s = time.process_time()
    work()
    return 1000 * (time.process_time() - started_s)


def print_costs(duration_s):
    """The synthetic routine at a wandering tempo, so that it never repeats exactly."""
    times_s = np.arange(0, duration_s, 1 / 30)
    routine = routine_at(np.arange(0, DURATION_S + 0.01, 0.005))
    frames = ((times_s + 2 * np.sin(times_s / 7)) % DURATION_S / 0.005).astype(int)
    teacher = Motion.from_joints(times_s, routine.joints_m[frames])
    reference, timeline = Reference.of(teacher, CountGrid.steady(BPM, 0, duration_s)), played_through(teacher)
    student = faults.noisy(danced(faults.smaller(teacher), timeline), 0.01)
    review_ms = np.median([cpu_ms(lambda: review_played(reference, student, timeline)) for _ in range(5)])
    jobs_ms = [cpu_ms(job.run) for _, job in live_jobs(reference, student, timeline)]

    live = LiveScorer(reference)
    live.set_timeline(replace(timeline, end_s=None))
    poses = list(zip(student.times_s.tolist(), student.joints_m, student.confidence, strict=True))
    feeding_ms = cpu_ms(lambda: [(live.add(*pose), len(live.due(pose[0]))) for pose in poses])
    print(
        f"A {duration_s} s take, in CPU time: review {review_ms:.0f} ms; a live segment {np.mean(jobs_ms):.1f} ms "
        f"(worst {max(jobs_ms):.1f}); a pose {1000 * feeding_ms / len(poses):.1f} µs",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=5, help="put faults into every Nth clip")
    every = parser.parse_args().every
    for duration_s in (60, 600):
        print_costs(duration_s)
    print_agreements(every)


if __name__ == "__main__":
    main()
