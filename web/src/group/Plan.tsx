import "./plan.css";
import { groupWords } from "../text/group";

const MARGIN_M = 0.6;

/** x and z. Absent or NaN for a dancer who is unseen. */
export type Place = ArrayLike<number> | null | undefined;
/** In whole metres. */
type Floor = Record<"left" | "top" | "width" | "depth", number>;

const isKnown = (place: Place): place is ArrayLike<number> => Number.isFinite(place?.[0]);

export function floorUnder(places_m: Place[], least: Floor = { left: -1, top: -1, width: 2, depth: 2 }): Floor {
  const along = (axis: number, start: number, length: number) => {
    const known_m = places_m.filter(isKnown).map((place) => place[axis] ?? 0);
    const from = Math.floor(known_m.reduce((end, at) => Math.min(end, at - MARGIN_M), start));
    return [from, Math.ceil(known_m.reduce((end, at) => Math.max(end, at + MARGIN_M), start + length)) - from] as const;
  };
  const [[left, width], [top, depth]] = [along(0, least.left, least.width), along(1, least.top, least.depth)];
  return { left, top, width, depth };
}

interface Props {
  floor: Floor;
  /** Numbered from 1. */
  places_m: Place[];
  rings_m?: Place[];
  cameras?: { name: string; place_m: number[] }[];
  /** Of the edge at the bottom. */
  caption?: string;
}

/** From above, x runs right and z down the page. */
export function Plan({ floor: { left, top, width, depth }, places_m, rings_m, cameras, caption }: Props) {
  const across = Array.from({ length: depth + 1 }, (_, at) => `M${left} ${top + at}h${width}`);
  const down = Array.from({ length: width + 1 }, (_, at) => `M${left + at} ${top}v${depth}`);
  const scale = Math.max(width, 1.4 * depth) / 360;
  return (
    <figure class="group-plan">
      <svg viewBox={`${left} ${top} ${width} ${depth}`} role="img" aria-label={groupWords.floor.plan}>
        <rect x={left} y={top} width={width} height={depth} />
        <path d={[...across, ...down].join("")} />
        {rings_m?.filter(isKnown).map((place, index) => (
          <circle key={index} class="usual" cx={place[0]} cy={place[1]} r={18 * scale} />
        ))}
        {cameras?.map(({ name, place_m }) => (
          <g key={name} class="camera" transform={`translate(${place_m.join(" ")}) scale(${scale})`}>
            <polygon points="-9,-6 3,-6 3,-2 10,-6 10,6 3,2 3,6 -9,6" />
            <text dy="20">{groupWords.floor.camera(name)}</text>
          </g>
        ))}
        {places_m.map(
          (place, index) =>
            isKnown(place) && (
              <g key={index} transform={`translate(${place[0]} ${place[1]}) scale(${scale})`}>
                <circle r="13" />
                <text dy="5">{index + 1}</text>
              </g>
            ),
        )}
      </svg>
      {caption && <figcaption class="eyebrow">{caption}</figcaption>}
    </figure>
  );
}
