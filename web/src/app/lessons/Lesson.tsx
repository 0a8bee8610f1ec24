import { Icon } from "../../Icon";
import { words } from "../../text/app";
import { moveOn } from "../address";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Form, Loaded, Page, Waiting, Warning } from "../ui";
import { Progress } from "./Progress";
import { Takes } from "./Takes";
import { HandIn, MakeLesson } from "./VideoForm";

type Lesson = Api["Lesson"];

export function LessonPage({ lesson_id, dancer_id }: { lesson_id: string; dancer_id: string }) {
  const me = useMe();
  const load = useLoad(
    () =>
      Promise.all([
        call("GET /api/lessons/{lesson_id}", { lesson_id }),
        call("GET /api/members/{member_id}", { member_id: dancer_id }),
      ]),
    ([lesson]) => lesson.preparing && 2,
  );
  const archive = () =>
    call("PATCH /api/lessons/{lesson_id}", { lesson_id, archived: true }).then(() => moveOn("#/lessons"));
  return (
    <Loaded load={load}>
      {([lesson, dancer]) => (
        <Page
          title={lesson.title}
          lead={words.lessons.describe(lesson)}
          back={
            dancer_id === me.member_id
              ? { href: "#/lessons", label: words.sections.lessons }
              : { href: `#/members/${dancer_id}`, label: dancer.name }
          }
        >
          {lesson.state === "ready" && <Ready lesson={lesson} dancer={dancer} />}
          {lesson.state === "preparing" && (
            <Card>
              <Waiting>{words.lesson.preparing}</Waiting>
            </Card>
          )}
          {(lesson.state === "draft" || lesson.state === "failed") && (
            <Card title={words.lesson.needsVideo} hint={words.lessons.addHint}>
              <Warning>{lesson.failure}</Warning>
              <MakeLesson lesson_id={lesson_id} onSubmitted={load.again} />
              <Form secondary label={words.lesson.discard} action={archive} />
            </Card>
          )}
        </Page>
      )}
    </Loaded>
  );
}

function Ready({ lesson: { lesson_id, has_music }, dancer }: { lesson: Lesson; dancer: Api["Member"] }) {
  const me = useMe();
  const ids = { lesson_id, dancer_id: dancer.member_id };
  return (
    <>
      {!dancer.consent?.recording && <Warning>{words.lesson.noConsent(dancer.minor)}</Warning>}
      <div class="columns">
        {dancer.member_id === me.member_id && (
          <section class="card invitation">
            <h2 class="headline">{words.lesson.onRig}</h2>
            <p>{words.lesson.onRigHint}</p>
            <a class="button" href={`#/dance/${lesson_id}`}>
              <Icon name="play" />
              {words.lesson.dance}
            </a>
          </section>
        )}
        <Card title={words.lesson.clip} hint={words.lesson.clipHint(has_music)}>
          {has_music && (
            // biome-ignore lint/a11y/useMediaCaption: it is the lesson's music
            <audio controls preload="none" aria-label={words.lesson.music} src={`/api/lessons/${lesson_id}/music`} />
          )}
          <HandIn {...ids} />
        </Card>
      </div>
      <Progress {...ids} />
      <Takes {...ids} />
    </>
  );
}
