import { useEffect, useRef, useState } from "preact/hooks";
import type { Counted, Finding, Replay, Review } from "../payload";
import { findingAt, limbToColour } from "../review/logic";
import { Stage } from "../scene/stage";
import { isSeen, Track } from "../scene/track";
import type { Viewport } from "../scene/viewport";
import { text } from "../text";
import { type Player, usePlayer } from "./player";

const VIEWS = [
  ["front", 0],
  ["side", Math.PI / 2],
  ["back", Math.PI],
] as const;
const LAYOUTS = ["side_by_side", "overlaid"] as const;

export interface ReplayProps {
  player: Player;
  review: Pick<Review, "findings" | "mirrored"> & { segments: Counted[] };
  /** In place of "You". */
  dancerName?: string;
}

/** The finding that is being repeated, or else one at the player's time. */
export function shownFinding(player: Player, findings: Finding[]): Finding | undefined {
  return findings.find((finding) => finding === player.moment) ?? findingAt(findings, player.time_s);
}

/** A stage on the canvas that is given this ref, made anew for each `shown`. Null where the browser has no WebGL. */
export function useViewport<Shown, Made extends Viewport>(
  Kind: new (canvas: HTMLCanvasElement, context: WebGL2RenderingContext, shown: Shown) => Made,
  shown: Shown,
) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Made | null>();
  useEffect(() => {
    const context = canvas.current?.getContext("webgl2", { antialias: true });
    const created = canvas.current && context ? new Kind(canvas.current, context, shown) : null;
    setStage(created);
    return () => created?.dispose();
  }, [shown]);
  return { canvas, stage };
}

export const useStage = (framing: Replay["framing"]) => useViewport(Stage, framing);

export function StageView({ player, review, dancerName = text.student }: ReplayProps) {
  const { canvas, stage } = useStage(player.replay.framing);
  const [tracks, setTracks] = useState<[Track, Track]>();
  const [layout, setLayout] = useState<(typeof LAYOUTS)[number]>("side_by_side");

  useEffect(() => {
    Track.ofReplay(player.replay).then(setTracks);
  }, [player]);

  useEffect(() => {
    if (stage) stage.layout = layout;
  }, [stage, layout]);

  useEffect(() => {
    if (!stage || !tracks) return;
    const draw = () => {
      stage.student.highlight(limbToColour(review, shownFinding(player, review.findings)));
      stage.teacher.strike(tracks[0].poseAt(player.time_s));
      stage.student.strike(tracks[1].poseAt(player.time_s));
      stage.draw();
    };
    draw();
    return player.subscribe(draw);
  }, [stage, tracks, player, review]);

  if (stage === null) return <p class="stage-missing">{text.replay.noWebGl}</p>;
  const teacherName = layout === "overlaid" ? text.replay.ghost : text.teacher;
  const name = review.mirrored ? text.replay.inMirror(dancerName) : dancerName;
  return (
    <>
      <div class={`stage ${layout}`} aria-busy={!stage || !tracks}>
        <canvas ref={canvas} role="img" aria-label={text.replay.stage} />
        <Half player={player} track={tracks?.[0]} dancer="teacher" name={teacherName} />
        <Half player={player} track={tracks?.[1]} dancer="student" name={name} />
      </div>
      <div class="replay-views">
        <fieldset aria-label={text.replay.layout}>
          {LAYOUTS.map((each) => (
            <button key={each} type="button" aria-pressed={each === layout} onClick={() => setLayout(each)}>
              {text.replay.layouts[each]}
            </button>
          ))}
        </fieldset>
        <Views stage={stage} />
      </div>
    </>
  );
}

export function Views({ stage }: { stage?: Viewport }) {
  return (
    <fieldset aria-label={text.replay.view}>
      {VIEWS.map(([view, turn_rad]) => (
        <button key={view} type="button" onClick={() => stage?.viewFrom(turn_rad)}>
          {text.replay.views[view]}
        </button>
      ))}
    </fieldset>
  );
}

function Half({ player, track, dancer, name }: { player: Player; track?: Track; dancer: string; name: string }) {
  const isOutOfView = usePlayer(player, () => track && !isSeen(track.poseAt(player.time_s)));
  return <Label dancer={dancer} name={name} isOutOfView={isOutOfView} />;
}

export function Label({ dancer, name, isOutOfView }: { dancer: string; name: string; isOutOfView?: boolean }) {
  return (
    <div class={`half ${dancer}`}>
      <span class="name">{name}</span>
      {isOutOfView && <span class="out-of-view">{text.replay.outOfView}</span>}
    </div>
  );
}
