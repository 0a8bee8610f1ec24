"""Puts the gRPC stubs, the web bundles and Google's pose weights in the wheel, which then downloads nothing."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as tflite
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_LANDMARKS_OUTPUT, _SEGMENTATION_OUTPUT, _HEATMAP_OUTPUT = b"Identity", b"Identity_2", b"Identity_3"
# Narrower or larger layers are no faster in 8 bits, and cost accuracy.
_MAX_8_BIT_HEIGHT, _MIN_8_BIT_CHANNELS = 16, 144
# Objectron's packed assets are a label map of this length, then the detector.
_LABEL_MAP_BYTES = 184


class AssetsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        subprocess.run([sys.executable, root / "proto/generate.py"], check=True)
        build_web(root / "web")
        replace_folder(root / "shared/eightcount/report/bundle", with_copy_of=root / "web/dist/report")
        replace_folder(root / "services/eightcount_gateway/app", with_copy_of=root / "web/dist/app")
        write_weights(root)


def build_web(web: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise SystemExit("Building Eightcount needs npm, which is not on PATH. Install Node.js and try again.")
    shutil.rmtree(web / "dist", ignore_errors=True)
    # The bundler is a development dependency, which NODE_ENV=production would leave out.
    for arguments in (["ci", "--include=dev", "--ignore-scripts"], ["run", "build"]):
        if subprocess.run([npm, *arguments], cwd=web, check=False).returncode:
            raise SystemExit(f"`npm {' '.join(arguments)}` failed in {web}. Its own message is above.")


def replace_folder(folder: Path, *, with_copy_of: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(with_copy_of, folder)


def write_weights(root: Path) -> None:
    """Takes the networks from web/node_modules. third_party/mediapipe/NOTICE describes each."""
    packages = root / "web/node_modules/@mediapipe"
    landmarks = (packages / "pose/pose_landmark_full.tflite").read_bytes()
    objectron = (packages / "objectron/objectron_solution_packed_assets.data").read_bytes()
    networks = {
        "pose_landmarks": quickened(landmarks),
        "pose_landmarks_stock": landmarks,
        "pose_detector_stock": (packages / "pose/pose_solution_packed_assets.data").read_bytes(),
        "person_detector": objectron[_LABEL_MAP_BYTES:],
    }
    weights = root / "shared/eightcount/vision/weights"
    replace_folder(weights, with_copy_of=root / "third_party/mediapipe")
    for name, network in networks.items():
        (weights / f"{name}.tflite").write_bytes(network)


def quickened(network: bytes) -> bytes:
    """The landmark network without its segmentation head, and with the trunk's widest layers in 8 bits."""
    model = tflite.ModelT.InitFromPackedBuf(network, 0)
    graph = model.subgraphs[0]
    outputs = {graph.tensors[tensor].name: tensor for tensor in graph.outputs}
    # The heads stay in floats: rounding theirs moves the 3D landmarks by over 2 cm.
    heatmap_layers = layers_behind(graph, [outputs[_HEATMAP_OUTPUT]])
    for layer in layers_behind(graph, [outputs[_LANDMARKS_OUTPUT]]):
        if layer in heatmap_layers and isinstance(layer.builtinOptions, tflite.Conv2DOptionsT):
            _, height, _, channels = graph.tensors[layer.inputs[0]].shape
            if height <= _MAX_8_BIT_HEIGHT and channels >= _MIN_8_BIT_CHANNELS:
                round_to_8_bits(model, layer)
    # LiteRT runs every layer whether or not its result is read, so the layers have to go too.
    graph.outputs = [tensor for name, tensor in outputs.items() if name != _SEGMENTATION_OUTPUT]
    graph.operators = layers_behind(graph, graph.outputs)
    builder = flatbuffers.Builder(len(network))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def layers_behind(graph: Any, tensors: list[int]) -> list[Any]:
    needed, layers = set(tensors), []
    for layer in reversed(graph.operators):
        if needed.intersection(layer.outputs):
            needed.update(layer.inputs)
            layers.append(layer)
    return layers[::-1]


def round_to_8_bits(model: Any, convolution: Any) -> None:
    """Only the weights are stored so. LiteRT scales each input as it comes, so nothing needs calibrating."""
    graph = model.subgraphs[0]
    # The file holds half-precision constants, each expanded by a layer of its own.
    stored = [layers_behind(graph, [tensor])[0].inputs[0] for tensor in convolution.inputs[1:]]
    convolution.inputs = [convolution.inputs[0], *stored]
    kernel, bias = (graph.tensors[tensor] for tensor in stored)
    weights, biases = (
        np.frombuffer(bytes(model.buffers[each.buffer].data), np.float16).astype(np.float32) for each in (kernel, bias)
    )
    weights = weights.reshape(len(biases), -1)
    steps = np.maximum(np.abs(weights).max(axis=1), 1e-8) / 127
    model.buffers[kernel.buffer].data = np.round(weights / steps[:, None]).astype(np.int8).view(np.uint8).ravel()
    model.buffers[bias.buffer].data = biases.view(np.uint8)
    kernel.type, bias.type = tflite.TensorType.INT8, tflite.TensorType.FLOAT32
    kernel.quantization = tflite.QuantizationParametersT(scale=steps, zeroPoint=np.zeros(len(steps), np.int64))
