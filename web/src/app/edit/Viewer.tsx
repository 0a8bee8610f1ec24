import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useStage } from "../../replay/StageView";
import { keepInStep } from "../../replay/video";
import type { Track } from "../../scene/track";
import { editWords as words } from "../../text/edit";
import type { Api } from "../api";
import type { Deck } from "./deck";

interface Props {
  lesson_id: string;
  videos: Api["LessonVideo"][];
  deck: Deck;
  teacher: Track;
}

/** The figure beside the video and from the same side, so that a fault of the capture shows. */
export function Viewer({ lesson_id, videos, deck, teacher }: Props) {
  const [turns, setTurns] = useState(0);
  const element = useRef<HTMLVideoElement>(null);
  const video = videos[turns % videos.length];
  const poseNow = useMemo(() => {
    let last: [number, Float32Array] | undefined;
    return () => {
      const { music_s } = deck.heard;
      if (last?.[0] !== music_s) last = [music_s, teacher.poseAt(music_s).slice()];
      return last[1];
    };
  }, [deck, teacher]);

  useEffect(
    () =>
      deck.subscribe(() => {
        const { music_s, speed } = deck.heard;
        if (element.current && video) keepInStep(element.current, music_s - video.start_s, speed);
      }),
    [deck, video?.start_s],
  );

  return (
    <div class="edit-viewer">
      <Figure label={words.stage} poseNow={poseNow} isFromBehind={video?.viewpoint === "back"} />
      {video && (
        <video
          ref={element}
          src={`/api/lessons/${lesson_id}/video?viewpoint=${video.viewpoint}&draft=true`}
          aria-label={words.video}
          preload="auto"
          muted
          playsInline
        />
      )}
      {videos.length > 1 && (
        <button type="button" class="button" onClick={() => setTurns(turns + 1)}>
          {words.otherVideo}
        </button>
      )}
    </div>
  );
}

interface FigureProps {
  label: string;
  /** It is drawn again only when this gives another array. */
  poseNow: () => Float32Array;
  isMirrored?: boolean;
  isFromBehind?: boolean;
}

export function Figure({ label, poseNow, isMirrored = false, isFromBehind }: FigureProps) {
  const { canvas, stage } = useStage("whole_body");
  useEffect(() => {
    if (!stage) return;
    [stage.layout, stage.mirrored] = ["teacher", isMirrored];
    stage.viewFrom(isFromBehind ? Math.PI : 0);
    let drawn: Float32Array | undefined;
    let request = 0;
    const draw = () => {
      request = requestAnimationFrame(draw);
      const pose = poseNow();
      if (pose === drawn) return;
      drawn = pose;
      stage.teacher.strike(pose);
      stage.draw();
    };
    draw();
    return () => cancelAnimationFrame(request);
  }, [stage, poseNow, isMirrored, isFromBehind]);
  return stage === null ? <p>{words.noWebGl}</p> : <canvas ref={canvas} role="img" aria-label={label} />;
}
