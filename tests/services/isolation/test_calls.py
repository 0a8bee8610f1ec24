"""Every call in proto/, over gRPC and over REST, as everyone who has no right to its answer."""

import json
import time
from dataclasses import asdict, dataclass

import grpc
import jwt
import pytest
from google.protobuf import text_format

from eightcount_api import errors
from eightcount_api.catalog import GRPC_SERVICES, calls
from eightcount_api.ids import new_id
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.upkeep_pb2 import EraseRequest
from eightcount_api.v1.upkeep_pb2_grpc import UpkeepServiceStub
from eightcount_api.validation import holds_ids
from eightcount_gateway.encoding import encode
from eightcount_gateway.refusals import explain
from eightcount_gateway.routes import routes
from eightcount_gateway.service import _make_app
from eightcount_service.identity import Caller
from eightcount_service.rpc import IDENTITY_HEADER
from tests.services.isolation.requests import PROOFS, fields_for, guess
from tests.services.isolation.world import changes, new_world, shown
from tests.services.screen import rest_client
from tests.services.studio.people import Desk

# These leave nothing for another call to aim at.
LAST = ("Expire", "EraseStudio")
# The gateway's routes that stand for no call. test_socket.py has the socket.
PLAIN_PATHS, SOCKET_PATH = ("/healthz", "/readyz", "/openapi.json"), "/api/live"


@dataclass
class Reply:
    status: int
    text: str = ""

    @property
    def ok(self):
        return self.status < 300


class Grpc:
    def __init__(self, world):
        self.world = world

    def calls(self):
        return list(calls().values())

    def reaches(self, actor):
        return True

    async def send(self, call, request, actor):
        """UpkeepService is asked of every service that has it."""
        texts = []
        try:
            for host in [call.host] if call.host else GRPC_SERVICES:
                texts.append(
                    text_format.MessageToString(await self.world.stack.peers.call(call, request, actor.caller, host))
                )
        except errors.RefusalError as refusal:
            return Reply(explain(refusal).status, "".join([*texts, str(refusal)]))
        return Reply(200, "".join(texts))


class Rest:
    def __init__(self, world):
        self.world, self._routes = world, {route.call.path: route for route in routes()}
        self._http = rest_client(world.url)
        world.exits.push_async_callback(self._http.aclose)

    def calls(self):
        """Fails if the gateway has a route that this test does not know how to try."""
        app = _make_app(self.world.stack.runtimes["gateway"])
        served = {(method, each.path) for each in app.routes for method in getattr(each, "methods", ["GET"])}
        known = {(route.method, route.path) for route in routes()}
        assert served == known | {("GET", path) for path in (*PLAIN_PATHS, SOCKET_PATH)}
        return [call for call in calls().values() if call.path in self._routes]

    def reaches(self, actor):
        return actor.caller.role != Role.ROLE_SERVICE

    async def send(self, call, request, actor):
        route, everything = self._routes[call.path], json.loads(encode(request))
        values = {field.name: everything[field.name] for field, _ in request.ListFields()}
        path = route.path.format(**{name: values.pop(name) for name in route.path_names})
        options = {"json": values} if route.body_fields else {"params": values, "content": b"a file" * route.takes_file}
        self._http.cookies.clear()
        headers = {"authorization": f"Bearer {actor.token}"} if actor.token else {}
        reply = await self._http.request(route.method, path, headers=headers, **options)
        # A list with nothing in it reads as it does over gRPC.
        is_empty = reply.is_success and reply.text == encode(call.response())
        return Reply(reply.status_code, "" if is_empty else reply.text)


