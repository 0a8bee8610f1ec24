"""The reference: Google's own MediaPipe runtime on the same weights. Needs the `mediapipe` extra."""

import io
import threading
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from importlib import metadata

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as tflite

from eightcount.errors import BadInputError
from eightcount.motion.skeleton import Joint
from eightcount.vision.frame import Frame, inside
from eightcount.vision.landmarks import LandmarkNetwork
from eightcount.vision.network import weights_file
from eightcount.vision.pose import BODY_JOINTS, Pose, Region

# Later releases upload usage data, so no other is even imported.
MEDIAPIPE_VERSION = "0.10.31"
_CROP_PX = 320
_WIDER = 1.25


class MediaPipeTracker:
    """Infers every frame, smooths, and follows whoever it finds first."""

    def __init__(self) -> None:
        _check_version()

    def track(self, frames: Iterable[Frame]) -> list[Pose]:
        import mediapipe as mp

        vision = mp.tasks.vision
        options = vision.PoseLandmarkerOptions(
            mp.tasks.BaseOptions(model_asset_buffer=_task_bundle()), running_mode=vision.RunningMode.VIDEO
        )
        poses = []
        time_ms = -1
        with vision.PoseLandmarker.create_from_options(options) as landmarker:
            for frame in frames:
                time_ms = max(round(1000 * frame.time_s), time_ms + 1)
                result = landmarker.detect_for_video(mp.Image(mp.ImageFormat.SRGB, frame.rgb()), time_ms)
                if result.pose_landmarks:
                    picture = [(mark.x, mark.y, mark.visibility) for mark in result.pose_landmarks[0]]
                    world = [(mark.x, mark.y, mark.z) for mark in result.pose_world_landmarks[0]]
                    poses.append(_pose(frame, picture, world))
        return poses


class MediaPipeNetwork(LandmarkNetwork, threading.local):
    """For rigs. MediaPipe takes no region, so it is shown a crop and finds the person there again.

    Each thread that uses it loads its own, and leaves the closing to `opened`. If the garbage collector has to close
    one instead, MediaPipe deadlocks.
    """

    def __init__(self, opened: ExitStack) -> None:
        _check_version()
        import mediapipe as mp

        options = mp.tasks.vision.PoseLandmarkerOptions(mp.tasks.BaseOptions(model_asset_buffer=_task_bundle()))
        self._landmarker = opened.enter_context(mp.tasks.vision.PoseLandmarker.create_from_options(options))

    def infer(self, frame: Frame, region: Region) -> Pose | None:
        import mediapipe as mp

        frame_from_crop = Region(region.x_px, region.y_px, _WIDER * region.side_px).frame_from_crop(_CROP_PX)
        result = self._landmarker.detect(mp.Image(mp.ImageFormat.SRGB, frame.warp(frame_from_crop, (_CROP_PX,) * 2)))
        if not result.pose_landmarks:
            return None
        marks = np.array([(mark.x * _CROP_PX, mark.y * _CROP_PX, 1) for mark in result.pose_landmarks[0]])
        shares = marks @ frame_from_crop[:2].T / frame.size_px
        picture = [(x, y, mark.visibility) for (x, y), mark in zip(shares, result.pose_landmarks[0], strict=True)]
        return _pose(frame, picture, [(mark.x, mark.y, mark.z) for mark in result.pose_world_landmarks[0]])


def _check_version() -> None:
    installed = next((each.version for each in metadata.distributions(name="mediapipe")), None)
    if installed != MEDIAPIPE_VERSION:
        cause = f"version {MEDIAPIPE_VERSION} is needed, and {installed or 'none'} is installed"
        raise BadInputError("mediapipe", cause, "In a clone of Eightcount, run pip install '.[mediapipe]'")


def _pose(frame: Frame, picture: list[tuple[float, float, float]], world: list[tuple[float, float, float]]) -> Pose:
    marks = np.array(picture)
    keypoints_px = marks[:, :2] * frame.size_px
    confidence = marks[:, 2] * inside(keypoints_px, frame.size_px)
    # MediaPipe keeps the axis and the heatmaps to itself, so these two are estimates.
    hips_px = keypoints_px[[Joint.L_HIP, Joint.R_HIP]].mean(axis=0)
    axis_px = np.array([hips_px, hips_px - (0, np.linalg.norm(keypoints_px - hips_px, axis=1).max())])
    return Pose(frame.time_s, keypoints_px, confidence, np.array(world), axis_px, float(confidence[BODY_JOINTS].mean()))


def _task_bundle() -> bytes:
    bundle = io.BytesIO()
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.writestr("pose_detector.tflite", _with_normalisation("pose_detector_stock", mean=127.5, std=127.5))
        archive.writestr("pose_landmarks_detector.tflite", _with_normalisation("pose_landmarks_stock", mean=0, std=255))
    return bundle.getvalue()


def _with_normalisation(name: str, *, mean: float, std: float) -> bytes:
    """The network with the metadata that the Tasks API insists on. MediaPipe's own writer does not run."""
    from mediapipe.tasks.metadata import metadata_schema_py_generated as schema

    model = tflite.ModelT.InitFromPackedBuf(weights_file(name).read_bytes(), 0)
    normalisation = schema.ProcessUnitT()
    normalisation.optionsType = schema.ProcessUnitOptions.NormalizationOptions
    normalisation.options = schema.NormalizationOptionsT()
    normalisation.options.mean, normalisation.options.std = [mean], [std]
    graph = schema.SubGraphMetadataT()
    graph.inputTensorMetadata = [schema.TensorMetadataT()]
    graph.inputTensorMetadata[0].processUnits = [normalisation]
    graph.outputTensorMetadata = [schema.TensorMetadataT() for _ in model.subgraphs[0].outputs]
    description = schema.ModelMetadataT()
    description.subgraphMetadata = [graph]

    entry, buffer = tflite.MetadataT(), tflite.BufferT()
    entry.name, entry.buffer = "TFLITE_METADATA", len(model.buffers)
    buffer.data = np.frombuffer(_pack(description, b"M001"), np.uint8)
    model.buffers.append(buffer)
    model.metadata = [*(model.metadata or []), entry]
    return _pack(model, b"TFL3")


def _pack(table: tflite.ModelT, identifier: bytes) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder), file_identifier=identifier)
    return bytes(builder.Output())
