from contextlib import AsyncExitStack

from tests.services.cast import OPERATOR, sign_in
from tests.services.screen import rest_client
from tests.services.studio.people import PASSWORD, token_in


async def ok(request):
    reply = await request
    assert reply.is_success, reply.text
    return reply.json() if reply.content else None


async def test_a_new_studio_gets_a_child_onto_its_shared_screen_with_no_mail_server(stack):
    await stack.start("studio", "gateway")
    tokens = (await sign_in(stack, OPERATOR)).token, "", "", ""
    async with AsyncExitStack() as exits:
        operator, owner, parent, screen = [
            await exits.enter_async_context(rest_client(stack.settings.public_url, token)) for token in tokens
        ]
        studio = {"name": "Studio", "owner_name": "Owner", "owner_email": "owner@example.org"}
        url = (await ok(operator.post("/api/operator/studios", json=studio)))["invitation_url"]
        await ok(owner.post("/auth/password", json={"token": token_in(url), "password": PASSWORD}))
        owner.headers["origin"] = screen.headers["origin"] = stack.settings.public_url

        guardian = await ok(owner.post("/api/members", json={"name": "Guardian", "role": "guardian"}))
        child = {"name": "Child", "role": "student", "guardian_ids": [guardian["member_id"]]}
        child_id = (await ok(owner.post("/api/members", json=child)))["member_id"]
        asking = {"guardian_id": guardian["member_id"]}
        link = await ok(owner.post(f"/api/members/{child_id}/consent-request", json=asking))
        await ok(parent.post("/auth/consent", json={"token": link["token"], "consent": {"recording": True}}))
        pin = (await ok(owner.post(f"/api/members/{child_id}/pin")))["pin"]

        code = await ok(screen.post("/auth/device-codes"))
        assert (await screen.post("/auth/device-codes/sign-in", json={"secret": code["secret"]})).status_code == 409
        await ok(owner.post("/api/device-codes/approval", json={"code": code["code"], "shared": True}))
        await ok(screen.post("/auth/device-codes/sign-in", json={"secret": code["secret"]}))
        assert (await ok(screen.get("/api/me/dancers")))["dancers"] == [{"member_id": child_id, "name": "Child"}]
        await ok(screen.post("/api/me/switch", json={"member_id": child_id, "pin": pin}))

        me = (await ok(screen.get("/api/me")))["member"]
        assert (me["name"], me["consent"]["recording"]) == ("Child", True)
