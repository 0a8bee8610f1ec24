"""A studio's own avatar. It is a drawing, and so belongs to no member."""

from typing import Any

from sqlalchemy import JSON, String
from sqlalchemy.orm import Mapped, mapped_column

from eightcount_service.tables import Key
from eightcount_studio.tables.base import Row


class AvatarRow(Row):
    __tablename__ = "studio_avatars"

    studio_id: Mapped[Key]
    avatar_id: Mapped[str] = mapped_column(String(32))
    file_name: Mapped[str]
    fit: Mapped[dict[str, Any]] = mapped_column(JSON)
