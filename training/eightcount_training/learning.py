"""Trains each network in turn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from eightcount.scoring.body import PARTS
from eightcount_training import losses
from eightcount_training.encoders import Autoencoder, ContrastiveEncoder, Encoder, joints_m
from eightcount_training.examples import Examples
from eightcount_training.heads import GuidedHead, NoReferenceHead
from eightcount_training.presets import AutoencoderSettings, ContrastiveSettings, HeadSettings

WEIGHT_DECAY = 0.05
LINEAR_PATH_SEGMENTS = 12_000
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, slots=True, eq=False)
class Embedded:
    """Examples as a head sees them."""

    student: Tensor
    teacher: Tensor
    features: Tensor
    labels: Tensor
    contrastive_size: int

    @classmethod
    def of(cls, examples: Examples, encoder: Encoder) -> "Embedded":
        student, teacher = (in_parts(encoder, each) for each in (examples.student_m, examples.teacher_m))
        features, labels = (torch.tensor(each, dtype=torch.float32) for each in (examples.features, examples.labels))
        return cls(student, teacher, features, labels, encoder.contrastive.projection.in_features)


@torch.no_grad()
def in_parts(network: Callable[[Tensor], Tensor], segments_m: np.ndarray) -> Tensor:
    return torch.cat([network(part.float()) for part in torch.split(torch.from_numpy(segments_m), _ROWS_AT_ONCE)])


def train_autoencoder(examples: Examples, settings: AutoencoderSettings) -> Autoencoder:
    segments_m = torch.from_numpy(examples.teacher_m)

    def batch(size: int) -> Tensor:
        # Limbs borrowed from other dances keep the code from counting on what goes with what in these few.
        bones_m = segments_m[torch.randint(len(segments_m), (size,))].float()
        for bones in list(PARTS.values())[:4]:
            bones_m[: size // 2, :, bones] = bones_m[torch.randperm(size)[: size // 2]][:, :, bones]
        return bones_m

    def loss() -> Tensor:
        bones_m = batch(settings.batch_size)
        return nn.functional.smooth_l1_loss(joints_m(model(bones_m)), joints_m(bones_m), beta=0.01)

    model = Autoencoder(settings)
    model.set_linear_path(batch(min(LINEAR_PATH_SEGMENTS, 4 * len(examples))))
    _descend(model, loss, settings.learning_rate, settings.steps)
    return model


def train_contrastive(examples: Examples, settings: ContrastiveSettings) -> ContrastiveEncoder:
    model, labels = ContrastiveEncoder(settings), standardised_labels(examples)
    loss_of = losses.triplet_loss if settings.loss == "triplet" else losses.contrastive_loss

    def loss() -> Tensor:
        return loss_of(*contrasted(model, examples, labels, settings))

    _descend(model, loss, settings.learning_rate, settings.steps)
    return model


def standardised_labels(examples: Examples) -> Tensor:
    labels = examples.labels
    return torch.tensor(np.nan_to_num((labels - np.nanmean(labels, 0)) / (np.nanstd(labels, 0) + 1e-6))).float()


def contrasted(
    model: ContrastiveEncoder, examples: Examples, labels: Tensor, settings: ContrastiveSettings
) -> tuple[Tensor, Tensor]:
    """For a random batch: how far apart its segments lie, and which have like labels.

    A label here says how a student differs from their teacher, so a segment's place is that difference too.
    """
    rows = torch.randperm(len(examples))[: settings.batch_size]
    both_m = np.concatenate([each[rows.numpy()] for each in (examples.student_m, examples.teacher_m)])
    student, teacher = model(torch.from_numpy(both_m).float()).chunk(2)
    alike = losses.label_distances(labels[rows], settings.label_distance) < settings.threshold
    return losses.distances(model.projection(student - teacher)), alike


def train_head(embedded: Embedded, settings: HeadSettings) -> GuidedHead:
    head = GuidedHead(settings, embedded.contrastive_size, embedded.student, embedded.features)
    _learn_labels(head, (embedded.student, embedded.teacher, embedded.features), embedded.labels, settings)
    return head


def train_no_reference(embedded: Embedded, settings: HeadSettings) -> NoReferenceHead:
    head = NoReferenceHead(settings, embedded.student)
    _learn_labels(head, (embedded.student,), embedded.labels, settings)
    return head


def _learn_labels(
    head: GuidedHead | NoReferenceHead, inputs: tuple[Tensor, ...], labels: Tensor, settings: HeadSettings
) -> None:
    def loss() -> Tensor:
        rows = torch.randint(len(labels), (settings.batch_size,))
        return losses.distribution_loss(head.logits(*(each[rows] for each in inputs)), labels[rows])

    _descend(head, loss, settings.learning_rate, settings.steps)


def _descend(model: nn.Module, loss: Callable[[], Tensor], learning_rate: float, steps: int) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), learning_rate, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, total_steps=steps, pct_start=0.15)
    model.train()
    for _ in range(steps):
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    model.eval()
