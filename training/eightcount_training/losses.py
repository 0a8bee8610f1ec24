"""Contrastive learning's losses and its swap error, and label distribution learning."""

import torch
from torch import Tensor

from eightcount_training.presets import LabelDistance

MARGIN = 1.0
SCORES = torch.arange(1.0, 11.0)
LABEL_SPREAD = 1.0


def label_distances(labels: Tensor, kind: LabelDistance) -> Tensor:
    """(n, 6) standardised scores to (n, n)."""
    return torch.cdist(labels, labels, p=2 if kind == "euclidean" else 1)


def distances(points: Tensor) -> Tensor:
    # The root of exactly zero has no gradient.
    return ((points[:, None] - points).square().sum(dim=2) + 1e-9).sqrt()


def contrastive_loss(apart: Tensor, alike: Tensor) -> Tensor:
    """Both are (n, n). Pairs that are alike are drawn together, and others pushed out to the margin."""
    loss = torch.where(alike, apart.square(), (MARGIN - apart.square()).relu())
    return loss[~torch.eye(len(alike), dtype=torch.bool)].mean()


def triplet_loss(apart: Tensor, alike: Tensor) -> Tensor:
    """Over every anchor, positive and negative in the batch."""
    gaps, triplets = _triplets(apart, alike)
    return ((gaps + MARGIN).relu() * triplets).sum() / triplets.sum().clamp(min=1)


def swap_error(apart: Tensor, alike: Tensor) -> float:
    """The share of triplets whose positive is no nearer to the anchor than their negative. Chance is 0.5."""
    gaps, triplets = _triplets(apart, alike)
    return float(((gaps >= 0) & triplets).sum() / triplets.sum().clamp(min=1))


def _triplets(apart: Tensor, alike: Tensor) -> tuple[Tensor, Tensor]:
    positive = alike & ~torch.eye(len(alike), dtype=torch.bool)
    return apart[:, :, None] - apart[:, None, :], positive[:, :, None] & ~alike[:, None, :]


def label_distribution(labels: Tensor) -> Tensor:
    """(...) scores to (..., 10): a normal distribution about each, so that a near miss costs less than a far one."""
    return (-0.5 * ((SCORES - labels[..., None]) / LABEL_SPREAD).square()).softmax(dim=-1)


def distribution_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Kullback-Leibler divergence, over the labels that are not NaN."""
    known = labels.isfinite()
    wanted = label_distribution(labels[known])
    return torch.nn.functional.kl_div(logits[known].log_softmax(dim=-1), wanted, reduction="batchmean")


_MEANS = label_distribution(SCORES) @ SCORES


def expected_score(logits: Tensor) -> Tensor:
    """The distribution's mean, stretched at the ends: that of a label of 10 is cut off, and has a mean of 9.5."""
    mean = (logits.softmax(dim=-1) * SCORES).sum(dim=-1, keepdim=True)
    return 1 + ((mean - _MEANS[:-1]) / _MEANS.diff()).clamp(0, 1).sum(dim=-1)
