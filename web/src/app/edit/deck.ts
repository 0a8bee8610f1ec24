import type { Api } from "../api";
import { localNow_s } from "../dance/clock";
import { Counts, ofEight } from "../dance/counts";
import { Music } from "../dance/music";
import { Speaker } from "../dance/speaker";

const TICK_MS = 25;
const CLICKS_AHEAD_S = 0.3;

export async function decoded(file: Blob): Promise<AudioBuffer> {
  return new OfflineAudioContext(1, 1, 44_100).decodeAudioData(await file.arrayBuffer());
}

/**
 * Plays a draft, with a click on each count, and holds the place and the selection. Unlike a lesson's player it starts
 * at once, goes beyond the trim, and takes new counts while it plays.
 */
export class Deck {
  isPlaying = false;
  clicks = true;
  hasFailed = false;
  counts!: Counts;
  /** Where a selection began. It is a time, so that it stays on its music when the counts change. */
  anchor_s?: number;

  private draft!: Api["LessonDraft"];
  private readonly speaker = new Speaker();
  private readonly music: Music;
  private readonly listeners = new Set<() => void>();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  /** When play was pressed, until the sound has started. */
  private pressed_s?: number;
  /** In music time. */
  private clickedUntil_s = 0;
  private until_s = 0;

  constructor(
    draft: Api["LessonDraft"],
    private readonly samples: AudioBuffer | null,
  ) {
    this.follow(draft);
    this.speaker.listen();
    const start_s = Math.max(this.counts.start_s(draft.scored?.first_count ?? 1), spanOf(draft.kept).start_s);
    this.music = new Music(this.speaker, start_s, () => {});
  }

  get heard() {
    return this.music.heard();
  }

  get count(): number {
    return this.counts.at(this.heard.music_s);
  }

  get selection(): Api["CountRange"] {
    const ends = [this.count, this.anchor_s === undefined ? this.count : this.counts.at(this.anchor_s)];
    return { first_count: Math.min(...ends), last_count: Math.max(...ends) };
  }

  follow(draft: Api["LessonDraft"]): void {
    this.draft = draft;
    this.counts = new Counts({ counts: draft.counts, ...spanOf(draft.recorded) } as Api["Lesson"]);
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Goes to a count. With `from`, the counts between are selected. */
  select(count: number, from?: number): void {
    const { start_s, end_s } = spanOf(this.draft.recorded);
    const timeOf = (each: number) => Math.min(Math.max(this.counts.start_s(each), start_s), end_s);
    const wasPlaying = this.isPlaying;
    this.pause();
    this.music.rest(timeOf(count));
    this.anchor_s = from === undefined ? undefined : timeOf(from);
    if (wasPlaying && from === undefined) this.toggle();
    this.tick();
  }

  /** To the count, from where the selection began. */
  extend(count: number): void {
    this.select(count, this.anchor_s === undefined ? this.count : this.counts.at(this.anchor_s));
  }

  /** Call it within a press. */
  toggle(): void {
    if (this.isPlaying) this.pause();
    else {
      if (this.anchor_s !== undefined) this.select(this.selection.first_count);
      this.speaker.unlock();
      [this.isPlaying, this.hasFailed, this.pressed_s] = [true, false, localNow_s()];
    }
  }

  dispose(): void {
    clearInterval(this.ticker);
    this.speaker.close();
  }

  private pause(): void {
    const { music_s } = this.heard;
    this.music.callOffClicks();
    this.music.book(this.speaker.context.currentTime, music_s);
    this.music.rest(music_s);
    [this.isPlaying, this.pressed_s] = [false, undefined];
  }

  private begin(): void {
    const [kept, recorded] = [spanOf(this.draft.kept), spanOf(this.draft.recorded)];
    const now_s = this.heard.music_s;
    const isAtAnEnd = [kept, recorded].some(({ end_s }) => Math.abs(end_s - now_s) < 0.05);
    const [from_s, at_s] = [isAtAnEnd ? kept.start_s : now_s, this.speaker.soonest_s];
    this.until_s = from_s < kept.end_s ? kept.end_s : recorded.end_s;
    [this.pressed_s, this.clickedUntil_s] = [undefined, from_s - 0.01];
    this.music.book(at_s, from_s, { samples: this.samples, speed: 1 });
    this.music.book(at_s + this.until_s - from_s, this.until_s);
  }

  private bookClicks(): void {
    const at_s = this.speaker.soonest_s;
    const { music_s, speed } = this.music.bookedAt(at_s);
    const count = this.counts.at(Math.max(this.clickedUntil_s, music_s - 0.08)) + 1;
    const start_s = this.counts.start_s(count);
    if (!speed || start_s > Math.min(music_s + CLICKS_AHEAD_S, this.until_s)) return;
    this.clickedUntil_s = start_s;
    if (this.clicks) this.speaker.click(at_s + start_s - music_s, ofEight(count) === 1);
  }

  private tick(): void {
    this.speaker.listen();
    if (this.pressed_s !== undefined) {
      if (this.speaker.isRunning) this.begin();
      else this.hasFailed = this.speaker.hasFailedSince(this.pressed_s);
      if (this.hasFailed) this.pause();
    }
    this.music.follow();
    if (this.isPlaying && this.pressed_s === undefined) {
      if (this.music.isOver || document.hidden || !this.speaker.isRunning) this.pause();
      else this.bookClicks();
    }
    for (const listener of this.listeners) listener();
  }
}

/** The API's types allow for a message to be absent, which a draft's spans never are. */
export function spanOf(span: Api["TimeSpan"] | null): Api["TimeSpan"] {
  return span ?? { start_s: 0, end_s: 0 };
}
