/** Scores move by move: in one review, and over time. */

import "./moves.css";
import type { Finding } from "../../payload";
import { text } from "../../text";
import { words as appWords } from "../../text/app";
import { classWords } from "../../text/classes";
import { moveWords, rangeOf } from "../../text/moves";
import { type Api, call } from "../api";
import { criterionName, Score, Spark } from "../classes/pieces";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Loaded, Row, Rows, Tag, Waiting } from "../ui";
import { whileUpdating } from "./updating";

const words = moveWords.scores;

/** Of a replay's `moves`. */
export interface ReviewedMove {
  move_id: string;
  name: string;
  overall: number | null;
  counts: [number, number][];
}

interface ReviewProps {
  moves: ReviewedMove[];
  findings: Finding[];
  /** With it, each move has a way to practise it. */
  lesson_id?: string;
}

export function ReviewByMove({ moves, findings, lesson_id }: ReviewProps) {
  const row = ({ move_id, name, overall, counts }: ReviewedMove) => (
    <Row
      key={move_id}
      name={name}
      detail={appWords.list(
        counts.map((range, index) => (index ? text.countRange(range) : text.counts(range))).join(", "),
        words.findings(findings.flatMap(({ move }, index) => (move === name ? [index + 1] : []))),
      )}
    >
      {overall === null ? <span class="quiet">{text.score(null)}</span> : <Score value={overall} />}
      <Practise name={name} lesson_id={lesson_id} counts={counts[0]} />
    </Row>
  );
  return moves.length ? (
    <Card title={words.title} hint={words.reviewHint}>
      <Rows empty="">{moves.map(row)}</Rows>
    </Card>
  ) : null;
}

/** Of one lesson, where it shows only if there is something to show, or of all. */
export function ProgressByMove(ids: { dancer_id: string; lesson_id?: string }) {
  const isOwn = useMe().member_id === ids.dancer_id;
  const load = useLoad(() => call("GET /api/members/{dancer_id}/move-trends", ids), whileUpdating);
  if (ids.lesson_id && !load.value?.trends.length && !load.failure) return null;
  return (
    <Card title={words.title} hint={words.progressHint}>
      <Loaded load={load}>
        {({ trends, updating }) =>
          updating && !trends.length ? (
            <Waiting />
          ) : (
            <Rows empty={words.none}>
              {latestOf(trends).map((trend) => (
                <Trend key={trend.move_id + trend.source} trend={trend} isOwn={isOwn} />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Card>
  );
}

/** Of each move and source, since those of other scorers or levels cannot be compared. */
function latestOf(trends: Api["MoveTrend"][]): Api["MoveTrend"][] {
  return trends.filter(
    (each) => each === trends.find((it) => it.move_id === each.move_id && it.source === each.source),
  );
}

function Trend({ trend, isOwn }: { trend: Api["MoveTrend"]; isOwn: boolean }) {
  const { name, takes, source, change, weakest, lesson_id, counts } = trend;
  const detail = appWords.list(
    source && appWords.sources[source],
    words.takes(takes.length),
    words.workOn(criterionName(weakest)),
  );
  return (
    <Row name={name} detail={detail}>
      <span class="moves-trend">
        <Spark scores={takes.map((take) => take.overall)} />
        {change?.direction && <Tag good={change.direction !== "down"}>{classWords.directions[change.direction]}</Tag>}
        <Score value={takes.at(-1)?.overall ?? null} />
        {isOwn && counts && <Practise name={name} lesson_id={lesson_id} counts={rangeOf(counts)} />}
      </span>
    </Row>
  );
}

function Practise({ name, lesson_id, counts }: { name: string; lesson_id?: string; counts?: [number, number] }) {
  return lesson_id && counts ? (
    <a class="button" href={`#/dance/${lesson_id}/${counts.join("-")}/75`} aria-label={words.practiseLabel(name)}>
      {words.practise}
    </a>
  ) : null;
}
