"""Starting, stopping, outages, TLS and limits."""

import asyncio
import datetime
import ipaddress
import signal
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from eightcount_api.v1.sign_ins_pb2 import SignInLinkRequest
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_gateway import door, front, limits, server
from eightcount_gateway.refusals import HttpError
from eightcount_service.identity import Caller
from tests.services.gateway.world import exchange, new_world, next_of
from tests.services.screen import Screen, rest_client
from tests.services.stack import eventually


async def test_readiness_names_what_is_down_and_the_gateways_own_health_does_not_wait_for_it(stack):
    on_terminate = signal.getsignal(signal.SIGTERM)
    await stack.start("gateway", "studio")
    assert signal.getsignal(signal.SIGTERM) is on_terminate
    async with rest_client(stack.settings.public_url) as client:

        async def readiness():
            return (await client.get("/readyz")).text

        assert (await client.get("/healthz")).status_code == 200
        assert (await client.get("/readyz")).status_code == 503
        assert "Not ready: calibration, progress, video, scoring, advice." in await readiness()
        health = await HealthStub(stack.peers.channels["gateway"]).Check(HealthCheckRequest())
        assert health.status == HealthCheckResponse.SERVING
        await stack.start("calibration", "progress", "video", "scoring", "advice")
        while (await client.get("/readyz")).status_code != 200:
            await asyncio.sleep(0.1)
        stack.nats.kill()
        await eventually(lambda: not stack.runtimes["gateway"].link.connected.is_set())
        assert "Not ready: NATS" in await readiness()


async def test_a_socket_outlives_an_outage_of_studio_and_nats_and_is_closed_with_1012_by_a_stop(stack):
    await stack.start("gateway", "studio")
    async with new_world(stack) as world:
        rig, screen, socket = await world.rig(), await world.screen("child"), await world.socket("teacher")
        await screen.watch(rig.id)
        assert (await next_of(screen.news))["online"]
        await stack.stop("studio")
        stack.nats.kill()
        assert not (await next_of(screen.news))["online"]
        assert (await screen.http.get("/api/me")).status_code == 503
        assert (await exchange(socket, {"type": "watch", "id": 1, "rig_id": rig.id})).status == 503
        stack.nats.start()
        assert (await next_of(screen.news))["online"]
        await rig.show(rig.screen_id, 7)
        assert ((await next_of(screen.poses)).time_s, screen.connections) == (7, 1)
        await stack.stop("gateway")
        await socket.wait_closed()
        assert socket.close_code == 1012


async def test_limits_hold_for_each_sign_in_and_each_address(stack, monkeypatch):
    monkeypatch.setattr(door, "PUBLIC_PER_MINUTE", 2)
    monkeypatch.setattr(door, "BAD_TOKENS_PER_MINUTE", 2)
    await stack.start("gateway", "studio", requests_per_minute=3)
    async with new_world(stack) as world:
        child, teacher, nobody = await world.client("child"), await world.client("teacher"), await world.client()
        replies = [await child.get("/api/me") for _ in range(4)]
        assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
        assert 1 <= int(replies[-1].headers["retry-after"]) <= 20
        assert (await teacher.get("/api/me")).status_code == 200
        guesses = [await nobody.get("/api/me", headers={"authorization": f"Bearer {n}"}) for n in range(3)]
        assert [reply.status_code for reply in guesses] == [401, 401, 429]
        assert (await teacher.get("/api/me")).status_code == 200
        claims = [await nobody.post("/auth/link", headers={"x-forwarded-for": f"192.0.2.{n}"}) for n in range(3)]
        assert [reply.status_code for reply in claims] == [422, 422, 429]
        await stack.stop("gateway")
        await stack.start("gateway", trusted_proxies="127.0.0.1")
        clients = ["192.0.2.1", "2001:db8::1", "2001:db8::2", "192.0.2.9, 2001:db8::3", "192.0.2.1"]
        passed_on = [await nobody.post("/auth/link", headers={"x-forwarded-for": client}) for client in clients]
        assert [reply.status_code for reply in passed_on] == [422, 422, 422, 429, 422]


async def test_a_sign_in_has_only_so_many_requests_under_way(stack, monkeypatch):
    monkeypatch.setattr(front, "REQUESTS_AT_ONCE", 1)
    await stack.start("gateway", "studio")
    async with new_world(stack) as world:
        teacher, owner = await world.client("teacher"), await world.client("owner")
        reader, writer = await asyncio.open_connection("127.0.0.1", stack.settings.http_port)
        head = f"POST /api/lessons HTTP/1.1\r\nhost: x\r\nauthorization: {teacher.headers['authorization']}\r\n"
        writer.write(f"{head}expect: 100-continue\r\ncontent-length: 2\r\n\r\n".encode())
        assert b"100 Continue" in await reader.readline()
        assert [(await client.get("/api/me")).status_code for client in (teacher, owner)] == [429, 200]
        writer.close()


def test_an_allowance_is_earned_back_and_idle_keys_are_forgotten(monkeypatch):
    now_s = 1000.0
    monkeypatch.setattr(limits.time, "monotonic", lambda: now_s)
    rate = limits.Rate.per_minute(7, "tries")
    for _ in range(7):
        rate.spend("a")
    with pytest.raises(HttpError) as refused:
        rate.spend("a")
    assert refused.value.retry_after_s == 9
    now_s += 9
    rate.spend("a")
    now_s += 61
    rate.spend("b")
    assert list(rate._clear_at_s) == ["b"]


async def test_headers_that_never_end_are_cut_off(stack, monkeypatch):
    await stack.start("gateway")
    reader, writer = await asyncio.open_connection("127.0.0.1", stack.settings.http_port)
    writer.write(b"GET / HTTP/1.1\r\nx: ".ljust(server.MAX_HEAD_BYTES + 1, b"a"))
    assert b"over the limit of 64 kB" in await reader.read()
    writer.close()
    monkeypatch.setattr(server, "HEAD_S", 0.2)
    reader, writer = await asyncio.open_connection("127.0.0.1", stack.settings.http_port)
    writer.write(b"GET / HT")
    assert await reader.read() == b""
    writer.close()


def write_certificate(path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.datetime.now(datetime.UTC),
    )
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.add_extension(host, False).sign(key, hashes.SHA256()).public_bytes(pem) + private)


async def test_with_a_certificate_it_serves_https_and_a_secure_cookie(stack, tmp_path):
    write_certificate(certificate := tmp_path / "gateway.pem")
    url, tls = stack.settings.public_url.replace("http", "https"), ssl.create_default_context(cafile=certificate)
    await stack.start("gateway", "studio", tls_certificate=certificate, public_url=url)
    link = await stack.stub(SignInServiceStub, Caller.service("")).CreateSignInLink(SignInLinkRequest())
    async with rest_client(url, tls=tls) as browser:
        reply = await browser.post("/auth/link", json={"token": link.token})
    assert "Secure" in reply.headers["set-cookie"].split("; ")
    async with Screen(url, reply.json()["token"], tls=tls) as screen:
        assert screen.clock.ready
