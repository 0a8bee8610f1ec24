import { useEffect, useRef, useState } from "preact/hooks";
import { editWords as words } from "../../text/edit";
import { type Api, call, upload } from "../api";
import type { OnSent } from "../pieces";

export interface SourceProps {
  /** Makes the lesson if need be, with this title unless the teacher gave one. */
  lessonId: (title: string) => Promise<string>;
  onSubmitted: () => void;
}

export const KINDS = ["video", "back_video", "music"] as const;

export type Files = [kind: Api["LessonFile"], file: File][];

type Upload = [file: File, put: (onSent: OnSent) => Promise<void>];

/** Uploads files under one meter, and then submits them. It goes on while the teacher looks at other pages. */
export function useUploads(onSubmitted: () => void) {
  const [progress, setProgress] = useState<{ share: number; text: string }>();
  const isShown = useRef(true);
  useEffect(() => () => (isShown.current = false), []);

  async function uploadAll(uploads: Upload[], submit: () => Promise<unknown>) {
    const askBeforeClosing = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", askBeforeClosing);
    const total = uploads.reduce((sum, [file]) => sum + file.size, 0);
    let done = 0;
    try {
      for (const [file, put] of uploads) {
        await put((sent, isWaiting) => {
          const share = (done + sent * file.size) / total || 0;
          setProgress({ share, text: isWaiting ? words.source.offline : words.source.sending(share) });
        });
        done += file.size;
      }
      await submit();
      if (isShown.current) onSubmitted();
    } finally {
      removeEventListener("beforeunload", askBeforeClosing);
      setProgress(undefined);
    }
  }

  return { uploadAll, progress };
}

/** Sends a lesson's files as a draft. */
export function useSending({ lessonId, onSubmitted }: SourceProps) {
  const { uploadAll, progress } = useUploads(onSubmitted);

  async function send(files: Files, take_id?: string) {
    const lesson_id = await lessonId(files[0]?.[1].name.replace(/\.\w+$/, "").slice(0, 200) || words.newTitle);
    const uploads = files.map(([kind, file]): Upload => {
      const slot = { lesson_id, kind, file_name: file.name.slice(-200) };
      return [file, (onSent) => upload("PUT /api/lessons/{lesson_id}/files/{kind}", slot, file, onSent)];
    });
    const without = KINDS.filter((kind) => files.every(([sent]) => sent !== kind));
    await uploadAll(uploads, () =>
      call("POST /api/lessons/{lesson_id}/submit", { lesson_id, take_id, without, draft: true }),
    );
  }

  return { send, progress };
}
