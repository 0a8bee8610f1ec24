"""Couples: CMU's salsa, a known delay, a rig against its truth, synthetic levels, real exercises, and training time.

Name the parts to run, or none for all.
"""

import sys
import time
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks import DATA, couples_exercises
from eightcount.capture.sources import read_sources
from eightcount.demo import faults
from eightcount.demo.salsa import Style, salsa_couple
from eightcount.motion.files import read_motion
from eightcount.motion.resample import resample_motion
from eightcount.together.couples.features import FEATURES
from eightcount.together.couples.levels import LEVELS, MAX_RECORDINGS, Labelled, rows_of, train_levels
from eightcount.together.couples.review import review_couple
from eightcount.together.couples.roles import choose_couple, guess_leader

DELAY_S = 0.08
# By level: how late the follower is, how unevenly each dances, and how much of each movement is left.
FAULTS = ((0.09, 0.09, 0.75), (0.045, 0.045, 0.88), (0, 0, 1))


@cache
def salsa():
    """The leader, the follower and the tempo of their steps, for each take."""
    leaders = sorted((DATA / "motion" / "cmu_salsa").glob("60_*.npz"))
    pairs = [(read_motion(path), read_motion(path.with_name(f"61{path.name[2:]}"))) for path in leaders]
    return [(*pair, review_couple(*pair).counting.grid.bpm) for pair in pairs]


def table(review):
    return np.array([[window.features[name] for name in FEATURES] for window in review.windows])


def columns(word):
    return [at for at, name in enumerate(FEATURES) if word in name]


def real():
    reviews = [review_couple(leader, follower, bpm=bpm) for leader, follower, bpm in salsa()]
    rows = np.concatenate([table(review) for review in reviews])
    print(f"{len(reviews)} takes, {len(rows)} eights, {np.isfinite(rows).mean():.1%} of features have a value")
    for key in ("bpm", "follower_lag_ms", "tracking"):
        print(key, *(review.to_json()[key] for review in reviews))
    verdicts = [habit.verdict for review in reviews for habit in review.habits]
    print({verdict: verdicts.count(verdict) for verdict in set(verdicts)})
    right = sum(guess_leader(take[:2], ("", ""))[0] == 0 for take in salsa())
    print(f"Subject 60 is taken to lead in {right} of {len(reviews)}")


def filmed(motion, *, speed, fps, delay_s=0.0, noise_m=0.0, seed=0):
    motion = replace(motion, times_s=motion.times_s / speed + delay_s)
    return faults.noisy(resample_motion(motion, np.arange(0.2, motion.times_s[-1] - 0.2, 1 / fps)), noise_m, seed)


def delay():
    """Each take is sped up or slowed to each tempo."""
    print("fps, noise: worst error of the real follower's lag; of a copy's take, and its single steps within 20 ms")
    for fps, noise_m in ((120, 0), (30, 0), (15, 0), (30, 0.01), (15, 0.01)):
        lags_ms, copies_ms, steps_ms = [], [], []
        for (leader, follower, own_bpm), bpm in ((take, bpm) for take in salsa() for bpm in (100, 160, 220, 280)):
            how = {"speed": bpm / own_bpm, "fps": fps, "noise_m": noise_m}
            leading = filmed(leader, **how)
            before, after, copy = (
                review_couple(leading, filmed(motion, **how, delay_s=delay_s, seed=seed), bpm=bpm)
                for seed, (motion, delay_s) in enumerate(
                    ((follower, 0), (follower, DELAY_S), (leader.mirrored(), DELAY_S)), start=1
                )
            )
            if before.tracking and after.tracking:
                lags_ms.append(1000 * (after.tracking.lag_s - before.tracking.lag_s - DELAY_S))
            errors_ms = table(copy)[:, columns("difference")] - 1000 * DELAY_S
            copies_ms.append(np.nanmedian(errors_ms))
            steps_ms += list(errors_ms[np.isfinite(errors_ms)])
        worst = (
            f"{np.abs(lags_ms).max():.1f} ms in {len(lags_ms)} of {len(copies_ms)}; {np.abs(copies_ms).max():.1f} ms"
        )
        print(f"{fps}, {1000 * noise_m:.0f} mm: {worst}, {np.mean(np.abs(steps_ms) <= 20):.1%} of {len(steps_ms)}")


