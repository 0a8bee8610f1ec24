import "./moves.css";
import { words as appWords } from "../../text/app";
import { moveWords as words } from "../../text/moves";
import { type Api, call } from "../api";
import type { AreaProps } from "../areas";
import { loadLessons } from "../lessons/Lessons";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Choice, type Entries, Form, Loaded, Missing, Page } from "../ui";
import { ProgressByMove } from "./ByMove";
import { Figures } from "./Figure";
import { FreePractice } from "./FreePractice";
import { LessonSteps } from "./LessonSteps";
import { MovePage, stepsOf } from "./MovePage";
import { TakeSteps } from "./TakeSteps";

export default function Moves({ path: [first, id, from_count] }: AreaProps) {
  const me = useMe();
  if (!first) return <Repertoire />;
  if (first === "lesson" && id) return <LessonSteps lesson_id={id} from_count={Number(from_count) || 0} />;
  if (first === "practice" && (id || me.dances)) return <FreePractice dancer_id={id || me.member_id} />;
  if (first === "take" && id) {
    return (
      <Page title={words.steps.title} lead={words.steps.lead} back={{ href: `#/takes/${id}`, label: words.found.back }}>
        <TakeSteps take_id={id} />
      </Page>
    );
  }
  return me.teaches ? <MovePage move_id={first} /> : <Missing />;
}

function Repertoire() {
  const me = useMe();
  const load = useLoad(() => call("GET /api/moves"));
  return (
    <Page title={appWords.sections.moves} lead={me.teaches ? words.staffLead : words.lead}>
      {me.dances && (
        <a class={me.teaches ? "button" : "button primary"} href="#/moves/practice">
          {words.practice.start}
        </a>
      )}
      {me.teaches && <NameOne />}
      {me.role === "student" && Boolean(load.value?.moves.length) && <ProgressByMove dancer_id={me.member_id} />}
      <Loaded load={load}>
        {({ moves }) => (
          <ul class="lessons">
            {moves.map((move) => (
              <li key={move.move_id}>
                <Tile move={move} />
              </li>
            ))}
            {!moves.length && !me.teaches && <li class="card">{words.none}</li>}
          </ul>
        )}
      </Loaded>
    </Page>
  );
}

function Tile({ move: { move_id, name, example_count, shown } }: { move: Api["NamedMove"] }) {
  const { teaches } = useMe();
  const href = teaches ? `#/moves/${move_id}` : shown ? stepsOf(shown) : undefined;
  const Box = href ? "a" : "div";
  return (
    <Box class="card tile" href={href}>
      <Figures figures={shown?.figures ?? []} />
      <h2>{name}</h2>
      {teaches && <p class="quiet">{words.examples(example_count)}</p>}
    </Box>
  );
}

function NameOne() {
  const load = useLoad(async () => (await loadLessons()).filter((lesson) => lesson.version));
  const open = async ({ text }: Entries) => location.assign(`#/moves/lesson/${text("lesson")}`);
  return (
    <div class="moves-add">
      <Card title={words.add.title} hint={words.add.hint}>
        <Loaded load={load}>
          {(lessons) =>
            lessons.length ? (
              <Form label={words.add.open} action={open}>
                <Choice
                  label={words.add.lesson}
                  name="lesson"
                  options={lessons.map((it) => [it.lesson_id, it.title])}
                />
              </Form>
            ) : (
              <p>{words.add.noLesson}</p>
            )
          }
        </Loaded>
      </Card>
    </div>
  );
}
