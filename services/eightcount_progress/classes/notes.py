"""NoteService: a teacher's comments on a take, and their own score."""

from google.protobuf.empty_pb2 import Empty
from sqlalchemy import ColumnElement, Select, false, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from eightcount_api.errors import ForbiddenError, NotFoundError, NotNowError
from eightcount_api.ids import new_id
from eightcount_api.v1 import classes_pb2 as pb
from eightcount_api.v1.names_pb2 import Names
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.v1.progress_pb2 import Take, TakeRequest
from eightcount_progress import store
from eightcount_progress.studio import Studio
from eightcount_progress.tables.classes import CommentRow
from eightcount_progress.tables.takes import TakeRow
from eightcount_service.identity import Caller
from eightcount_service.tables import now

MAX_COMMENTS = 100


class Notes(store.Servicer):
    async def get_notes(self, request: TakeRequest, caller: Caller) -> pb.Notes:
        query = select(CommentRow).filter_by(take_id=request.take_id).order_by(CommentRow.count, CommentRow.written_at)
        async with self.database.reading() as session:
            take = await store.find(session, request.take_id, caller)
            comments = (await session.scalars(query)).all()
        names = await self._names(caller, take.scored_by_id, *(comment.teacher_id for comment in comments))
        mark = _read_mark(caller, take.dancer_id)
        return pb.Notes(
            comments=(_to_comment(comment, names) for comment in comments),
            scorer_name=names.members[take.scored_by_id or ""].name,
            unread=bool(mark) and not all(getattr(comment, mark) for comment in comments),
        )

    async def mark_notes_read(self, request: TakeRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            take = await store.find(session, request.take_id, caller)
            if mark := _read_mark(caller, take.dancer_id):
                await session.execute(update(CommentRow).filter_by(take_id=take.take_id).values({mark: True}))
        return Empty()

    async def add_comment(self, request: pb.AddCommentRequest, caller: Caller) -> pb.Comment:
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            take = await store.find(session, request.take_id, caller)
            if (
                await session.scalar(select(func.count()).where(CommentRow.take_id == take.take_id)) or 0
            ) >= MAX_COMMENTS:
                raise NotNowError(f"A take has at most {MAX_COMMENTS} comments. Change or delete one.")
            comment = CommentRow(**store.owned_like(take), comment_id=new_id(), teacher_id=caller.member_id)
            _write(comment, request)
            session.add(comment)
        return _to_comment(comment, await self._names(caller, caller.member_id))

    async def change_comment(self, request: pb.ChangeCommentRequest, caller: Caller) -> pb.Comment:
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            comment = await _find(session, request.comment_id, caller)
            if comment.teacher_id != caller.member_id:
                raise ForbiddenError("This comment is another teacher's. Add one of your own.")
            _write(comment, request)
        return _to_comment(comment, await self._names(caller, caller.member_id))

    async def delete_comment(self, request: pb.CommentRequest, caller: Caller) -> Empty:
        async with self.database.writing(caller.studio_id) as session:
            comment = await _find(session, request.comment_id, caller)
            if comment.teacher_id != caller.member_id and caller.role != Role.ROLE_OWNER:
                raise ForbiddenError("This comment is another teacher's. Ask them, or the studio's owner.")
            await session.delete(comment)
        return Empty()

    async def score_as_teacher(self, request: pb.TeacherScoreRequest, caller: Caller) -> Take:
        async with self.database.writing(caller.studio_id, caller.member_id) as session:
            take = await store.find(session, request.take_id, caller)
            if take.reviewed_revision is None:
                raise NotNowError("This take has no review yet. Score it once it has one.")
            take.scored_by_id, take.teacher_overall = caller.member_id, round(request.overall, 1)
            take.teacher_scores = {name: round(score, 1) for name, score in request.scores.items()}
        return store.to_take(take)

    async def withdraw_teacher_score(self, request: TakeRequest, caller: Caller) -> Take:
        async with self.database.writing(caller.studio_id) as session:
            take = await store.find(session, request.take_id, caller)
            take.scored_by_id = take.teacher_overall = take.teacher_scores = None
        return store.to_take(take)

    async def _names(self, caller: Caller, *member_ids: str | None) -> Names:
        return await Studio(self.runtime, caller.studio_id).names(member_ids) if any(member_ids) else Names()


def comments_on(studio_id: str, dancer_id: str) -> Select[CommentRow, str]:
    """Each with its lesson's id, newest first."""
    query = select(CommentRow).filter_by(studio_id=studio_id, dancer_id=dancer_id).add_columns(TakeRow.lesson_id)
    return query.join(TakeRow, TakeRow.take_id == CommentRow.take_id).order_by(CommentRow.written_at.desc())


def unread(caller: Caller, dancer_id: str) -> ColumnElement[bool]:
    return ~getattr(CommentRow, mark) if (mark := _read_mark(caller, dancer_id)) else false()


def to_lesson_comment(comment: CommentRow, lesson_id: str, names: Names) -> pb.LessonComment:
    return pb.LessonComment(comment=_to_comment(comment, names), lesson_title=names.lessons[lesson_id].title)


def _read_mark(caller: Caller, dancer_id: str) -> str:
    """The column that says whether this caller has read a comment. Staff have none."""
    if dancer_id == caller.member_id:
        return "read_by_dancer"
    return "read_by_guardian" if dancer_id in caller.child_ids else ""


def _write(comment: CommentRow, request: pb.AddCommentRequest | pb.ChangeCommentRequest) -> None:
    comment.count, comment.text, comment.written_at = request.count, request.text.strip(), now()
    comment.read_by_dancer = comment.read_by_guardian = False


async def _find(session: AsyncSession, comment_id: str, caller: Caller) -> CommentRow:
    comment = await session.scalar(select(CommentRow).filter_by(comment_id=comment_id, studio_id=caller.studio_id))
    if comment is None:
        raise NotFoundError("There is no such comment. It may have been deleted.")
    return comment


def _to_comment(comment: CommentRow, names: Names) -> pb.Comment:
    shown = ("comment_id", "take_id", "count", "text", "teacher_id", "written_at")
    name = names.members[comment.teacher_id or ""].name
    return pb.Comment(**{field: getattr(comment, field) for field in shown}, teacher_name=name)
