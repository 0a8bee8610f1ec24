import asyncio
import re
import ssl
import subprocess
from email import message_from_bytes, policy

import pytest
from aiosmtpd.smtp import SMTP, AuthResult
from pydantic import SecretStr

from eightcount_api.errors import NotFoundError, NotNowError, TooOftenError
from eightcount_api.v1.members_pb2 import CONSENT_WAY_MAILED_LINK, Consent
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.studios_pb2 import Plan
from eightcount_service.identity import Caller
from eightcount_service.ports import free_ports
from eightcount_service.tables import now
from eightcount_studio.people.mail import Postbox
from eightcount_studio.tables.people import MailRow
from tests.services.cast import OPERATOR
from tests.services.stack import eventually
from tests.services.studio.people import PASSWORD, Desk


class MailServer:
    def __init__(self):
        [self.port] = free_ports(1)
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.envelopes, self.logins, self.refusals, self.servers = [], [], [], []

    async def start(self, tls=None, **options):
        def connected():
            return SMTP(self, hostname="localhost", authenticator=self._log_in, auth_require_tls=False, **options)

        self.servers.append(await asyncio.get_running_loop().create_server(connected, "127.0.0.1", self.port, ssl=tls))

    def _log_in(self, *details):
        self.logins.append(tuple(details[-1]))
        return AuthResult(success=True)

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if self.refusals:
            return self.refusals.pop()
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.envelopes.append(envelope)
        return "250 OK"

    def letters(self, subject):
        letters = [message_from_bytes(each.content, policy=policy.default) for each in self.envelopes]
        return [letter for letter in letters if subject in letter["Subject"]]


@pytest.fixture
async def post():
    made = MailServer()
    yield made
    for server in made.servers:
        server.close()


async def drained(desk):
    async def empty():
        return not await desk.rows(MailRow)

    await eventually(empty)


async def first_failure(desk):
    async def failed():
        return any(mail.attempts and (mail.due_at - now()).total_seconds() < 30 for mail in await desk.rows(MailRow))

    await eventually(failed)


def token_of(letter, kind):
    return re.search(rf"/#{kind}=(\S+)", letter.get_content())[1]


async def test_a_mailed_consent_link_is_recorded_as_mailed_and_names_stay_text(stack, post):
    await post.start()
    desk, cast = await Desk.open(stack, smtp_url=SecretStr(post.url))
    await drained(desk)
    await desk(cast.owner, "ChangeStudio", name="Été {0}\r\nBcc: a@example.org =?utf-8?q?=0D=0ACc:_b@example.org?=")
    guardian = await desk(cast.owner, "ChangeMember", member_id=cast.guardian.member_id, name='<c@example.org>, "Zoë')
    copied = await desk(cast.teacher, "RequestConsent", member_id=cast.child.member_id, guardian_id=guardian.member_id)

    [letter] = await eventually(lambda: post.letters("asks for your consent"))

    assert post.envelopes[-1].rcpt_tos == [guardian.email]
    assert letter["Subject"].startswith("Été {0} Bcc: a@example.org")
    assert not {"Bcc", "Cc"} & set(letter)
    assert guardian.name in letter.get_content()
    assert (await desk.get(cast.child)).name in letter.get_content()
    await desk(None, "AnswerConsent", token=token_of(letter, "consent"), consent=Consent(recording=True))
    assert (await desk.get(cast.child)).consent_record.way == CONSENT_WAY_MAILED_LINK
    with pytest.raises(NotFoundError):
        await desk(None, "DescribeLink", token=copied.token)


async def test_mail_waits_out_a_dead_server_and_a_restart_and_goes_once(either_stack, post):
    desk, _ = await Desk.open(either_stack, smtp_url=SecretStr(post.url))
    await first_failure(desk)
    await either_stack.stop("studio")
    await post.start()
    await either_stack.start("studio", smtp_url=SecretStr(post.url))
    await desk.age(MailRow.due_at, hours=1)

    await asyncio.gather(*(Postbox(desk.runtime, post.url).send_due() for _ in range(3)))

    await drained(desk)
    [letter] = post.letters("Join")
    signed_in = await desk(None, "ChoosePassword", token=token_of(letter, "invite"), password=PASSWORD)
    assert signed_in.identity.role == Role.ROLE_OWNER


