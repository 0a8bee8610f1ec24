import { useEffect } from "preact/hooks";
import { usePlayer } from "../../replay/player";
import { Label, useStage } from "../../replay/StageView";
import { livePose } from "../../scene/live";
import { Placing } from "../../scene/placing";
import type { Track } from "../../scene/track";
import { text } from "../../text";
import { words } from "../../text/app";
import { localNow_s } from "./clock";
import type { Practice } from "./practice";

/** The teacher and the dancer, both as in a studio's mirror. */
export function LiveStage({ practice, teacher }: { practice: Practice; teacher: Track }) {
  const { canvas, stage } = useStage("whole_body");
  const isOutOfView = usePlayer(practice, () => !practice.joints);
  const countdown = usePlayer(practice, () => practice.countdown);

  useEffect(() => {
    if (!stage) return;
    stage.teacher.scale.x = stage.student.scale.x = -1;
    const placing = new Placing();
    let drawn: { at_s: number; time_s?: number; joints?: Float32Array } = { at_s: 0 };
    let request = 0;
    const draw = () => {
      request = requestAnimationFrame(draw);
      const [at_s, time_s, joints] = [localNow_s(), practice.music.time_s, practice.joints];
      if (time_s === drawn.time_s && joints === drawn.joints) return;
      const elapsed_s = at_s - drawn.at_s;
      drawn = { at_s, time_s, joints };
      const student = joints ? livePose(joints) : {};
      // The front is where the dancer faces while waiting for the music.
      if (practice.phase !== "playing" || !placing.hasLearnt) {
        placing.learn(student, Math.min(2 * elapsed_s, 1));
      }
      stage.teacher.strike(teacher.poseAt(time_s));
      stage.student.strike(placing.place(student, elapsed_s));
      stage.draw();
    };
    draw();
    return () => cancelAnimationFrame(request);
  }, [stage, practice, teacher]);

  return (
    <div class="stage">
      {stage === null ? (
        <p class="stage-missing">{words.dance.noWebGl}</p>
      ) : (
        <>
          <canvas ref={canvas} role="img" aria-label={words.dance.stage} />
          <Label dancer="teacher" name={text.teacher} />
          <Label dancer="student" name={text.replay.mirrored} isOutOfView={isOutOfView} />
        </>
      )}
      <strong class="countdown" aria-live="assertive">
        {countdown}
      </strong>
    </div>
  );
}
