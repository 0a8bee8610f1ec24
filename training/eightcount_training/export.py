"""Networks to ONNX files."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from eightcount.scoring.learned.networks import ENCODER, HEAD, MODELS, NO_REFERENCE
from eightcount_training.encoders import Encoder
from eightcount_training.heads import GuidedHead, NoReferenceHead


@dataclass(frozen=True, slots=True)
class Trained:
    encoder: Encoder
    head: GuidedHead
    no_reference: NoReferenceHead

    def write(self, folder: Path) -> None:
        """One file for each of `MODELS`."""
        # Traced on one segment, an LSTM's first state is a constant that stretches to any batch.
        segments = torch.zeros(1, *MODELS[ENCODER].inputs["segments"])
        with torch.no_grad():
            embeddings = self.encoder(segments)
        features = torch.zeros(1, *MODELS[HEAD].inputs["features"])
        _export(self.encoder, ENCODER, (segments,), folder)
        _export(self.head, HEAD, (embeddings, embeddings.clone(), features), folder)
        _export(self.no_reference, NO_REFERENCE, (embeddings,), folder)


def _export(network: nn.Module, name: str, samples: tuple[torch.Tensor, ...], folder: Path) -> None:
    model = MODELS[name]
    with warnings.catch_warnings():
        # The tracing exporter writes an LSTM as one operator for any batch size, and warns that it is the older one.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            samples,
            folder / model.path.name,
            input_names=list(model.inputs),
            output_names=list(model.outputs),
            dynamic_axes={tensor: {0: "segments"} for tensor in (*model.inputs, *model.outputs)},
            opset_version=17,
            dynamo=False,
        )
