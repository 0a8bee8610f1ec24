import "./lessons.css";
import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import { type Api, call, pages } from "../api";
import { Agenda } from "../classes/Agenda";
import { useScoreText } from "../classes/pieces";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Loaded, Page } from "../ui";

const { lessons: said } = classWords;

export async function loadLessons(): Promise<Api["Lesson"][]> {
  return (await pages("GET /api/lessons")).flatMap((page) => page.lessons);
}

export function Lessons() {
  const me = useMe();
  const load = useLoad(loadLessons, (lessons) => lessons.some((lesson) => lesson.preparing) && 3);
  const bests = useLoad(() => call("GET /api/members/{dancer_id}/bests", { dancer_id: me.member_id })).value?.bests;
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
                <Tile lesson={lesson} best={bests?.find((best) => best.series?.lesson_id === lesson.lesson_id)} />
              </li>
            ))}
            {!lessons.length && <li class="card">{me.teaches ? said.noneForStaff : words.lessons.none}</li>}
          </ul>
        )}
      </Loaded>
      {!me.teaches && (
        <a class="button" href={`#/report/${me.member_id}`}>
          {said.report}
        </a>
      )}
    </Page>
  );
}

function Tile({ lesson, best }: { lesson: Api["Lesson"]; best?: Api["Best"] }) {
  const told = useScoreText();
  // Eight bars, which the id makes each lesson's own.
  const heights = [...lesson.lesson_id.slice(-8)].map((digit) => 14 + 3 * Number.parseInt(digit, 16));
  return (
    <a class="card tile" href={`#/${lesson.state === "ready" ? "lessons" : "edit"}/${lesson.lesson_id}`}>
      <svg viewBox="0 0 200 84" aria-hidden="true">
        {heights.map((height, count) => (
          <rect key={count} x={24 + 20 * count} y={42 - height / 2} width="12" height={height} rx="6" />
        ))}
      </svg>
      <h2>{lesson.title}</h2>
      <p class="quiet">
        {words.list(
          words.lessons.describe(lesson),
          best?.take && best.series?.source && said.best(told(best.take.overall), best.series.source),
        )}
      </p>
    </a>
  );
}
