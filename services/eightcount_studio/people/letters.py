"""The words of each mail."""

from email.message import EmailMessage
from email.utils import formatdate, parseaddr

from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_service.settings import Settings
from eightcount_service.tables import now
from eightcount_studio.people.links import Kind, mailed_token, url_of
from eightcount_studio.tables.people import LinkRow, MailRow, MemberRow, StudioRow

_WORDS: dict[str, tuple[str, str]] = {
    Kind.INVITE: (
        "Join {studio} on Eightcount",
        "You are invited to join {studio} on Eightcount, its practice coach. Choose a password here:",
    ),
    Kind.RESET: (
        "Reset your password for {studio}",
        "Someone asked to reset your Eightcount password for {studio}. If you do not want that, ignore this mail. "
        "Otherwise, choose a new one here:",
    ),
    Kind.CONSENT: (
        "{studio} asks for your consent",
        "{studio} uses Eightcount, a practice coach that records how a dancer moves and tells them what to work on. "
        "It records {child} only if a parent or guardian agrees. Read what is kept, and answer, here:",
    ),
}


async def letter_for(session: AsyncSession, settings: Settings, mail: MailRow) -> EmailMessage | None:
    """None if there is no longer anyone to send it to, or a link to send."""
    member, studio = await session.get(MemberRow, mail.member_id), await session.get(StudioRow, mail.studio_id)
    if not (member and studio and member.email) or member.removed_at:
        return None
    if mail.warning:
        subject, text = f"{studio.name} is near a limit of its plan", f"{mail.warning}\n\nNo take will be lost."
    elif mail.fault:
        subject, text = f"A camera at {studio.name} needs a look", f"{mail.fault}\n\n{settings.public_url}/#/rigs"
    elif (link := await session.get(LinkRow, mail.link_id)) and link.expires_at > now():
        child = await session.get(MemberRow, link.child_id)
        subject, text = (words.format(studio=studio.name, child=child and child.name) for words in _WORDS[link.kind])
        url = url_of(settings, link.kind, mailed_token(settings, link.link_id))
        text += f"\n\n{url}\n\nThe link works once, until {link.expires_at:%d %B %Y, %H:%M} UTC."
    else:
        return None
    letter = EmailMessage()
    letter["From"], letter["To"], letter["Date"] = settings.mail_from, member.email, formatdate(usegmt=True)
    # The email package would decode a name that looks like an encoded word, line breaks and all.
    letter["Subject"] = subject.replace("=?", "= ?")
    # The same at each try, so that a mailbox can drop a repeat.
    letter["Message-ID"] = f"<{mail.mail_id}@{parseaddr(settings.mail_from)[1].rpartition('@')[2]}>"
    letter["Auto-Submitted"] = "auto-generated"
    letter.set_content(f"Hello {member.name},\n\n{text}\n")
    return letter
