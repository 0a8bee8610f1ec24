import { useEffect, useRef, useState } from "preact/hooks";
import type { BodyPart, Finding, Replay, Review } from "../payload";
import { Stage } from "../scene/stage";
import { isSeen, Track } from "../scene/track";
import { text } from "../text";
import { contains, type Player, usePlayer } from "./player";

const VIEWS = [
  ["front", 0],
  ["side", Math.PI / 2],
  ["back", Math.PI],
] as const;

const OTHER_SIDE: Partial<Record<BodyPart, BodyPart>> = {
  left_arm: "right_arm",
  right_arm: "left_arm",
  left_leg: "right_leg",
  right_leg: "left_leg",
};

/** The finding that is being repeated, or else the worst one at the player's time. */
export function shownFinding(player: Player, findings: Finding[]): Finding | undefined {
  return player.moment ?? findings.find((finding) => contains(finding, player.time_s));
}

/** A stage on the canvas that is given this ref. Null where the browser has no WebGL. */
export function useStage(framing: Replay["framing"]) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage | null>();
  useEffect(() => {
    const created = canvas.current && Stage.create(canvas.current, framing);
    setStage(created);
    return () => created?.dispose();
  }, [framing]);
  return { canvas, stage };
}

export function StageView({ player, review }: { player: Player; review: Review }) {
  const { canvas, stage } = useStage(player.replay.framing);
  const [tracks, setTracks] = useState<[Track, Track]>();

  useEffect(() => {
    const { replay } = player;
    Promise.all([Track.unpack(replay, replay.teacher), Track.unpack(replay, replay.student)]).then(setTracks);
  }, [player]);

  useEffect(() => {
    if (!stage || !tracks) return;
    const draw = () => {
      const part = shownFinding(player, review.findings)?.body_part ?? null;
      // A mirrored take is drawn as its mirror image, whose right arm is the student's left.
      stage.student.highlight((review.mirrored && part && OTHER_SIDE[part]) || part);
      stage.teacher.strike(tracks[0].poseAt(player.time_s));
      stage.student.strike(tracks[1].poseAt(player.time_s));
      stage.draw();
    };
    draw();
    return player.subscribe(draw);
  }, [stage, tracks, player, review]);

  if (stage === null) return <p class="stage-missing">{text.replay.noWebGl}</p>;
  return (
    <div class="stage" aria-busy={!stage || !tracks}>
      <canvas ref={canvas} role="img" aria-label={text.replay.stage} />
      <Half player={player} track={tracks?.[0]} dancer="teacher" name={text.teacher} />
      <Half
        player={player}
        track={tracks?.[1]}
        dancer="student"
        name={review.mirrored ? text.replay.mirrored : text.student}
      />
      <fieldset class="views" aria-label={text.replay.view}>
        {VIEWS.map(([view, turn_rad]) => (
          <button key={view} type="button" onClick={() => stage?.viewFrom(turn_rad)}>
            {text.replay.views[view]}
          </button>
        ))}
      </fieldset>
    </div>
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
