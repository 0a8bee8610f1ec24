"""What is known about each segment, by name."""

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.scoring.body import PARTS
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.measures import Measures
from eightcount.scoring.pair import Pair
from eightcount.vectors import squared

HEAD_FEATURE_COUNT = 8


def named_features(pair: Pair, measures: Measures) -> dict[str, FloatArray]:
    """(segments,) each, NaN where not measured. A part's feature is `PART.NAME`, from the teacher's side.

    `size`, `power` and `sharpness` are log ratios of student to teacher.
    """
    counts = pair.counts
    features = {name: getattr(measures, name).raw for name in WHOLE_BODY}
    features |= {"shape_deg": measures.angle_deg.raw, "match": measures.match}
    quantities = (
        [counts.about_segment_mean(each) for each in pair.both(lambda body: body.tips_m)],
        pair.both(lambda body: body.velocity),
        pair.both(lambda body: body.acceleration),
    )
    energies = [[counts.segment_means(squared(each)) for each in both] for both in quantities]
    for part, bones in PARTS.items():
        size, speed, acceleration = (
            0.5 * np.log((seen_mean(theirs[:, bones]) + floor) / (seen_mean(ours[:, bones]) + floor))
            for (ours, theirs), floor in zip(energies, (0.02**2, 0.1**2, 1), strict=True)
        )
        features[f"{part}.shape_deg"] = counts.segment_means_of_counts(measures.shape.fault_deg[part])
        features |= {f"{part}.size": size, f"{part}.power": speed - size, f"{part}.sharpness": acceleration - speed}
    return features


WHOLE_BODY = ("lateness_s", "size", "power", "sharpness", "sway_deg", "balance_m")
