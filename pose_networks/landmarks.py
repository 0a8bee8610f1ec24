"""Our two forms of the landmark network. In both, the last layers stay in floats: rounding them costs 2 cm in 3D."""

from pathlib import Path
from typing import Any

import numpy as np

from pose_networks.eight_bits import round_layers, round_weights
from pose_networks.graph import Graph, Operation
from pose_networks.sources import stock_landmarks

RANGES = Path(__file__).with_name("ranges.npz")
_LANDMARKS, _SEGMENTATION, _HEATMAPS = "Identity", "Identity_2", "Identity_3"
_ROUNDABLE = (Operation.CONV_2D, Operation.DEPTHWISE_CONV_2D, Operation.PAD, Operation.ADD)
_LEAST_ROUNDED_HEIGHT = 8
# Without VNNI, narrower or larger layers are no faster in 8 bits.
_MAX_WIDE_HEIGHT, _MIN_WIDE_CHANNELS = 16, 144


def in_bytes() -> bytes:
    """For processors with AVX-512 VNNI."""
    graph = pruned()
    with np.load(RANGES) as ranges:
        round_layers(graph, early_layers(graph), {int(tensor): each.astype(float) for tensor, each in ranges.items()})
    return graph.packed()


def in_floats() -> bytes:
    """For the rest. Only the weights of the widest layers that both heads share are rounded."""
    graph = pruned()
    landmarks, heatmaps = (graph.layers_behind([graph.output(name)]) for name in (_LANDMARKS, _HEATMAPS))
    wide = []
    for layer in landmarks:
        if layer in heatmaps and graph.operation(layer) == Operation.CONV_2D:
            _, height, _, channels = graph.body.tensors[layer.inputs[0]].shape
            if height <= _MAX_WIDE_HEIGHT and channels >= _MIN_WIDE_CHANNELS:
                wide.append(layer)
    round_weights(graph, wide)
    return graph.packed()


def pruned() -> Graph:
    """Without its segmentation head."""
    graph = Graph(stock_landmarks())
    graph.body.outputs = [each for each in graph.body.outputs if each != graph.output(_SEGMENTATION)]
    graph.body.operators = graph.layers_behind(graph.body.outputs)
    return graph


def early_layers(graph: Graph) -> list[Any]:
    """All before the heatmaps are enlarged, and before the landmarks' head shrinks the picture further."""
    layers, later = [], set[int]()
    for layer in graph.body.operators:
        if graph.operation(layer) == Operation.DEQUANTIZE:
            continue
        large = graph.body.tensors[layer.outputs[0]].shape[1] >= _LEAST_ROUNDED_HEIGHT
        if large and graph.operation(layer) in _ROUNDABLE and later.isdisjoint(layer.inputs):
            layers.append(layer)
        else:
            later.update(layer.outputs)
    return layers
