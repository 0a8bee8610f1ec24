"""Runs inside Triton as each model's model.py, with only NumPy and ONNX Runtime at hand."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as triton


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        # ONNX Runtime would send usage data to its makers. It reads this as it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        path = Path(arguments["model_repository"], arguments["model_version"], "model.onnx")
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def execute(self, requests: list[Any]) -> list[Any]:
        """Dynamic batching only gathers the requests. Running them as one batch is left to the model."""
        inputs = {
            name: [triton.get_input_tensor_by_name(request, name).as_numpy() for request in requests]
            for name in self._inputs
        }
        outputs = self._session.run(self._outputs, {name: np.concatenate(parts) for name, parts in inputs.items()})
        edges = np.cumsum([len(part) for part in inputs[self._inputs[0]]])[:-1]
        by_request = zip(*(np.split(output, edges) for output in outputs), strict=True)
        return [triton.InferenceResponse(list(map(triton.Tensor, self._outputs, own))) for own in by_request]