def rig():
    folder = DATA / "video" / "rendered" / "couple"
    (recording,) = read_sources([folder])
    leader, follower, _ = choose_couple([recording.motion, *recording.other_dancers], (), None)
    truths = [read_motion(folder / f"truth{number}.npz") for number in (0, 1)]
    truth = review_couple(*truths)
    print(f"Tempo from the steps: {review_couple(leader, follower).counting.grid.bpm}, truth {truth.counting.grid.bpm}")
    seen, truth = (review_couple(*pair, grid=truth.counting.grid) for pair in ((leader, follower), truths))
    later = review_couple(leader, replace(follower, times_s=follower.times_s + DELAY_S), grid=truth.counting.grid)
    for name, review in (("rig", seen), ("rig, delayed", later), ("truth", truth)):
        told = review.to_json()
        print(f"{name}: lag {told['follower_lag_ms']} ms, tracking {told['tracking']}", end=", ")
        print(f"{np.isfinite(table(review)).sum()} of {table(review).size} features")
    for word in ("rhythm", "difference", "correlation", "travel", "speed_change", "hand"):
        errors = np.abs(table(seen) - table(truth))[:, columns(word)]
        print(f"{word}: median error {np.nanmedian(errors):.3g} of {np.nanmedian(table(truth)[:, columns(word)]):.3g}")


def with_faults(motion, late_s, uneven_s, size, random):
    knots_s = np.arange(0, motion.times_s[-1] + 1, 0.7)
    off_s = late_s + np.interp(motion.times_s, knots_s, random.normal(0, uneven_s, len(knots_s)))
    shown = resample_motion(motion, motion.times_s - off_s)
    joints_m = shown.joints_m * (size, 1, size)
    return replace(motion, joints_m=joints_m, confidence=shown.confidence)


def improvising(random):
    """Each real take at each level. A take is held out whole, since all are of one couple."""
    recordings = []
    for take, (leader, follower, bpm) in enumerate(salsa()):
        for level, (late_s, uneven_s, size) in zip(LEVELS, FAULTS, strict=True):
            own = random.uniform(0.6, 1.4, 2)
            sizes = size * random.normal(1, 0.06, 2)
            pair = (
                with_faults(motion, lag_s * own[0], uneven_s * own[1], each_size, random)
                for motion, lag_s, each_size in zip((leader, follower), (0, late_s), sizes, strict=True)
            )
            recordings.append(Labelled(frozenset({str(take)}), level, rows_of(review_couple(*pair, bpm=bpm))))
    return recordings


def doing_basics(random, couples=27):
    recordings = []
    for number in range(couples):
        late_s, uneven_s, size = FAULTS[number % 3]
        styles = [
            Style(
                late_s=tuple(lag_s * random.uniform(0.6, 1.4) + random.normal(0, 0.02, 4)),
                uneven_s=0.02 + uneven_s * random.uniform(0.3, 0.7),
                step_m=0.28 * size * random.normal(1, 0.12),
                arms_out=random.random(),
            )
            for lag_s in (0, late_s)
        ]
        bpm = random.integers(140, 200)
        pair = [
            faults.noisy(each, 0.005, number) for each in salsa_couple(*styles, bpm=bpm, eights=10, seed=number)[:2]
        ]
        recordings.append(
            Labelled(frozenset({str(number)}), LEVELS[number % 3], rows_of(review_couple(*pair, bpm=bpm)))
        )
    return recordings


def levels():
    random = np.random.default_rng(0)
    basics = doing_basics(random)
    for name, recordings in (("synthetic basics", basics), ("real takes, synthetic faults", improvising(random))):
        for two_levels in (False, True):
            report = train_levels(recordings, two_levels=two_levels)
            results = (f"{each['couples_right']:.0%} ({each['eights_right']:.0%})" for each in report["methods"])
            first = [each["feature"] for each in report["importance"][:3]]
            print(f"{name}, {len(report['levels'])} levels:", *results, f"used: {report['used']}", *first)
    trials = 10
    shuffles = ([each.level for each in random.permutation(basics[:15])] for _ in range(trials))
    lucky = sum(
        train_levels([replace(each, level=level) for each, level in zip(basics, shuffled, strict=False)])["used"]
        for shuffled in shuffles
    )
    print(f"With the labels of 15 couples shuffled, levels are used in {lucky} of {trials}")


def training():
    random = np.random.default_rng(0)
    for count in (MAX_RECORDINGS // 10, MAX_RECORDINGS):
        recordings = [
            Labelled(frozenset({str(at)}), LEVELS[at % 3], random.normal(at % 3 / 4, 1, (30, len(FEATURES))))
            for at in range(count)
        ]
        started_s = time.process_time()
        train_levels(recordings)
        print(f"Training on {count} recordings of 30 eights: {time.process_time() - started_s:.1f} CPU-s")


PARTS = {part.__name__: part for part in (real, delay, rig, levels, training)} | {"exercises": couples_exercises.main}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}", flush=True)
        PARTS[name]()
