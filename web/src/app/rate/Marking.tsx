/** One part's criteria, and the scale for the criterion whose turn it is. */

import { useRef, useState } from "preact/hooks";
import { rateWords } from "../../text/rate";
import type { Api } from "../api";
import { scaleKeys, useKeys } from "./keys";
import { type Mark, type Subject, useOutbox } from "./outbox";

export type Scheme = Api["RatingScheme"];

export interface Marked {
  scheme: Scheme;
  subject: Subject;
  /** This teacher's marks as the studio had them. Those made here are added, so that they are there on coming back. */
  marks: Mark[];
}

type MarkingProps = Marked & { start: number; end: number };

const said = rateWords.desk;

export function Marking({ scheme: { criteria, options }, subject, marks, start, end }: MarkingProps) {
  const outbox = useOutbox();
  const values = options.map(({ value }) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];

  function markOf(index: number): Mark | undefined {
    const key = criteria[index]?.key;
    const mark = marks.findLast((each) => each.criterion === key && each.start === start && each.end === end);
    return mark?.value === null ? undefined : mark;
  }
  const firstUnrated = () => criteria.findIndex((_, index) => !markOf(index));

  // In a ref too, since presses can come faster than the page is drawn. Past the last criterion, all are rated.
  const cursor = useRef(Math.max(firstUnrated(), 0));
  const [{ told }, show] = useState({ told: "" });
  function moveTo(index: number, done = "") {
    cursor.current = Math.min(Math.max(index, 0), criteria.length);
    const name = criteria[cursor.current]?.name;
    show({ told: `${done} ${name ? said.nowRate(name) : said.allRated}` });
  }

  function give(value: number | null) {
    const criterion = criteria[cursor.current];
    if (!criterion) return;
    const mark = { criterion: criterion.key, start, end, value, low, high };
    marks.push(mark);
    outbox.add({ ...subject, mark });
    const isLast = cursor.current === criteria.length - 1;
    const onward = isLast && firstUnrated() >= 0 ? firstUnrated() : cursor.current + 1;
    moveTo(value === null ? cursor.current : onward, `${said.given(criterion.name, value?.toString())}.`);
  }

  function takeBack() {
    if (!markOf(cursor.current)) moveTo(cursor.current - 1);
    if (markOf(cursor.current)) give(null);
  }

  const keys = scaleKeys(options);
  useKeys({
    ...Object.fromEntries(values.map((value, index) => [keys[index], () => give(value)])),
    ArrowUp: () => moveTo(cursor.current - 1),
    ArrowDown: () => moveTo(Math.min(cursor.current + 1, criteria.length - 1)),
    Backspace: takeBack,
    Delete: takeBack,
  });

  const isOnScale = (mark: Mark) => mark.low === low && mark.high === high;
  const shown = (mark: Mark | undefined) =>
    mark && (isOnScale(mark) ? `${mark.value}` : said.onOldScale(mark.value ?? 0, mark.low, mark.high));
  const active = criteria[cursor.current];
  const chosen = markOf(cursor.current);
  return (
    <>
      <fieldset class="rate-criteria" aria-label={said.criteria}>
        {criteria.map(({ key, name }, index) => (
          <button
            key={key}
            type="button"
            aria-label={markOf(index) ? undefined : said.given(name, undefined)}
            aria-pressed={index === cursor.current}
            onClick={() => moveTo(index)}
          >
            <span>{name}</span> <strong>{shown(markOf(index)) ?? said.unrated}</strong>
          </button>
        ))}
      </fieldset>
      <div class="rate-keypad">
        <fieldset class="rate-scale">
          <legend>{active?.name ?? said.allRated}</legend>
          {options.map(({ value, caption }, index) => (
            <button
              key={value}
              type="button"
              aria-keyshortcuts={keys[index]}
              aria-pressed={!!chosen && isOnScale(chosen) && chosen.value === value}
              aria-disabled={!active}
              onClick={() => give(value)}
            >
              <strong>{value}</strong>
              {caption && <span>{caption}</span>}
              {keys[index] !== `${value}` && (
                <span class="rate-key" aria-hidden="true">
                  {keys[index]}
                </span>
              )}
            </button>
          ))}
        </fieldset>
        <button type="button" class="link" onClick={takeBack}>
          {said.clear}
        </button>
      </div>
      <p class="rate-told" role="status">
        {told}
      </p>
    </>
  );
}
