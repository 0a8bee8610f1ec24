"""Group synchrony: keeping dancers apart in real video, and finding synthetic faults put into real dancing.

python -m benchmarks.groups [--cache FOLDER] [--every N] [PART...]
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import DATA
from benchmarks.scoring import AIST, HARMLESS, read_clips
from eightcount.capture.group import track_group
from eightcount.capture.sources import Recording, read_sources
from eightcount.coaching.coach import counts_of, music_offsets_s
from eightcount.demo import faults
from eightcount.film import write_film
from eightcount.motion.files import read_motion, write_npz
from eightcount.motion.motion import Motion
from eightcount.music.audio import read_audio
from eightcount.music.grid import CountGrid
from eightcount.scoring.review import BodyPart
from eightcount.together.groups.inputs import Dancer, Options
from eightcount.together.groups.measure import measure_synchrony
from eightcount.vision.decode import open_video

VIDEO = DATA / "video"
LAGS_S = (-0.12, -0.04, 0.08, 0.2)
LIMBS = {
    BodyPart.LEFT_ARM: faults.LEFT_ARM,
    BodyPart.RIGHT_ARM: faults.RIGHT_ARM,
    BodyPart.LEFT_LEG: faults.LEFT_LEG,
    BodyPart.RIGHT_LEG: faults.RIGHT_LEG,
}


@dataclass(frozen=True)
class Pair:
    """Two people who dance one routine, on one clock."""

    first: Motion
    second: Motion
    grid: CountGrid


def measured(motions, grid, leader=0):
    dancers = [Dancer(str(index), motion) for index, motion in enumerate(motions)]
    return measure_synchrony(dancers, grid, Options(leader, same_room=False))


def steady(clip):
    return CountGrid.steady(clip.bpm, 0, clip.motion.duration_s)


def double(motion, seed):
    """The same dancing by another body, elsewhere, with 1 cm of noise and up to 30 ms off."""
    random = np.random.default_rng(seed)
    turn_deg = 0 if motion.single_view else random.uniform(-180, 180)
    moved = faults.placed(motion, body_scale=random.uniform(0.7, 1.1), turn_deg=turn_deg, at_m=(seed % 5, 1))
    return delayed(faults.noisy(moved, 0.01, seed), random.uniform(-0.03, 0.03))


def delayed(motion, by_s):
    return replace(motion, times_s=motion.times_s + by_s)


def aist_pairs(clips):
    by_name = {clip.name: clip for clip in clips}
    with (AIST / "pairs.csv").open() as file:
        pairs = [(by_name[row["file_a"]], by_name[row["file_b"]]) for row in csv.DictReader(file)]
    return [Pair(first.motion, second.motion, steady(first)) for first, second in pairs]


def video_pairs(cache):
    def recording(video):
        saved = cache and cache / f"{video.parent.name}-{video.stem}.npz"
        if saved and saved.exists():
            return Recording(read_motion(saved), read_audio(video))
        (read,) = read_sources([video])
        if saved:
            write_npz(saved, read.motion)
        return read

    pairs = []
    for folder in sorted(VIDEO.glob("pair-*")):
        first, second = map(recording, sorted(folder.glob("[ab].*")))
        pairs.append(Pair(first.motion, delayed(second.motion, -music_offsets_s(first, second)[0]), counts_of(first)))
    return pairs


def print_videos():
    for name in ("duo", "class"):
        video = VIDEO / "group" / f"{name}.mp4"
        before, started_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [sys.executable, "-m", "eightcount_cli", "sync", video, "--json", "-"]
        told = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        wall_s, after = time.perf_counter() - started_s, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        seen = ", ".join(f"{each['seen_share']:.0%}" for each in told["dancers"])
        print(f"{name}.mp4: seen {seen}; similarity {told['similarity']:.2f}; {cpu_s:.1f} CPU s, {wall_s:.1f} s in all")


def print_swaps():
    """Both of the duo wear black. The one who starts on the left of the picture ends on the right, either way round."""
    with open_video(VIDEO / "group" / "duo.mp4") as video:
        pictures = [frame.rgb() for frame in video.frames()]
    variants = {
        "flipped": ([each[:, ::-1].copy() for each in pictures], 30),
        "backwards": (pictures[::-1], 30),
        "at 15 fps": (pictures[::2], 15),
        "at double speed": (pictures[::2], 30),
        "at half the brightness": ([each // 2 for each in pictures], 30),
    }
    with TemporaryDirectory() as folder:
        for name, variant in {"as it is": None, **variants}.items():
            if variant:
                write_film(Path(folder, "duo.mp4"), *variant)
            people = track_group((Path(folder) if variant else VIDEO / "group") / "duo.mp4").people
            ends_px = [np.nanmean(each.keypoints2d[-5:, :, 0]) for each in people]
            kept = "kept" if len(people) == 2 and ends_px[0] > ends_px[1] else "LOST"
            print(f"duo.mp4 {name}: identities {kept}, seen {', '.join(f'{each.seen_share:.0%}' for each in people)}")


def print_lags(label, pairs):
    """Real dancers are never exactly together, so what must be right is the change in lateness."""
    errors_ms, untimed = [], 0
    for pair in pairs:
        before_ms = measured([pair.first, pair.second], pair.grid).dancers[1].lateness_ms
        if before_ms is None:
            untimed += 1
            continue
        for lag_s in LAGS_S:
            after_ms = measured([pair.first, delayed(pair.second, lag_s)], pair.grid).dancers[1].lateness_ms
            errors_ms.append(np.inf if after_ms is None else abs(after_ms - before_ms - 1000 * lag_s))
    print(
        f"Lag, {label}: {np.mean(np.array(errors_ms) <= 20):.1%} of {len(errors_ms)} within 20 ms, "
        f"median error {np.median(errors_ms):.0f} ms; {untimed} of {len(pairs)} pairs too unlike to time"
    )


def with_wrong_limb(motion, grid, seed):
    """One limb is 60° off for eight counts on which it is in view."""
    random = np.random.default_rng(seed)
    spans = [
        (grid.time_s(first), grid.time_s(first + 8))
        for first in range(1, int(grid.count_at(motion.times_s[-1])) - 6, 4)
    ]
    choices = [
        (part, span)
        for part, joints in LIMBS.items()
        for span in spans
        if span[0] >= motion.times_s[0] - 0.1 and motion.between(*span).seen[:, joints[:3]].all(axis=1).mean() > 0.8
    ]
    part, span = choices[random.integers(len(choices))]
    return faults.wrong_arm(motion, LIMBS[part], *span, degrees=60), part, span


def print_odd_ones(label, groups, leader):
    """Each group is its motions and its grid. The fault goes to each place in turn, the leader's too."""
    first, told = [], []
    for seed, (motions, grid) in enumerate(groups):
        odd = seed % len(motions) if len(motions) > 2 else 1
        wrong, part, (start_s, end_s) = with_wrong_limb(motions[odd], grid, seed)
        found = measured([*motions[:odd], wrong, *motions[odd + 1 :]], grid, leader)
        right = [
            each
            for each in (found.odd_one, *found.findings)
            if each and (each.dancers, each.body_part) == ((odd,), part)
        ]
        first.append(found.odd_one in right)
        told.append(any(each.start_s < end_s and each.end_s > start_s for each in right if each != found.odd_one))
    print(
        f"Odd dancer and limb, {label}: named in {np.mean(told):.1%} of {len(told)}, and first in {np.mean(first):.1%}"
    )


