"""All that a training run learns from and is tested on. Each part has its own stream of random numbers."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.music.grid import CountGrid
from eightcount.scoring.take import Reference
from eightcount_training.capture_error import CaptureError, measure_errors
from eightcount_training.dances import Split
from eightcount_training.examples import Examples
from eightcount_training.presets import Preset
from eightcount_training.results import Exam
from eightcount_training.style import find_styles
from eightcount_training.takes import Stage

VALIDATION_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Material:
    split: Split
    preset: Preset
    seed: int

    @cached_property
    def errors(self) -> list[CaptureError]:
        return measure_errors(self.split.training, self.preset.films, self.random(0))

    @cached_property
    def test_stage(self) -> Stage:
        """The test's styles and capture errors come from its own dances too."""
        errors = measure_errors(self.split.test, self.preset.films // 2, self.random(1))
        return Stage(self.split.test, find_styles(self.split.test), errors, self.random(4))

    def examples(self) -> tuple[Examples, Examples]:
        """From the training dances, and from the validation dances."""
        parts = ((self.split.training, 1 - VALIDATION_SHARE), (self.split.validation, VALIDATION_SHARE))
        examples = []
        for stream, (dances, share) in enumerate(parts, start=2):
            stage = Stage(dances, find_styles(dances), self.errors, self.random(stream))
            examples.append(Examples.of(islice(stage.training_takes(), round(share * self.preset.takes))))
        return examples[0], examples[1]

    def exams(self) -> dict[str, Exam]:
        rounds = self.preset.ladder_rounds
        return {
            "capture error": Exam.of(self.test_stage.captured_ladder(rounds, styled=False)),
            "capture error and style": Exam.of(self.test_stage.captured_ladder(max(rounds // 2, 1), styled=True)),
        }

    def test_segments_m(self) -> FloatArray:
        """Every segment of the test's dances, as they were recorded."""
        grids = [CountGrid.steady(dance.bpm, 0, dance.motion.duration_s) for dance in self.split.test]
        references = map(Reference.of, (dance.motion for dance in self.split.test), grids)
        return np.concatenate([reference.segments.bones_m for reference in references])

    def random(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream])
