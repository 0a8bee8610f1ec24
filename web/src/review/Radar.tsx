import { CRITERIA, type Scores } from "../payload";
import { text } from "../text";

const RADIUS = 92;
const RINGS = [10, 8, 6, 4, 2];

function point(axis: number, score: number): [number, number] {
  const angle = (axis / CRITERIA.length) * 2 * Math.PI;
  return [(Math.sin(angle) * RADIUS * score) / 10, (-Math.cos(angle) * RADIUS * score) / 10];
}

/** A criterion without a score gets a dashed spoke and no corner: the shape passes it by. */
export function Radar({ scores }: { scores: Scores }) {
  const corners = CRITERIA.flatMap((criterion, axis) => {
    const score = scores[criterion];
    return score === null ? [] : [point(axis, score)];
  });
  return (
    <svg class="radar" viewBox="-170 -134 340 268" role="img" aria-label={describe(scores)}>
      {RINGS.map((ring) => (
        <polygon key={ring} class="ring" points={CRITERIA.map((_, axis) => point(axis, ring)).join(" ")} />
      ))}
      {CRITERIA.map((criterion, axis) => {
        const score = scores[criterion];
        const [x, y] = point(axis, 10);
        const [labelX, labelY] = axis % 3 === 0 ? [0, y * 1.26] : [x * 1.56, y * 1.15];
        return (
          <g key={criterion} class={score === null ? "axis unscored" : "axis"}>
            <line x2={x} y2={y} />
            <text x={labelX} y={labelY - 4}>
              {text.criteria[criterion].name}
            </text>
            <text x={labelX} y={labelY + 14} class="value">
              {text.score(score)}
            </text>
          </g>
        );
      })}
      <polygon class="shape" points={corners.join(" ")} />
      {corners.map(([x, y]) => (
        <circle key={`${x},${y}`} cx={x} cy={y} r="4" />
      ))}
    </svg>
  );
}

function describe(scores: Scores): string {
  return CRITERIA.map((criterion) => `${text.criteria[criterion].name}: ${text.score(scores[criterion])}`).join(", ");
}
