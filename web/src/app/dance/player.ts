import { danceWords } from "../../text/dance";
import { type Api, explain } from "../api";
import { localNow_s } from "./clock";
import { Counts, covers, ofEight, type Range } from "./counts";
import { loadSound } from "./material";
import { type Heard, Music, type Sound } from "./music";
import { Speaker } from "./speaker";

export const SPEEDS = [0.5, 0.75, 1, 1.25, 1.5];

const COUNT_IN = [5, 6, 7, 8];
// Before each repeat of a loop, to get back into position.
const LEAD_IN_COUNTS = 2;
const BOOKED_AHEAD_S = 3;
const TICK_MS = 20;
const CUE_LASTS_COUNTS = 4;
// The service ends a take at 15 minutes.
const LONGEST_S = 14 * 60;

/** A lesson's music and its clock. It needs no rig and draws nothing. */
export class LessonPlayer {
  /** From the press of play, so through the count-in too. */
  isPlaying = false;
  /** As chosen. Until that sound has come, the music goes on at the last speed. */
  speed = 1;
  loop: Range | null = null;
  failure = "";
  /** Set it during an XR session, where the page may count as hidden. Otherwise a hidden page pauses. */
  isImmersive = false;
  /** Each start, pause, jump, change of speed and correction of drift, in order. */
  onMark?: (heard: Heard) => void;
  /** The lesson has been heard to its end. */
  onEnd?: () => void;
  readonly counts: Counts;

  private readonly speaker = new Speaker();
  private readonly music: Music;
  private readonly listeners = new Set<() => void>();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private sound: Sound;
  /** Play was pressed, and nothing is booked yet. */
  private pressed?: { at_s: number; wait_s: number };
  /** On the sound's clock: when the music comes in after the count-in, and when what is booked runs out. */
  private booked = { start_s: 0, end_s: 0 };

  constructor(
    readonly lesson: Api["Lesson"],
    private readonly fullSpeed: Sound,
  ) {
    this.counts = new Counts(lesson);
    this.sound = fullSpeed;
    this.speaker.listen();
    this.music = new Music(this.speaker, lesson.start_s, (heard) => this.onMark?.(heard));
  }

  /** The place in the music that is in the dancer's ears. Read it afresh for each frame. */
  get time_s(): number {
    return this.heard().music_s;
  }

  /** Under 1 in the music's introduction. */
  get count(): number {
    return Math.min(this.counts.at(this.time_s), this.counts.last);
  }

  /** 5, 6, 7 and 8 as they are clicked, and the two counts that lead into each repeat of a loop. */
  get countIn(): number | null {
    return this.music.countIn;
  }

  get section(): Api["Section"] | undefined {
    const { count } = this;
    return this.lesson.markings?.sections.find((section) => covers(section.counts, count));
  }

  /** From a count ahead, since a dancer needs it before the move. */
  get cue(): string {
    const next = this.count + 1;
    const due = this.lesson.markings?.cues.filter(({ count }) => count <= next && next <= count + CUE_LASTS_COUNTS);
    return due?.sort((a, b) => b.count - a.count)[0]?.text ?? "";
  }

  get isFreestyle(): boolean {
    const { count } = this;
    return this.lesson.markings?.freestyle.some((range) => covers(range, count)) ?? false;
  }

  get awaitsMusic(): boolean {
    return this.sound.speed !== this.speed;
  }

  /** At a time on the page's clock, such as when a frame will be shown. Its speed is 0 until the music comes in. */
  heard(local_s = localNow_s()): Heard {
    this.speaker.listen();
    return this.music.heard(local_s);
  }

  /** Called many times a second. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Call it within a press, if `play` will come later. */
  unlock(): void {
    this.speaker.unlock();
  }

  /** After `wait_s` of silence and a count-in. From the top if the lesson had ended. */
  play(wait_s = 0): void {
    if (this.isPlaying) return;
    this.unlock();
    if (this.next_s >= this.end_s) this.rewind();
    [this.isPlaying, this.failure, this.pressed] = [true, "", { at_s: localNow_s(), wait_s }];
  }

  pause(): void {
    if (!this.isPlaying) return;
    [this.isPlaying, this.pressed] = [false, undefined];
    // A sound that was interrupted has stopped already.
    const at_s = this.speaker.isRunning ? this.speaker.soonest_s : this.speaker.context.currentTime;
    const { music_s } = this.music.bookedAt(at_s);
    this.music.callOffClicks();
    this.music.book(at_s, music_s);
    this.music.tell(at_s);
    if (!this.speaker.isRunning) this.music.rest(music_s);
  }

  /** To the start of the loop, or of the lesson. */
  rewind(): void {
    this.seek(this.loop ? this.counts.start_s(this.loop.first_count) : this.lesson.start_s);
  }

  /** Leaving a loop ends it. */
  seek(time_s: number): void {
    const to_s = Math.min(Math.max(time_s, this.lesson.start_s), this.lesson.end_s);
    if (!covers(this.loop, this.counts.at(time_s))) this.loop = null;
    if (this.isPlaying && !this.pressed) this.rebook(to_s);
    else this.music.rest(to_s);
  }

  seekCount(count: number): void {
    this.seek(this.counts.start_s(this.counts.within(count)));
  }

