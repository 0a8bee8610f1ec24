/** Handing in a video, through however many lost connections. */

import { type Api, call, Refusal, upload } from "../api";
import { type OnSent, pause } from "../pieces";
import type { Whose } from "./kept";

const RETRY_S = 3;
const NO_WAY_THROUGH = [0, 502, 503, 504];

export interface Homework {
  /** Free practice has none. */
  lesson?: Api["Lesson"];
  dancer_id: string;
  file: File;
  /** Of a recording that was made while this device played the lesson. */
  timeline?: Api["TimelineInput"];
}

/** Gives the take's id. */
export async function handIn({ lesson, dancer_id, file, timeline }: Homework, onSent: OnSent, signal?: AbortSignal) {
  const whose = { lesson_id: lesson?.lesson_id ?? "", dancer_id };

  async function patiently<T>(share: number, step: () => Promise<T>): Promise<T> {
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await step();
      } catch (error) {
        if (!(error instanceof Refusal && NO_WAY_THROUGH.includes(error.status))) throw error;
      }
      onSent(share, true);
      await pause(RETRY_S, signal);
    }
  }

  // An earlier try's take holds what has arrived so far.
  const { take_id } = await patiently(0, async () => {
    const earlier = (await openTakes(whose)).find((take) => take.lesson_version === (lesson?.version ?? 0));
    return earlier ?? call("POST /api/homework", whose);
  });
  await upload("PUT /api/takes/{take_id}/video", { take_id }, file, onSent, signal);
  await patiently(1, () =>
    timeline
      ? call("POST /api/takes/{take_id}/hand-in-recording", { take_id, timeline })
      : call("POST /api/takes/{take_id}/hand-in", { take_id }),
  );
  return take_id;
}

/** Deletes whatever part of a video has been sent. */
export async function takeBack(whose: Whose): Promise<void> {
  for (const { take_id } of await openTakes(whose)) await call("DELETE /api/takes/{take_id}", { take_id });
}

async function openTakes(whose: Whose): Promise<Api["Take"][]> {
  const { takes } = await call("GET /api/takes", { ...whose, free_practice: !whose.lesson_id });
  return takes.filter((take) => take.source === "phone" && take.state === "open");
}
