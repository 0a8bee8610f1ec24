"""Puts Google's pose weights and the web bundle in the wheel, so that an installed Eightcount downloads nothing."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import flatbuffers
from ai_edge_litert import schema_py_generated as tflite
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SEGMENTATION_OUTPUT = b"Identity_2"
# Objectron's packed assets are a label map of this length, then the detector.
_LABEL_MAP_BYTES = 184


class AssetsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        build_web(root / "web")
        replace_folder(root / "shared/eightcount/report/bundle", with_copy_of=root / "web/dist")
        write_weights(root)


def build_web(web: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise SystemExit("Building Eightcount needs npm, which is not on PATH. Install Node.js and try again.")
    shutil.rmtree(web / "dist", ignore_errors=True)
    # The bundler is a development dependency, which NODE_ENV=production would leave out.
    for arguments in (["ci", "--include=dev"], ["run", "build"]):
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
        "pose_landmarks": without_output(landmarks, _SEGMENTATION_OUTPUT),
        "pose_landmarks_stock": landmarks,
        "pose_detector_stock": (packages / "pose/pose_solution_packed_assets.data").read_bytes(),
        "person_detector": objectron[_LABEL_MAP_BYTES:],
    }
    weights = root / "shared/eightcount/vision/weights"
    replace_folder(weights, with_copy_of=root / "third_party/mediapipe")
    for name, network in networks.items():
        (weights / f"{name}.tflite").write_bytes(network)


def without_output(network: bytes, name: bytes) -> bytes:
    """LiteRT runs every layer whether or not its result is read, so the layers have to go too."""
    model = tflite.ModelT.InitFromPackedBuf(network, 0)
    graph = model.subgraphs[0]
    graph.outputs = [tensor for tensor in graph.outputs if graph.tensors[tensor].name != name]
    needed = set(graph.outputs)
    kept = []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(network))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
