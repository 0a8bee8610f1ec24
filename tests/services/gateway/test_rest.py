import json
import logging
from datetime import UTC, datetime

import pytest
from prometheus_client import generate_latest

from eightcount_api.ids import is_id, new_id
from eightcount_api.v1.bus_pb2 import RigReply
from eightcount_api.v1.sign_ins_pb2 import SignInLinkRequest
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_gateway import service
from eightcount_gateway.door import COOKIE
from eightcount_gateway.routes import MAX_JSON_BYTES, routes
from tests.services.cast import new_rig

pytestmark = pytest.mark.asyncio(loop_scope="module")


def refusal(reply):
    assert reply.json().keys() == {"detail", "request_id"}
    assert reply.json()["request_id"] == reply.headers["x-request-id"]
    return reply.status_code, reply.json()["detail"]


async def test_replies_have_words_for_enums_iso_times_and_null_for_what_is_absent(world):
    teacher = await world.client("teacher")
    member = (await teacher.post("/api/members", json={"name": "Zoë 💃", "role": "student", "minor": None})).json()
    assert (member["name"], member["role"], member["minor"], member["guardian_ids"]) == ("Zoë 💃", "student", True, [])
    assert (await teacher.get(f"/api/members/{member['member_id']}")).json() == member
    lesson = (await teacher.post("/api/lessons", json={"title": "Salsa"})).json()
    assert (lesson["state"], lesson["version"], lesson["counts"]) == ("draft", 0, None)
    assert abs((datetime.fromisoformat(lesson["created_at"]) - datetime.now(UTC)).total_seconds()) < 600


async def test_a_query_filters_and_pages_a_list(world):
    owner = await world.client("owner")
    first = (await owner.get("/api/members", params={"role": "student", "page_size": 1})).json()
    rest = (await owner.get("/api/members", params={"role": "student", "page_token": first["next_page_token"]})).json()
    found = {member["member_id"] for member in first["members"] + rest["members"]}
    assert found == {world.cast.child.member_id, world.cast.classmate.member_id}
    assert refusal(await owner.get("/api/members?colour=red"))[0] == 422
    assert refusal(await owner.get("/api/members?page_size=many"))[0] == 422


async def test_everything_under_api_answers_401_before_anything_else(world):
    requests = [(route.method, route.path) for route in routes() if route.path.startswith("/api/")]
    nobody, stranger = await world.client(), await world.client("no-such-token")
    for method, path in [*requests, ("GET", "/api"), ("POST", "/api/nothing"), ("GET", "/api/live")]:
        reply = await nobody.request(method, path, content=b"{not json")
        assert (refusal(reply)[0], reply.headers["www-authenticate"]) == (401, "Bearer"), path
    assert refusal(await stranger.get("/api/nothing"))[0] == 401
    assert refusal(await nobody.get("/api/me", headers={b"authorization": b"Bearer \xff\xfe"}))[0] == 401


async def test_each_kind_of_refusal_has_its_status(world):
    child, teacher = await world.client("child"), await world.client("teacher")
    rig, _ = await new_rig(world.stack, world.cast)
    assert refusal(await child.post("/api/rigs", json={"name": "Mine"}))[0] == 403
    assert refusal(await child.get(f"/api/members/{world.cast.classmate.member_id}"))[0] == 404
    assert refusal(await child.get("/api/nothing"))[0] == 404
    assert refusal(await child.put("/api/me"))[0] == 405
    assert refusal(await teacher.get(f"/api/rigs/{rig.rig_id}/preview?camera=door"))[0] == 409
    down = await child.get(f"/api/takes/{new_id()}")
    assert (refusal(down)[0], down.headers["retry-after"]) == (503, "2")


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (b"", 422, "`name` is missing"),
        (b"[]", 422, "The request is wrong"),
        (b'{"name": "A", "role": "student", "age": 9}', 422, "`age` is not known"),
        (b'{"name": "A", "role": "ROLE_STUDENT"}', 422, "`role`"),
        (b'{"name": "A", "role": "student", "minor": "no"}', 422, "`minor`"),
        (b'{"name": "A", "role": "student", "guardian_ids": ["x"]}', 422, "`guardian_ids.0`"),
        (b'{"name": "A\\u0000", "role": "student"}', 422, "control character"),
        (b'{"name": "%s", "role": "student"}' % (b"a" * 201), 422, "200 characters"),
        (b'{"name": "\\ud800", "role": "student"}', 400, "JSON"),
        (b'{"name": "\xff", "role": "student"}', 400, "JSON"),
        (b'{"name": ' + b"[" * 100_000, 400, "200 deep"),
        (b'{"name": ' + b"9" * 100_000 + b"}", 400, "JSON"),
        (b" " * (MAX_JSON_BYTES + 1), 413, "256 kB"),
    ],
    ids=range(13),
)
async def test_a_bad_body_is_refused_with_its_cause(world, body, status, named):
    given, detail = refusal(await (await world.client("teacher")).post("/api/members", content=body))
    assert (given, named in detail) == (status, True), detail


