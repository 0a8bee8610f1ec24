import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Row, Warning } from "../ui";
import { Score, State } from "./pieces";

const { homework: said, notes } = classWords;

/** A dancer's homework and unread comments. With neither, it is nothing. */
export function Agenda({ dancer_id }: { dancer_id: string }) {
  const me = useMe();
  const { value: agenda, failure } = useLoad(() => call("GET /api/members/{dancer_id}/agenda", { dancer_id }));
  if (!agenda?.homework.length && !agenda?.unread.length) return <Warning>{failure}</Warning>;

  function row(homework: Api["Homework"]) {
    const { assignment_id, lesson_id, lesson_title, due_on, note } = homework.assignment as Api["Assignment"];
    return (
      <Row
        key={assignment_id}
        href={`#/lessons/${lesson_id}${dancer_id === me.member_id ? "" : `/${dancer_id}`}`}
        name={lesson_title}
        detail={words.list(said.due(due_on), note, homework.state === "started" && said.started)}
      >
        <State homework={homework} />
        <Score value={homework.overall} byTeacher={homework.by_teacher} />
      </Row>
    );
  }

  return (
    <div class="classes-agenda">
      {agenda.homework.length > 0 && (
        <Card title={said.title}>
          <ul class="rows">{agenda.homework.map(row)}</ul>
        </Card>
      )}
      {agenda.unread.length > 0 && (
        <Card title={classWords.lessons.unread}>
          <Comments comments={agenda.unread} />
        </Card>
      )}
    </div>
  );
}

export function Comments({ comments }: { comments: Api["LessonComment"][] }) {
  return (
    <ul class="rows classes-said">
      {comments.map(
        ({ comment, lesson_title }) =>
          comment && (
            <Row
              key={comment.comment_id}
              href={`#/takes/${comment.take_id}`}
              name={comment.text}
              detail={words.list(
                comment.teacher_name || notes.aTeacher,
                lesson_title,
                comment.count > 0 && notes.at(comment.count),
                words.day(comment.written_at),
              )}
            />
          ),
      )}
    </ul>
  );
}
