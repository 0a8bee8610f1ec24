import { Track } from "../../scene/track";
import { type Api, call, download } from "../api";
import { wearStudioAvatar } from "../avatar/wardrobe";
import type { Sound } from "./music";

const RATE = 44_100;

export type Material = Awaited<ReturnType<typeof loadMaterial>>;

/** All of it comes first, so that a poor connection cannot stall the music. */
export async function loadMaterial(lesson_id: string) {
  const lesson = await call("GET /api/lessons/{lesson_id}", { lesson_id });
  const [stage, music] = await Promise.all([
    call("GET /api/lessons/{lesson_id}/stage", { lesson_id, version: lesson.version }),
    loadSound(lesson, 1),
    wearStudioAvatar(),
  ]);
  return { lesson, music, teacher: await Track.ofLesson(stage) };
}

export async function loadSound({ lesson_id, version, has_music }: Api["Lesson"], speed: number): Promise<Sound> {
  if (!has_music) return { samples: null, speed };
  const file = await (speed === 1
    ? download("GET /api/lessons/{lesson_id}/music", { lesson_id, version })
    : download("GET /api/lessons/{lesson_id}/slow-music", { lesson_id, version, speed }));
  // Decoded whole, since a player that seeks in an MP3 may land a frame, 26 ms, from where it says.
  return { samples: await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await file.arrayBuffer()), speed };
}
