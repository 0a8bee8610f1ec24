"""A synthetic dancer who follows a player, and a link with jittery delay."""

import numpy as np

from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample
from eightcount.scoring.live import LiveScorer
from eightcount.timing.clock import RoundTrip
from eightcount.timing.timeline import Mark, Timeline

START_S = 1_800_000_000.0
DELAYS = {
    "bell": lambda random: max(random.normal(0.08, 0.02), 0),
    "even": lambda random: random.uniform(0.04, 0.12),
    "queued": lambda random: 0.04 + random.exponential(0.04),
    "stalling": lambda random: 0.06 + random.exponential(0.015) + (random.random() < 0.1) * random.random(),
}


def round_trips(shared_times_s, local_at, random, delay="queued"):
    """`local_at` gives the local clock's reading at a shared time."""
    trips = []
    for sent_s in shared_times_s:
        stamped_s = sent_s + DELAYS[delay](random)
        trips.append(RoundTrip(local_at(sent_s), stamped_s, local_at(stamped_s + DELAYS[delay](random))))
    return trips


def danced(routine, timeline, *, late_s=0.0, fps=30):
    """On the shared clock, until half a second after the end. The dancer freezes and jumps when the music does."""
    times_s = np.arange(timeline.marks[0].clock_s - 0.29, timeline.end_s + 0.5, 1 / fps)
    clocks_s, music_s, speeds = np.array([(mark.clock_s, mark.music_s, mark.speed) for mark in timeline.marks]).T
    heard_s = np.clip(times_s - late_s, clocks_s[0], timeline.end_s)
    mark = np.searchsorted(clocks_s, heard_s, side="right") - 1
    shown_s = np.clip(music_s[mark] + speeds[mark] * (heard_s - clocks_s[mark]), *routine.times_s[[0, -1]])
    joints_m = resample(routine.times_s, routine.joints_m, shown_s, max_gap_s=0.25)
    return Motion.from_joints(times_s, joints_m, single_view=routine.single_view)


def live_jobs(reference, student, timeline, *scorer):
    """Each job, with the time at which it came due. A mark is known from its own time on."""
    live = LiveScorer(reference, *scorer, single_view=student.single_view)
    known = None
    for time_s, joints_m, confidence in zip(student.times_s, student.joints_m, student.confidence, strict=True):
        marks = [mark for mark in timeline.marks if mark.clock_s <= time_s]
        so_far = Timeline(marks, timeline.end_s if timeline.end_s <= time_s else None)
        if so_far != known:
            live.set_timeline(known := so_far)
        live.add(time_s, joints_m, confidence)
        for job in live.due(time_s):
            yield time_s, job


def timeline_of(*spans):
    """Each span is (from, to, speed) in music time, or (at, seconds, 0) for a pause."""
    clock_s, marks = START_S, []
    for start_s, end_s, speed in spans:
        marks.append(Mark(clock_s, start_s, speed))
        clock_s += (end_s - start_s) / speed if speed else end_s
    return Timeline(marks, clock_s)
