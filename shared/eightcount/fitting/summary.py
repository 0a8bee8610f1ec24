"""All that fitting needs of a scored take: how many points each criterion and part of the body fell short."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict

from eightcount.arrays import FloatArray
from eightcount.fitting.needs import without_fit
from eightcount.formats import known_format
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.criteria import TOO_BIG_WEIGHT
from eightcount.scoring.learned.scorer import Evidence
from eightcount.scoring.review import BodyPart, Criterion
from eightcount.scoring.take import Assessment
from eightcount.scoring.tolerances import IN_3D

REGIONS = {
    "arms": (BodyPart.LEFT_ARM, BodyPart.RIGHT_ARM),
    "legs": (BodyPart.LEFT_LEG, BodyPart.RIGHT_LEG),
    "trunk": (BodyPart.TORSO,),
}
# A part's feature, its scale, and how much too little and too much of it count.
BY_REGION = {
    Criterion.DYNAMICS: ("power", IN_3D.power, 1, 0),
    Criterion.SHARPNESS: ("sharpness", IN_3D.sharpness, 1, 0),
    Criterion.SCALABILITY: ("size", IN_3D.size, 1, TOO_BIG_WEIGHT),
    Criterion.ACCURACY: ("shape_deg", IN_3D.angle_deg, 0, 1),
}
# A part's measures still hold tracking noise. What the default score puts down to noise must stay free.
MAX_TIMES_WHOLE_BODY = 4


class TakeSummary(BaseModel):
    """`model_dump_json` and `model_validate_json` store and read it. It holds no motion."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Annotated[Literal[1], BeforeValidator(known_format("A take's summary"))] = 1
    scorer_version: str  # without any studio's fit
    weights: tuple[float, ...]  # one a segment
    shortfalls: dict[str, tuple[float | None, ...]]  # see `shortfalls_of`

    def arrays(self) -> dict[str, FloatArray]:
        return {name: np.array(points, dtype=float) for name, points in self.shortfalls.items()}


def summarise(assessment: Assessment) -> TakeSummary | None:
    """None for a take that was not scored. It is the same whether or not a studio's fit scored the take."""
    if assessment.segments is None:
        return None
    evidence = assessment.segments.evidence
    return TakeSummary(
        scorer_version=without_fit(assessment.review.scorer_version),
        weights=tuple(evidence.weights),
        shortfalls={
            name: tuple(None if np.isnan(each) else round(float(each), 2) for each in points)
            for name, points in shortfalls_of(assessment.segments.unfitted, evidence).items()
        },
    )


def shortfalls_of(scores: Mapping[Criterion, FloatArray], evidence: Evidence) -> dict[str, FloatArray]:
    """(segments,) points below 10, by `CRITERION` and `CRITERION.REGION`. NaN where the criterion was not scored."""
    shortfalls = {str(criterion): 10 - np.asarray(each, dtype=float) for criterion, each in scores.items()}
    for criterion, (feature, scale, too_little, too_much) in BY_REGION.items():
        whole = shortfalls[criterion]
        for region, parts in REGIONS.items():
            amounts = np.array([evidence.features[f"{part}.{feature}"] for part in parts])
            points = seen_mean(10 - scale.score(np.maximum(-too_little * amounts, too_much * amounts)), axis=0)
            # A part that was out of view is neither perfect nor wrong: it is as good as the rest.
            points = np.where(np.isnan(points), whole, points)
            shortfalls[f"{criterion}.{region}"] = np.minimum(points, MAX_TIMES_WHOLE_BODY * whole)
    return shortfalls
