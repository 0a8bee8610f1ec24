import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { words } from "../../text/app";
import { call, upload } from "../api";
import { type Entries, Field, Form } from "../ui";

type OnSent = (share: number) => void;

interface Props {
  label: string;
  /** Gives the page to go on to. */
  send: (entries: Entries, onSent: OnSent) => Promise<string>;
  children?: ComponentChildren;
}

/** The upload goes on while the user looks at other pages of the app. */
function VideoForm({ label, send, children }: Props) {
  const [sent, setSent] = useState<number>();
  const isShown = useRef(true);
  useEffect(() => () => (isShown.current = false), []);

  async function action(entries: Entries) {
    const askBeforeClosing = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", askBeforeClosing);
    setSent(0);
    try {
      const next = await send(entries, setSent);
      if (next && isShown.current) location.hash = next;
    } finally {
      removeEventListener("beforeunload", askBeforeClosing);
      setSent(undefined);
    }
  }

  return (
    <Form label={label} action={action}>
      {children}
      <Field label={words.video.file} name="video" type="file" accept="video/*" />
      {sent !== undefined && (
        <label class="field">
          {words.video.sending(sent)}
          <progress value={sent} />
        </label>
      )}
    </Form>
  );
}

/** A new lesson, or with `lesson_id` another try at one that is not ready. */
export function MakeLesson({ lesson_id, onSubmitted }: { lesson_id?: string; onSubmitted?: () => void }) {
  const created = useRef("");

  async function send({ text, file }: Entries, onSent: OnSent) {
    const title = text("title");
    if (created.current) await call("PATCH /api/lessons/{lesson_id}", { lesson_id: created.current, title });
    else if (!lesson_id) created.current = (await call("POST /api/lessons", { title })).lesson_id;
    const lesson = { lesson_id: lesson_id ?? created.current };
    const slot = { ...lesson, kind: "video", file_name: file("video").name.slice(-200) } as const;
    await upload("PUT /api/lessons/{lesson_id}/files/{kind}", slot, file("video"), onSent);
    await call("POST /api/lessons/{lesson_id}/submit", lesson);
    onSubmitted?.();
    return `#/lessons/${lesson.lesson_id}`;
  }

  return (
    <VideoForm label={words.video.makeLesson} send={send}>
      {!lesson_id && <Field label={words.video.title} name="title" maxLength={200} autocomplete="off" />}
    </VideoForm>
  );
}
