import "./lessons.css";
import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import { type Api, call, pages } from "../api";
import { Agenda } from "../classes/Agenda";
import { useScoreText } from "../classes/pieces";
import { CouplesLink } from "../couples/Link";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Figures } from "../moves/Figure";
import { Loaded, Page, Row, Rows, Tag } from "../ui";

const { lessons: said } = classWords;

export async function loadLessons(archived?: true): Promise<Api["Lesson"][]> {
  return (await pages("GET /api/lessons", { archived })).flatMap((page) => page.lessons);
}

export function Lessons() {
  const me = useMe();
  const load = useLoad(loadLessons, (lessons) => lessons.some((lesson) => lesson.preparing) && 3);
  const bests = useLoad(() => call("GET /api/members/{dancer_id}/bests", { dancer_id: me.member_id })).value?.bests;
  const thumbnails = useLoad(
    () => pages("GET /api/lesson-thumbnails"),
    (all) => (all.some((page) => page.updating) ? 1 : Boolean(load.value?.some((lesson) => lesson.preparing)) && 3),
  ).value?.flatMap((page) => page.thumbnails);
  return (
    <Page title={words.sections.lessons} lead={me.teaches ? words.lessons.staffLead : words.lessons.lead}>
      {me.teaches && (
        <div class="buttons">
          <a class="button primary" href="#/edit">
            {said.newLesson}
          </a>
          <a class="button" href="#/avatar">
            {said.avatar}
          </a>
        </div>
      )}
      <Agenda dancer_id={me.member_id} />
      <Loaded load={load}>
        {(lessons) => (
          <ul class="lessons">
            {lessons.map((lesson) => (
              <li key={lesson.lesson_id}>
                <Tile
                  lesson={lesson}
                  best={bests?.find((best) => best.series?.lesson_id === lesson.lesson_id)}
                  figures={thumbnails?.find((each) => each.lesson_id === lesson.lesson_id)?.figures}
                />
              </li>
            ))}
            {!lessons.length && <li class="card">{me.teaches ? said.noneForStaff : words.lessons.none}</li>}
          </ul>
        )}
      </Loaded>
      {me.teaches && <Archive />}
      {!me.teaches && (
        <div class="buttons">
          <a class="button" href={`#/report/${me.member_id}`}>
            {said.report}
          </a>
          <CouplesLink dancer_id={me.member_id} />
        </div>
      )}
    </Page>
  );
}

function Archive() {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{said.archive}</summary>
      {isOpen && <Archived />}
    </details>
  );
}

function Archived() {
  const load = useLoad(() => loadLessons(true));
  const row = ({ lesson_id, title }: Api["Lesson"]) => (
    <Row key={lesson_id} href={`#/edit/${lesson_id}`} name={title} />
  );
  return (
    <div class="card">
      <Loaded load={load}>{(lessons) => <Rows empty={said.noneArchived}>{lessons.map(row)}</Rows>}</Loaded>
    </div>
  );
}

function Tile({
  lesson,
  best,
  figures = [],
}: {
  lesson: Api["Lesson"];
  best?: Api["Best"];
  figures?: Api["Figure"][];
}) {
  const told = useScoreText();
  return (
    <a class="card tile" href={`#/${lesson.version ? "lessons" : "edit"}/${lesson.lesson_id}`}>
      <Figures figures={figures} />
      <h2>{lesson.title}</h2>
      <p class="quiet">
        {words.list(
          lesson.version > 0 && words.lessons.describe(lesson),
          best?.take && best.series?.source && said.best(told(best.take.overall), best.series.source),
        )}
      </p>
      {said.toDo(lesson) && <Tag>{said.toDo(lesson)}</Tag>}
    </a>
  );
}
