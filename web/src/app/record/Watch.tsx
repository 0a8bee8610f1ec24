import { useEffect, useMemo } from "preact/hooks";
import { recordWords as words } from "../../text/record";
import type { Api } from "../api";
import type { OnSent } from "../pieces";
import { Card, Warning } from "../ui";
import { askBeforeClosing, HandIn } from "./HandIn";
import { handIn, takeBack } from "./homework";
import { forget, type Recording } from "./kept";

export interface Made {
  recording: Recording;
  isKept: boolean;
  /** Why it stopped early. */
  cause?: string;
}

interface Props extends Made {
  lesson: Api["Lesson"];
  dancer_id: string;
  onDropped: (recordsAgain: boolean) => void;
}

export function Watch({ lesson, dancer_id, recording, isKept, cause, onDropped }: Props) {
  const whose = { lesson_id: lesson.lesson_id, dancer_id };
  const url = useMemo(() => URL.createObjectURL(recording.file), [recording]);
  const sending = useMemo(() => new AbortController(), [recording]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  useEffect(() => (isKept ? undefined : askBeforeClosing()), [isKept]);

  async function send(_: unknown, onSent: OnSent) {
    try {
      const take_id = await handIn({ lesson, dancer_id, ...recording }, onSent, sending.signal);
      await forget(whose);
      return take_id;
    } catch (error) {
      if (!sending.signal.aborted) throw error;
    }
  }

  async function drop(recordsAgain: boolean) {
    sending.abort();
    // With no connection, the service deletes it within a day.
    takeBack(whose).catch(() => {});
    await forget(whose);
    onDropped(recordsAgain);
  }

  return (
    <div class="columns">
      {/* An iPhone shows no first picture unless a time is named. */}
      <video
        class="record-playback"
        src={`${url}#t=0.001`}
        controls
        muted
        playsInline
        aria-label={words.yourRecording}
      />
      <Card title={words.watch} hint={words.watchHint}>
        <Warning>{cause && `${cause} ${words.failures.handInPart}`}</Warning>
        <HandIn send={send} />
        <div class="buttons">
          <button type="button" class="button" onClick={() => drop(true)}>
            {words.again}
          </button>
          <button type="button" class="button" onClick={() => drop(false)}>
            {words.discard}
          </button>
        </div>
        <p class="quiet">{isKept ? words.kept : words.notKept}</p>
      </Card>
    </div>
  );
}
