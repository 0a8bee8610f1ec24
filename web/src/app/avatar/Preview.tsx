import "../../replay/replay.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../Icon";
import { Label, useStage } from "../../replay/StageView";
import type { Track } from "../../scene/track";
import { words } from "../../text/avatar";

export function Preview({ track, start_s, avatar_id }: { track: Track; start_s: number; avatar_id: string }) {
  const { canvas, stage } = useStage("whole_body");
  const [isPlaying, setPlaying] = useState(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  const [isMarked, setMarked] = useState(false);
  const played_s = useRef(0);

  useEffect(() => {
    if (!stage) return;
    const began_s = performance.now() / 1000 - played_s.current;
    let request = 0;
    const draw = () => {
      if (isPlaying) {
        request = requestAnimationFrame(draw);
        played_s.current = performance.now() / 1000 - began_s;
      }
      const pose = track.poseAt(start_s + (played_s.current % track.duration_s));
      for (const figure of [stage.teacher, stage.student]) figure.strike(pose);
      stage.student.highlight(isMarked ? "left_arm" : null);
      stage.draw();
    };
    draw();
    return () => cancelAnimationFrame(request);
  }, [stage, isPlaying, isMarked, avatar_id]);

  return (
    <section class="replay" aria-label={words.preview}>
      {stage === null ? (
        <p class="stage-missing">{words.noWebGl}</p>
      ) : (
        <>
          <div class="stage">
            <canvas ref={canvas} role="img" aria-label={words.stage} />
            <Label dancer="teacher" name={words.asTeacher} />
            <Label dancer="student" name={words.asDancer} />
          </div>
          <div class="controls">
            <button
              type="button"
              class="play"
              aria-label={isPlaying ? words.pause : words.play}
              onClick={() => setPlaying(!isPlaying)}
            >
              <Icon name={isPlaying ? "pause" : "play"} />
            </button>
            <fieldset>
              <button type="button" aria-pressed={isMarked} onClick={() => setMarked(!isMarked)}>
                {words.mark}
              </button>
            </fieldset>
          </div>
        </>
      )}
    </section>
  );
}
