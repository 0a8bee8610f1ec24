import "./hub.css";
import { useEffect } from "preact/hooks";
import { Icon } from "../../Icon";
import { words as appWords } from "../../text/app";
import { lessonWords as words } from "../../text/lesson";
import { moveOn } from "../address";
import { type Api, call, pages } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { ProgressByMove } from "../moves/ByMove";
import { LessonMoves } from "../moves/LessonMoves";
import { HandIn } from "../record/HandIn";
import { handIn } from "../record/homework";
import { findKept } from "../record/kept";
import { Card, Field, Loaded, Page, Warning } from "../ui";
import { Progress } from "./Progress";
import { Takes } from "./Takes";

type Lesson = Api["Lesson"];

export function LessonPage({ lesson_id, dancer_id }: { lesson_id: string; dancer_id: string }) {
  const me = useMe();
  const load = useLoad(() =>
    Promise.all([
      call("GET /api/lessons/{lesson_id}", { lesson_id }),
      call("GET /api/members/{member_id}", { member_id: dancer_id }),
    ]),
  );
  const isUnmade = load.value?.[0].version === 0;
  useEffect(() => {
    if (me.teaches && isUnmade) moveOn(`#/edit/${lesson_id}`);
  }, [isUnmade]);
  return (
    <Loaded load={load}>
      {([lesson, dancer]) => (
        <Page
          title={lesson.title}
          lead={appWords.lessons.describe(lesson)}
          back={
            dancer_id === me.member_id
              ? { href: "#/lessons", label: appWords.sections.lessons }
              : { href: `#/members/${dancer_id}`, label: dancer.name }
          }
        >
          {me.teaches && (
            <a class="button hub-edit" href={`#/edit/${lesson_id}`}>
              {words.edit}
            </a>
          )}
          {isUnmade ? <Warning>{words.unfinished}</Warning> : <Ready lesson={lesson} dancer={dancer} />}
        </Page>
      )}
    </Loaded>
  );
}

function Ready({ lesson, dancer }: { lesson: Lesson; dancer: Api["Member"] }) {
  const ids = { lesson_id: lesson.lesson_id, dancer_id: dancer.member_id };
  return (
    <>
      <div class="columns">
        <Learn lesson_id={lesson.lesson_id} />
        <Card title={words.scored} hint={words.scoredHint}>
          {dancer.consent?.recording ? (
            <GetScored lesson={lesson} dancer_id={dancer.member_id} />
          ) : (
            <Warning>{words.noConsent(dancer.minor)}</Warning>
          )}
        </Card>
      </div>
      <LessonMoves lesson_id={lesson.lesson_id} />
      <Progress {...ids} />
      <ProgressByMove {...ids} />
      <Takes {...ids} />
    </>
  );
}

function Learn({ lesson_id }: { lesson_id: string }) {
  const me = useMe();
  const hasHeadset = useLoad(async () => {
    const kinds = ["immersive-vr", "immersive-ar"] as const;
    return me.dances && (await Promise.all(kinds.map((kind) => navigator.xr?.isSessionSupported(kind)))).some(Boolean);
  }).value;
  return (
    <section class="card invitation">
      <h2 class="headline">{words.learn}</h2>
      <p>{words.learnHint}</p>
      <div class="buttons">
        <a class="button" href={`#/dance/${lesson_id}`}>
          <Icon name="play" />
          {words.practise}
        </a>
        {hasHeadset && (
          <a class="button" href={`#/headset/${lesson_id}`}>
            {words.headset}
          </a>
        )}
      </div>
    </section>
  );
}

function GetScored({ lesson, dancer_id }: { lesson: Lesson; dancer_id: string }) {
  const me = useMe();
  const { lesson_id, has_music } = lesson;
  const isOwn = dancer_id === me.member_id;
  const isWaiting = useLoad(() => findKept({ lesson_id, dancer_id })).value;
  const hasRig = useLoad(
    async () => isOwn && (await pages("GET /api/rigs")).some((page) => page.rigs.some((rig) => rig.paired)),
  ).value;
  return (
    <>
      <Warning>{isWaiting && words.waiting}</Warning>
      <div class="buttons">
        <a class="button primary" href={`#/record/${lesson_id}${isOwn ? "" : `/${dancer_id}`}`}>
          <Icon name="star" />
          {isWaiting ? words.seeWaiting : words.record}
        </a>
        {hasRig && (
          <a class="button" href={`#/dance/${lesson_id}`}>
            {words.onRig}
          </a>
        )}
      </div>
      <details>
        <summary>{words.clip}</summary>
        <HandIn send={({ file }, onSent) => handIn({ lesson, dancer_id, file: file("video") }, onSent)}>
          <p class="quiet">{words.clipHint(has_music)}</p>
          {has_music && (
            // biome-ignore lint/a11y/useMediaCaption: it is the lesson's music
            <audio controls preload="none" aria-label={words.music} src={`/api/lessons/${lesson_id}/music`} />
          )}
          <Field label={words.file} name="video" type="file" accept="video/*" />
        </HandIn>
      </details>
    </>
  );
}
