"""What is known about each segment: by name for a studio's fit, and as one vector for the head."""

from collections.abc import Mapping

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.body import PARTS
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.learned.overlay import Overlay
from eightcount.scoring.learned.segments import SEGMENT_FRAMES
from eightcount.scoring.measures import Measures
from eightcount.scoring.pair import Pair
from eightcount.vectors import squared

HEAD_FEATURE_COUNT = 352
WHOLE_BODY = ("lateness_s", "size", "power", "sharpness", "sway_deg", "balance_m")
# Squared metres, m/s and m/s² added to both dancers, so that the ratio of two tiny moves stays near 1.
FLOORS = (0.02**2, 0.1**2, 1.0)
# A take's mean is no surer for being longer than the takes in training.
MAX_CONTEXT_SEGMENTS = 5


def named_features(pair: Pair, overlay: Overlay, measures: Measures) -> dict[str, FloatArray]:
    """(segments,) each, NaN where not measured. A part's feature is `PART.NAME`, from the teacher's side.

    `size`, `power` and `sharpness` are log ratios of student to teacher.
    """
    features = {name: getattr(measures, name).raw for name in WHOLE_BODY}
    features |= {"shape_deg": measures.angle_deg.raw, "match": measures.match}
    step_s = overlay.duration_s[:, None, None, None] / SEGMENT_FRAMES
    quantities = (
        [each - seen_mean(each, axis=1)[:, None] for each in overlay.tips_m],
        overlay.velocity,
        [np.diff(each, axis=1) / step_s for each in overlay.velocity],
    )
    # (quantities, dancers, segments, tips)
    energies = np.array([[seen_mean(squared(each), axis=1) for each in both] for both in quantities])
    for part, bones in PARTS.items():
        levels = 0.5 * np.log(seen_mean(energies[..., bones]) + np.reshape(FLOORS, (3, 1, 1)))
        size, speed, acceleration = levels[:, 1] - levels[:, 0]
        features[f"{part}.shape_deg"] = pair.counts.segment_means_of_counts(measures.shape.fault_deg[part])
        features |= {f"{part}.size": size, f"{part}.power": speed - size, f"{part}.sharpness": acceleration - speed}
    return features


def segment_features(
    overlay: Overlay, measures: Measures, scores: FloatArray, named: Mapping[str, FloatArray]
) -> FloatArray:
    """(segments, features), each of the order of 1. `scores` are the measures', (segments, 6)."""
    scaled = [getattr(measures, name) for name in (*WHOLE_BODY, "angle_deg")]
    amounts = [each / measure.scale.worst for measure in scaled for each in (measure.raw, measure.lasting)]
    amounts += [np.abs(amounts[0]), measures.match]
    limb_sizes = np.sort(np.nan_to_num([each.lasting for each in measures.limb_size.values()]), axis=0)
    shapes_deg = np.sort(np.nan_to_num([named[f"{part}.shape_deg"] for part in PARTS]), axis=0)
    seen = np.isfinite(overlay.velocity[0][..., 0]).mean(axis=1).reshape(-1, 3, 4).mean(axis=2)
    return np.column_stack([(10 - scores) / 3, *amounts, *limb_sizes, *shapes_deg / 30, seen, overlay.patterns()])


def head_features(pair: Pair, scores: FloatArray, own: FloatArray) -> FloatArray:
    """(segments, HEAD_FEATURE_COUNT): the six scores, the segment's `own` features, their mean and the capture's."""
    bodies = (pair.teacher, pair.student)
    scored = np.isfinite(scores).max(axis=1)
    own = np.where(scored[:, None], own, np.nan)
    capture = [
        *(float(body.single_view) for body in bodies),
        *(np.log1p(1e6 * np.median(body.tip_noise)) / 2 for body in bodies),
        pair.counts.count_s,
        min(scored.sum(), MAX_CONTEXT_SEGMENTS) / MAX_CONTEXT_SEGMENTS,
    ]
    context = np.tile([*seen_mean(own, axis=0), *capture], (len(scores), 1))
    features = np.column_stack([np.nan_to_num(scores, nan=10), own, context])
    return np.asarray(np.clip(np.nan_to_num(features), -10, 10), np.float32)
