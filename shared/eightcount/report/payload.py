"""Everything the review screen shows, as JSON. web/src/payload.ts states the same shape."""

import base64
import zlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.avatar.skeleton import CHANNELS, FIRST_ROTATION
from eightcount.motion.motion import Motion
from eightcount.music.audio import ENCODED_MEDIA_TYPE, Audio, encode_audio
from eightcount.report.coaching import NO_HISTORY, History, plain_finding, praise, weakest_counts
from eightcount.report.staging import FPS, POINTS, Staging, stage, stage_alone
from eightcount.scoring.review import Finding, Review, Segment

STEP_M = 0.002
UNSEEN = -32768
# Sizes and places go in STEP_M too.
POSE_STEPS = np.where(np.arange(CHANNELS) < FIRST_ROTATION, STEP_M, 1 / 256)
PACKING = {"fps": FPS, "points": POINTS, "step_m": STEP_M, "pose_steps": POSE_STEPS.tolist()}


def review_payload(
    review: Review,
    teacher: Motion,
    student: Motion,
    *,
    music: Audio | None,
    teacher_name: str,
    student_name: str,
    history: History = NO_HISTORY,
) -> dict[str, Any]:
    told = review.to_json()
    for shown, finding in zip(told["findings"], review.findings, strict=True):
        shown["plain"] = plain_finding(finding)
    praised = praise(review, history)
    return {
        "teacher_name": teacher_name,
        "student_name": student_name,
        "review": told,
        "praise": praised and asdict(praised),
        "history": asdict(history),
        "weakest_counts": weakest_counts(review),
        "replay": _replay(review, teacher, student, music),
    }


def blind_payload(review: Review, teacher: Motion, student: Motion) -> dict[str, Any]:
    """For a teacher who rates the take: nothing of the scores, the findings or the dancer's name. It has no music."""
    segments = [{"counts": each.counts, "start_s": each.start_s, "end_s": each.end_s} for each in review.segments]
    replay = _replay(replace(review, findings=()), teacher, student, music=None)
    return {
        "replay": replay,
        "segments": segments,
        "mirrored": review.mirrored,
        "offset_s": review.offset_s,
        "speed": review.speed,
    }


def teacher_payload(teacher: Motion, start_s: float, end_s: float) -> dict[str, Any]:
    """The part of a replay that draws the teacher, for dancing along."""
    return {"start_s": start_s, **PACKING, **_dancer("teacher", stage_alone(teacher, start_s, end_s))}


def _replay(review: Review, teacher: Motion, student: Motion, music: Audio | None) -> dict[str, Any] | None:
    """None when there is no teacher to watch."""
    seen_s = teacher.times_s[teacher.seen.any(axis=1)]
    if len(seen_s) < 2:
        return None
    spans: list[Segment | Finding] = [*review.segments, *review.findings]
    marks_s = [time_s for part in spans for time_s in (part.start_s, part.end_s)]
    start_s, end_s = (min(marks_s), max(marks_s)) if review.segments else (float(seen_s[0]), float(seen_s[-1]))
    staged = stage(review, teacher, student, start_s, end_s)
    return {
        "start_s": start_s,
        "end_s": end_s,
        "opens_at_s": start_s + staged.first_frame_together / FPS,
        **PACKING,
        "framing": "upper_body" if staged.upper_body_only else "whole_body",
        **_dancer("teacher", staged.teacher),
        **_dancer("student", staged.student),
        "music": packed_music(music, start_s, end_s) if music else None,
    }


def _dancer(name: str, staging: Staging) -> dict[str, str]:
    return {name: packed(staging.points_m / STEP_M), f"{name}_poses": packed(staging.poses / POSE_STEPS)}


def packed(values: FloatArray) -> str:
    """Base64 of deflated little-endian int16 steps, one coordinate's frames after another's.

    Each is the change from the number before, wrapping round: small numbers deflate well.
    """
    steps = np.clip(np.rint(values.reshape(len(values), -1).T.ravel()), UNSEEN + 1, -UNSEEN - 1)
    changes = np.diff(np.nan_to_num(steps, nan=UNSEEN).astype(np.int32), prepend=0).astype("<i2")
    return base64.b64encode(zlib.compress(changes.tobytes(), level=4)).decode()


def packed_music(music: Audio, start_s: float, end_s: float) -> dict[str, str]:
    return {"type": ENCODED_MEDIA_TYPE, "base64": base64.b64encode(encode_audio(music, start_s, end_s)).decode()}
