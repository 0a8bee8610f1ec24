import "./edit.css";
import { useRef } from "preact/hooks";
import { words as common } from "../../text/app";
import { editWords as words } from "../../text/edit";
import { moveOn } from "../address";
import { type Api, call } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { Card, Field, Loaded, Page, Warning } from "../ui";
import { Naming } from "./About";
import { Editor } from "./Editor";
import { ChoosePerson, Preparing } from "./Preparing";
import { Source } from "./Source";

const BACK = { href: "#/lessons", label: common.sections.lessons };

export default function Edit({ path: [lesson_id] }: AreaProps) {
  return lesson_id ? <Existing lesson_id={lesson_id} /> : <New />;
}

function New() {
  const [title, created] = [useRef(""), useRef("")];

  // A second try, after an upload has failed, goes to the same lesson.
  async function lessonId(fallback: string) {
    const named = { title: title.current.trim() || fallback };
    if (created.current) await call("PATCH /api/lessons/{lesson_id}", { lesson_id: created.current, ...named });
    else created.current = (await call("POST /api/lessons", named)).lesson_id;
    return created.current;
  }

  return (
    <Page title={words.newTitle} lead={words.newLead} back={BACK}>
      <div class="edit-single">
        <Card>
          <Field
            label={words.title}
            maxLength={200}
            required={false}
            autocomplete="off"
            onInput={(event) => (title.current = event.currentTarget.value)}
          />
          <Source lessonId={lessonId} onSubmitted={() => moveOn(`#/edit/${created.current}`)} />
        </Card>
      </div>
    </Page>
  );
}

function Existing({ lesson_id }: { lesson_id: string }) {
  const load = useLoad(
    () => call("GET /api/lessons/{lesson_id}", { lesson_id }),
    (lesson) => lesson.preparing && 0.6,
  );
  return (
    <Loaded load={load}>
      {(lesson) => (
        <Page title={lesson.title} back={BACK}>
          <Warning>{lesson.failure}</Warning>
          <Step lesson={lesson} onChange={load.again} />
        </Page>
      )}
    </Loaded>
  );
}

export interface LessonProps {
  lesson: Api["Lesson"];
  /** Has the lesson loaded again. */
  onChange: () => void;
}

function Step(props: LessonProps) {
  const { lesson, onChange } = props;
  if (lesson.preparing) return <Preparing lesson={lesson} />;
  if (lesson.needs_person) return <ChoosePerson {...props} />;
  if (lesson.version || lesson.has_draft) return <Editor {...props} />;
  return (
    <div class="edit-single">
      <Card>
        <Source lessonId={async () => lesson.lesson_id} onSubmitted={onChange} />
      </Card>
      <Card title={words.about.title}>
        <Naming {...props} />
      </Card>
    </div>
  );
}
