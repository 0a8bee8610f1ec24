"""What the scorer says about real video: the pairs, one take from two cameras, skipped frames, unrelated dances."""

from functools import cache
from itertools import permutations

from benchmarks import DATA
from eightcount.capture.sources import read_sources
from eightcount.coaching.coach import review_take
from eightcount.scoring.review import Outcome

PAIRS = [
    ("pair-feels-real/a.mp4", "pair-feels-real/b.mp4"),
    ("pair-studio/a.mov", "pair-studio/b.mov"),
    ("pair-upper-body/a.mp4", "pair-upper-body/b.mp4"),
]
TWO_CAMERAS = [(f"mv-opencap/{take}/cam0.mov", f"mv-opencap/{take}/cam1.mov") for take in ("walk", "squat")]
UNRELATED = [
    *(teacher for teacher, _ in PAIRS),
    "solo/contemporary.avi",
    "solo/dim-room.mp4",
    "open-licence/breakdance_2_step.mp4",
    "open-licence/jazz_pas_de_bourree.mp4",
    "open-licence/simple_step.mp4",
]


@cache
def recording(name, every_frame):
    return read_sources([DATA / "video" / name], every_frame=every_frame)[0]


def review(teacher, student, every_frame=False):
    return review_take(recording(teacher, every_frame), recording(student, every_frame))


def main():
    for names in PAIRS + TWO_CAMERAS:
        usual, full = review(*names), review(*names, every_frame=True)
        moved = max(abs(score - full.scores[criterion]) for criterion, score in usual.scores.items() if score)
        print(
            f"{names[0].rpartition('/')[0]}: overall {usual.overall}, {list(usual.scores.values())}, "
            f"{len(usual.findings)} findings, offset {usual.offset_s} s by {usual.aligned_by}; "
            f"--every-frame moves a score by at most {moved:.1f}",
            flush=True,
        )
    outcomes = {names: review(*names).outcome for names in permutations(UNRELATED, 2)}
    others = {names: outcome.value for names, outcome in outcomes.items() if outcome is not Outcome.DIFFERENT_DANCE}
    print(f"Unrelated videos called a different dance: {len(outcomes) - len(others)} of {len(outcomes)}")
    for names, outcome in others.items():
        print(" ", *names, outcome)


if __name__ == "__main__":
    main()
