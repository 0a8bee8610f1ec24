import { useState } from "preact/hooks";
import { CRITERIA } from "../../payload";
import { text } from "../../text";
import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import { type Api, call } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, type Entries, Field, Form, Loaded, Page, Row, Table } from "../ui";
import { Comments } from "./Agenda";
import { dayFromToday, Score, SheetButton, Spark, State, time_zone, useScoreText } from "./pieces";

const { report: said } = classWords;
const TERM_DAYS = 13 * 7;

type Days = { from_day: string; to_day: string };

export default function TermReport({ path }: AreaProps) {
  const me = useMe();
  const dancer_id = path[0] || me.member_id;
  const fetchTerm = async (days: Days) => ({
    days,
    report: await call("GET /api/members/{dancer_id}/report", { dancer_id, time_zone, ...days }),
  });
  const load = useLoad(() => fetchTerm({ from_day: dayFromToday(1 - TERM_DAYS), to_day: dayFromToday(0) }));
  const [chosen, setChosen] = useState<typeof load.value>();
  const choose = ({ text }: Entries) => fetchTerm({ from_day: text("from"), to_day: text("to") }).then(setChosen);
  const back = dancer_id === me.member_id ? "#/lessons" : `#/members/${dancer_id}`;
  return (
    <Loaded load={{ ...load, value: chosen ?? load.value }}>
      {({ days, report }) => (
        <Page
          title={said.title(report.dancer_name)}
          lead={words.list(me.studio_name, ...report.class_names, said.span(days.from_day, days.to_day))}
          back={{ href: back, label: dancer_id === me.member_id ? words.sections.lessons : report.dancer_name }}
        >
          <div class="classes-controls">
            <Form secondary label={said.show} action={choose}>
              <Field label={said.from} name="from" type="date" defaultValue={days.from_day} />
              <Field label={said.to} name="to" type="date" defaultValue={days.to_day} />
            </Form>
            <div class="buttons">
              <button type="button" class="button primary" onClick={() => print()}>
                {said.print}
              </button>
              <SheetButton name={report.dancer_name} of={{ dancer_id, ...days }} />
            </div>
          </div>
          <Term report={report} days={days} />
        </Page>
      )}
    </Loaded>
  );
}

function Term({ report, days }: { report: Api["TermReport"]; days: Days }) {
  return (
    <div class="classes-report">
      <Card title={said.summary}>
        <p class="classes-summary">{report.summary.join(" ")}</p>
        {report.take_count > 0 && <Practice report={report} days={days} />}
      </Card>
      <div class="classes-lessons">
        {report.lessons.map((lesson) => (
          <LessonProgress key={lesson.best?.take?.take_id} lesson={lesson} />
        ))}
      </div>
      {report.homework.length > 0 && (
        <Card title={classWords.homework.title}>
          <ul class="rows">
            {report.homework.map(
              ({ assignment, ...homework }) =>
                assignment && (
                  <Row
                    key={assignment.assignment_id}
                    name={assignment.lesson_title}
                    detail={classWords.homework.due(assignment.due_on)}
                  >
                    <Score value={homework.overall} byTeacher={homework.by_teacher} />
                    <State homework={{ assignment, ...homework }} names={said.states} />
                  </Row>
                ),
            )}
          </ul>
        </Card>
      )}
      {report.comments.length > 0 && (
        <Card title={said.comments}>
          <Comments comments={report.comments} />
        </Card>
      )}
      {report.lessons.length > 0 && <p class="quiet">{said.footnote}</p>}
    </div>
  );
}

function Practice({ report, days }: { report: Api["TermReport"]; days: Days }) {
  return (
    <div class="classes-practice">
      <dl>
        {(["day_count", "take_count", "lesson_count"] as const).map((figure) => (
          <div key={figure}>
            <dt>{said.figures[figure]}</dt>
            <dd>{report[figure]}</dd>
          </div>
        ))}
      </dl>
      <div>
        <small>{said.weeks}</small>
        <div class="classes-bars" role="img" aria-label={said.weeksTold(report.days_by_week)}>
          {report.days_by_week.map((practised, week) => (
            <span key={week}>
              <i style={{ height: `${(100 * practised) / 7}%` }} />
              {week === 0 && <small>{said.firstDay(days.from_day)}</small>}
              {week > 0 && week === report.days_by_week.length - 1 && (
                <small class="classes-end">{said.firstDay(days.to_day)}</small>
              )}
            </span>
          ))}
        </div>
      </div>
    </div>
  );
}

function LessonProgress({
  lesson: { lesson_title, best, overall_scores, changes },
}: {
  lesson: Api["LessonProgress"];
}) {
  const told = useScoreText();
  if (!best?.take || !best.series) return null;
  const bests: Partial<Record<string, number>> = { overall: best.take.overall, ...best.scores };
  const hasChanges = overall_scores.length > 1;
  const qualities = [["overall", text.scores.overall], ...CRITERIA.map((each) => [each, text.criteria[each].meaning])];
  return (
    <Card title={lesson_title} hint={said.series(best.take_count, best.series)}>
      <div class="classes-own">
        <Score value={best.take.overall} byTeacher={best.take.by_teacher} />
        <a href={`#/takes/${best.take.take_id}`}>{said.bestOn(best.take.started_at)}</a>
        <Spark scores={overall_scores} />
      </div>
      {hasChanges && (
        <Table label={words.list(lesson_title, said.series(best.take_count, best.series))} columns={said.columns}>
          {qualities.map(([key = "", name]) => {
            const change = changes[key];
            return (
              change?.direction && (
                <tr key={key}>
                  <th scope="row">{name}</th>
                  <td>{told(change.before)}</td>
                  <td>
                    {told(change.after)}{" "}
                    <span class={`classes-way classes-${change.direction}`}>{said.directions[change.direction]}</span>
                  </td>
                  <td>{told(bests[key] ?? null)}</td>
                </tr>
              )
            );
          })}
        </Table>
      )}
    </Card>
  );
}
