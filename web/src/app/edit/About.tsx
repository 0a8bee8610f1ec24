import { editWords } from "../../text/edit";
import { call } from "../api";
import { Card, Field, Form } from "../ui";
import type { Changes } from "./changes";
import type { LessonProps } from "./Edit";
import { Source } from "./Source";

const words = editWords.about;

export function Naming({ lesson: { lesson_id, title, archived }, onChange }: LessonProps) {
  const update = (change: { title?: string; archived?: boolean }) =>
    call("PATCH /api/lessons/{lesson_id}", { lesson_id, ...change }).then(onChange);
  return (
    <>
      <Form label={words.rename} secondary action={({ text }) => update({ title: text("title") })}>
        <Field label={editWords.title} name="title" maxLength={200} defaultValue={title} autocomplete="off" />
      </Form>
      <Form label={archived ? words.restore : words.archive} secondary action={() => update({ archived: !archived })} />
    </>
  );
}

export function About({ changes, onReplaced, ...props }: LessonProps & { changes: Changes; onReplaced: () => void }) {
  const { lesson_id, version } = props.lesson;
  const { videos, shows_video, unpublished } = changes.draft;
  const discard = async () => {
    if (confirm(words.confirmDiscard))
      await call("DELETE /api/lessons/{lesson_id}/draft", { lesson_id }).then(onReplaced);
  };
  return (
    <Card title={words.title}>
      {videos.length > 0 && (
        <Field
          label={words.showVideo}
          hint={words.showVideoHint}
          type="checkbox"
          checked={shows_video}
          onChange={(event) => changes.change({ shows_video: event.currentTarget.checked })}
        />
      )}
      <Naming {...props} />
      {unpublished && version > 0 && <Form label={words.discard} secondary action={discard} />}
      <details>
        <summary>{words.replace}</summary>
        <div class="stack">
          <p class="quiet">{words.replaceHint}</p>
          <Source lessonId={async () => lesson_id} onSubmitted={onReplaced} />
        </div>
      </details>
    </Card>
  );
}
