"""A tiny run of the whole training, on the demo's synthetic dancer."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from eightcount.demo import faults
from eightcount.scoring.learned.networks import ENCODER, HEAD, MODELS, NO_REFERENCE, OnnxNetworks
from eightcount.scoring.learned.scorer import Scorer, no_reference_scores
from eightcount.scoring.take import Reference, assess
from eightcount_training import checks, learning
from eightcount_training.dances import Dance, Split, excerpt
from eightcount_training.encoders import Autoencoder, ContrastiveEncoder, Encoder
from eightcount_training.material import Material
from eightcount_training.presets import PRESETS, AutoencoderSettings, ContrastiveSettings, HeadSettings, Preset
from eightcount_training.results import summary
from eightcount_training.run import RESULTS_FILE, train
from eightcount_training.search import searched
from tests.scoring.takes import COUNT_S, GRID, TEACHER

TINY = Preset(
    AutoencoderSettings(graph_filters=4, lstm_units=8, dense_units=16, batch_size=16, steps=10),
    ContrastiveSettings(lstm_units=8, batch_size=24, steps=10),
    HeadSettings(dense_units=(64,), batch_size=64, learning_rate=0.01, steps=150),
    films=4,
    takes=120,
    ladder_rounds=1,
)


def dance(first_count, name):
    return Dance(excerpt(TEACHER, GRID.time_s(first_count), 8 * COUNT_S), GRID.bpm, name, name, "routine" + name)


class TorchNetworks:
    def __init__(self, trained):
        self.models = {ENCODER: trained.encoder, HEAD: trained.head, NO_REFERENCE: trained.no_reference}

    def run(self, model, inputs):
        with torch.no_grad():
            output = self.models[model](**{name: torch.from_numpy(each) for name, each in inputs.items()})
        return dict.fromkeys(MODELS[model].outputs, output.numpy())


class KeptMaterial(Material):
    """Makes its takes once."""

    def examples(self):
        if "kept" not in vars(self):
            vars(self)["kept"] = super().examples()
        return self.kept


@pytest.fixture(scope="module")
def material():
    return KeptMaterial(Split([dance(1, "a"), dance(9, "b")], [dance(17, "c")], [dance(25, "d")]), TINY, seed=0)


@pytest.fixture(scope="module")
def run(material, tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    return folder, *train(material, folder)


def test_a_tiny_head_learns_what_a_head_without_the_teacher_cannot(run):
    folder, _, results = run
    figures = json.loads((folder / RESULTS_FILE).read_text())["fault_sizes"]["capture error"]
    assert list(figures) == ["measures", "head", "head+AE", "head+CL", "head+CL+AE", "no reference"]
    assert figures["head+CL+AE"]["mean_qwk"] > max(0.5, figures["no reference"]["mean_qwk"])
    assert "none of this is agreement with teachers" in summary(results)


def test_onnx_runtime_scores_a_take_as_torch_does(run):
    folder, trained, _ = run
    student = faults.noisy(faults.late(faults.smaller(faults.softened(TEACHER)), 0.1), 0.02)
    networks = (OnnxNetworks(folder), TorchNetworks(trained))
    ours, theirs = (assess(Reference.of(TEACHER, GRID), student, offset_s=0, scorer=Scorer(each)) for each in networks)
    assert ours.evidence.student == pytest.approx(theirs.evidence.student, abs=1e-3)
    for criterion, scores in ours.segment_scores.items():
        assert scores == pytest.approx(theirs.segment_scores[criterion], abs=0.01, nan_ok=True)
    assert np.nanmax([np.abs(each - ours.segments.measured[c]) for c, each in ours.segment_scores.items()]) > 0.1
    alone = [np.array(list(no_reference_scores(ours.evidence, each).values())) for each in networks]
    assert alone[0] == pytest.approx(alone[1], abs=0.01, nan_ok=True)


def test_one_seed_gives_the_same_takes_and_weights(material):
    def weights(seed):
        few = Material(material.split, replace(TINY, takes=10), seed)
        vars(few)["errors"] = material.errors
        torch.manual_seed(0)
        return learning.train_contrastive(few.examples()[0], TINY.contrastive).projection.weight

    assert torch.equal(weights(1), weights(1))
    assert not torch.equal(weights(1), weights(2))


@pytest.mark.parametrize("fusion", ["subtract", "concatenate", "multiply"])
def test_every_fusion_learns_the_labels(run, material, fusion):
    examples = material.examples()[0]
    embedded = learning.Embedded.of(examples, run[1].encoder)
    scores = checks.head_scores(learning.train_head(embedded, replace(TINY.head, fusion=fusion)), embedded)
    assert np.nanmean((scores - examples.labels) ** 2) < 0.4 * np.nanvar(examples.labels)


@pytest.mark.parametrize(("loss", "distance"), [("triplet", "euclidean"), ("contrastive", "manhattan")])
def test_contrastive_learning_lowers_the_swap_error(material, loss, distance):
    torch.manual_seed(0)
    examples, settings = (
        material.examples()[0],
        replace(TINY.contrastive, loss=loss, label_distance=distance, steps=150),
    )
    before = checks.mean_swap_error(ContrastiveEncoder(settings).eval(), examples, settings)
    assert checks.mean_swap_error(learning.train_contrastive(examples, settings), examples, settings) < before - 0.02


def test_the_search_leaves_a_setting_that_cannot_learn(material):
    stuck = replace(TINY, head=replace(TINY.head, learning_rate=1e-9, steps=40))
    assert searched(stuck, *material.examples(), trials=3, seed=0).head.learning_rate > 1e-4


def test_the_papers_sizes_run():
    paper = PRESETS["paper"]
    encoder = Encoder(ContrastiveEncoder(paper.contrastive), Autoencoder(paper.autoencoder)).eval()
    segments = torch.from_numpy(Reference.of(TEACHER, GRID).segments.bones_m[:1])
    assert encoder(segments).shape == (1, 64 + paper.autoencoder.code_size)
    assert encoder.autoencoder(segments).shape == segments.shape
