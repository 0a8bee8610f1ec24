import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import { type Api, call } from "../api";
import { loadLessons } from "../lessons/Lessons";
import { useLoad } from "../load";
import { Card, Choice, type Entries, Field, Form, Loaded, Row } from "../ui";
import type { ClassProps } from "./ClassPage";
import { dayFromToday, isDone, Score, State, time_zone } from "./pieces";

const { homework: said } = classWords;

interface Props extends ClassProps {
  dancers: Api["ClassDancer"][];
}

export function Homework({ overview: { class_id, homework }, dancers, onChange }: Props) {
  const load = useLoad(async () => (await loadLessons()).filter((lesson) => lesson.version));
  const assign = (entries: Entries) =>
    call("POST /api/classes/{class_id}/assignments", {
      class_id,
      lesson_id: entries.text("lesson"),
      ...terms(entries),
    }).then(onChange);
  return (
    <Card title={said.title} hint={homework.length ? undefined : said.none}>
      <details open={!homework.length}>
        <summary>{said.give}</summary>
        <Loaded load={load}>
          {(lessons) =>
            lessons.length ? (
              <Form clears label={said.assign} action={assign}>
                <Choice
                  label={said.lesson}
                  name="lesson"
                  options={lessons.map((each) => [each.lesson_id, each.title])}
                />
                <Terms due_on={dayFromToday(7)} note="" min={dayFromToday(0)} />
              </Form>
            ) : (
              <a href="#/edit">{said.noLessons}</a>
            )
          }
        </Loaded>
      </details>
      {homework.map(
        ({ assignment, dancers: standings }) =>
          assignment && <Given key={assignment.assignment_id} {...{ assignment, standings, dancers, onChange }} />,
      )}
    </Card>
  );
}

const terms = ({ text }: Entries) => ({ due_on: text("due_on"), note: text("note"), time_zone });

function Terms({ due_on, note, min }: { due_on: string; note: string; min?: string }) {
  return (
    <>
      <Field label={said.dueOn} name="due_on" type="date" defaultValue={due_on} min={min} />
      <Field label={said.note} name="note" required={false} maxLength={300} defaultValue={note} autoComplete="off" />
    </>
  );
}

interface GivenProps extends Omit<Props, "overview"> {
  assignment: Api["Assignment"];
  standings: Api["ClassHomework"]["dancers"];
}

function Given({ assignment, standings, dancers, onChange }: GivenProps) {
  const { assignment_id, lesson_title, due_on, note } = assignment;
  const all = dancers.flatMap(({ dancer_id, name }) =>
    standings[dancer_id] ? [{ dancer_id, name, ...standings[dancer_id] }] : [],
  );
  const [done, waiting] = [all.filter(isDone), all.filter((each) => !isDone(each))];
  const overdue = waiting.filter(({ state }) => state === "overdue").length;
  const change = (entries: Entries) =>
    call("PUT /api/assignments/{assignment_id}", { assignment_id, ...terms(entries) }).then(onChange);
  const takeBack = async () =>
    confirm(said.confirm(lesson_title)) &&
    call("DELETE /api/assignments/{assignment_id}", { assignment_id }).then(onChange);
  return (
    <div class="classes-given">
      <h3>
        {lesson_title}
        <small>{words.list(said.due(due_on), note)}</small>
      </h3>
      <progress value={done.length} max={all.length || 1} aria-label={said.who} />
      <details>
        <summary>{words.list(said.handedIn(done.length, all.length), overdue > 0 && said.overdue(overdue))}</summary>
        <ul class="rows">
          {[...waiting, ...done].map((each) => (
            <Row key={each.dancer_id} name={each.name} href={each.take_id ? `#/takes/${each.take_id}` : undefined}>
              <State homework={each} />
              <Score value={each.overall} byTeacher={each.by_teacher} />
            </Row>
          ))}
        </ul>
        <details>
          <summary>{said.change}</summary>
          <div class="stack">
            <Form secondary label={said.save} action={change}>
              <Terms due_on={due_on} note={note} />
            </Form>
            <Form secondary label={said.takeBack} action={takeBack} />
          </div>
        </details>
      </details>
    </div>
  );
}
