"""Writes the networks into the library's weights folder."""

import shutil

from pose_networks import landmarks, sources

networks = {
    "pose_landmarks": landmarks.in_floats(),
    "pose_landmarks_vnni": landmarks.in_bytes(),
    "pose_landmarks_stock": sources.stock_landmarks(),
    "pose_detector_stock": sources.stock_detector(),
    "person_detector": sources.person_detector(),
}
weights = sources.ROOT / "shared/eightcount/vision/weights"
shutil.copytree(sources.ROOT / "third_party/mediapipe", weights, dirs_exist_ok=True)
for name, network in networks.items():
    (weights / f"{name}.tflite").write_bytes(network)
