"""One seeded run, from dances to ONNX files and their test results."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch

from eightcount.scoring.learned.segments import SEGMENT_SHAPE
from eightcount_training import checks, learning
from eightcount_training.encoders import Encoder
from eightcount_training.examples import Examples
from eightcount_training.export import Trained
from eightcount_training.heads import GuidedHead
from eightcount_training.material import Material
from eightcount_training.presets import Encoders, Preset
from eightcount_training.results import Exam, Figures
from eightcount_training.search import searched

RESULTS_FILE = "results.json"
_HEAD_NAMES = {"none": "head", "autoencoder": "head+AE", "contrastive": "head+CL", "both": "head+CL+AE"}


def train(
    material: Material, folder: Path, *, trials: int = 0, announce: Callable[[str], None] = lambda _: None
) -> tuple[Trained, dict[str, Any]]:
    """Writes the models and RESULTS_FILE. With `trials`, each network's settings are searched for first."""
    # More threads would add up in another order, and give other weights.
    torch.set_num_threads(1)
    torch.manual_seed(material.seed)
    preset = material.preset
    announce("Filming dances, and making takes")
    training, validation = material.examples()
    if trials:
        announce("Searching for settings")
        preset = searched(preset, training, validation, trials, material.seed)
    examples = Examples.joined([training, validation])

    announce("Training the encoders")
    contrastive = learning.train_contrastive(examples, preset.contrastive)
    encoder = Encoder(contrastive, learning.train_autoencoder(examples, preset.autoencoder)).eval()
    announce("Training the heads")
    embedded = learning.Embedded.of(examples, encoder)
    heads = {}
    for encoders in get_args(Encoders):
        # Heads that start alike and see the same batches differ only in their encoders.
        torch.manual_seed(material.seed)
        heads[encoders] = learning.train_head(embedded, replace(preset.head, encoders=encoders))
    trained = Trained(encoder, heads[preset.head.encoders], learning.train_no_reference(embedded, preset.head))
    trained.write(folder)

    announce("Testing on unseen dancers and genres")
    results = {"seed": material.seed, "settings": asdict(preset), "training_segments": len(examples)}
    results |= _tested(material, preset, trained, heads)
    (folder / RESULTS_FILE).write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    return trained, results


def _tested(material: Material, preset: Preset, trained: Trained, heads: dict[str, GuidedHead]) -> dict[str, Any]:
    exams, segments_m, encoder = material.exams(), material.test_segments_m(), trained.encoder
    either = Examples.joined([exam.examples for exam in exams.values()])
    return {
        "reconstruction_mae_m": round(checks.reconstruction_mae_m(encoder.autoencoder, segments_m), 4),
        "linear_path_mae_m": round(checks.reconstruction_mae_m(encoder.autoencoder, segments_m, linear_only=True), 4),
        "code_share_of_input": round(preset.autoencoder.code_size / int(np.prod(SEGMENT_SHAPE)), 3),
        "swap_error": round(checks.mean_swap_error(encoder.contrastive, either, preset.contrastive), 3),
        "fault_sizes": {name: _side_by_side(exam, trained, heads) for name, exam in exams.items()},
    }


@torch.no_grad()
def _side_by_side(exam: Exam, trained: Trained, heads: dict[str, GuidedHead]) -> dict[str, Figures]:
    embedded = learning.Embedded.of(exam.examples, trained.encoder)
    scores = {"measures": exam.examples.measured}
    for encoders, head in reversed(heads.items()):
        scores[_HEAD_NAMES[encoders]] = exam.corrected(checks.head_scores(head, embedded))
    scores["no reference"] = trained.no_reference(embedded.student).numpy()
    return {name: exam.figures(each) for name, each in scores.items()}
