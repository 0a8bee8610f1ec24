"""Fitting to ratings: KIMORE's clinicians, split by person, and a simulated teacher on AIST++ with synthetic faults.

python -m benchmarks.fitting [--seeds N] [kimore] [studio]
"""

import argparse
import csv
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import DATA
from benchmarks.simulated_teacher import error_of, random_ratings, rated, students_of
from eightcount.evaluation.evaluate import evaluate, observe_table
from eightcount.evaluation.table import read_table
from eightcount.fitting.studio import fit_studio
from eightcount.motion.files import read_motion
from eightcount.music.grid import CountGrid
from eightcount.scoring.take import Reference

KIMORE = DATA / "motion" / "kimore"
AIST = DATA / "motion" / "aistpp"
DANCERS, TAKES_EACH = 60, 3


def kimore_table(folder):
    """Scores of 0 to 50 become 1 to 10. An exercise's reference is its first recording by an expert, left unrated."""
    with (KIMORE / "index.csv").open() as index:
        rows = list(csv.DictReader(index))
    references = {row["exercise"]: row for row in reversed(rows) if row["is_expert"] == "1"}
    with (path := folder / "kimore.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(("file", "dancer", "lesson", "is_reference", "total"))
        for row in rows:
            is_reference = row is references[row["exercise"]]
            rating = "" if is_reference else 1 + 9 * float(row["total_score"]) / 50
            table.writerow((KIMORE / row["file"], row["subject"], row["exercise"], int(is_reference), rating))
    return read_table(path)


def falsely_rated(table, seed):
    """One random rating for each person. A model that had seen a held-out person would still predict it."""
    people = np.unique([row.dancer for row in table.rows], return_inverse=True)[1]
    false = np.random.default_rng(seed).integers(1, 11, people.max() + 1)[people]
    return replace(table, ratings=false[:, None] + 0 * table.ratings)


def print_kimore(seeds):
    started_s = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        table = kimore_table(Path(folder))
    observations = observe_table(table)
    result = evaluate(table, observations)
    print(f"KIMORE: {result['takes']} takes of {result['dancers']} people in {time.perf_counter() - started_s:.0f} s")
    for model, figures in result["models"].items():
        total = figures["criteria"]["total"]
        print(
            f"  {model}: Spearman {total['spearman']:.3f}, mean per exercise {total['mean_lesson_spearman']:.3f}, "
            f"QWK {total['qwk']:.2f}, MAE {total['mae']:.2f}, on {total['ratings']} takes"
        )
    false = [
        evaluate(falsely_rated(table, seed), observations)["criteria"]["total"]["spearman"]
        for seed in range(min(seeds, 10))
    ]
    print(
        f"  one false rating per person, {len(false)} seeds: Spearman {np.mean(false):.2f} "
        f"({min(false):.2f} to {max(false):.2f})",
        flush=True,
    )


def print_studio(seeds):
    with (AIST / "index.csv").open() as index:
        clips = [row for row in csv.DictReader(index) if row["kind"] == "basic"][::6]
    motions = [read_motion(AIST / clip["file"]) for clip in clips]
    lessons = [
        Reference.of(motion, CountGrid.steady(float(clip["bpm"]), 0, motion.duration_s))
        for clip, motion in zip(clips, motions, strict=True)
    ]
    students = students_of(lessons, DANCERS, TAKES_EACH)
    print(f"Simulated teacher: {DANCERS} synthetic students on {len(lessons)} AIST++ clips, {seeds} seeds")
    for ratings in (21, 30, 60):
        errors, accepted, seconds = [], [], []
        for seed in range(seeds):
            random = np.random.default_rng(seed)
            known, unseen = np.split(random.permutation(DANCERS), [ratings // TAKES_EACH])
            takes = rated([take for at in known for take in students[at]], random)
            started_s = time.process_time()
            result = fit_studio(takes)
            seconds.append(time.process_time() - started_s)
            others = rated([take for at in unseen for take in students[at]], random)
            errors.append((error_of(others, None), error_of(others, result.fit)))
            trials = (takes, random_ratings(takes, random), random_ratings(takes, random, one_per_dancer=True))
            accepted.append([result.accepted, *(fit_studio(each).accepted for each in trials[1:])])
        (default, fitted), (real, at_random, per_dancer) = np.array(errors).T, np.mean(accepted, axis=0)
        print(
            f"  {ratings} ratings: MAE on unseen dancers {default.mean():.2f} to {fitted.mean():.2f}, at least halved "
            f"in {np.mean(fitted <= default / 2):.0%}; accepted {real:.1%}, with random ratings {at_random:.1%}, with "
            f"one random rating per dancer {per_dancer:.1%}; {np.median(seconds):.2f} CPU-seconds a fit",
            flush=True,
        )


if __name__ == "__main__":
    parts = {"kimore": print_kimore, "studio": print_studio}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=200)
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments.seeds)
