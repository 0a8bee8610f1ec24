"""From embeddings to a distribution over the scores 1 to 10, for each criterion."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from eightcount.scoring.review import Criterion
from eightcount_training.losses import SCORES, expected_score
from eightcount_training.presets import HeadSettings

# The embeddings are narrowed first, or their many columns would let the head learn the dances by heart.
FUSED_SIZE = 24


class Standardised(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, values: Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", values.mean(dim=0))
        self.register_buffer("spread", values.std(dim=0) + 0.05)

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.spread).clamp(-5, 5)


def _dense(inputs: int, settings: HeadSettings) -> nn.Sequential:
    sizes = (inputs, *settings.dense_units)
    layers = [
        layer for size in pairwise(sizes) for layer in (nn.Linear(*size), nn.SiLU(), nn.Dropout(settings.dropout))
    ]
    return nn.Sequential(
        *layers, nn.Linear(sizes[-1], len(Criterion) * len(SCORES)), nn.Unflatten(1, (-1, len(SCORES)))
    )


class GuidedHead(nn.Module):
    """Compares the student's embedding with the teacher's, and reads the measures' features beside them."""

    used: Tensor

    def __init__(self, settings: HeadSettings, contrastive_size: int, embeddings: Tensor, features: Tensor) -> None:
        """`embeddings` and `features` are samples, from which the inputs' scales are set."""
        super().__init__()
        contrastive = torch.arange(embeddings.shape[1]) < contrastive_size
        used = (contrastive & (settings.encoders in ("both", "contrastive"))) | (
            ~contrastive & (settings.encoders in ("both", "autoencoder"))
        )
        self.register_buffer("used", used.float())
        self.fusion = settings.fusion
        self.embeddings, self.features = Standardised(embeddings), Standardised(features)
        fused = len(used) * (2 if self.fusion == "concatenate" else 1)
        self.narrow = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(fused, FUSED_SIZE), nn.SiLU())
        self.dense = _dense(FUSED_SIZE + features.shape[1], settings)

    def logits(self, student: Tensor, teacher: Tensor, features: Tensor) -> Tensor:
        theirs, ours = (self.embeddings(each) * self.used for each in (student, teacher))
        if self.fusion == "concatenate":
            fused = torch.cat([theirs, ours], dim=1)
        else:
            fused = theirs - ours if self.fusion == "subtract" else theirs * ours
        logits: Tensor = self.dense(torch.cat([self.narrow(fused), self.features(features)], dim=1))
        return logits

    def forward(self, student: Tensor, teacher: Tensor, features: Tensor) -> Tensor:
        return expected_score(self.logits(student, teacher, features))


class NoReferenceHead(nn.Module):
    """Sees the student alone."""

    def __init__(self, settings: HeadSettings, embeddings: Tensor) -> None:
        super().__init__()
        self.dense = nn.Sequential(Standardised(embeddings), _dense(embeddings.shape[1], settings))

    def logits(self, student: Tensor) -> Tensor:
        logits: Tensor = self.dense(student)
        return logits

    def forward(self, student: Tensor) -> Tensor:
        return expected_score(self.logits(student))
