"""Running one of the bundled networks on LiteRT."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from eightcount.arrays import ByteArray, FloatArray

WEIGHTS = Path(__file__).parent / "weights"
_first_load = threading.Lock()
_greeted = threading.Event()


def weights_file(name: str) -> Path:
    path = WEIGHTS / f"{name}.tflite"
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. The build writes it: install Eightcount again with pip.")
    return path


class Network:
    """Runs on the calling thread, without the GIL. Each thread needs its own."""

    def __init__(self, name: str, outputs: Sequence[str], *, black: float) -> None:
        """The network takes pixels from `black` to 1, or as signed bytes."""
        self._interpreter = Interpreter(str(weights_file(name)), num_threads=1)
        with _without_greeting():
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        indices = {output["name"]: output["index"] for output in self._interpreter.get_output_details()}
        self._outputs = [self._interpreter.tensor(indices[output]) for output in outputs]
        self._black, self._takes_bytes = black, self._input().dtype == np.int8

    def run(self, rgb: ByteArray) -> list[FloatArray]:
        """The outputs are views of the network's own memory: let go of them before the next run."""
        if self._takes_bytes:
            np.bitwise_xor(rgb, 128, self._input()[0].view(np.uint8))
        else:
            cv2.addWeighted(rgb, (1 - self._black) / 255, rgb, 0, self._black, self._input()[0], cv2.CV_32F)
        self._interpreter.invoke()
        return [output()[0] for output in self._outputs]


@contextmanager
def _without_greeting() -> Iterator[None]:
    """LiteRT's native code writes a line to standard error once in each process, and has no switch for it."""
    with _first_load, Path(os.devnull).open("wb") as nowhere:
        standard_error = os.dup(2)
        try:
            if not _greeted.is_set():
                os.dup2(nowhere.fileno(), 2)
            yield
            _greeted.set()
        finally:
            os.dup2(standard_error, 2)
            os.close(standard_error)


def sigmoid(logits: FloatArray) -> FloatArray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
