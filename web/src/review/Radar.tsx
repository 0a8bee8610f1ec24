import { CRITERIA, type Scores } from "../payload";
import { text } from "../text";

type XY = [number, number];

const RADIUS = 92;
const RINGS = [10, 8, 6, 4, 2];

function point(axis: number, score: number): XY {
  const angle = (axis / CRITERIA.length) * 2 * Math.PI;
  return [(Math.sin(angle) * RADIUS * score) / 10, (-Math.cos(angle) * RADIUS * score) / 10];
}

/** The outer edge of one criterion's slice: its corner, and half-way to each neighbour's. */
function edge(axis: number, score: number, before: number, after: number): XY[] {
  const [x, y] = point(axis, score);
  const halfWayTo = ([toX, toY]: XY): XY => [(x + toX) / 2, (y + toY) / 2];
  return [halfWayTo(point(axis - 1, before)), [x, y], halfWayTo(point(axis + 1, after))];
}

/** The slice of a criterion without a score is hatched. A line across its spoke would read as a low score. */
export function Radar({ scores }: { scores: Scores }) {
  const values = CRITERIA.map((criterion) => scores[criterion]);
  const edges = values.flatMap((score, axis) =>
    score === null
      ? []
      : [edge(axis, score, values.at(axis - 1) ?? score, values[(axis + 1) % values.length] ?? score)],
  );
  const description = CRITERIA.map((criterion) => `${text.criteria[criterion].name}: ${text.score(scores[criterion])}`);
  return (
    <svg class="radar" viewBox="-170 -138 340 272" role="img" aria-label={description.join(", ")}>
      <pattern id="radar-hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width="1.5" height="6" />
      </pattern>
      {RINGS.map((ring) => (
        <polygon key={ring} class="ring" points={CRITERIA.map((_, axis) => point(axis, ring)).join(" ")} />
      ))}
      <path class="shape" d={edges.map((points) => `M0 0L${points.join(" ")}z`).join("")} />
      <path class="outline" d={edges.map((points) => `M${points.join(" ")}`).join("")} />
      {CRITERIA.map((criterion, axis) => (
        <Axis key={criterion} axis={axis} name={text.criteria[criterion].name} score={scores[criterion]} />
      ))}
    </svg>
  );
}

function Axis({ axis, name, score }: { axis: number; name: string; score: number | null }) {
  const [x, y] = point(axis, 10);
  const [labelX, labelY] = axis % 3 === 0 ? [0, y * 1.25] : [x * 1.56, y * 1.15];
  return (
    <g class={score === null ? "unscored" : undefined}>
      {score === null ? (
        <path d={`M0 0L${edge(axis, 10, 10, 10).join(" ")}z`} fill="url(#radar-hatch)" />
      ) : (
        <circle r="4" transform={`translate(${point(axis, score)})`} />
      )}
      <text x={labelX} y={labelY - 4}>
        {name}
      </text>
      <text x={labelX} y={labelY + 14} class="value">
        {text.score(score)}
      </text>
    </g>
  );
}
