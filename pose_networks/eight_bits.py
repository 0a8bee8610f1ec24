"""Rounds a network's layers to 8 bits: their weights alone, or their results too."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pose_networks.graph import Graph, Operation

Floats = NDArray[np.floating[Any]]

_CONVOLUTIONS = (Operation.CONV_2D, Operation.DEPTHWISE_CONV_2D)
# A channel that stayed silent still needs a unit.
_LEAST_RANGE = 0.005


def round_weights(graph: Graph, convolutions: list[Any]) -> None:
    """LiteRT scales each input as it comes, so nothing needs measuring."""
    for layer in convolutions:
        kernel, bias = map(graph.constant, layer.inputs[1:])
        steps = np.maximum(np.abs(kernel).max(axis=(1, 2, 3)), 1e-8) / 127
        rounded = np.round(kernel / steps[:, None, None, None]).astype(np.int8)
        layer.inputs = [layer.inputs[0], graph.add_constant(rounded, steps), graph.add_constant(bias)]


def round_layers(graph: Graph, layers: list[Any], ranges: Mapping[int, Floats]) -> None:
    """The network's first layers. `ranges` has (3, channels) for the picture and each result: lowest, highest and mean.

    LiteRT has one step for all of a tensor's channels, which would round the faint ones away. So each channel is kept
    in units of its own range, and the weights on either side make up for it. The picture becomes its bytes less 128.
    """
    units, steps = _units(graph, layers, ranges), {}
    for tensor, unit in units.items():
        reach = ranges[tensor][:2] / unit
        low, high = min(float(reach.min()), 0), float(reach.max())
        steps[tensor] = (high - low) / 255
        graph.make_bytes(tensor, steps[tensor], round(-low / steps[tensor]) - 128)
    for layer in list(graph.body.operators):
        source, result = layer.inputs[0], layer.outputs[0]
        convolves = source in units and graph.operation(layer) in _CONVOLUTIONS
        if layer not in layers:
            layer.inputs = [graph.as_floats(each, before=layer) if each in units else each for each in layer.inputs]
            if convolves:
                kernel = graph.constant(layer.inputs[1]) * units[source]
                layer.inputs[1] = graph.add_constant(kernel.astype(np.float32))
        elif convolves:
            _round_convolution(graph, layer, units[source], units[result], steps[source], ranges[source][2])


def _round_convolution(graph: Graph, layer: Any, from_unit: Floats, to_unit: Floats, step: float, mean: Floats) -> None:
    # A depthwise kernel is (1, y, x, channels), and any other (results, y, x, sources).
    axis = 3 if graph.operation(layer) == Operation.DEPTHWISE_CONV_2D else 0
    others = tuple(each for each in range(4) if each != axis)
    kernel = graph.constant(layer.inputs[1]) * from_unit / np.expand_dims(to_unit, others)
    bias = graph.constant(layer.inputs[2]) / to_unit
    # The second bound keeps the bias within 32 bits.
    steps = np.maximum(np.abs(kernel).max(others) / 127, (np.abs(bias) + 1e-3) / step / 2**30)
    rounded = np.round(kernel / np.expand_dims(steps, others))
    # Rounding moves each result's mean, and taking that back halves the keypoints' error.
    bias -= ((rounded * np.expand_dims(steps, others) - kernel) * mean / from_unit).sum(others)
    layer.inputs = [
        layer.inputs[0],
        graph.add_constant(rounded.astype(np.int8), steps, axis),
        graph.add_constant(np.round(bias / steps / step).astype(np.int32), steps * step),
    ]


def _units(graph: Graph, layers: list[Any], ranges: Mapping[int, Floats]) -> dict[int, Floats]:
    """Tensors that are padded or added together share their units. One that no weights follow keeps its own."""
    later = [each for each in graph.body.operators if each not in layers and graph.operation(each) not in _CONVOLUTIONS]
    kept = {tensor for layer in later for tensor in layer.inputs}
    units: dict[int, Floats] = {graph.body.inputs[0]: np.ones(3)}
    for layer in layers:
        result = layer.outputs[0]
        # After a ReLU6 this is at most 6, so running out of bits does the clipping.
        unit = np.maximum(np.abs(ranges[result][:2]).max(axis=0), _LEAST_RANGE)
        if graph.operation(layer) in _CONVOLUTIONS:
            units[result] = np.ones_like(unit) if result in kept else unit
        elif graph.operation(layer) == Operation.PAD:
            units[result] = units[layer.inputs[0]]
        else:
            added = [units[each] for each in layer.inputs]
            sharing = [tensor for tensor, own in units.items() if any(own is each for each in added)]
            units |= dict.fromkeys([*sharing, result], np.max([unit, *added], axis=0))
    return units
