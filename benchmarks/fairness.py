"""Whether distance, light, skin tone, body size or a headset changes tracking and scores.

Each copy shows the same dancing as the original that it is scored against, so every point lost is the camera's doing.
"""

import time
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import DATA, degraded
from benchmarks.scoring import read_clips
from benchmarks.unfamiliar import tipped
from eightcount.capture.single_view import motion_from_view
from eightcount.capture.video import track_dancer
from eightcount.coaching.viewpoint import facing_the_audience
from eightcount.demo import faults
from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import routine_at
from eightcount.film import write_film
from eightcount.motion.motion import Motion
from eightcount.scoring.caveats import POOR_VIEW
from eightcount.scoring.take import score_take
from eightcount.vision.pose import BODY_JOINTS

CLIPS = {"pair-feels-real/a.mp4": 30, "pair-feels-real/b.mp4": 30, "pair-studio/a.mov": 24, "solo/dim-room.mp4": 30}
CLIP_S = (4, 14)
SKINS = {"pale": (243, 219, 200), "tan": (198, 144, 106), "brown": (130, 88, 62), "very dark": (58, 42, 34)}
# Trunk, arms and legs, against the recorded dancer's.
BUILDS = {"As recorded": (1, 1, 1), "A young child": (0.66, 0.6, 0.55), "Tall": (1.05, 1.15, 1.2)}
ROUTINE = routine_at(2 + np.arange(240) / 30)


def tracked(pictures, fps=30):
    with TemporaryDirectory() as folder:
        write_film(path := Path(folder) / "take.mp4", pictures, fps)
        return track_dancer(path)


def lost(teacher, student):
    """The most that any criterion loses; NaN with no score. Then whether the review warns of the view."""
    review = score_take(*facing_the_audience(teacher, student), offset_s=0.0)
    scores = [score for score in review.scores.values() if score is not None]
    return 10 - min(scores, default=np.nan), any(POOR_VIEW in note for note in review.notes)


def print_row(name, teachers, tracks, errors=None):
    students = [motion_from_view(track) for track in tracks]
    seen = np.mean([student.seen[:, BODY_JOINTS].mean() for student in students])
    points, warned = np.array([lost(*pair) for pair in zip(teachers, students, strict=True)]).T
    # As if nothing were known of how it was filmed.
    unguarded = [
        lost(teacher, replace(student, filming=None))[0] for teacher, student in zip(teachers, students, strict=True)
    ]
    error = f" {100 * np.mean(errors):.1f}% |" if errors else ""
    cells = f"{seen:.0%} |{error} {max(points):.1f} | {warned.sum():.0f} of {len(warned)} | {max(unguarded):.1f}"
    print(f"| {name} | {cells} |", flush=True)


