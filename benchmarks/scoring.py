"""How well the scorer tells faults, dances and lapses apart, on AIST++ motion with synthetic faults.

python -m benchmarks.scoring [--every N] [--measures-alone] [PART...]
"""

import argparse
import csv
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from benchmarks import DATA
from eightcount.demo import faults
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.motion.resample import resample_motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.learned.scorer import DEFAULT_SCORER, MEASURES_ALONE, Scorer
from eightcount.scoring.review import BodyPart, Criterion, Fault, Outcome
from eightcount.scoring.take import score_take

AIST = DATA / "motion" / "aistpp"


@dataclass(frozen=True)
class Clip:
    name: str
    genre: str
    move: str
    bpm: float
    motion: Motion
    scorer: Scorer

    @property
    def count_s(self):
        return 60 / self.bpm

    def review(self, student, offset_s=0.0):
        grid = CountGrid.steady(self.bpm, 0, self.motion.duration_s)
        return score_take(self.motion, student, grid=grid, offset_s=offset_s, scorer=self.scorer)


def read_clips(scorer=DEFAULT_SCORER):
    with (AIST / "index.csv").open() as index:
        return [
            Clip(
                row["file"], row["genre"], row["move_label"], float(row["bpm"]), read_motion(AIST / row["file"]), scorer
            )
            for row in csv.DictReader(index)
        ]


FAULTS = {
    "120 ms late": (Criterion.TIMING, lambda clip: faults.late(clip.motion, 0.12)),
    "25% smaller": (Criterion.SCALABILITY, lambda clip: faults.smaller(clip.motion)),
    "softened": (Criterion.SHARPNESS, lambda clip: faults.softened(clip.motion)),
    "weaker": (Criterion.DYNAMICS, lambda clip: faults.weaker(clip.motion, clip.count_s)),
    "one arm wrong": (
        Criterion.ACCURACY,
        lambda clip: faults.wrong_arm(clip.motion, faults.LEFT_ARM, 4 * clip.count_s, 8 * clip.count_s),
    ),
    "4° wobble": (Criterion.STABILITY, lambda clip: faults.wobbly(clip.motion)),
}
HARMLESS = {
    "smaller dancer": lambda motion: faults.placed(motion, body_scale=0.7),
    "turned and moved": lambda motion: faults.placed(motion, turn_deg=130, at_m=(2, -3)),
    "24 fps": lambda motion: resample_motion(motion, np.arange(0, motion.duration_s, 1 / 24)),
    "15 fps": lambda motion: resample_motion(motion, np.arange(0, motion.duration_s, 1 / 15)),
    "1 cm of noise": lambda motion: faults.noisy(motion, 0.01),
}


def lowest(review):
    """The criterion that alone scores lowest, if any."""
    ranked = sorted((score, criterion) for criterion, score in review.scores.items() if score is not None)
    return ranked[0][1] if len(ranked) > 1 and ranked[0][0] < ranked[1][0] else None


def print_faults(clips, injected=FAULTS):
    print("Own criterion lowest, clean / with 2 cm of noise")
    for name, (criterion, inject) in injected.items():
        results = []
        for noise_m in (0, 0.02):
            reviews = [clip.review(faults.noisy(inject(clip), noise_m, seed)) for seed, clip in enumerate(clips)]
            named = Counter(lowest(review) for review in reviews)
            score = np.median([review.scores[criterion] or 1 for review in reviews])
            instead = ", ".join(f"{other or 'tie'} {n}" for other, n in named.items() if other is not criterion)
            results.append(f"{named[criterion] / len(clips):.0%}, median score {score:.1f} ({instead})")
        print(f"  {name}: {' / '.join(results)}", flush=True)


def print_located(clips):
    random = np.random.default_rng(0)
    for noise_m in (0, 0.02):
        errors_ms, located = [], []
        for seed, clip in enumerate(clips):
            late_ms = random.uniform(40, 200) * random.choice((-1, 1))
            review = clip.review(faults.noisy(faults.late(clip.motion, late_ms / 1000), noise_m, seed))
            errors_ms.append(np.inf if review.lateness_ms is None else abs(review.lateness_ms - late_ms))

            part, arm = ((BodyPart.LEFT_ARM, faults.LEFT_ARM), (BodyPart.RIGHT_ARM, faults.RIGHT_ARM))[seed % 2]
            first = int(random.integers(1, 13))
            student = faults.wrong_arm(clip.motion, arm, (first - 1) * clip.count_s, (first + 3) * clip.count_s)
            top = clip.review(faults.noisy(student, noise_m, seed)).findings[:1]
            located.append(any(f.body_part is part and np.allclose(f.counts, (first, first + 3), atol=1) for f in top))
        print(
            f"With {100 * noise_m:.0f} cm of noise: lateness within 20 ms {np.mean(np.array(errors_ms) <= 20):.0%} "
            f"(median error {np.median(errors_ms):.0f} ms); top finding names arm and counts {np.mean(located):.0%}",
            flush=True,
        )


