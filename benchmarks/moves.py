"""Key poses on the demo; named moves on AIST++, UI-PRMD and the real pairs, split by dancer; time and memory.

python -m benchmarks.moves [poses] [aistpp] [kernels] [ui_prmd] [few] [pairs] [size]
"""

import csv
import json
import sys
import tempfile
import time
import tracemalloc
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks import DATA
from eightcount.capture.sources import read_sources
from eightcount.demo import faults
from eightcount.demo.routine import count_grid, hit_counts
from eightcount.demo.takes import STUDENTS, TEACHER
from eightcount.errors import BadInputError
from eightcount.motion.files import read_motion
from eightcount.motion.motion import Motion
from eightcount.moves.evaluation import folds, summarise, trials
from eightcount.moves.examples import Dance, Example
from eightcount.moves.finding import find_moves
from eightcount.moves.key_poses import key_poses
from eightcount.moves.marks import marked_dances
from eightcount.moves.recogniser import learn_from, learn_moves
from eightcount.moves.sound import onsets_at
from eightcount.moves.sources import dance_of
from eightcount.moves.views import SKELETON_VIEWS, VIDEO_VIEWS
from eightcount_training.dances import TEST_GENRES

# Of UI-PRMD's ten, right and wrong alike.
REPETITIONS = ("1", "5", "9")


def share(part, whole):
    return f"{part:.0f}/{whole:.0f} = {part / max(whole, 1e-9):.1%}"


@cache
def filmed(path):
    (recording,) = read_sources([path])
    return dance_of(path, recording), recording.audio


def poses():
    grid, hits = count_grid(), np.array(hit_counts())
    with tempfile.TemporaryDirectory() as folder:
        # The late student's hits are not on the counts.
        for take in (TEACHER, *STUDENTS[1:]):
            take.write(Path(folder))
            dance, _ = filmed(Path(folder, f"{take.name}.mp4"))
            for source, found in (
                ("motion", key_poses(take.motion())),
                ("video", key_poses(dance.motion, dance.footage)),
            ):
                counts = np.array([grid.count_at(pose.time_s - take.offset_s) for pose in found])
                landed = (np.abs(counts - hits[:, None]).min(axis=1) <= 0.25).sum()
                on_counts = (np.abs(counts - counts.round()) <= 0.25).sum()
                print(
                    f"{take.name}, {source}: hits {share(landed, len(hits))}, on a count {share(on_counts, len(found))}"
                )


@cache
def clips(name, label):
    """Each row of the index with its `example` and `marked` dance. A clip that is refused has no `marked`."""
    with (DATA / "motion" / name / "index.csv").open() as index:
        rows = [row for row in csv.DictReader(index) if row.get("repetition", "1") in REPETITIONS]
    for row in rows:
        motion = read_motion(DATA / "motion" / name / row["file"])
        row["example"] = Example(row[label], Dance(motion), motion.times_s[0], motion.times_s[-1])
        try:
            (row["marked"],) = marked_dances([row["example"]])
        except BadInputError as error:
            print(f"refused, and counted wrong: {row['file']}: {error.cause}")
    return rows


def folds_of(rows):
    return folds([row["marked"] for row in rows if "marked" in row], {r["example"].dance: r["subject"] for r in rows})


def spliced(motions):
    """One after another, and the time at which each starts."""
    starts_s = np.cumsum([0, *(each.duration_s + 1 / each.fps for each in motions)])
    times_s = np.concatenate(
        [each.times_s - each.times_s[0] + at_s for each, at_s in zip(motions, starts_s, strict=False)]
    )
    return Motion.from_joints(times_s, np.concatenate([each.joints_m for each in motions])), starts_s


def seconds_by_name(spans, start_s=-np.inf, end_s=np.inf):
    seconds = Counter()
    for span in spans:
        seconds[span.name] += max(0, min(end_s, span.end_s) - max(start_s, span.start_s))
    return seconds


