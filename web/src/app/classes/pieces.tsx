/** What the pages about classes share. */

import "./classes.css";
import { band, type Criterion } from "../../payload";
import { showsNumbers, usePreference } from "../../preferences";
import { text } from "../../text";
import { classWords } from "../../text/classes";
import { type Api, download } from "../api";
import { Form } from "../ui";

export const time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const LEVELS = Object.entries(classWords.levels);

/** On the reader's own calendar, as a date field has it. */
export function dayFromToday(days: number): string {
  const today = new Date();
  return new Date(Date.UTC(today.getFullYear(), today.getMonth(), today.getDate() + days)).toISOString().slice(0, 10);
}

export const isDone = ({ state }: Api["Homework"]) => state === "done" || state === "done_late";
export const criterionName = (criterion: string) => text.criteria[criterion as Criterion].name;

/** A score as a number or, for whoever has switched those off, as a word. */
export function useScoreText(): (score: number | null) => string {
  const [numbers] = usePreference(showsNumbers);
  return (score) => text.grade(score, numbers);
}

export function Score({ value, byTeacher }: { value: number | null; byTeacher?: boolean }) {
  const told = useScoreText();
  return value === null ? null : (
    <span class="classes-score">
      <strong class={`score ${band(value)}`}>{told(value)}</strong>
      {byTeacher && <small>{classWords.byTeacher}</small>}
    </span>
  );
}

export function State({ homework, names = classWords.homework.states }: StateProps) {
  return homework.state && <span class={`classes-state classes-${homework.state}`}>{names[homework.state]}</span>;
}

interface StateProps {
  homework: Api["Homework"];
  names?: Record<Api["HomeworkState"], string>;
}

/** At least three points high, so that a wobble does not look like a leap. */
export function Spark({ scores }: { scores: number[] }) {
  const [numbers] = usePreference(showsNumbers);
  const [lowest, highest] = [Math.min(...scores), Math.max(...scores)];
  const y = (score: number) => 18 - (28 * (score - (lowest + highest) / 2)) / Math.max(highest - lowest, 3);
  const points = scores.map((score, index) => [4 + (92 * index) / (scores.length - 1), y(score)]);
  const label = numbers ? classWords.page.trend(scores.slice(-20)) : undefined;
  return scores.length < 2 ? null : (
    <svg class="classes-spark" viewBox="0 0 100 36" role="img" aria-label={label} aria-hidden={!label}>
      <polyline points={points.join(" ")} />
      <circle cx="96" cy={points.at(-1)?.[1]} r="3" />
    </svg>
  );
}

export function SaveButton({ label, name, file }: { label: string; name: string; file: () => Promise<Blob> }) {
  async function save() {
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(await file()),
      download: name,
    });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  return <Form secondary label={label} action={save} />;
}

interface SheetProps {
  label?: string;
  name: string;
  of?: { class_id?: string; dancer_id?: string; from_day?: string; to_day?: string };
}

export function SheetButton({ label = classWords.sheet, name, of }: SheetProps) {
  const file = () => download("GET /api/scores", { ...of, time_zone });
  return <SaveButton label={label} name={`${name}.xlsx`} file={file} />;
}
