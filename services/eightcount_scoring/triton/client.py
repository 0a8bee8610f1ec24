"""The networks, run by a Triton server."""

import asyncio
from collections.abc import Mapping

import numpy as np
from prometheus_client import Histogram
from tritonclient.grpc.aio import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

from eightcount.scoring.learned.networks import MODELS, Model
from eightcount_api.errors import UnavailableError
from eightcount_scoring.triton.repository import MAX_BATCH
from eightcount_service.rpc import CHANNEL_OPTIONS

_DEADLINE_S = 5
_AT_ONCE = 8
_DOWN = "The scorer is not answering. The take is stored, and will be scored when it is back."

INFERENCE_SECONDS = Histogram("eightcount_inference_seconds", "Requests to Triton", ["model"])


class TritonNetworks:
    """A `Networks`. Make it on the event loop, and call `run` from other threads.

    Every failure is an outage, a missing model too, so that takes wait and no other scorer stands in.
    """

    def __init__(self, address: str) -> None:
        self._client = InferenceServerClient(address, channel_args=list(CHANNEL_OPTIONS))
        self._loop = asyncio.get_running_loop()
        self._turns = asyncio.Semaphore(_AT_ONCE)

    def run(self, model: str, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return asyncio.run_coroutine_threadsafe(self._run(MODELS[model], inputs), self._loop).result()

    async def check(self) -> None:
        """A real inference: a server with the wrong NumPy calls its models ready, and answers with nothing."""
        for model in MODELS.values():
            await self._infer(model, {name: np.zeros((1, *shape), np.float32) for name, shape in model.inputs.items()})

    async def close(self) -> None:
        await self._client.close()

    async def _run(self, model: Model, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        batches = [
            await self._infer(model, {name: tensor[first : first + MAX_BATCH] for name, tensor in inputs.items()})
            for first in range(0, _segments(inputs), MAX_BATCH)
        ]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in model.outputs}

    async def _infer(self, model: Model, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        tensors = [InferInput(name, each.shape, "FP32").set_data_from_numpy(each) for name, each in inputs.items()]
        try:
            async with self._turns:
                with INFERENCE_SECONDS.labels(model.name).time():
                    result = await self._client.infer(
                        model.name, tensors, str(model.version), client_timeout=_DEADLINE_S
                    )
            return {
                name: np.reshape(result.as_numpy(name), (_segments(inputs), *shape))
                for name, shape in model.outputs.items()
            }
        except (InferenceServerException, ValueError) as error:
            raise UnavailableError(_DOWN) from error


def _segments(inputs: Mapping[str, np.ndarray]) -> int:
    return len(next(iter(inputs.values())))
