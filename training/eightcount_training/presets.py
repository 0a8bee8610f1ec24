"""The sizes of the networks, and how long each stage of training runs."""

from dataclasses import dataclass, field
from typing import Literal

from eightcount.scoring.learned.networks import CODE_SIZE, CONTRASTIVE_SIZE

Fusion = Literal["subtract", "concatenate", "multiply"]
Encoders = Literal["both", "contrastive", "autoencoder", "none"]
Loss = Literal["triplet", "contrastive"]
LabelDistance = Literal["euclidean", "manhattan"]


@dataclass(frozen=True, slots=True)
class AutoencoderSettings:
    frames_per_step: int = 5  # of the LSTMs
    graph_layers: int = 2
    graph_filters: int = 16
    lstm_units: int = 48
    dense_units: int = 128
    code_size: int = CODE_SIZE
    dropout: float = 0.0
    learning_rate: float = 0.002
    batch_size: int = 64
    steps: int = 1200


@dataclass(frozen=True, slots=True)
class ContrastiveSettings:
    frames_per_step: int = 5
    lstm_layers: int = 2
    lstm_units: int = 32
    vector_size: int = CONTRASTIVE_SIZE
    projection_size: int = 16  # only for measuring distances in training
    dropout: float = 0.1
    loss: Loss = "triplet"
    label_distance: LabelDistance = "euclidean"
    threshold: float = 2.0  # standardised labels nearer than this are alike
    learning_rate: float = 0.003
    batch_size: int = 64
    steps: int = 1500


@dataclass(frozen=True, slots=True)
class HeadSettings:
    encoders: Encoders = "both"
    fusion: Fusion = "subtract"
    dense_units: tuple[int, ...] = (256, 128)
    dropout: float = 0.1
    learning_rate: float = 0.002
    batch_size: int = 256
    steps: int = 3000


@dataclass(frozen=True, slots=True)
class Preset:
    autoencoder: AutoencoderSettings = field(default_factory=AutoencoderSettings)
    contrastive: ContrastiveSettings = field(default_factory=ContrastiveSettings)
    head: HeadSettings = field(default_factory=HeadSettings)
    films: int = 30  # for the training takes' capture error; the test's gets half as many
    takes: int = 8000
    ladder_rounds: int = 16  # of 60 takes each, in a test


PRESETS = {
    "small": Preset(),
    # Tables 7, 9 and 11 of Esaki and Nagao.
    "paper": Preset(
        AutoencoderSettings(1, 2, 128, 512, 256, dropout=0.1, learning_rate=0.005, batch_size=32, steps=20_000),
        ContrastiveSettings(1, 2, 512, 64, 256, dropout=0.4, learning_rate=0.0005, batch_size=32, steps=20_000),
        HeadSettings(dense_units=(256, 64), dropout=0.2, learning_rate=0.0005, batch_size=32, steps=20_000),
    ),
}
