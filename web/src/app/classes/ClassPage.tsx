import { text } from "../../text";
import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import type { Api } from "../api";
import { Card, Page, Row } from "../ui";
import { Homework } from "./Homework";
import { criterionName, Score, SheetButton, Spark } from "./pieces";

const { page, hard } = classWords;
const CONCERNED_SHOWN = 5;

export interface ClassProps {
  overview: Api["ClassOverview"];
  onChange: () => void;
}

export function byName<T extends { name: string }>(people: T[]): T[] {
  return [...people].sort((one, other) => one.name.localeCompare(other.name, undefined, { numeric: true }));
}

export function ClassPage({ overview, onChange }: ClassProps) {
  const { class_id, name, level, dancers, hard_counts } = overview;
  const practised = dancers.filter((dancer) => dancer.week_take_count).length;
  const settings = `#/classes/${class_id}/dancers`;
  return (
    <Page
      title={name}
      lead={words.list(
        level && classWords.levels[level],
        dancers.length > 0 && page.practised(practised, dancers.length),
      )}
      back={{ href: "#/classes", label: words.sections.classes }}
    >
      <div class="columns">
        <div class="stack">
          {dancers.length ? (
            <Attention dancers={dancers.filter((dancer) => dancer.concerns.length)} />
          ) : (
            <Card title={page.empty}>
              <a class="button primary" href={settings}>
                {page.addDancers}
              </a>
            </Card>
          )}
          <Card title={hard.title} hint={hard_counts.length ? undefined : hard.none}>
            {hard_counts.map((lesson) => (
              <HardCounts key={`${lesson.lesson_id} ${lesson.steps_version}`} lesson={lesson} />
            ))}
          </Card>
        </div>
        <Homework overview={overview} dancers={byName(dancers)} onChange={onChange} />
      </div>
      {dancers.length > 0 && (
        <Card title={page.dancers}>
          <ul class="rows">{byName(dancers).map(dancerRow)}</ul>
        </Card>
      )}
      <div class="buttons">
        <a class="button" href={settings}>
          {classWords.settings.open}
        </a>
        <SheetButton name={name} of={{ class_id }} />
      </div>
    </Page>
  );
}

function Attention({ dancers }: { dancers: Api["ClassDancer"][] }) {
  const list = (shown: Api["ClassDancer"][]) => (
    <ul class="rows classes-concerns">
      {shown.map(({ dancer_id, name, concerns }) => (
        <li key={dancer_id}>
          <a href={`#/members/${dancer_id}`}>{name}</a>
          {concerns.map(({ text, take_id }) => (
            <p key={text}>
              {text} {take_id && <a href={`#/takes/${take_id}`}>{page.watch}</a>}
            </p>
          ))}
        </li>
      ))}
    </ul>
  );
  return (
    <Card title={page.attention} hint={dancers.length ? undefined : page.allWell}>
      {dancers.length > 0 && list(dancers.slice(0, CONCERNED_SHOWN))}
      {dancers.length > CONCERNED_SHOWN && (
        <details>
          <summary>{page.more(dancers.length - CONCERNED_SHOWN)}</summary>
          {list(dancers.slice(CONCERNED_SHOWN))}
        </details>
      )}
    </Card>
  );
}

function HardCounts({ lesson }: { lesson: Api["HardCounts"] }) {
  const counts = (each: Api["Struggle"]) => text.counts([each.first_count, each.last_count]);
  const share = (each: Api["Struggle"]) => hard.share(each.struggling_count, each.scored_count);
  const labelEvery = 2 * Math.ceil(lesson.segments.length / 16);
  return (
    <div class="classes-hard">
      <h3>
        {lesson.lesson_title}
        <small>{hard.about(lesson.dancer_count, lesson.outdated && lesson.steps_version)}</small>
      </h3>
      <div class="classes-bars" role="img" aria-label={words.list(hard.strip, ...lesson.worst.map(counts))}>
        {lesson.segments.map((each, index) => (
          <span key={each.first_count} title={words.list(counts(each), share(each))}>
            <i
              class={
                lesson.worst.some((it) => it.first_count <= each.first_count && each.last_count <= it.last_count)
                  ? "classes-hot"
                  : ""
              }
              style={{ height: `${(100 * each.struggling_count) / each.scored_count}%` }}
            />
            {index % labelEvery === 0 && <small>{each.first_count}</small>}
          </span>
        ))}
      </div>
      {!lesson.worst.length && <p class="quiet">{hard.even}</p>}
      <ul class="rows">
        {lesson.worst.map((each) => (
          <Row
            key={each.first_count}
            name={counts(each)}
            detail={words.list(criterionName(each.criterion), share(each))}
          >
            {!lesson.outdated && (
              <a
                class="button"
                aria-label={hard.loopCounts(counts(each))}
                href={`#/dance/${lesson.lesson_id}/${each.first_count}-${each.last_count}/75`}
              >
                {hard.loop}
              </a>
            )}
          </Row>
        ))}
      </ul>
    </div>
  );
}

function dancerRow(dancer: Api["ClassDancer"]) {
  const { dancer_id, name, own_level, week_take_count, trend, change } = dancer;
  const latest = trend?.takes.at(-1);
  const practice = week_take_count ? page.week(week_take_count) : page.lastPractised(dancer.practised_at);
  return (
    <li key={dancer_id} class="classes-dancer">
      <div>
        <a href={`#/members/${dancer_id}`}>{name}</a>
        <small>{words.list(practice, own_level && classWords.levels[own_level])}</small>
      </div>
      {trend && latest ? (
        <a class="classes-trend" href={`#/takes/${latest.take_id}`}>
          <span>
            {dancer.trend_lesson_title}
            <small>
              {words.list(change?.direction && classWords.directions[change.direction], words.day(latest.started_at))}
            </small>
          </span>
          <Spark scores={trend.takes.map((take) => take.overall)} />
          <Score value={latest.overall} byTeacher={latest.by_teacher} />
        </a>
      ) : (
        <span class="classes-trend quiet">{page.noTrend}</span>
      )}
      <a href={`#/report/${dancer_id}`} aria-label={page.reportOf(name)}>
        {page.report}
      </a>
    </li>
  );
}
