import type { RefObject } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { useStage } from "../../replay/StageView";
import type { Track } from "../../scene/track";
import { recordWords as words } from "../../text/record";
import { showsVideo, view as teacherView } from "../dance/choices";
import { ofEight } from "../dance/counts";
import type { LessonPlayer } from "../dance/player";
import { TeacherVideo } from "../dance/TeacherVideo";
import { useWakeLock } from "../dance/wakeLock";
import { type Shoot, TIMER_S } from "./shoot";

// Tells closing after a take from Escape. That event comes late, perhaps once the next take has begun.
const OVER = "over";

interface Props {
  shoot: Shoot;
  teacher: Track;
  view: RefObject<HTMLVideoElement | null>;
}

/** The whole screen, to be read from three metres away. */
export function Floor({ shoot, teacher, view }: Props) {
  const { player } = shoot;
  const dialog = useRef<HTMLDialogElement>(null);
  const phase = usePlayer(player, () => shoot.phase);
  const isInFrame = usePlayer(player, () => shoot.isInFrame);
  const prompt = usePlayer(player, () => (phase === "dancing" ? player.cue : shoot.prompt));
  const number = usePlayer(player, () => {
    if (phase !== "dancing") return (phase === "countdown" && shoot.secondsLeft) || null;
    return player.countIn ?? (player.heard().speed ? ofEight(player.count) : null);
  });
  const hasVideo = usePreference(showsVideo)[0] && player.lesson.videos.length > 0;
  const isOpen = phase !== "idle";
  useWakeLock(isOpen);
  useEffect(() => {
    if (!dialog.current) return;
    dialog.current.returnValue = "";
    if (isOpen) dialog.current.showModal();
    else dialog.current.close(OVER);
  }, [isOpen]);

  return (
    <dialog
      ref={dialog}
      class="record-floor"
      data-phase={phase}
      data-in-frame={isInFrame}
      aria-label={words.floor}
      onClose={({ currentTarget }) => currentTarget.open || currentTarget.returnValue === OVER || shoot.stop()}
    >
      {hasVideo ? (
        <div class="record-teacher">
          <TeacherVideo player={player} />
        </div>
      ) : (
        <Teacher player={player} teacher={teacher} isShown={phase === "dancing"} />
      )}
      <video ref={view} class="record-self" muted playsInline aria-label={words.selfView} />
      <p class="record-prompt" role="status">
        {prompt}
      </p>
      <strong class="record-number" role="timer">
        {number}
      </strong>
      <div class="record-controls">
        {phase === "dancing" && <span role="status">{words.recording}</span>}
        <button type="button" class="button" onClick={() => shoot.stop()}>
          {phase === "dancing" ? words.stop : words.cancel}
        </button>
        {phase === "framing" && (
          <button type="button" class="button" onClick={() => shoot.useTimer()}>
            {words.timer(TIMER_S)}
          </button>
        )}
      </div>
    </dialog>
  );
}

/** Seen as the dancer practised. It is drawn once beforehand, since a first drawing is slow. */
function Teacher({ player, teacher, isShown }: { player: LessonPlayer; teacher: Track; isShown: boolean }) {
  const { canvas, stage } = useStage("whole_body");
  useEffect(() => {
    if (!stage) return;
    [stage.layout, stage.mirrored] = ["teacher", teacherView.value === "mirror"];
    stage.viewFrom(teacherView.value === "back" ? Math.PI : 0);
    let request = 0;
    const draw = () => {
      stage.teacher.strike(teacher.poseAt(player.time_s));
      stage.draw();
      if (isShown) request = requestAnimationFrame(draw);
    };
    draw();
    return () => cancelAnimationFrame(request);
  }, [stage, player, teacher, isShown]);
  return stage === null ? null : <canvas ref={canvas} class="record-teacher" role="img" aria-label={words.teacher} />;
}
