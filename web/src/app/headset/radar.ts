import { CRITERIA, type Scores } from "../../payload";
import { radarPoint } from "../../review/logic";
import { text } from "../../text";
import { COLOURS, type Drawing, label, type Pen } from "./paint";

const [RADIUS, MIDDLE_Y, KEY_Y] = [150, 225, 475];
// Each differs in its dashes as well as its colour.
const LINES = [
  { colour: COLOURS.blue, dashes: [], width: 6 },
  { colour: COLOURS.paper, dashes: [2, 9], width: 4 },
  { colour: COLOURS.orange, dashes: [14, 10], width: 4 },
];

/** This take, the last and the best, where there are such. A criterion without a score is a gap in its line. */
export function radar(
  takes: [name: string, scores: Scores | undefined][],
  grade: (score: number | null) => string,
): Drawing {
  const grades = CRITERIA.map((criterion) => grade(takes[0]?.[1]?.[criterion] ?? null));
  return {
    height: KEY_Y + 14,
    shows: [takes, grades],
    draw: (pen, width) => {
      const point = (axis: number, score: number, wider = 1): [number, number] => {
        const [x, y] = radarPoint(axis, score);
        return [width / 2 + wider * RADIUS * x, MIDDLE_Y + RADIUS * y];
      };
      const ring = (scores: (number | null)[]) =>
        [...scores, ...scores.slice(0, 1)].map((score, axis) => (score === null ? null : point(axis, score)));
      for (const score of [2, 4, 6, 8, 10]) {
        stroke(pen, ring(CRITERIA.map(() => score)), { colour: COLOURS.raised, dashes: [], width: 2 });
      }
      const shown = takes.flatMap(([name, scores], index) => (scores ? { name, scores, line: LINES[index] } : []));
      for (const [index, { name, scores, line }] of [...shown.entries()].reverse()) {
        const x = width / 2 + (index - (shown.length - 1) / 2) * 225;
        stroke(pen, ring(CRITERIA.map((criterion) => scores[criterion])), line);
        stroke(
          pen,
          [
            [x - 95, KEY_Y],
            [x - 50, KEY_Y],
          ],
          line,
        );
        label(pen, name, [x + 25, KEY_Y], 28, COLOURS.quiet, 130);
      }
      for (const [axis, criterion] of CRITERIA.entries()) {
        const [x, y] = point(axis, 13, 1.35);
        label(pen, text.criteria[criterion].name, [x, y - 15], 28, COLOURS.quiet);
        label(pen, grades[axis] ?? "", [x, y + 17], 30, COLOURS.paper);
      }
    },
  };
}

function stroke(pen: Pen, points: ([number, number] | null)[], line: (typeof LINES)[number] | undefined): void {
  Object.assign(pen, { strokeStyle: line?.colour, lineWidth: line?.width, lineCap: "round", lineJoin: "round" });
  pen.setLineDash(line?.dashes ?? []);
  pen.beginPath();
  for (const [index, point] of points.entries()) {
    if (!point) continue;
    if (!points[index - 1]) pen.moveTo(...point);
    pen.lineTo(...point);
  }
  pen.stroke();
}
