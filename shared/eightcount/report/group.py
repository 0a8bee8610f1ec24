"""Everything a group's screen shows, as JSON and as one page. web/src/group/payload.ts states the same shape."""

import base64
import math
from collections.abc import Mapping, Sequence
from typing import Any

from eightcount.arrays import FloatArray
from eightcount.motion.resample import MAX_GAP_S, resample
from eightcount.music.audio import Audio
from eightcount.report.page import render_page
from eightcount.report.payload import PACKING, POSE_STEPS, STEP_M, packed, packed_music
from eightcount.report.staging import frames_s, stage_in_place, upper_body_only
from eightcount.together.groups.floor import hips_m
from eightcount.together.groups.synchrony import Figure, Synchrony
from eightcount.together.groups.timelines import stacked

_HEAT_STEPS = 100


def group_payload(
    synchrony: Synchrony,
    *,
    music: Audio | None = None,
    title: str = "",
    earlier: Sequence[tuple[str, Mapping[str, Any]]] = (),
    footage: bytes | None = None,
) -> dict[str, Any]:
    """`earlier` rehearsals are labels with their JSON. `footage` is an MP4 of the group, from the first segment on."""
    told, replay = synchrony.to_json(), None
    if synchrony.segments:
        start_s, end_s = synchrony.segments[0].start_s, synchrony.segments[-1].end_s
        replay = group_replay(synchrony.figures, start_s, end_s, music=music, common_floor=synchrony.common_floor)
        if footage:
            replay["video"] = {"type": "video/mp4", "base64": base64.b64encode(footage).decode(), "start_s": start_s}
    return {"title": title, "synchrony": told, "timelines": stacked([*earlier, (title, told)]), "replay": replay}


def group_replay(
    figures: Sequence[Figure], start_s: float, end_s: float, *, music: Audio | None, common_floor: bool
) -> dict[str, Any]:
    """Of motions that `on_stage` has placed."""
    times_s = frames_s(start_s, end_s)
    stagings = [stage_in_place(figure.motion, start_s, end_s) for figure in figures]

    def series(figure: Figure, values: FloatArray | None, step: float, least: float = -math.inf) -> str | None:
        if values is None:
            return None
        return packed(resample(figure.motion.times_s, values, times_s, max_gap_s=MAX_GAP_S).clip(least) / step)

    return {
        "start_s": start_s,
        "end_s": end_s,
        **PACKING,
        "framing": "upper_body" if upper_body_only(*stagings) else "whole_body",
        "music": packed_music(music, start_s, end_s) if music else None,
        "common_floor": common_floor,
        "picture_px": next((figure.picture_px for figure in figures if figure.picture_px), None),
        "dancers": [
            {
                "poses": packed(staging.poses / POSE_STEPS),
                "heat": series(figure, figure.heat, 1 / _HEAT_STEPS, least=0),
                "floor": series(figure, hips_m(figure.motion) if common_floor else None, STEP_M),
                "picture": series(figure, figure.points_px, 1),
            }
            for figure, staging in zip(figures, stagings, strict=True)
        ],
    }


def render_group_report(payload: dict[str, Any]) -> str:
    """Save the result as UTF-8."""
    told = payload["synchrony"]
    headline = told["not_scored"] or f"The dancers' shapes were {told['similarity']:.0%} alike."
    return render_page(payload, [headline, *(finding["text"] for finding in told["findings"][:1])])
