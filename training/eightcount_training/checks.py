"""Each network's own error."""

import numpy as np
import torch

from eightcount.arrays import FloatArray
from eightcount_training import losses
from eightcount_training.encoders import Autoencoder, ContrastiveEncoder, joints_m
from eightcount_training.examples import Examples
from eightcount_training.heads import GuidedHead
from eightcount_training.learning import Embedded, contrasted, in_parts, standardised_labels
from eightcount_training.presets import ContrastiveSettings

SWAP_BATCHES = 30


def reconstruction_mae_m(autoencoder: Autoencoder, segments_m: FloatArray, *, linear_only: bool = False) -> float:
    """The mean over every coordinate of 13 joints, from the pelvis."""
    rebuilt_m = in_parts(autoencoder.linear_only if linear_only else autoencoder, segments_m)
    return float((joints_m(rebuilt_m) - joints_m(torch.from_numpy(segments_m).float())).abs().mean())


@torch.no_grad()
def mean_swap_error(encoder: ContrastiveEncoder, examples: Examples, settings: ContrastiveSettings) -> float:
    labels = standardised_labels(examples)
    batches = (contrasted(encoder, examples, labels, settings) for _ in range(SWAP_BATCHES))
    return float(np.mean([losses.swap_error(*batch) for batch in batches]))


@torch.no_grad()
def head_scores(head: GuidedHead, embedded: Embedded) -> FloatArray:
    return np.asarray(head(embedded.student, embedded.teacher, embedded.features))
