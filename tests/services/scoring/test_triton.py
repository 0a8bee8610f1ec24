import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from google.protobuf.empty_pb2 import Empty
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from prometheus_client import REGISTRY
from tritonclient.grpc.service_pb2 import ModelInferResponse
from tritonclient.grpc.service_pb2_grpc import GRPCInferenceServiceServicer, add_GRPCInferenceServiceServicer_to_server

from eightcount.demo import faults
from eightcount.demo.routine import teacher_motion
from eightcount.scoring.learned.networks import ENCODER, MODELS, OnnxNetworks
from eightcount.scoring.learned.segments import SEGMENT_SHAPE
from eightcount_api.errors import UnavailableError
from eightcount_api.v1.privacy_pb2_grpc import PrivacyServiceStub
from eightcount_api.v1.progress_pb2 import TAKE_STATE_RECORDED
from eightcount_scoring.triton import client
from eightcount_scoring.triton.client import TritonNetworks
from eightcount_scoring.triton.repository import MAX_BATCH
from eightcount_service import consumer
from tests.servers import TritonServer
from tests.services.cast import OPERATOR, new_lesson, new_studio
from tests.services.stack import eventually
from tests.services.takes import get_take, import_take, reviewed

STUDENT = faults.noisy(faults.late(faults.smaller(faults.softened(teacher_motion())), 0.1), 0.02)


def times_waited():
    return (
        REGISTRY.get_sample_value("eightcount_messages_total", {"consumer": "scoring-reviews", "outcome": "waiting"})
        or 0
    )


async def test_a_take_waits_while_triton_is_down_and_then_scores_as_it_does_in_process(stack, tmp_path, monkeypatch):
    monkeypatch.setattr(consumer, "RETRY_S", 0.1)
    triton = TritonServer(tmp_path)
    await stack.start()
    cast = await new_studio(stack, demo=True)
    lesson = await new_lesson(stack, cast)
    in_process = await reviewed(stack, cast, await import_take(stack, cast, lesson, STUDENT, days_ago=2))
    await stack.stop("scoring")
    await stack.start("scoring", triton_address=triton.address)

    async def is_ready():
        health = await HealthStub(stack.peers.channels["scoring"]).Check(HealthCheckRequest())
        return health.status == HealthCheckResponse.SERVING

    before, take = times_waited(), await import_take(stack, cast, lesson, STUDENT)
    await eventually(lambda: times_waited() > before + consumer.MAX_RETRIES + 1)
    assert (await get_take(stack, cast, take)).state == TAKE_STATE_RECORDED
    assert not await is_ready()
    assert not (await stack.stub(PrivacyServiceStub, OPERATOR).ListAllParked(Empty())).total

    with triton:
        served = await reviewed(stack, cast, take)
        await eventually(is_ready)
    ours, theirs = (json.loads(each.review) for each in (served, in_process))
    assert "networks" in ours["scorer_version"]
    assert ours["scorer_version"] == theirs["scorer_version"]
    assert ours["scores"] == pytest.approx(theirs["scores"], abs=0.01)


async def test_requests_are_batched_together_or_split_and_each_gets_its_own_answer(tmp_path):
    random, shape = np.random.default_rng(0), MODELS[ENCODER].inputs["segments"]
    requests = [
        {"segments": random.normal(0, 0.2, (n, *shape)).astype("f4")} for n in (2 * MAX_BATCH + 1, *[1, 3] * 30)
    ]
    with TritonServer(tmp_path) as triton, ThreadPoolExecutor(16) as threads:
        networks, loop = TritonNetworks(triton.address), asyncio.get_running_loop()
        answers = await asyncio.gather(*(loop.run_in_executor(threads, networks.run, ENCODER, it) for it in requests))
        await networks.close()
        assert triton.counted("nv_inference_exec_count", ENCODER) < triton.counted(
            "nv_inference_request_success", ENCODER
        )
    in_process = OnnxNetworks()
    for request, answer in zip(requests, answers, strict=True):
        np.testing.assert_allclose(answer["embeddings"], in_process.run(ENCODER, request)["embeddings"], atol=1e-3)


async def test_a_slow_server_gets_few_calls_at_once_on_one_connection_and_each_has_a_deadline(monkeypatch):
    callers, under_way = set(), [0]

    class Slow(GRPCInferenceServiceServicer):
        async def ModelInfer(self, request, context):  # noqa: N802
            callers.add(context.peer())
            under_way.append(under_way[-1] + 1)
            try:
                await asyncio.sleep(pause_s)
            finally:
                under_way.append(under_way[-1] - 1)
            reply = ModelInferResponse(raw_output_contents=[bytes(4 * size)])
            reply.outputs.add(name="embeddings", datatype="FP32", shape=(1, size))
            return reply

    [size], request = MODELS[ENCODER].outputs["embeddings"], {"segments": np.zeros((1, *SEGMENT_SHAPE), "f4")}
    server, loop, pause_s = grpc.aio.server(), asyncio.get_running_loop(), 0.01
    add_GRPCInferenceServiceServicer_to_server(Slow(), server)
    networks = TritonNetworks(f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}")
    await server.start()
    with ThreadPoolExecutor(32) as threads:
        await asyncio.gather(*(loop.run_in_executor(threads, networks.run, ENCODER, request) for _ in range(2000)))
        assert (len(callers), 1 < max(under_way) <= 8) == (1, True)
        pause_s = 60
        monkeypatch.setattr(client, "_DEADLINE_S", 0.2)
        with pytest.raises(UnavailableError):
            await loop.run_in_executor(threads, networks.run, ENCODER, request)
    await networks.close()
    await server.stop(0)