class Trial:
    def __init__(self, world, transport):
        self.world, self.transport, self.faults, self.requests = world, transport, [], 0

    async def try_call(self, call):
        world, home = self.world, self.world.home
        await world.forget_guesses()
        fields = await fields_for(call, home)
        guessed = fields | {name: guess(name) for name in PROOFS[call.name]}
        aims = [guessed, *await self._half_aimed(call, guessed)]
        strangers = [each for each in world.strangers if each is not world.operator or not _is_operators(call)]
        stored = world.stored()
        stored = await self._intrude(call, aims, strangers, home.marks(stored), stored)
        await self._intrude(call, [guessed], home.neighbours, home.family_marks(stored), stored)
        await self._do_rightfully(call, fields)

    async def _half_aimed(self, call, aimed):
        """The stranger's own request, with one of the victim's ids in it: their rig and the victim's lesson, say."""
        names = [field.name for field in call.request.DESCRIPTOR.fields if holds_ids(field)]
        if not names or len({*names, *PROOFS[call.name]}) < 2:
            return []
        own = await fields_for(call, self.world.away)
        return [own | {name: aimed[name]} for name in names]

    async def _intrude(self, call, aims, actors, marks, before):
        for fields in aims:
            request = call.request(**fields)
            for actor in filter(self.transport.reaches, actors):
                reply = await self._send(call, request, actor)
                # A shared screen lists the students, for them to pick their name.
                may_show = call.name == "ListDancers" and actor is self.world.home.screen
                leaked = [] if may_show else shown(marks, reply.text)
                # A picture, a PIN or a score holds no mark, so any answer about the victim is too much.
                answered = reply.ok and reply.text and shown(marks, str(request))
                if leaked or answered or reply.status >= 500 or reply.status == 429:
                    self.faults.append(f"{call.name} gave {actor.name} {leaked}: {reply.status} {reply.text:.200}")
        after = self.world.stored()
        self.faults += [f"{call.name} let an intruder change {row}" for row in changes(marks, before, after)]
        return after

    async def _do_rightfully(self, call, fields):
        """Or a malformed request would pass for a refused one."""
        home, replies = self.world.home, []
        for actor in filter(self.transport.reaches, home.rightful):
            if {actor.caller.role, Role.ROLE_PUBLIC} & {*call.rule.roles}:
                replies.append(reply := await self._send(call, call.request(**fields), actor))
                if reply.ok:
                    break
        else:
            self.faults.append(f"{call.name} fails even for those with the right: {replies}")
        if _is_operators(call):
            stored = self.world.stored()
            own_to_see = {home.id, home.tag, *(row[1] for row in stored if row[0] == "studio_rigs")}
            members = home.marks(stored) - own_to_see | {f"Owner {home.tag}", f"-{home.tag}@"}
            self.faults += [f"{call.name} shows the operator {mark}" for mark in shown(members, replies[-1].text)]
        if call.name == "SuspendStudio":
            await self.world.ask(self.world.operator, "ResumeStudio", studio_id=home.id)
        if call.name in ("SignOut", "SwitchToDancer", "ChangePassword"):
            for actor in (*home.rightful, *home.neighbours, *self.world.strangers):
                if actor.sign_in:
                    await actor.enter()

    async def _send(self, call, request, actor):
        self.requests += 1
        reply = await self.transport.send(call, request, actor)
        if reply.status == 401 and actor.sign_in and Role.ROLE_PUBLIC not in call.rule.roles:
            self.faults.append(f"{call.name} was not tried, since {actor.name} is signed out")
        if reply.status == 429:
            await self.world.forget_guesses()
            return await self.transport.send(call, request, actor)
        return reply


def _is_operators(call):
    return list(call.rule.roles) == [Role.ROLE_OPERATOR]


@pytest.mark.parametrize("transport", [Grpc, Rest])
async def test_no_call_shows_or_changes_what_is_another_studios_or_another_familys(transport, tmp_path, monkeypatch):
    async with new_world(tmp_path, monkeypatch) as world:
        trial = Trial(world, transport(world))
        marks = world.home.marks(world.stored())
        async with rest_client(world.url, world.away.owner.token) as http:
            assert not [path for path in PLAIN_PATHS if shown(marks, (await http.get(path)).text)]
        tried = sorted(trial.transport.calls(), key=lambda call: LAST.index(call.name) if call.name in LAST else -1)
        for call in tried:
            await trial.try_call(call)
    print(f"{len(tried)} calls, {trial.requests} requests")
    assert not trial.faults, "\n".join(trial.faults)


async def test_one_studio_cannot_bar_anothers_member_as_erased(stack):
    """A bar is stored as a hash, in which the test above would find no mark."""
    ask, cast = await Desk.open(stack)
    erase = stack.stub(UpkeepServiceStub, Caller.service(new_id()), "studio").Erase
    for victim_id in (cast.child.member_id, cast.studio_id):
        await erase(EraseRequest(member_id=victim_id))
    assert await ask(cast.guardian, "ResetPin", member_id=cast.child.member_id)


async def test_every_call_refuses_an_identity_that_is_missing_forged_expired_or_for_another_call(stack):
    await stack.start(*GRPC_SERVICES)
    key, paths = stack.settings.key("identity"), list(calls())

    async def status(call, host, token):
        try:
            # An empty message would be a valid request for some calls. This one is refused, but only later.
            await stack.peers.channels[host].unary_unary(call.path)(
                b"\xff", metadata=[(IDENTITY_HEADER, token)] if token else []
            )
        except grpc.aio.AioRpcError as error:
            return error.code()

    for call, other_path in zip(calls().values(), paths[1:] + paths[:1], strict=True):
        caller = Caller(call.rule.roles[0], new_id(), new_id(), new_id())
        claims = {**asdict(caller), "aud": call.path, "exp": int(time.time()) + 60}
        forged = [
            "",
            jwt.encode(claims, None, "none"),
            caller.signed(stack.settings.key("another purpose"), call.path),
            caller.signed(key, other_path),
            jwt.encode(claims | {"exp": int(time.time()) - 1}, key),
            jwt.encode({name: value for name, value in claims.items() if name != "exp"}, key),
        ]
        for host in [call.host] if call.host else GRPC_SERVICES:
            assert await status(call, host, jwt.encode(claims, key)) == grpc.StatusCode.INVALID_ARGUMENT
            assert {await status(call, host, token) for token in forged} == {grpc.StatusCode.UNAUTHENTICATED}, call.name
