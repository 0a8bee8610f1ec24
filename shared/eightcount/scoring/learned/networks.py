"""The trained models, and what runs them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

import numpy as np

from eightcount.scoring.learned.features import HEAD_FEATURE_COUNT
from eightcount.scoring.learned.segments import SEGMENT_SHAPE
from eightcount.scoring.review import Criterion

# ONNX Runtime would send usage data to its makers. It reads this as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

WEIGHTS = Path(__file__).parent / "weights"
# Raise this with every change of the weights.
NETWORKS_VERSION = 1
# An embedding is the contrastive encoder's vector, then the autoencoder's code.
CONTRASTIVE_SIZE, CODE_SIZE = 32, 216

ENCODER, HEAD, NO_REFERENCE = "encoder", "head", "no_reference"


class Networks(Protocol):
    def run(self, model: str, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Every output of one of `MODELS`, for any number of segments from 1 up. Several threads may call at once."""


@dataclass(frozen=True, slots=True)
class Model:
    """Tensors are float32. Their shapes leave out the leading dimension, which counts segments."""

    name: str
    inputs: Mapping[str, tuple[int, ...]]
    outputs: Mapping[str, tuple[int, ...]]
    version: int = NETWORKS_VERSION

    @property
    def path(self) -> Path:
        return WEIGHTS / f"{self.name}.onnx"


_EMBEDDING, _SCORES = (CONTRASTIVE_SIZE + CODE_SIZE,), {"scores": (len(Criterion),)}
MODELS = {
    model.name: model
    for model in (
        Model(ENCODER, {"segments": SEGMENT_SHAPE}, {"embeddings": _EMBEDDING}),
        Model(HEAD, {"student": _EMBEDDING, "teacher": _EMBEDDING, "features": (HEAD_FEATURE_COUNT,)}, _SCORES),
        Model(NO_REFERENCE, {"student": _EMBEDDING}, _SCORES),
    )
}


class OnnxNetworks:
    """ONNX Runtime in this process, on the caller's thread. A model is loaded when it is first run."""

    def __init__(self, folder: Path = WEIGHTS) -> None:
        self._folder = folder
        self._sessions: dict[str, Any] = {}
        self._loading = Lock()

    def run(self, model: str, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        names = list(MODELS[model].outputs)
        return dict(zip(names, self._session(model).run(names, dict(inputs)), strict=True))

    def _session(self, model: str) -> Any:
        import onnxruntime

        with self._loading:
            if model not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = options.inter_op_num_threads = 1
                path = self._folder / MODELS[model].path.name
                self._sessions[model] = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            return self._sessions[model]
