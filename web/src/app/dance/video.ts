import type { Api } from "../api";
import type { View } from "./choices";

/** The teacher's video that best suits the view. Only for a lesson that has one. */
export function videoFor({ lesson_id, version, videos }: Api["Lesson"], view: View) {
  const video = videos.find((each) => (each.viewpoint === "back") === (view === "back")) ?? videos[0];
  return {
    source: `/api/lessons/${lesson_id}/video?viewpoint=${video?.viewpoint}&version=${version}`,
    /** The music time of its first frame. */
    start_s: video?.start_s ?? 0,
    isMirrored: view === "mirror" && video?.viewpoint === "front",
  };
}
