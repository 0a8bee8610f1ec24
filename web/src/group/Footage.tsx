import { useEffect, useRef, useState } from "preact/hooks";
import { usePlayer } from "../replay/player";
import { keepInStep } from "../replay/video";
import { groupWords } from "../text/group";
import { type Unpacked, warmthsAt } from "./dancers";
import type { Shown } from "./GroupReplay";
import { heatColour, LIMBS } from "./limbs";

export interface Video {
  source: string;
  /** The replay's time at its first frame. */
  start_s: number;
}

type Props = Shown & { dancers: Unpacked[]; video: Video; onError: () => void };

/** The group's own video, following the music, with the heat map drawn over it. */
export function Footage({ player, names, sensitivity, dancers, video, onError }: Props) {
  const element = useRef<HTMLVideoElement>(null);
  const [, setSeeks] = useState(0);
  const follow = () =>
    element.current && keepInStep(element.current, player.time_s - video.start_s, player.playing ? player.speed : 0);
  useEffect(() => player.subscribe(follow), [player, video.start_s]);
  usePlayer(player, () => player.time_s);
  // By the video's own time, so that the lines stay on the limbs while it catches up.
  const time_s = video.start_s + (element.current?.currentTime ?? 0);
  const [width, height] = player.replay.picture_px ?? [16, 9];
  const unit = Math.max(width, 1.6 * height) / 100;

  function settle() {
    follow();
    setSeeks((seeks) => seeks + 1);
  }

  return (
    <div class="stage group-stage group-footage" style={{ aspectRatio: `${width} / ${height}` }}>
      <video
        ref={element}
        src={video.source}
        aria-label={groupWords.replay.video}
        preload="auto"
        muted
        playsInline
        onLoadedData={settle}
        onSeeked={settle}
        onError={onError}
      />
      <svg viewBox={`0 0 ${width} ${height}`} font-size={2.2 * unit} aria-hidden="true">
        {dancers.map((dancer, index) => {
          const points = dancer.picture?.nearest(time_s);
          const warmths = sensitivity ? warmthsAt(dancer, time_s, sensitivity) : undefined;
          return points && <Overlay key={index} name={names[index]} {...{ points, warmths, unit }} />;
        })}
      </svg>
    </div>
  );
}

interface OverlayProps {
  name?: string;
  points: Float32Array;
  warmths?: Float32Array;
  unit: number;
}

/** A limb that is off is thicker too, so that colour is not the only sign. */
function Overlay({ name, points, warmths, unit }: OverlayProps) {
  const at = (point: number) => [points[2 * point] ?? Number.NaN, points[2 * point + 1] ?? Number.NaN] as const;
  const [x, y] = at(0);
  return (
    <g>
      {LIMBS.map(({ ends }, limb) => {
        const [line, warmth = Number.NaN] = [ends.flatMap(at), warmths?.[limb]];
        const style = { stroke: heatColour(warmth), strokeWidth: unit * (0.35 + 0.85 * warmth) };
        return ![...line, warmth].some(Number.isNaN) && <polyline key={limb} points={line.join(" ")} style={style} />;
      })}
      {!Number.isNaN(x) && (
        <text x={x} y={Math.max(y - 4.5 * unit, 2.4 * unit)} stroke-width={0.5 * unit}>
          {name}
        </text>
      )}
    </g>
  );
}
