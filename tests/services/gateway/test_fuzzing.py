"""schemathesis against every route, with all the services running. EIGHTCOUNT_FUZZ_EXAMPLES makes it try harder."""

import asyncio
import os
import time
from contextlib import suppress

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode, checks
from schemathesis.errors import FailureGroup

from eightcount_api.ids import new_id
from eightcount_api.v1.sign_ins_pb2 import LinkSignIn, SignInLinkRequest
from eightcount_api.v1.sign_ins_pb2_grpc import SignInServiceStub
from eightcount_gateway import door
from eightcount_gateway.openapi import document
from eightcount_service.identity import Caller
from tests.services.cast import new_lesson, new_studio
from tests.services.gateway.world import COUNT_S, new_world
from tests.services.rehearsals.troupe import Troupe, danced

EXAMPLES = int(os.environ.get("EIGHTCOUNT_FUZZ_EXAMPLES", "3"))
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def cases_for(operation):
    cases = []
    for mode in GenerationMode if operation.body or list(operation.iter_parameters()) else [GenerationMode.POSITIVE]:

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(mode, headers={}, cookies={}))
        def collect(case):
            cases.append(case)

        # Where there is no way to be wrong.
        with suppress(Unsatisfiable):
            collect()
    return cases


def offer(ids, case, *, in_fields):
    """A made-up id gets no further than 404."""
    for part in (case.path_parameters, *((case.query, case.body) if in_fields else ())):
        if isinstance(part, dict):
            part.update({name: ids[name] for name in part.keys() & ids.keys()})


async def real_ids(world):
    """Of a reviewed take, and of something of every other kind."""
    rig, screen, owner = await world.rig(), await world.screen("classmate"), await world.client("owner")
    lesson_id, start_s = (await new_lesson(world.stack, world.cast)).lesson_id, time.time()
    take_id = (await screen.start(rig.id, lesson_id))["take_id"]
    await screen.mark(take_id, 0, clock_s=start_s)
    await asyncio.sleep(12 * COUNT_S)
    await screen.finish(take_id, start_s + 12 * COUNT_S)
    await rig.hand_over(take_id, start_s, 12 * COUNT_S)
    await screen.outcome(take_id)
    dancer_id, guardian_id = world.cast.classmate.member_id, world.cast.guardian.member_id
    ids = {"rig_id": rig.id, "lesson_id": lesson_id, "take_id": take_id, "guardian_id": guardian_id}
    ids |= {"member_id": dancer_id, "dancer_id": dancer_id, "studio_id": (await new_studio(world.stack)).studio_id}
    troupe = Troupe(world.stack, world.cast)
    ids["rehearsal_id"] = (await troupe.match(await troupe.from_files([danced(0), danced(1)]))).rehearsal_id
    for name, path, body in [
        ("tip", "/api/tips", {"criterion": "timing", "text": "Listen for the bass."}),
        ("export_id", "/api/exports", {}),
        ("calibration_id", f"/api/rigs/{rig.id}/calibrations", {"height_m": 1.7}),
    ]:
        ids[name] = (await owner.post(path, json=body)).raise_for_status().json()[name]
    return ids


async def operator_token(stack):
    link = await stack.stub(SignInServiceStub, Caller.service("")).CreateSignInLink(SignInLinkRequest())
    sign_ins = stack.stub(SignInServiceStub, Caller.public(new_id()))
    return (await sign_ins.SignInWithLink(LinkSignIn(token=link.token))).token


def harm(operation):
    """What destroys comes last: things, then members, then the sign-in itself."""
    deletes = operation.method.upper() == "DELETE"
    return "sign-out" in operation.path, "erasure" in operation.path, deletes and "member" in operation.path, deletes


def fuzz(url, tokens, ids, cases):
    """The failures, and the operations that succeeded at least once."""
    failures, succeeded = set(), set()
    with requests.Session() as session:
        session.trust_env = False
        for operation, its_cases in cases:
            for number, case in enumerate(its_cases):
                if number % 6 != 5:
                    offer(ids, case, in_fields=number % 3 != 2)
                for role, token in tokens.items():
                    # One case is enough for a role that is turned away before its request is read.
                    if number and not {role, "public"} & set(operation.definition.raw["x-roles"]):
                        continue
                    reply = case.call(url, session, headers={"authorization": f"Bearer {token}"}, timeout=70)
                    succeeded |= {operation.label} if reply.status_code < 300 else set()
                    try:
                        case.validate_response(reply, CHECKS)
                    except FailureGroup as failed:
                        failures.add(f"{operation.label} as {role}: {failed.exceptions[0]} {case.query} {case.body}")
    return sorted(failures), len(succeeded) / len(cases)


async def test_no_request_gets_a_server_error_or_a_reply_that_the_document_does_not_describe(stack, monkeypatch):
    # Before any service runs: they share the `random` module with hypothesis.
    operations = [each.ok() for each in schemathesis.openapi.from_dict(document()).get_all_operations()]
    cases = [(operation, cases_for(operation)) for operation in sorted(operations, key=harm)]
    monkeypatch.setattr(door, "PUBLIC_PER_MINUTE", 10**6)
    await stack.start(requests_per_minute=10**6)
    async with new_world(stack) as world:
        tokens = {"student": await world.token("classmate"), "owner": await world.token("owner")}
        tokens["operator"] = await operator_token(stack)
        failures, share_reached = await asyncio.to_thread(fuzz, world.url, tokens, await real_ids(world), cases)
    print(f"{share_reached:.0%} of {len(cases)} routes succeeded at least once")
    assert not failures, "\n".join(failures)
    assert share_reached > 0.5