def aistpp():
    rows, results, practice = clips("aistpp", "move_label"), [], Counter()
    random = np.random.default_rng(0)
    for dancer, others, own in folds_of(rows):
        recogniser = learn_from(others)
        results += [trial for dance in own for trial in trials(recogniser, dancer, dance, recogniser.fits(dance.sides))]
        examples = [own[index].examples[0] for index in random.permutation(len(own))]
        motion, starts_s = spliced([each.dance.motion for each in examples])
        spans = find_moves(recogniser, Dance(faults.placed(motion.mirrored(), body_scale=0.7, turn_deg=130)))
        for example, start_s, end_s in zip(examples, starts_s, starts_s[1:], strict=False):
            taught, seconds = example.name in recogniser.names, seconds_by_name(spans, start_s, end_s)
            truth = example.name if taught else None
            practice.update({(taught, "clips"): 1, (taught, "named"): seconds.most_common(1)[0][0] == truth})
            practice.update({(taught, "s"): end_s - start_s, (taught, "right s"): seconds[truth]})
    summary = summarise(results)
    print("marked clips right", share(summary["right"], summary["taught"]), "unknown", summary["taught_unknown"])
    print("the rest called unknown", share(summary["untaught_unknown"], summary["untaught"]))
    unseen = {row["subject"] for row in rows if row["genre"] in TEST_GENRES}
    held_out = summarise([each for each in results if each.dancer in unseen])
    print("dancers whom the encoder never saw", share(held_out["right"], held_out["taught"]))
    for least in (0.55, 0.6, 0.65):
        right = sum(each.taught and each.is_right and each.confidence >= least for each in results)
        unknown = sum(not each.taught and each.confidence < least for each in results)
        print(f"from a confidence of {least}: right {right}, the rest unknown {unknown}")
    for taught, what in ((True, "right"), (False, "unknown")):
        print(
            f"spliced, mirrored, turned and smaller, {what}: clips",
            share(practice[taught, "named"], practice[taught, "clips"]),
            "seconds",
            share(practice[taught, "right s"], practice[taught, "s"]),
        )


def kernels():
    """On UI-PRMD, one right and one wrong repetition of each exercise by each person."""
    choices = {"all": SKELETON_VIEWS, "none": (), **{f"{name} alone": (name,) for name in SKELETON_VIEWS}}
    exercises = [row for row in clips("ui_prmd", "movement") if row["repetition"] == "1"]
    for name, rows in (("aistpp", clips("aistpp", "move_label")), ("ui_prmd", exercises)):
        results, weights = defaultdict(list), []
        for dancer, others, own in folds_of(rows):
            recognisers = {choice: learn_from(others, views) for choice, views in choices.items()}
            weights.append(list(recognisers["all"].kernel_weights["skeleton"].values()))
            for dance in own:
                fits = recognisers["all"].fits(dance.sides)
                for choice, recogniser in recognisers.items():
                    results[choice] += trials(recogniser, dancer, dance, fits)
        print(name, "weights", dict(zip(SKELETON_VIEWS, np.mean(weights, axis=0).round(2).tolist(), strict=True)))
        for choice, each in results.items():
            print(f"  {choice}:", share(summarise(each)["right"], summarise(each)["taught"]))


def ui_prmd():
    """Learns from the others' first repetitions, right and wrong, and names three repetitions."""
    rows = clips("ui_prmd", "movement")
    right = 0
    for dancer, others, _ in folds_of([row for row in rows if row["repetition"] == "1"]):
        recogniser = learn_from(others)
        for dance in (row["marked"] for row in rows if row["subject"] == dancer and "marked" in row):
            right += sum(each.is_right for each in trials(recogniser, dancer, dance, recogniser.fits(dance.sides)))
    print("exercises right", share(right, len(rows)))


