"""`edge pair`, `unpair` and `connect`, against the real gateway and studio."""

import asyncio
import datetime
import ipaddress
import json
import ssl
import stat

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from eightcount_api.ids import new_id
from eightcount_api.v1.rigs_pb2 import AddRigRequest, RigRequest
from eightcount_api.v1.rigs_pb2_grpc import RigServiceStub
from eightcount_cli.main import main
from eightcount_edge.hosted.state import PAIRING_FILE, holding
from eightcount_service.nats_accounts import NatsAccounts
from tests.edge.desk import joined
from tests.edge.process import connected
from tests.services.cast import new_studio
from tests.services.stack import eventually, files_holding


@pytest.fixture
def edge(tmp_path, capsys):
    """Runs a command, and returns its status and all that it said."""

    async def run(*arguments):
        status = await asyncio.to_thread(main, ["edge", *map(str, arguments), "--state", str(tmp_path / "state")])
        return status, "".join(capsys.readouterr())

    return run


def keep_pairing(desk):
    desk.folder.mkdir()
    desk.pairing.write(desk.folder / PAIRING_FILE)


def private_certificate(path):
    """With its key, in one file."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day).add_extension(hosts, False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + draft.sign(key, hashes.SHA256()).public_bytes(pem))
    return path


async def serving_json(body, certificate=None):
    async def answer(reader, writer):
        await reader.readuntil(b"}")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body.encode()))
        writer.close()

    tls = certificate and ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    if tls:
        tls.load_cert_chain(certificate)
    server = await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls)
    return server, f"http{'s' if tls else ''}://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def test_a_code_pairs_a_rig_once_and_it_comes_online(stack, edge, tmp_path):
    await stack.start("studio", "gateway")
    rigs, url = stack.stub(RigServiceStub, (await new_studio(stack)).teacher), stack.settings.public_url
    added, other = [await rigs.AddRig(AddRigRequest(name="Rig")) for _ in range(2)]
    assert "not paired" in (await edge("connect", "--simulated"))[1]
    status, said = await edge("pair", url, "WRONG123")
    assert (status, "code" in said, said.count("\n")) == (2, True, 1)
    assert (await edge("pair", f"{url}/rigs/", added.code))[0] == 0
    kept = tmp_path / "state" / PAIRING_FILE
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert not files_holding(stack.settings.folder, json.loads(kept.read_text())["seed"])
    assert "already paired" in (await edge("pair", url, other.code))[1]

    async def simulated():
        return (await rigs.GetRig(RigRequest(rig_id=added.rig.rig_id))).health.simulated

    async with connected(tmp_path / "state", "--simulated"):
        await eventually(simulated)
    assert (await edge("unpair"))[0] == 0
    assert not files_holding(tmp_path / "state", added.rig.rig_id, "clock")
    assert (await edge("pair", url, added.code))[0] == 2


async def test_a_private_certificate_is_trusted_for_https_and_nats_only_when_given(desk, edge, tmp_path):
    certificate, nats = private_certificate(tmp_path / "server.pem"), desk.stack.nats
    nats.kill()
    accounts = NatsAccounts(desk.stack.settings)
    nats.config.write_text(accounts.server_config(nats.store, f"127.0.0.1:{nats.port}", tls_certificate=certificate))
    nats.start()
    credential = desk.pairing.model_dump(exclude={"seed"}) | {"nats_url": f"tls://127.0.0.1:{nats.port}"}
    server, url = await serving_json(json.dumps(credential), certificate)
    async with server:
        assert "not trusted" in (await edge("pair", url, "CODE"))[1]
        assert "no certificate" in (await edge("pair", url, "CODE", "--ca", nats.config))[1]
        assert (await edge("pair", url, "CODE", "--ca", certificate))[0] == 0
    kept = desk.pairing.read(desk.folder / PAIRING_FILE).model_copy(update={"seed": desk.pairing.seed})
    assert "PRIVATE" not in kept.ca
    trusting, doubting = kept.link(), kept.model_copy(update={"ca": None}).link()
    tasks = [asyncio.create_task(link.run()) for link in (trusting, doubting)]
    await eventually(lambda: trusting.connected.is_set() and "CERTIFICATE" in doubting.last_error)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def test_what_is_not_a_safe_address_of_the_service_is_refused(edge, monkeypatch):
    server, url = await serving_json("<html>")
    async with server:
        assert "did not answer as Eightcount" in (await edge("pair", url, "CODE"))[1]
    assert "cannot be reached" in (await edge("pair", url, "CODE"))[1]
    monkeypatch.setattr("httpx.post", lambda *_, **__: pytest.fail("it was sent"))
    assert "only https" in (await edge("pair", "http://studio.invalid", "CODE"))[1]
    assert "not an address" in (await edge("pair", "https://studio.invalid:port", "CODE"))[1]


async def test_a_killed_agent_keeps_its_take_which_unpairing_will_not_drop_unasked(desk, edge):
    keep_pairing(desk)
    take_id, command = new_id(), {"screen_id": new_id()}

    async def recording():
        return not (await desk.command(record={"take_id": take_id, **command})).refusal

    desk.stack.nats.kill()
    async with connected(desk.folder, "--simulated") as process:
        await eventually((desk.folder / "clocks.json").exists)
        desk.stack.nats.start()
        await eventually(recording)
        assert "is using it" in (await edge("unpair"))[1]
        await desk.chunks(take_id)
        process.kill()
        await process.wait()
    status, said = await edge("unpair")
    assert (status, take_id in said, "--discard" in said) == (2, True, True)
    async with connected(desk.folder, "--simulated"):
        await desk.chunks(take_id, 2)
        assert len(joined(await desk.finish(take_id))[0]) >= 180
        take_id = new_id()
        await eventually(recording)
    assert (await edge("unpair", "--discard"))[0] == 0
    with holding(desk.folder):
        assert [path.name for path in desk.folder.iterdir()] == ["lock"]
