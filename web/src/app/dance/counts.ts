import type { Api } from "../api";

// As a review counts a lesson in which no beat was found.
const PLAIN_BEAT_S = 0.5;
// A seek to a count must land in it, whatever the rounding.
const NEARLY_S = 1e-3;

/** Both are included, and the lesson's first count is 1. */
export type Range = Pick<Api["CountRange"], "first_count" | "last_count">;

export function covers(range: Range | null | undefined, count: number): boolean {
  return Boolean(range && range.first_count <= count && count <= range.last_count);
}

/** Its place in its eight, from 1 to 8. */
export const ofEight = (count: number) => ((((count - 1) % 8) + 8) % 8) + 1;

/** A lesson's counts, which carry on at the same pace beyond either end. */
export class Counts {
  /** The last that is danced. */
  readonly last: number;

  private readonly beats_s: number[];
  private readonly firstBeat: number;

  constructor({ counts, start_s, end_s }: Pick<Api["Lesson"], "counts" | "start_s" | "end_s">) {
    const hasBeats = counts && counts.beats_s.length > 1;
    this.beats_s = hasBeats ? counts.beats_s : [start_s, start_s + PLAIN_BEAT_S];
    this.firstBeat = hasBeats ? counts.first_count : 0;
    const ending = this.at(end_s);
    this.last = Math.max(end_s - this.start_s(ending) < this.length_s(ending) / 2 ? ending - 1 : ending, 1);
  }

  start_s(count: number): number {
    const beat = this.firstBeat + count - 1;
    const { index, start_s, length_s } = this.nearest(beat);
    return start_s + (beat - index) * length_s;
  }

  length_s(count: number): number {
    return this.start_s(count + 1) - this.start_s(count);
  }

  /** Under 1 in the music's introduction. */
  at(time_s: number): number {
    const late_s = time_s + NEARLY_S;
    const { index, start_s, length_s } = this.nearest(this.beats_s.findLastIndex((beat_s) => beat_s <= late_s));
    return index + Math.floor((late_s - start_s) / length_s) + 1 - this.firstBeat;
  }

  within(count: number): number {
    return Math.min(Math.max(Math.round(count), 1), this.last);
  }

  private nearest(beat: number) {
    const index = Math.min(Math.max(beat, 0), this.beats_s.length - 2);
    const [start_s = 0, end_s = 0] = this.beats_s.slice(index, index + 2);
    return { index, start_s, length_s: end_s - start_s };
  }
}
