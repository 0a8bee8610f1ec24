"""Who makes a call. The gateway or a service signs it, and the service that owns the data checks it."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Self

import jwt

from eightcount_api.errors import ForbiddenError, NotSignedInError
from eightcount_api.v1.options_pb2 import CallRule, Role
from eightcount_api.v1.sign_ins_pb2 import Identity

_VALID_S = 60


@dataclass(frozen=True, slots=True)
class Caller:
    role: Role.ValueType
    studio_id: str = ""
    member_id: str = ""
    sign_in_id: str = ""  # also names the screen to a rig
    child_ids: tuple[str, ...] = ()
    suspended: bool = False
    address: str = ""  # of the client, for limits on guessing

    @classmethod
    def service(cls, studio_id: str) -> Self:
        return cls(Role.ROLE_SERVICE, studio_id)

    @classmethod
    def public(cls, address: str = "") -> Self:
        return cls(Role.ROLE_PUBLIC, address=address)

    @classmethod
    def of(cls, who: Identity, address: str = "") -> Self:
        children = tuple(who.child_ids)
        return cls(who.role, who.studio_id, who.member_id, who.sign_in_id, children, who.suspended, address)

    @property
    def teaches(self) -> bool:
        return self.role in (Role.ROLE_OWNER, Role.ROLE_TEACHER)

    @property
    def sees_everyone(self) -> bool:
        """In their own studio."""
        return self.teaches or self.role == Role.ROLE_SERVICE

    @property
    def family_ids(self) -> tuple[str, ...]:
        return (self.member_id, *self.child_ids) if self.member_id else ()

    def may_see(self, studio_id: str, member_id: str) -> bool:
        return studio_id == self.studio_id and (self.sees_everyone or member_id in self.family_ids)

    def check(self, rule: CallRule) -> None:
        if Role.ROLE_PUBLIC in rule.roles:
            return
        if self.role == Role.ROLE_PUBLIC:
            raise NotSignedInError("Sign in first.")
        if self.role not in rule.roles:
            raise ForbiddenError("Your role does not allow this. Ask the studio's owner.")
        if self.suspended and not rule.while_suspended:
            raise ForbiddenError("This studio is suspended. Its data is kept, and can still be exported.")

    def signed(self, key: bytes, path: str) -> str:
        """Good for one kind of call, for a minute."""
        return jwt.encode({**asdict(self), "aud": path, "exp": int(time.time()) + _VALID_S}, key, "HS256")

    @classmethod
    def verified(cls, token: str, keys: list[bytes], path: str) -> Self:
        for key in keys:
            with suppress(jwt.InvalidTokenError):
                claims = jwt.decode(token, key, ["HS256"], audience=path, options={"require": ["exp"]})
                claims["child_ids"] = tuple(claims["child_ids"])
                return cls(**{name: claims[name] for name in cls.__dataclass_fields__})
        raise NotSignedInError("The call carries no valid identity.")
