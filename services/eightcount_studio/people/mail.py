"""Sends the mail that calls have queued: at least once, by one replica at a time."""

import asyncio
import logging
from datetime import timedelta
from email.message import EmailMessage
from urllib.parse import unquote, urlsplit

import aiosmtplib
from prometheus_client import Counter
from sqlalchemy import delete, select, update

from eightcount.errors import BadInputError
from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.people.letters import letter_for
from eightcount_studio.tables.people import MailRow

_SENDING_S = 60
_FIRST_RETRY_S, _LONGEST_RETRY_S = 2, 3600
# About a day's worth.
_MAX_ATTEMPTS = 35
_FIRST_PERMANENT_CODE = 500

MAILS = Counter("eightcount_mails", "Tries at sending a mail", ["outcome"])
log = logging.getLogger(__name__)


class Postbox:
    def __init__(self, runtime: Runtime, smtp_url: str) -> None:
        self._database, self._settings = runtime.database, runtime.settings
        self._url = urlsplit(smtp_url)
        if self._url.scheme not in ("smtp", "smtps") or not self._url.hostname:
            raise BadInputError("EIGHTCOUNT_SMTP_URL", "it names no mail server", "Write it as smtp://HOST:PORT")
        self._port = self._url.port

    async def send_due(self) -> None:
        async with self._database.reading() as session:
            due = (await session.scalars(select(MailRow).where(MailRow.due_at <= now()).order_by(MailRow.due_at))).all()
        for mail in due:
            await self._try(mail)

    async def _try(self, mail: MailRow) -> None:
        this = MailRow.mail_id == mail.mail_id
        claim = update(MailRow).where(this, MailRow.attempts == mail.attempts)
        claim = claim.values(attempts=mail.attempts + 1, due_at=now() + timedelta(seconds=2 * _SENDING_S))
        async with self._database.locking(mail.studio_id) as session:
            if not await session.scalar(claim.returning(MailRow.mail_id)):
                return
        async with self._database.reading() as session:
            letter = await letter_for(session, self._settings, mail)
        outcome = await self._send(letter) if letter else "needless"
        if outcome == "failed" and mail.attempts + 1 >= _MAX_ATTEMPTS:
            outcome = "abandoned"
        MAILS.labels(outcome).inc()
        retry_at = now() + timedelta(seconds=min(_FIRST_RETRY_S * 2**mail.attempts, _LONGEST_RETRY_S))
        async with self._database.locking(mail.studio_id) as session:
            ending = update(MailRow).values(due_at=retry_at) if outcome == "failed" else delete(MailRow)
            await session.execute(ending.where(this))

    async def _send(self, letter: EmailMessage) -> str:
        url = self._url
        try:
            async with asyncio.timeout(_SENDING_S):
                await aiosmtplib.send(
                    letter,
                    hostname=url.hostname,
                    port=self._port,
                    username=url.username and unquote(url.username),
                    password=url.password and unquote(url.password),
                    local_hostname=urlsplit(self._settings.public_url).hostname,
                    use_tls=url.scheme == "smtps",
                    # None upgrades where the server offers it. A password is never sent in the clear.
                    start_tls=True if url.scheme == "smtp" and url.username else None,
                )
        except (aiosmtplib.SMTPException, OSError, ValueError) as error:
            # Its text may hold the address.
            log.warning("A mail was not sent: %s %s", type(error).__name__, getattr(error, "code", ""))
            refusals = error.recipients if isinstance(error, aiosmtplib.SMTPRecipientsRefused) else []
            return "refused" if any(each.code >= _FIRST_PERMANENT_CODE for each in refusals) else "failed"
        return "sent"