async def test_numbers_that_are_not_finite_are_refused_anywhere(world):
    teacher = await world.client("teacher")
    for number in ("NaN", "-Infinity", "1e999", "9" * 400):
        rating = await teacher.put(f"/api/takes/{new_id()}/rating", content=f'{{"scores": {{"timing": {number}}}}}')
        assert refusal(rating)[0] == 422
    cameras = await teacher.put(f"/api/rigs/{new_id()}/cameras", content='{"cameras": {"lag_s": [NaN]}}')
    assert refusal(cameras)[0] == 422


async def test_a_browser_signs_in_with_a_cookie_that_other_sites_cannot_use(world):
    request = SignInLinkRequest(member_id=world.cast.teacher.member_id)
    link = await world.stack.stub(SignInServiceStub, world.cast.service).CreateSignInLink(request)
    browser, elsewhere = await world.client(), {"origin": "https://elsewhere.example"}
    assert refusal(await browser.post("/auth/link", json={"token": link.token}, headers=elsewhere))[0] == 403
    reply = await browser.post("/auth/link", json={"token": link.token}, headers={"origin": world.url})
    assert reply.cookies[COOKIE] == reply.json()["token"]
    assert {"httponly", "samesite=strict"} <= set(reply.headers["set-cookie"].lower().split("; "))
    for origin in (elsewhere, {"origin": "null"}, {"origin": "http://127.0.0.1:1"}):
        assert refusal(await browser.post("/api/sign-out", headers=origin))[0] == 403
    assert (await browser.get("/api/me")).json()["identity"]["role"] == "teacher"
    assert (await browser.post("/api/sign-out", headers={"origin": world.url})).status_code == 204
    assert refusal(await browser.get("/api/me"))[0] == 401


async def test_a_preview_is_a_jpeg(world):
    rig, link = await new_rig(world.stack, world.cast)
    picture = RigReply(jpeg=b"\xff\xd8 picture").SerializeToString()
    async with link.listening(rig.command, lambda message: message.respond(picture)):
        reply = await (await world.client("teacher")).get(f"/api/rigs/{rig.rig_id}/preview?camera=door")
    assert (reply.headers["content-type"], reply.content) == ("image/jpeg", b"\xff\xd8 picture")


async def test_a_request_is_logged_and_counted_by_its_template_with_no_members_id(world, caplog):
    owner, given = await world.client("owner"), new_id()
    with caplog.at_level(logging.INFO, "eightcount_gateway"):
        reply = await owner.get(f"/api/members/{world.cast.child.member_id}", headers={"x-request-id": given})
        unknown = await owner.get(f"/api/{world.cast.child.member_id}", headers={"x-request-id": "<b>"})
    assert reply.headers["x-request-id"] == given
    assert is_id(unknown.headers["x-request-id"])
    lines = [vars(record) for record in caplog.records if record.name.startswith(("eightcount", "uvicorn"))]
    assert [(line["route"], line["status"]) for line in lines] == [("/api/members/{member_id}", 200), ("other", 404)]
    metrics = generate_latest().decode()
    assert 'route="/api/members/{member_id}",status="200"' in metrics
    assert world.cast.child.member_id not in metrics + json.dumps(lines, default=str)


async def test_the_web_app_is_served_under_a_strict_policy_and_may_be_absent(world, tmp_path, monkeypatch):
    nobody, app = await world.client(), tmp_path / "app"
    monkeypatch.setattr(service, "APP_FOLDER", app)
    assert refusal(await nobody.get("/"))[0] == 404
    app.mkdir()
    (app / "index.html").write_text("<p>Dance</p>" * 1000)
    (tmp_path / "private.txt").write_text("Not for the web")
    page = await nobody.get("/")
    assert (page.text[:12], page.headers["content-encoding"]) == ("<p>Dance</p>", "gzip")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    for path in ("/%2e%2e/private.txt", "/a%00b", "/" + "a" * 5000, "/docs", "/auth/nothing"):
        assert refusal(await nobody.get(path))[0] == 404
    assert (await nobody.get("/api/me")).headers["cache-control"] == "no-store"
