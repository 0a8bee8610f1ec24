"""python -m pose_networks.measure VIDEO...: writes ranges.npz anew, from the people in these videos.

It holds three numbers for each channel, and nothing of any picture. Give it a wide mix of people and rooms.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from eightcount.arrays import ByteArray, FloatArray
from eightcount.vision.decode import open_video
from eightcount.vision.detector import PersonDetector
from eightcount.vision.landmarks import CROP_PX, LandmarkNetwork
from pose_networks import landmarks

_EVERY_FRAMES, _FRAMES_A_VIDEO = 9, 12


def crops_of(path: Path) -> Iterator[ByteArray]:
    detector, network = PersonDetector(), LandmarkNetwork()
    with open_video(path) as video:
        for frame in islice(video.frames(), 0, _EVERY_FRAMES * _FRAMES_A_VIDEO, _EVERY_FRAMES):
            for box in detector.detect(frame)[:1]:
                if pose := network.settle(frame, box):
                    yield frame.warp(pose.region.frame_from_crop(CROP_PX), (CROP_PX, CROP_PX))


def relit(picture: FloatArray, random: np.random.Generator) -> FloatArray:
    """Mirrored, in other colours and light, and with a cheap camera's noise."""
    lit = picture[:, ::-1, random.permutation(3)] ** random.uniform(0.5, 2) * random.uniform(0.4, 1.4)
    return np.asarray(np.clip(lit + random.normal(0, random.uniform(0, 0.03), lit.shape), 0, 1))


def main(videos: list[Path]) -> None:
    graph = landmarks.pruned()
    picture, results = graph.body.inputs[0], [layer.outputs[0] for layer in landmarks.early_layers(graph)]
    graph.body.outputs = results
    network, random = Interpreter(model_content=graph.packed()), np.random.default_rng(0)
    network.allocate_tensors()
    seen: dict[int, list[FloatArray]] = {tensor: [] for tensor in (picture, *results)}
    for crop in (crop / 255 for video in videos for crop in crops_of(video)):
        for each in (crop, relit(crop, random)):
            network.set_tensor(picture, each[None].astype(np.float32))
            network.invoke()
            for tensor, rows in seen.items():
                values = network.get_tensor(tensor)
                rows.append(np.array([summary(values, axis=(0, 1, 2)) for summary in (np.min, np.max, np.mean)]))
    ranges = {
        str(tensor): np.array([np.min(rows, axis=0)[0], np.max(rows, axis=0)[1], np.mean(rows, axis=0)[2]], np.float16)
        for tensor, rows in seen.items()
    }
    np.savez_compressed(landmarks.RANGES, allow_pickle=False, **ranges)
    print(f"Measured {len(seen[picture])} pictures.")


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]])
