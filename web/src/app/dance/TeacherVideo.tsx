import { useEffect, useRef, useState } from "preact/hooks";
import { usePreference } from "../../preferences";
import { keepInStep } from "../../replay/video";
import { danceWords as words } from "../../text/dance";
import { view } from "./choices";
import type { LessonPlayer } from "./player";
import { videoFor } from "./video";

/** Silent, and following the music. */
export function TeacherVideo({ player }: { player: LessonPlayer }) {
  const element = useRef<HTMLVideoElement>(null);
  const [shownView] = usePreference(view);
  const [broken, setBroken] = useState("");
  const { source, start_s, isMirrored } = videoFor(player.lesson, shownView);

  useEffect(
    () =>
      player.subscribe(() => {
        const { music_s, speed } = player.heard();
        if (element.current) keepInStep(element.current, music_s - start_s, speed);
      }),
    [player, start_s],
  );

  if (broken === source) return <p class="dance-video">{words.noVideo}</p>;
  return (
    <video
      ref={element}
      class={isMirrored ? "dance-video mirrored" : "dance-video"}
      src={source}
      aria-label={words.video}
      preload="auto"
      muted
      playsInline
      onError={() => setBroken(source)}
    />
  );
}