def real_copies(path, fps):
    pictures = list(degraded.pictures_of(path, *CLIP_S))
    original = tracked(pictures, fps)
    height_px = motion_from_view(original).filming.height_px
    changes = {
        **{f"{px} pixels tall": degraded.shrunk(px / height_px) for px in (200, 130, 90, 60)},
        **{f"{light:.0%} of the light": degraded.dimmed(light) for light in (0.1, 0.02)},
        "A headset drawn over the face": degraded.in_headset,
    }
    copies = {name: tracked(map(change, pictures, original.keypoints_px), fps) for name, change in changes.items()}
    return motion_from_view(original), copies | {"Half the frame rate": tracked(pictures[::2], fps // 2)}


def print_real():
    print("| Real clips | Joints seen | Most points lost | Warned | Lost without the warning |")
    teachers, copies = zip(*(real_copies(DATA / "video" / name, fps) for name, fps in CLIPS.items()), strict=True)
    for name in copies[0]:
        print_row(name, teachers, [each[name] for each in copies])


def rendered(skin, *, distance_m=3.6, light=1.0, body_scale=1.0, bearing_deg=0):
    """The track, and its mean error as a share of the dancer's height."""
    camera, joints_m = camera_facing_dancer(bearing_deg, distance_m=distance_m), body_scale * ROUTINE.joints_m
    pictures = render(camera, [(joints_m, replace(LOOKS[3], skin=skin))])
    track = tracked(pictures if light == 1 else map(partial(degraded.dimmed(light), _=None), pictures))
    true_px = camera.project(joints_m)
    errors_px = np.linalg.norm(track.keypoints_px - true_px, axis=-1)[:, BODY_JOINTS]
    return track, np.nanmean(errors_px) / np.median(np.ptp(true_px[..., 1], axis=1))


def print_rendered():
    print("| Rendered | Joints seen | Error, of height | Most points lost | Warned | Lost without the warning |")
    teacher = motion_from_view(tracked(render(camera_facing_dancer(), [(ROUTINE.joints_m, LOOKS[0])])))
    rooms = ({}, {"distance_m": 6}, {"distance_m": 9}, {"light": 0.1})
    for name, skin in SKINS.items():
        tracks, errors = zip(*(rendered(skin, **room) for room in rooms), strict=True)
        print_row(f"{name.capitalize()} skin: at 3.6, 6 and 9 m, and dim", [teacher] * len(rooms), tracks, errors)
    others = {"A child's size, at 3.6 and 6 m": [{"body_scale": 0.65, "distance_m": metres} for metres in (3.6, 6)]}
    for name, rooms in (others | {"From behind": [{"bearing_deg": degrees} for degrees in (170, 195)]}).items():
        tracks, errors = zip(*(rendered(SKINS["brown"], **room) for room in rooms), strict=True)
        print_row(name, [teacher] * len(rooms), tracks, errors)


def turning_away(motion, start_s, end_s):
    moments_s = [start_s, start_s + 0.4, end_s - 0.4, end_s]
    return tipped(motion, "y", np.interp(motion.times_s, moments_s, [0, 180, 180, 0]))


def print_turns():
    """Each is scored against the motion that it was rendered from."""
    faulted = []
    for number, (away_s, look) in enumerate(product((1.5, 2.2, 3), LOOKS[:4])):
        truth = turning_away(routine_at(9 + np.arange(240) / 30), 11.3, 11.3 + away_s)
        seen = motion_from_view(tracked(render(camera_facing_dancer(16 - 3 * number), [(truth.joints_m, look)])))
        pair = replace(truth, times_s=seen.times_s), seen
        faulted.append([bool(score_take(*it, offset_s=0).findings) for it in (facing_the_audience(*pair), pair)])
    guarded, unguarded = np.sum(faulted, axis=0)
    print(f"Of {len(faulted)} turns away, {guarded} get a false finding; {unguarded} with doubtful frames kept")


def rebuilt(motion, trunk, arms, legs):
    """The same angles on a body of other proportions."""
    joints_m = trunk * motion.joints_m
    for limbs, scale in (((faults.LEFT_ARM, faults.RIGHT_ARM), arms), ((faults.LEFT_LEG, faults.RIGHT_LEG), legs)):
        for limb in limbs:
            from_root_m = motion.joints_m[:, limb] - motion.joints_m[:, limb[:1]]
            joints_m[:, limb] = joints_m[:, limb[:1]] + scale * from_root_m
    return Motion.from_joints(motion.times_s, joints_m)


def print_skeletons():
    print("| AIST++ skeletons | Most points lost | With 1 cm of noise: median, most |")
    clips = read_clips()[::6]
    for name, scales in BUILDS.items():
        students = [rebuilt(clip.motion, *scales) for clip in clips]
        points = [
            lost(clip.motion, faults.noisy(student, noise_m))[0]
            for noise_m, (clip, student) in product((0, 0.01), zip(clips, students, strict=True))
        ]
        clean, noisy = np.reshape(points, (2, -1))
        print(f"| {name} | {clean.max():.1f} | {np.median(noisy):.1f}, {noisy.max():.1f} |", flush=True)


if __name__ == "__main__":
    print_real()
    print_rendered()
    print_turns()
    print_skeletons()
    print(f"{time.process_time():.0f} CPU-seconds")
