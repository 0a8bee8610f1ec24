"""Deletes what has expired. Nothing relies on it for safety: every read checks the time itself."""

from sqlalchemy import delete

from eightcount_service.runtime import Runtime
from eightcount_service.tables import now
from eightcount_studio.tables.people import AttemptRow, DeviceCodeRow, LinkRow, MailRow, SignInRow


async def sweep(runtime: Runtime) -> None:
    async with runtime.database.locking("sweep") as session:
        for table in (AttemptRow, DeviceCodeRow, LinkRow, SignInRow):
            await session.execute(delete(table).where(table.expires_at <= now()))
        if not runtime.settings.smtp_url:
            await session.execute(delete(MailRow))
