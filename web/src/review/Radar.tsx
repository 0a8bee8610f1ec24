import { CRITERIA, type PastTake, type Payload, type Scores } from "../payload";
import { text } from "../text";
import { radarPoint } from "./logic";

type XY = [number, number];

const RADIUS = 92;
const RINGS = [10, 8, 6, 4, 2];

function point(axis: number, score: number): XY {
  const [x, y] = radarPoint(axis, score);
  return [RADIUS * x, RADIUS * y];
}

/** The outer edge of one criterion's slice: its corner, and half-way to each neighbour's. */
function edge(axis: number, score: number, before: number, after: number): XY[] {
  const [x, y] = point(axis, score);
  const halfWayTo = ([toX, toY]: XY): XY => [(x + toX) / 2, (y + toY) / 2];
  return [halfWayTo(point(axis - 1, before)), [x, y], halfWayTo(point(axis + 1, after))];
}

function edgesOf(scores: Scores): XY[][] {
  const values = CRITERIA.map((criterion) => scores[criterion]);
  return values.flatMap((score, axis) =>
    score === null
      ? []
      : [edge(axis, score, values.at(axis - 1) ?? score, values[(axis + 1) % values.length] ?? score)],
  );
}

const outline = (scores: Scores) =>
  edgesOf(scores)
    .map((points) => `M${points.join(" ")}`)
    .join("");

function pastTakes({ last, best }: Payload["history"]): ["last" | "best" | "both", PastTake][] {
  if (!last || !best) return [];
  return JSON.stringify(last) === JSON.stringify(best)
    ? [["both", last]]
    : [
        ["last", last],
        ["best", best],
      ];
}

/** The slice of a criterion without a score is hatched. A line across its spoke would read as a low score. */
export function Radar({ scores, history, numbers }: { scores: Scores; history: Payload["history"]; numbers: boolean }) {
  const past = pastTakes(history);
  const describe = (told: Scores) =>
    CRITERIA.map((criterion) => `${text.criteria[criterion].name}: ${text.grade(told[criterion], numbers)}`).join(", ");
  const description = [
    describe(scores),
    ...past.map(([kind, take]) => `${text.scores.takes[kind]}: ${describe(take.scores)}`),
  ];
  return (
    <>
      <svg class="radar" viewBox="-170 -138 340 272" role="img" aria-label={description.join(". ")}>
        <pattern id="radar-hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect width="1.5" height="6" />
        </pattern>
        {RINGS.map((ring) => (
          <polygon key={ring} class="ring" points={CRITERIA.map((_, axis) => point(axis, ring)).join(" ")} />
        ))}
        <path
          class="shape"
          d={edgesOf(scores)
            .map((points) => `M0 0L${points.join(" ")}z`)
            .join("")}
        />
        {past.map(([kind, take]) => (
          <path key={kind} class={`radar-line radar-${kind}`} d={outline(take.scores)} />
        ))}
        <path class="radar-line" d={outline(scores)} />
        {CRITERIA.map((criterion, axis) => (
          <Axis
            key={criterion}
            axis={axis}
            name={text.criteria[criterion].name}
            score={scores[criterion]}
            numbers={numbers}
          />
        ))}
      </svg>
      {past.length > 0 && (
        <ul class="radar-legend">
          {[["now"] as const, ...past].map(([kind, take]) => (
            <li key={kind}>
              <svg viewBox="0 0 24 4" aria-hidden="true">
                <path class={`radar-line radar-${kind}`} d="M1 2H23" />
              </svg>
              {text.scores.takes[kind]} {numbers && take && <strong>{text.score(take.overall)}</strong>}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Axis({ axis, name, score, numbers }: { axis: number; name: string; score: number | null; numbers: boolean }) {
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
        {text.grade(score, numbers)}
      </text>
    </g>
  );
}
