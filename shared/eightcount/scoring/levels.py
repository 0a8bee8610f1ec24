"""How strictly a dancer is judged. A level changes the scores, and never an amount or a finding."""

from enum import StrEnum

import numpy as np

from eightcount.arrays import FloatArray


class Level(StrEnum):
    BEGINNER = "beginner"
    INTERMEDIATE = "intermediate"
    ADVANCED = "advanced"

    def judged(self, scores: FloatArray) -> FloatArray:
        """Small faults are forgiven most. The order stays, and so do 1 and 10: other steps are wrong at any level."""
        if self is Level.ADVANCED:
            return scores
        return np.asarray(10 - 9 * np.maximum((10 - scores) / 9, 0) ** _LENIENCE[self])


_LENIENCE = {Level.BEGINNER: 2.0, Level.INTERMEDIATE: 1.4}