def few():
    """One named move: the first two eights, or three fours, of one clip. Found in the other dancers' clips."""
    rows = clips("aistpp", "move_label")
    firsts = {row["move_label"]: row for row in reversed(rows)}
    for counts, marks in ((8, 2), (4, 3)):
        seconds = Counter()
        for number, (name, row) in enumerate(firsts.items()):
            others = [each for each in rows if each["subject"] != row["subject"]]
            if not (same := [each for each in others if each["move_label"] == name][:2]):
                continue
            length_s = counts * 60 / float(row["bpm"])
            recogniser = learn_moves(
                [replace(row["example"], start_s=at * length_s, end_s=(at + 1) * length_s) for at in range(marks)]
            )
            different = [each for each in others if each["move_label"] != name][number % 20 :: 20]
            for is_same, each in [*((True, each) for each in same), *((False, each) for each in different)]:
                found = seconds_by_name(find_moves(recogniser, each["example"].dance))
                seconds.update({(is_same, "named"): found[name], (is_same, "all"): found.total()})
        same, other = (share(seconds[kind, "named"], seconds[kind, "all"]) for kind in (True, False))
        print(f"{marks} marks of {counts} counts, seconds named: in the same move {same}, in other moves {other}")


def pairs():
    """Every other 4 s of one video is a move with one example. The other person's video is searched."""
    names = ("pair-feels-real", "pair-studio", "pair-upper-body")
    videos = {name: [filmed(path) for path in sorted((DATA / "video" / name).glob("[ab].*"))] for name in names}
    tally, weights = defaultdict(Counter), []
    for name, (a, b) in videos.items():
        offset_s = json.loads((DATA / "video" / name / "offsets.json").read_text())["pairs"][0]["audio"]["offset_s"]
        for (taught, tune), (searched, _), later_s in ((a, b, offset_s), (b, a, -offset_s)):
            last_s = min(taught.motion.times_s[-1], searched.motion.times_s[-1] - later_s) - 4
            starts_s = {f"{at_s:.0f}": at_s for at_s in np.arange(max(0, -later_s) + 2, last_s, 8)}
            examples = [Example(move, taught, at_s, at_s + 4) for move, at_s in starts_s.items()]
            marked = marked_dances(examples)
            fused = learn_from(marked)
            weights += [list(each.values()) for each in [fused.kernel_weights.get("video")] if each]
            ways = {"every kernel": (fused, searched), "searched without video": (fused, Dance(searched.motion))}
            ways |= {f"{view} alone": (learn_from(marked, [view]), searched) for view in VIDEO_VIEWS}
            for way, (recogniser, dance) in ways.items():
                for span in (span for span in find_moves(recogniser, dance) if span.name):
                    tally[way]["right" if abs(span.start_s - later_s - starts_s[span.name]) < 1 else "elsewhere"] += 1
            tally["marks"][name] += len(examples)
            for other, _ in (each[0] for key, each in videos.items() if key != name):
                dubbed = replace(other.footage, onsets=onsets_at(tune, other.footage.times_s))
                for way, dance in (
                    ("another dance", other),
                    ("the same, dubbed with the tune", Dance(other.motion, dubbed)),
                ):
                    seconds = seconds_by_name(find_moves(fused, dance))
                    tally[way].update(named_s=round(seconds.total() - seconds[None]), all_s=round(seconds.total()))
    for way, counted in tally.items():
        print(f"{way}: {dict(counted)}")
    print("weights", dict(zip(SKELETON_VIEWS + VIDEO_VIEWS, np.mean(weights, axis=0).round(2).tolist(), strict=True)))


def size():
    rows = clips("aistpp", "move_label")
    examples = [replace(row["example"], end_s=4) for row in rows[::5]]
    started = time.process_time()
    recogniser = learn_moves(examples)
    print(f"learning {len(examples)} examples of {len(recogniser.names)} moves: {time.process_time() - started:.1f} s")
    for count in (9, 90):
        dance = Dance(spliced([row["example"].dance.motion for row in rows[:count]])[0])
        started = time.process_time()
        find_moves(recogniser, dance)
        took_s = time.process_time() - started
        tracemalloc.start()
        find_moves(recogniser, dance)
        _, peak_bytes = tracemalloc.get_traced_memory()
        print(f"searching {dance.motion.duration_s:.0f} s: {took_s:.1f} s, {peak_bytes / 1e6:.0f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (poses, aistpp, kernels, ui_prmd, few, pairs, size)}
    for name in sys.argv[1:] or parts:
        print(f"\n{name}", flush=True)
        parts[name]()
