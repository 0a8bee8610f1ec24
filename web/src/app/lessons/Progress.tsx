import "./Take.css";
import { useState } from "preact/hooks";
import { CRITERIA } from "../../payload";
import { showsNumbers, usePreference } from "../../preferences";
import { NumbersSwitch } from "../../review/NumbersSwitch";
import { text } from "../../text";
import { words } from "../../text/app";
import { reviewWords } from "../../text/review";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, Loaded } from "../ui";

const MEASURES = ["overall", ...CRITERIA] as const;
type Measure = (typeof MEASURES)[number];
type Source = Api["TakeSource"];

interface Series {
  source: Source;
  takes: Api["TakeScores"][];
  best?: Api["Best"];
}

const WEEK_MS = 7 * 24 * 3600 * 1000;
const NOTABLE_RISE = 0.3;
// Where each band's word stands on the chart.
const BAND_MIDDLES = [9, 7, 5];

const nameOf = (measure: Measure) => (measure === "overall" ? text.scores.overall : text.criteria[measure].name);

export function Progress(ids: { dancer_id: string; lesson_id: string }) {
  const [measure, setMeasure] = useState<Measure>("overall");
  const [numbers] = usePreference(showsNumbers);
  const load = useLoad(async () => {
    const [{ trends }, { bests }] = await Promise.all([
      call("GET /api/members/{dancer_id}/trends", ids),
      call("GET /api/members/{dancer_id}/bests", ids),
    ]);
    // Of each source only the latest series, since other scorers, levels or steps cannot be compared.
    return (["rig", "phone", "floor", "file"] as const).flatMap((source): Series[] => {
      const trend = trends.find(({ series }) => series?.source === source);
      const best = bests.find(({ series }) => JSON.stringify(series) === JSON.stringify(trend?.series));
      return trend ? [{ source, takes: trend.takes, best }] : [];
    });
  });
  return (
    <Card title={words.progress.title} hint={words.progress.hint}>
      <Loaded load={load}>
        {(all) =>
          all.length === 0 ? (
            <p class="quiet">{reviewWords.noProgress}</p>
          ) : (
            <>
              <div class="takes-heading">
                <p>{summary(all, measure, numbers)}</p>
                <NumbersSwitch />
              </div>
              <fieldset class="pills" aria-label={words.progress.measure}>
                {MEASURES.map((each) => (
                  <button key={each} type="button" aria-pressed={each === measure} onClick={() => setMeasure(each)}>
                    {nameOf(each)}
                  </button>
                ))}
              </fieldset>
              <div class="progress">
                <Chart all={all} measure={measure} numbers={numbers} />
                <Bests all={all} numbers={numbers} />
              </div>
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

function pointsOf({ takes }: Series, measure: Measure) {
  return takes.flatMap((take) => {
    const score = measure === "overall" ? take.overall : take.scores[measure];
    return score === undefined ? [] : [{ score, time_ms: Date.parse(take.started_at ?? "") }];
  });
}

/** Of the series with most takes. */
function summary(all: Series[], measure: Measure, numbers: boolean): string {
  const [points = []] = all.map((series) => pointsOf(series, measure)).toSorted((a, b) => b.length - a.length);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return "";
  if (first === last) return reviewWords.firstTake;
  const [rise, weeks] = [last.score - first.score, Math.round((last.time_ms - first.time_ms) / WEEK_MS)];
  return rise >= NOTABLE_RISE
    ? reviewWords.risen(numbers ? text.score(rise) : null, weeks)
    : reviewWords.held(points.length, weeks);
}

/** Placed in percentages, so that its words keep their size at any width. */
function Chart({ all, measure, numbers }: { all: Series[]; measure: Measure; numbers: boolean }) {
  const lines = all.map((series) => ({ source: series.source, points: pointsOf(series, measure) }));
  const everyPoint = lines.flatMap(({ points }) => points);
  if (!everyPoint.length) return <p class="quiet">{text.score(null)}</p>;
  const times_ms = everyPoint.map((point) => point.time_ms);
  const [first_ms, last_ms] = [Math.min(...times_ms), Math.max(...times_ms)];
  const lowest = Math.min(...everyPoint.map((point) => point.score));
  const ticks = [0, 2, 4, 6, 8, 10].filter((tick) => tick > Math.min(lowest, 6) - 2);
  const x = (time_ms: number) =>
    `${last_ms > first_ms ? 17 + (80 * (time_ms - first_ms)) / (last_ms - first_ms) : 54}%`;
  const y = (score: number) => `${5 + (80 * (10 - score)) / (10 - Math.min(...ticks))}%`;
  const told = lines.map(({ source, points }) =>
    reviewWords.told(
      words.sources[source],
      points.map((point) => text.grade(point.score, numbers)),
    ),
  );
  const weeks_ms = Array.from({ length: (last_ms - first_ms) / WEEK_MS + 1 }, (_, week) => last_ms - week * WEEK_MS);
  return (
    <svg class="chart" role="img" aria-label={words.list(nameOf(measure), ...told)}>
      {ticks.map((tick) => (
        <g key={tick}>
          <line x1="22" x2="100%" y1={y(tick)} y2={y(tick)} />
          {numbers && (
            <text y={y(tick)} dy="4">
              {tick}
            </text>
          )}
        </g>
      ))}
      {!numbers &&
        BAND_MIDDLES.filter((score) => score > Math.min(...ticks)).map((score) => (
          <text key={score} x="0" y={y(score)} dy="4">
            {text.grade(score, false)}
          </text>
        ))}
      {weeks_ms.map((time_ms) => (
        <line key={time_ms} class="takes-week" x1={x(time_ms)} x2={x(time_ms)} y1="5%" y2="85%" />
      ))}
      {last_ms > first_ms && (
        <text x="22" y="98%">
          {words.day(first_ms)}
        </text>
      )}
      <text x={last_ms > first_ms ? "100%" : "58%"} y="98%" text-anchor="end">
        {words.day(last_ms)}
      </text>
      {lines.map(({ source, points }) => (
        <g key={source} class={source}>
          {points.map(({ time_ms, score }, index) => {
            const next = points[index + 1];
            return (
              <g key={time_ms}>
                {next && <line x1={x(time_ms)} y1={y(score)} x2={x(next.time_ms)} y2={y(next.score)} />}
                <circle cx={x(time_ms)} cy={y(score)} r="4.5">
                  <title>{words.list(words.day(time_ms), text.grade(score, numbers))}</title>
                </circle>
              </g>
            );
          })}
        </g>
      ))}
    </svg>
  );
}

function Bests({ all, numbers }: { all: Series[]; numbers: boolean }) {
  return (
    <table class="bests">
      <thead>
        <tr>
          <th scope="col">{words.progress.bests}</th>
          {all.map(({ source }) => (
            <th key={source} scope="col">
              <svg class={source} viewBox="0 0 30 12" aria-hidden="true">
                <line x2="30" y1="6" y2="6" />
                <circle cx="15" cy="6" r="4.5" />
              </svg>
              {words.sources[source]}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {MEASURES.map((measure) => (
          <tr key={measure}>
            <th scope="row">{nameOf(measure)}</th>
            {all.map(({ source, best }) => (
              <td key={source}>
                {measure === "overall" && best?.take ? (
                  <a href={`#/takes/${best.take.take_id}`}>{text.grade(best.take.overall, numbers)}</a>
                ) : (
                  text.grade(best?.scores[measure] ?? null, numbers)
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