  /** Either way round. It goes to the loop's start, unless it is playing within it. */
  setLoop(range: Range | null): void {
    const ends = range ? [range.first_count, range.last_count].map((count) => this.counts.within(count)) : null;
    this.loop = ends && { first_count: Math.min(...ends), last_count: Math.max(...ends) };
    if (this.loop && !(this.isPlaying && covers(this.loop, this.counts.at(this.next_s)))) this.rewind();
    else this.rebook();
  }

  async setSpeed(speed: number): Promise<void> {
    [this.speed, this.failure] = [speed, ""];
    const isAwaited = () => this.speed === speed && this.awaitsMusic;
    try {
      if (!isAwaited()) return;
      const sound = speed === 1 ? this.fullSpeed : await loadSound(this.lesson, speed);
      if (!isAwaited()) return;
      this.sound = sound;
      this.rebook();
    } catch (error) {
      if (isAwaited()) [this.speed, this.failure] = [this.sound.speed, explain(error)];
    }
  }

  /** For a listener that has only just begun: marks where the music is, and what is already on its way. */
  markAfresh(): void {
    this.music.tellAgain();
  }

  dispose(): void {
    this.pause();
    clearInterval(this.ticker);
    this.speaker.close();
  }

  /** A timer calls it. An XR session may call it for each frame as well. */
  tick(): void {
    this.speaker.listen();
    if (document.hidden && !this.isImmersive) this.pause();
    if (this.pressed) this.begin(this.pressed);
    // A call or another app has taken the sound.
    else if (!this.speaker.isRunning) this.pause();
    else if (this.isPlaying) this.bookRepeats();
    this.music.follow();
    if (this.isPlaying && !this.pressed && this.music.isOver) {
      this.isPlaying = false;
      this.onEnd?.();
    }
    for (const listener of this.listeners) listener();
  }

  private get next_s(): number {
    return this.music.bookedAt(this.speaker.soonest_s).music_s;
  }

  private get end_s(): number {
    return this.loop ? this.counts.start_s(this.loop.last_count + 1) : this.lesson.end_s;
  }

  private begin({ at_s, wait_s }: { at_s: number; wait_s: number }): void {
    if (this.awaitsMusic) return;
    if (this.speaker.isRunning) {
      this.pressed = undefined;
      this.bookCountIn(this.speaker.soonest_s + wait_s, this.next_s);
    } else if (this.speaker.hasFailedSince(at_s)) {
      this.pause();
      this.failure = danceWords.noSound;
    }
  }

  /** In time with the first beat that will be heard. */
  private bookCountIn(at_s: number, from_s: number): void {
    const { counts, sound } = this;
    const count = counts.at(from_s - 0.01) + 1;
    const beat_s = counts.length_s(count) / sound.speed;
    for (const [index, said] of COUNT_IN.entries()) {
      this.music.bookClick(at_s + index * beat_s, said, beat_s, said === 8);
    }
    this.booked.start_s = at_s + COUNT_IN.length * beat_s - (counts.start_s(count) - from_s) / sound.speed;
    this.bookPass(this.booked.start_s, from_s);
  }

  /** After a change, from where the music has got to unless told otherwise. */
  private rebook(from_s?: number): void {
    if (!this.isPlaying || this.pressed) return;
    const at_s = this.speaker.soonest_s;
    const music_s = from_s ?? this.music.bookedAt(at_s).music_s;
    this.music.callOffClicks();
    if (at_s < this.booked.start_s) {
      this.music.book(at_s, music_s);
      this.bookCountIn(at_s, music_s);
    } else this.bookPass(at_s, music_s);
    // Sound that was booked too late would start late, and stay so.
    if (this.speaker.context.currentTime >= at_s) this.rebook(from_s);
    else this.bookRepeats();
  }

  private bookPass(at_s: number, from_s: number): void {
    this.booked.end_s = at_s + Math.max(this.end_s - from_s, 0) / this.sound.speed;
    this.music.book(at_s, from_s, this.sound);
    this.music.book(this.booked.end_s, Math.max(this.end_s, from_s));
  }

  private bookRepeats(): void {
    const { counts, loop, sound, speaker } = this;
    while (loop && this.booked.end_s < speaker.soonest_s + BOOKED_AHEAD_S) {
      const at_s = Math.max(this.booked.end_s, speaker.soonest_s);
      const first = loop.first_count - LEAD_IN_COUNTS;
      const from_s = counts.start_s(first);
      for (let count = first; count < loop.first_count; count++) {
        const click_s = at_s + (counts.start_s(count) - from_s) / sound.speed;
        const isLast = count === loop.first_count - 1;
        this.music.bookClick(click_s, ofEight(count), counts.length_s(count) / sound.speed, isLast);
      }
      this.bookPass(at_s, from_s);
    }
  }
}

/** Where there is no lesson, and so no id and no counts. Without music it plays on a silent clock. */
export function playerWithoutLesson(samples: AudioBuffer | null = null): LessonPlayer {
  const end_s = Math.min(samples?.duration ?? LONGEST_S, LONGEST_S);
  const lesson = { start_s: 0, end_s, counts: null, markings: null } as Api["Lesson"];
  return new LessonPlayer(lesson, { samples, speed: 1 });
}
