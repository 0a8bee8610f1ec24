"""Google's networks, from web/node_modules. third_party/mediapipe/NOTICE describes each."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
_PACKAGES = ROOT / "web/node_modules/@mediapipe"
# Objectron's packed assets are a label map of this length, then the detector.
_LABEL_MAP_BYTES = 184


def stock_landmarks() -> bytes:
    return (_PACKAGES / "pose/pose_landmark_full.tflite").read_bytes()


def stock_detector() -> bytes:
    return (_PACKAGES / "pose/pose_solution_packed_assets.data").read_bytes()


def person_detector() -> bytes:
    return (_PACKAGES / "objectron/objectron_solution_packed_assets.data").read_bytes()[_LABEL_MAP_BYTES:]
