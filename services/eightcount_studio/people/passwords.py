"""Argon2id, off the event loop."""

import asyncio
import base64
import hmac
import unicodedata
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from argon2 import PasswordHasher, extract_parameters

from eightcount_api.errors import ForbiddenError, InvalidError
from eightcount_service.runtime import Runtime
from eightcount_studio.people import roster
from eightcount_studio.people.attempts import guessing
from eightcount_studio.tables.people import MemberRow

_MIN_LENGTH = 10
# The library's defaults take 64 MiB for each hash under way.
_AT_ONCE = ThreadPoolExecutor(2, "argon2")


async def hash_password(runtime: Runtime, password: str, email: str) -> str:
    """Members with one address share a salt, so that signing in costs one hash however many studios they are in."""
    if len(password) < _MIN_LENGTH or roster.folded_email(password) == email:
        raise InvalidError(f"A password needs {_MIN_LENGTH} characters or more, and cannot be your email address.")
    async with runtime.database.reading() as session:
        other = await session.scalar(roster.with_address(email).where(MemberRow.password_hash != "").limit(1))
    return await _hashed(password, other.password_hash if other else "")


async def opened_by(password: str, members: Sequence[MemberRow]) -> list[MemberRow]:
    """Those whose password this is. It takes as long if there is nobody to compare with."""
    by_salt = {each.password_hash.rpartition("$")[0]: each.password_hash for each in members if each.password_hash}
    hashes = [await _hashed(password, like) for like in list(by_salt.values()) or [""]]
    return [each for each in members if any(hmac.compare_digest(each.password_hash, made) for made in hashes)]


async def confirm(runtime: Runtime, member: MemberRow, password: str) -> None:
    """For someone who is already signed in, and stays so if it is wrong."""
    async with guessing(runtime, "own password", member.member_id):
        if not await opened_by(password, [member]):
            raise ForbiddenError("That password is not right. Try again, or sign out and reset it.")


async def _hashed(password: str, like: str) -> str:
    """With the salt and costs of the hash `like`, if there is one."""
    hasher = PasswordHasher.from_parameters(extract_parameters(like)) if like else PasswordHasher()
    salt = base64.b64decode(like.split("$")[-2] + "==") if like else None
    # Keyboards differ in how they spell an accented letter.
    password = unicodedata.normalize("NFKC", password)
    return await asyncio.get_running_loop().run_in_executor(_AT_ONCE, lambda: hasher.hash(password, salt=salt))