@pytest.mark.parametrize(("refusal", "delivered"), [("451 Try later", 1), ("550 No such mailbox", 0)])
async def test_only_a_passing_refusal_is_tried_again(stack, post, refusal, delivered, caplog):
    post.refusals.append(refusal)
    await post.start()
    desk, _ = await Desk.open(stack, smtp_url=SecretStr(post.url))
    await drained(desk)
    assert len(post.envelopes) == delivered
    assert not any("@" in each.getMessage() for each in caplog.records if each.name.startswith("eightcount"))


async def test_a_forgotten_password_gets_the_same_answer_for_any_address(stack, post):
    await post.start()
    desk, cast = await Desk.open(stack, smtp_url=SecretStr(post.url))
    email, stranger = (await desk.get(cast.teacher)).email, Caller.public("192.0.2.7")
    for address in (email.upper(), "unknown@example.org"):
        for _ in range(3):
            assert (await desk(stranger, "ForgotPassword", email=address)).ByteSize() == 0
        with pytest.raises(TooOftenError):
            await desk(stranger, "ForgotPassword", email=address)

    await drained(desk)
    letters = post.letters("Reset your password")
    assert [letter["To"] for letter in letters] == [email] * 3
    signed_in = await desk(None, "ChoosePassword", token=token_of(letters[0], "reset"), password=PASSWORD)
    assert signed_in.identity.member_id == cast.teacher.member_id
    with pytest.raises(NotFoundError):
        await desk(None, "DescribeLink", token=token_of(letters[1], "reset"))


async def test_with_no_mail_server_a_forgotten_password_says_whom_to_ask(stack):
    desk, _ = await Desk.open(stack)
    with pytest.raises(NotNowError, match="Ask your studio"):
        await desk(None, "ForgotPassword", email="unknown@example.org")


async def test_an_owner_is_mailed_once_each_time_a_limit_comes_near(stack, post):
    await post.start()
    desk, cast = await Desk.open(stack, smtp_url=SecretStr(post.url))
    await desk(OPERATOR, "SetPlan", studio_id=cast.studio_id, plan=Plan(seats=5, storage_mb=10))
    students = [await desk.add(cast.teacher) for _ in range(3)]
    await drained(desk)
    [letter] = post.letters("near a limit")
    assert letter["To"] == (await desk.get(cast.owner)).email
    assert "4 of its plan's 5 seats" in letter.get_content()

    for student in students[:2]:
        await desk(cast.teacher, "RemoveMember", member_id=student.member_id)
    await desk.add(cast.teacher)
    await drained(desk)
    assert len(post.letters("near a limit")) == 2


async def test_a_password_is_not_sent_to_a_server_without_tls(stack, post):
    await post.start()
    desk, _ = await Desk.open(stack, smtp_url=SecretStr(f"smtp://user:secret@127.0.0.1:{post.port}"))
    await first_failure(desk)
    assert (post.logins, post.envelopes) == ([], [])


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
async def test_mail_signs_in_to_its_server_over_tls(stack, post, tmp_path, monkeypatch, scheme):
    pem = tmp_path / "server.pem"
    making = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    await (post.start(tls) if scheme == "smtps" else post.start(tls_context=tls))

    await Desk.open(stack, smtp_url=SecretStr(f"{scheme}://me%40example.org:p%2Fss@127.0.0.1:{post.port}"))

    await eventually(lambda: post.envelopes)
    assert post.logins == [(b"me@example.org", b"p/ss")]


async def test_a_round_of_consent_requests_is_mailed_as_plain_text_and_the_rest_is_given_to_print(stack, post):
    await post.start()
    desk, cast = await Desk.open(stack, smtp_url=SecretStr(post.url))
    roster = b"Name,Parent,Parent email\n<b>{child},=1+1,parent@example.org\nSecond,No address,"
    await desk(cast.owner, "ImportRoster", content=roster)

    slips = (await desk(cast.owner, "RequestEveryConsent")).slips
    await drained(desk)

    assert [(slip.mailed, bool(slip.qr_code)) for slip in slips] == [(True, False), (False, True)]
    (letter,) = post.letters("asks for your consent")
    assert (letter["To"], letter.get_content_type()) == ("parent@example.org", "text/plain")
    assert re.search(r"Hello =1\+1,.*records <b>\{child\} only", letter.get_content(), re.DOTALL)
