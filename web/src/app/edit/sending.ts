import { useEffect, useRef, useState } from "preact/hooks";
import { editWords as words } from "../../text/edit";
import { type Api, call, upload } from "../api";

export interface SourceProps {
  /** Makes the lesson if need be, with this title unless the teacher gave one. */
  lessonId: (title: string) => Promise<string>;
  onSubmitted: () => void;
}

export const KINDS = ["video", "back_video", "music"] as const;

export type Files = [kind: Api["LessonFile"], file: File][];

/** Uploads a lesson's files and submits them as a draft. It goes on while the teacher looks at other pages. */
export function useSending({ lessonId, onSubmitted }: SourceProps) {
  const [progress, setProgress] = useState<{ share: number; text: string }>();
  const isShown = useRef(true);
  useEffect(() => () => (isShown.current = false), []);

  async function uploadAll(lesson_id: string, files: Files) {
    const total = files.reduce((sum, [, file]) => sum + file.size, 0);
    let done = 0;
    for (const [kind, file] of files) {
      const slot = { lesson_id, kind, file_name: file.name.slice(-200) };
      await upload("PUT /api/lessons/{lesson_id}/files/{kind}", slot, file, (sent, isWaiting) => {
        const share = (done + sent * file.size) / total;
        setProgress({ share, text: isWaiting ? words.source.offline : words.source.sending(share) });
      });
      done += file.size;
    }
  }

  async function send(files: Files, take_id?: string) {
    const askBeforeClosing = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", askBeforeClosing);
    try {
      const lesson_id = await lessonId(files[0]?.[1].name.replace(/\.\w+$/, "").slice(0, 200) || words.newTitle);
      await uploadAll(lesson_id, files);
      const without = KINDS.filter((kind) => files.every(([sent]) => sent !== kind));
      await call("POST /api/lessons/{lesson_id}/submit", { lesson_id, take_id, without, draft: true });
      if (isShown.current) onSubmitted();
    } finally {
      removeEventListener("beforeunload", askBeforeClosing);
      setProgress(undefined);
    }
  }

  return { send, progress };
}
