import { useEffect } from "preact/hooks";
import { usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { useStage } from "../../replay/StageView";
import { LiveDancer } from "../../scene/live";
import type { Track } from "../../scene/track";
import { text } from "../../text";
import { danceWords as words } from "../../text/dance";
import { showsVideo, view } from "./choices";
import { ofEight } from "./counts";
import type { LessonPlayer } from "./player";
import type { Practice } from "./practice";
import { TeacherVideo } from "./TeacherVideo";

/** The teacher, and beside them the dancer if a rig is watching. */
export function LiveStage({ practice, teacher }: { practice: Practice; teacher: Track }) {
  const { player } = practice;
  const { canvas, stage } = useStage("whole_body");
  const [shownView] = usePreference(view);
  const hasVideo = usePreference(showsVideo)[0] && player.lesson.videos.length > 0;
  const hasDancer = usePlayer(practice, () => practice.hasRig || practice.isRecording);
  const isOutOfView = usePlayer(practice, () => practice.canRecord && !practice.pose);

  useEffect(() => stage?.letTeacherMove(), [stage]);
  useEffect(() => {
    if (!stage) return;
    stage.layout = hasDancer ? "side_by_side" : "teacher";
    stage.mirrored = shownView === "mirror";
    stage.viewFrom(shownView === "back" ? Math.PI : 0);
  }, [stage, hasDancer, shownView]);

  const isCovered = hasVideo && !hasDancer;
  useEffect(() => {
    if (!stage || isCovered) return;
    const dancer = new LiveDancer();
    let drawn: { time_s?: number; pose?: ArrayBuffer } = {};
    let request = 0;
    const draw = () => {
      request = requestAnimationFrame(draw);
      const [{ time_s }, { pose }] = [player, practice];
      if (time_s === drawn.time_s && pose === drawn.pose) return;
      dancer.learnsFront = !player.isPlaying || player.countIn !== null;
      if (!pose) dancer.lose();
      else if (pose !== drawn.pose) dancer.see(pose);
      drawn = { time_s, pose };
      stage.teacher.strike(teacher.poseAt(time_s));
      stage.student.strike(dancer.onStage);
      stage.draw();
    };
    draw();
    return () => cancelAnimationFrame(request);
  }, [stage, practice, teacher, isCovered]);

  return (
    <div class={hasDancer ? "dance-stage pair" : "dance-stage"}>
      {stage === null ? (
        <p class="dance-no-figures">{words.noWebGl}</p>
      ) : (
        <canvas ref={canvas} role="img" aria-label={words.stage(hasDancer)} />
      )}
      <p class="dance-moving">{words.moving}</p>
      {hasVideo && <TeacherVideo player={player} />}
      {hasDancer && stage !== null && (
        <div class="dance-names" aria-hidden="true">
          <span>{text.teacher}</span>
          <span>{isOutOfView ? words.outOfView : words.you}</span>
        </div>
      )}
      <Now player={player} />
    </div>
  );
}

/** To be read from where the dancer stands. The clicks say it to a dancer who cannot see it. */
function Now({ player }: { player: LessonPlayer }) {
  const count = usePlayer(player, () => player.count);
  const countIn = usePlayer(player, () => player.countIn);
  const cue = player.isFreestyle ? words.freestyle : player.cue;
  return (
    <>
      <p class="dance-count">
        <strong>{count > 0 ? ofEight(count) : "–"}</strong>
        <span>
          {count > 0 ? words.count(count) : words.intro}
          <b>{player.section?.name}</b>
        </span>
      </p>
      {countIn && <strong class="dance-count-in">{countIn}</strong>}
      {cue && <p class="dance-cue">{cue}</p>}
    </>
  );
}