def print_ranking(label, same, mixed):
    results = [measured(*group) for group in (*same, *mixed)]
    similarities, sums = np.nan_to_num(
        np.array([(each.similarity, each.similarity_summed) for each in results], float)
    ).T
    auc, sum_auc = (roc_auc_score(np.arange(len(results)) < len(same), each) for each in (similarities, sums))
    medians = f"{np.median(similarities[: len(same)]):.2f} and {np.median(similarities[len(same) :]):.2f}"
    print(f"{label}: AUC {auc:.3f} (the sum alone {sum_auc:.3f}), {len(same)} against {len(mixed)}, medians {medians}")


def print_rankings(clips, filmed):
    """Everyone in a group is a different person, brought to the first one's tempo."""
    random, by_move = np.random.default_rng(0), defaultdict(list)
    for clip in clips:
        by_move[clip.move].append(clip)

    def person(clip):
        return clip.name.split("_")[3]

    def group(*members):
        tempo = members[0].bpm
        return [replace(each.motion, times_s=each.motion.times_s * each.bpm / tempo) for each in members], steady(
            members[0]
        )

    def mixed(members, same_genre):
        """The first dancer stays, and each of the others dances another move."""
        chosen = [members[0]]
        for _ in members[1:]:
            others = [
                each for each in clips if all(each.move != one.move and person(each) != person(one) for one in chosen)
            ]
            others = [each for each in others if each.genre == members[0].genre or not same_genre] or others
            chosen.append(others[random.integers(len(others))])
        return group(*chosen)

    by_name = {clip.name: clip for clip in clips}
    with (AIST / "pairs.csv").open() as file:
        twos = [(by_name[row["file_a"]], by_name[row["file_b"]]) for row in csv.DictReader(file)]
    threes = [
        three for move in by_move.values() for three in combinations(move, 3) if len(set(map(person, three))) == 3
    ]
    threes = [threes[index] for index in random.permutation(len(threes))[:60]]
    for label, groups in (("pairs", twos), ("trios", threes)):
        for whence, same_genre in (("any genre", False), ("the same genre", True)):
            others = [mixed(each, same_genre) for each in groups * 2]
            print_ranking(f"AIST++ {label} against other moves of {whence}", [group(*each) for each in groups], others)
    strangers = [
        ([a.first, each], a.grid) for a in filmed for b in filmed if a is not b for each in (b.first, b.second)
    ]
    print_ranking(
        "Filmed pairs against strangers", [([each.first, each.second], each.grid) for each in filmed], strangers
    )


