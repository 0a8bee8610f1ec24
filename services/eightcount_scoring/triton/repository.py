"""Writes the networks as a Triton model repository."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from eightcount.scoring.learned.networks import MODELS, WEIGHTS, Model

MAX_BATCH = 64


def write_repository(folder: Path, *, gpu: bool = False, weights: Path = WEIGHTS) -> None:
    """Versions that are already there stay, and are served beside this one, so that old and new replicas both work.

    On a CPU, Triton's Python backend runs ONNX Runtime, since NVIDIA's wheel of the server has no other backend.
    """
    for model in MODELS.values():
        version = folder / model.name / str(model.version)
        version.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(weights / model.path.name, version / "model.onnx")
        shutil.copyfile(Path(__file__).with_name("backend.py"), version / "model.py")
        (version.parent / "config.pbtxt").write_text(_config(model, gpu), encoding="utf-8")


def _config(model: Model, gpu: bool) -> str:
    lines = [
        f'backend: "{"onnxruntime" if gpu else "python"}"',
        f"max_batch_size: {MAX_BATCH}",
        *_tensors("input", model.inputs),
        *_tensors("output", model.outputs),
        f"instance_group {{ kind: {'KIND_GPU' if gpu else 'KIND_CPU'} count: 1 }}",
        "dynamic_batching {}",
        "version_policy { all {} }",
    ]
    return "\n".join(lines) + "\n"


def _tensors(kind: str, shapes: Mapping[str, tuple[int, ...]]) -> list[str]:
    return [f'{kind} {{ name: "{name}" data_type: TYPE_FP32 dims: {list(shape)} }}' for name, shape in shapes.items()]