def print_harmless(clips):
    for name, change in HARMLESS.items():
        costs = [10 - min(score or 1 for score in clip.review(change(clip.motion)).scores.values()) for clip in clips]
        print(f"{name}: worst cost {max(costs):.1f}, over 0.5 in {np.sum(np.array(costs) > 0.51)} clips", flush=True)


def print_lapses(clips):
    print("A beginner (15% smaller, 60 ms late, 1 cm of noise): called another dance / lapse named")
    kinds = ("stands for an eight", "other steps for an eight", "stops after an eight", "a count behind")
    results = {kind: [] for kind in kinds}
    for index, clip in enumerate(clips):
        eight_s = 8 * clip.count_s
        start_s = (index % 3) * eight_s / 2
        student = faults.late(faults.smaller(clip.motion, 0.85), 0.06)
        other = next(each for each in clips[index:] + clips if each.genre != clip.genre).motion
        other_m = other.joints_m[(student.times_s % other.duration_s * other.fps).astype(int)]
        lapse = ((student.times_s >= start_s) & (student.times_s < start_s + eight_s))[:, None, None]
        missed = {Fault.FORGOT, Fault.STARTED_LATE, Fault.STOPPED_EARLY}
        takes = (
            (faults.forgetful(student, start_s, start_s + eight_s), missed),
            (replace(student, joints_m=np.where(lapse, other_m, student.joints_m)), missed),
            (student.between(0, eight_s), {Fault.STOPPED_EARLY}),
            (faults.late(student, clip.count_s), {Fault.COUNTS_BEHIND}),
        )
        for kind, (take, expected) in zip(kinds, takes, strict=True):
            review = clip.review(faults.noisy(take, 0.01, index))
            named = any(finding.fault in expected for finding in review.findings)
            results[kind].append((review.outcome is Outcome.DIFFERENT_DANCE, named))
    for kind, outcomes in results.items():
        print("  {}: {:.1%} / {:.0%}".format(kind, *np.mean(outcomes, axis=0)), flush=True)


def print_same_move(scorer):
    clips = {clip.name: clip for clip in read_clips(scorer)}
    with (AIST / "pairs.csv").open() as table:
        pairs = [(clips[row["file_a"]], clips[row["file_b"]]) for row in csv.DictReader(table)]
    random = np.random.default_rng(0)
    strangers = []
    for teacher, _ in pairs:
        others = [clip for clip in clips.values() if clip.genre == teacher.genre and clip.move != teacher.move]
        for other in random.permutation(len(others))[:3]:
            # At the teacher's tempo, so that tempo gives nothing away.
            motion, stretch = others[other].motion, others[other].bpm / teacher.bpm
            strangers.append((teacher, replace(motion, times_s=motion.times_s * stretch)))
    for label, offset_s in (("on one clock", 0.0), ("aligned by motion", None)):
        same = [teacher.review(student.motion, offset_s) for teacher, student in pairs]
        other = [teacher.review(student, offset_s) for teacher, student in strangers]
        overall = auc(*([review.overall or 0 for review in each] for each in (same, other)))
        accuracy = auc(*([review.scores[Criterion.ACCURACY] or 0 for review in each] for each in (same, other)))
        same_refused, other_refused = (sum(review.overall is None for review in each) for each in (same, other))
        print(
            f"Same move against another, {label}: AUC {overall:.3f} by overall, {accuracy:.3f} by accuracy; "
            f"refused {same_refused} of {len(same)} and {other_refused} of {len(other)}",
            flush=True,
        )


def auc(higher, lower):
    return float(np.mean(np.sign(np.subtract.outer(higher, lower))) + 1) / 2


def main():
    parts = {
        "faults": print_faults,
        "located": print_located,
        "harmless": print_harmless,
        "lapses": print_lapses,
        "same-move": lambda clips: print_same_move(clips[0].scorer),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--every", type=int, default=1, help="use every Nth clip")
    parser.add_argument("--measures-alone", action="store_true", help="leave the networks out")
    arguments = parser.parse_args()
    clips = read_clips(MEASURES_ALONE if arguments.measures_alone else DEFAULT_SCORER)[:: arguments.every]
    print(f"{len(clips)} clips")
    for part in arguments.parts:
        parts[part](clips)


if __name__ == "__main__":
    main()