def print_harmless(clips):
    for name, change in HARMLESS.items():
        results = [measured([clip.motion, change(clip.motion)], steady(clip)) for clip in clips]
        alike, false_alarms = [each.similarity for each in results], sum(bool(each.findings) for each in results)
        print(f"{name}: similarity {np.median(alike):.3f}, at least {min(alike):.3f}; {false_alarms} with findings")


def print_size(clip):
    for dancers, minutes in ((3, 0.5), (3, 5), (12, 5)):
        frames = round(minutes * 60 * clip.motion.fps)
        joints_m = np.resize(clip.motion.joints_m, (frames, *clip.motion.joints_m.shape[1:]))
        long = Motion.from_joints(np.arange(frames) / clip.motion.fps, joints_m)
        motions = [double(long, seed) for seed in range(dancers)]
        tracemalloc.start()
        started_s = time.process_time()
        measured(motions, steady(clip), None)
        spent_s, peak = time.process_time() - started_s, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{dancers} dancers for {minutes:g} min: {spent_s:.1f} CPU s, {peak / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["videos", "swaps", "lags", "odd", "ranking", "harmless", "size"])
    parser.add_argument("--cache", type=Path, help="a folder that keeps the filmed pairs' motion between runs")
    parser.add_argument("--every", type=int, default=1, help="use every Nth clip of one dancer")
    arguments = parser.parse_args()
    parts, clips = arguments.parts, read_clips()
    solos, paired = clips[:: arguments.every], aist_pairs(clips)
    filmed = video_pairs(arguments.cache) if {"lags", "odd", "ranking"} & set(parts) else []
    if "videos" in parts:
        print_videos()
    if "swaps" in parts:
        print_swaps()
    if "lags" in parts:
        print_lags("filmed pairs", filmed)
        print_lags("AIST++ doubles", [Pair(each.motion, double(each.motion, 1), steady(each)) for each in solos])
        print_lags("AIST++ pairs", paired)
    if "odd" in parts:
        for label, dances in (
            ("AIST++", [(each.motion, steady(each)) for each in solos]),
            ("filmed", [(motion, each.grid) for each in filmed for motion in (each.first, each.second)] * 5),
        ):
            doubles = [
                ([double(motion, 5 * at + seed) for seed in range(3 + at % 2)], grid)
                for at, (motion, grid) in enumerate(dances)
            ]
            print_odd_ones(f"{label} doubles", doubles, 0)
            print_odd_ones(f"{label} doubles with no leader", doubles, None)
        for label, pairs in (("filmed", filmed * 12), ("AIST++", paired)):
            print_odd_ones(f"{label} pairs", [([each.first, each.second], each.grid) for each in pairs], 0)
            fours = [
                ([double(motion, seed) for motion in (each.first, each.second) for seed in (0, 1)], each.grid)
                for each in pairs
            ]
            print_odd_ones(f"{label} pairs, each dancer twice", fours, None)
    if "ranking" in parts:
        print_rankings(clips, filmed)
    if "harmless" in parts:
        print_harmless(solos)
    if "size" in parts:
        print_size(clips[0])


if __name__ == "__main__":
    main()
