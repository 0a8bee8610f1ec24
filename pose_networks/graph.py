"""A LiteRT model that can be edited."""

from collections.abc import Iterable
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as tflite
from numpy.typing import NDArray

Operation = tflite.BuiltinOperator
_TYPES = {"int8": tflite.TensorType.INT8, "int32": tflite.TensorType.INT32, "float32": tflite.TensorType.FLOAT32}


class Graph:
    """Tensors go by their index, which editing never changes."""

    def __init__(self, network: bytes) -> None:
        self._model = tflite.ModelT.InitFromPackedBuf(network, 0)
        self._model.signatureDefs = None
        self.body = self._model.subgraphs[0]

    def packed(self) -> bytes:
        """Without the layers and constants that no output needs: LiteRT would run and load them all the same."""
        self.body.operators = self.layers_behind(self.body.outputs)
        used = {self.body.tensors[tensor].buffer for layer in self.body.operators for tensor in layer.inputs}
        for tensor in self.body.tensors:
            if tensor.buffer not in used:
                self._model.buffers[tensor.buffer].data = None
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def output(self, name: str) -> int:
        return next(int(each) for each in self.body.outputs if self.body.tensors[each].name == name.encode())

    def operation(self, layer: Any) -> int:
        code = self._model.operatorCodes[layer.opcodeIndex]
        return int(max(code.builtinCode, code.deprecatedBuiltinCode))

    def layers_behind(self, tensors: Iterable[int]) -> list[Any]:
        needed, layers = set(tensors), []
        for layer in reversed(self.body.operators):
            if needed.intersection(layer.outputs):
                needed.update(layer.inputs)
                layers.append(layer)
        return layers[::-1]

    def constant(self, tensor: int) -> NDArray[np.float32]:
        """Google's files hold half-precision constants, each expanded by a layer of its own."""
        stored = self.body.tensors[self.layers_behind([tensor])[0].inputs[0]]
        halves = np.frombuffer(bytes(self._model.buffers[stored.buffer].data), np.float16)
        return halves.astype(np.float32).reshape(stored.shape)

    def add_constant(self, values: NDArray[Any], steps: NDArray[Any] | None = None, axis: int = 0) -> int:
        """`steps` is what one unit is worth, for each index along `axis`."""
        self._model.buffers.append(tflite.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        tensor = self._add(tflite.TensorT(values.shape, _TYPES[values.dtype.name], len(self._model.buffers) - 1))
        if steps is not None:
            self.body.tensors[tensor].quantization = tflite.QuantizationParametersT(
                scale=steps.astype(np.float32), zeroPoint=np.zeros(len(steps), np.int64), quantizedDimension=axis
            )
        return tensor

    def make_bytes(self, tensor: int, step: float, zero: int) -> None:
        self.body.tensors[tensor].type = _TYPES["int8"]
        self.body.tensors[tensor].quantization = tflite.QuantizationParametersT(scale=[step], zeroPoint=[zero])

    def as_floats(self, tensor: int, before: Any) -> int:
        """A copy of a tensor of bytes, made just before this layer."""
        floats = self._add(tflite.TensorT(self.body.tensors[tensor].shape, _TYPES["float32"]))
        self._model.operatorCodes.append(tflite.OperatorCodeT(Operation.DEQUANTIZE, None, 2, Operation.DEQUANTIZE))
        layer = tflite.OperatorT(len(self._model.operatorCodes) - 1, [tensor], [floats])
        self.body.operators.insert(self.body.operators.index(before), layer)
        return floats

    def _add(self, tensor: Any) -> int:
        self.body.tensors.append(tensor)
        return len(self.body.tensors) - 1
