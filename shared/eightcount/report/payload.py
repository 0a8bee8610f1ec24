"""Everything the review screen shows, as JSON. web/src/payload.ts states the same shape."""

import base64
import zlib
from typing import Any

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.motion.motion import Motion
from eightcount.music.audio import ENCODED_MEDIA_TYPE, Audio, encode_audio
from eightcount.report.staging import FPS, POINTS, stage, stage_alone
from eightcount.scoring.review import Finding, Review, Segment

STEP_M = 0.002
UNSEEN = -32768
_PACKING = {"fps": FPS, "points": POINTS, "step_m": STEP_M}


def review_payload(
    review: Review, teacher: Motion, student: Motion, *, music: Audio | None, teacher_name: str, student_name: str
) -> dict[str, Any]:
    return {
        "teacher_name": teacher_name,
        "student_name": student_name,
        "review": review.to_json(),
        "replay": _replay(review, teacher, student, music),
    }


def teacher_payload(teacher: Motion, start_s: float, end_s: float) -> dict[str, Any]:
    """The part of a replay that draws the teacher, for dancing along."""
    return {"start_s": start_s, **_PACKING, "teacher": _packed(stage_alone(teacher, start_s, end_s))}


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
        **_PACKING,
        "framing": "upper_body" if staged.upper_body_only else "whole_body",
        "teacher": _packed(staged.teacher_m),
        "student": _packed(staged.student_m),
        "music": _music(music, start_s, end_s) if music else None,
    }


def _packed(points_m: FloatArray) -> str:
    """Base64 of deflated little-endian int16 steps, one coordinate's frames after another's.

    Each is the change from the number before, wrapping round: small numbers deflate well.
    """
    steps = np.clip(np.rint(points_m.reshape(len(points_m), -1).T.ravel() / STEP_M), UNSEEN + 1, -UNSEEN - 1)
    changes = np.diff(np.nan_to_num(steps, nan=UNSEEN).astype(np.int32), prepend=0).astype("<i2")
    return base64.b64encode(zlib.compress(changes.tobytes(), level=4)).decode()


def _music(music: Audio, start_s: float, end_s: float) -> dict[str, str]:
    return {"type": ENCODED_MEDIA_TYPE, "base64": base64.b64encode(encode_audio(music, start_s, end_s)).decode()}
