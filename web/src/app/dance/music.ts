import { localNow_s } from "./clock";
import type { Speaker } from "./speaker";

const MAX_DRIFT_S = 0.015;

/** From `local_s` on the page's clock, the dancer hears the music from `music_s`. Speed 0 is a pause. */
export interface Heard {
  local_s: number;
  music_s: number;
  speed: number;
}

/** Already at that speed, since a browser's own slowing sounds ahead of the position that it reports. */
export interface Sound {
  samples: AudioBuffer | null;
  speed: number;
}

/** It lasts until the next. `at_s` is on the sound's clock. */
interface Stretch {
  at_s: number;
  music_s: number;
  speed: number;
  cutOff?: (end_s: number) => void;
  /** The `local_s` that the listener was given. */
  told_s?: number;
}

const musicAt_s = ({ at_s, music_s, speed }: Stretch, sound_s: number) => music_s + speed * Math.max(sound_s - at_s, 0);

/**
 * Stretches of music and of silence, booked ahead on the sound's clock. Each starts on the sample where the last ends,
 * however busy the page is, and both the time shown and the marks are read from the same bookings.
 */
export class Music {
  private stretches: [Stretch, ...Stretch[]];
  private clicks: { at_s: number; count: number; length_s: number; callOff: () => void }[] = [];

  constructor(
    private readonly speaker: Speaker,
    music_s: number,
    private readonly onHeard: (heard: Heard) => void,
  ) {
    this.stretches = [{ at_s: 0, music_s, speed: 0, told_s: 0 }];
  }

  /** What is in the ears at that time on the page's clock. */
  heard(local_s = localNow_s()): Heard {
    const sound_s = local_s - this.speaker.heardAt_s(0);
    const stretch = this.stretchAt(sound_s);
    return { local_s, music_s: stretch.speed ? musicAt_s(stretch, sound_s) : stretch.music_s, speed: stretch.speed };
  }

  /** The number of the click that was last heard, while its beat lasts. */
  get countIn(): number | null {
    const sound_s = localNow_s() - this.speaker.heardAt_s(0);
    return this.clicks.findLast(({ at_s, length_s }) => at_s <= sound_s && sound_s < at_s + length_s)?.count ?? null;
  }

  /** Whether everything that was booked has been heard, and ended in silence. */
  get isOver(): boolean {
    return this.stretches.length === 1 && !this.stretches[0].speed;
  }

  /** Where the music will be at that time on the sound's clock. */
  bookedAt(sound_s: number): { music_s: number; speed: number } {
    const stretch = this.stretchAt(sound_s);
    return { music_s: musicAt_s(stretch, sound_s), speed: stretch.speed };
  }

  /** In place of all that was booked from then on. Without a sound, it is a pause. */
  book(at_s: number, music_s: number, sound?: Sound): void {
    for (const stretch of this.stretches.slice(this.stretches.indexOf(this.stretchAt(at_s)))) stretch.cutOff?.(at_s);
    const cutOff = sound?.samples ? this.speaker.play(sound.samples, at_s, music_s / sound.speed) : undefined;
    const [first, ...rest] = this.stretches;
    const kept = rest.filter((stretch) => stretch.at_s < at_s);
    this.stretches = [first, ...kept, { at_s, music_s, speed: sound?.speed ?? 0, cutOff }];
  }

  bookClick(at_s: number, count: number, length_s: number, isLast: boolean): void {
    this.clicks.push({ at_s, count, length_s, callOff: this.speaker.click(at_s, isLast) });
  }

  callOffClicks(): void {
    for (const click of this.clicks.splice(0)) click.callOff();
  }

  /** Moves a pause to another place in the music, at once. */
  rest(music_s: number): void {
    this.tell(Number.POSITIVE_INFINITY);
    this.stretches = [{ at_s: 0, music_s, speed: 0, told_s: 0 }];
  }

  /** Call it many times a second. */
  follow(): void {
    this.tell(this.speaker.context.currentTime);
    const sound_s = localNow_s() - this.speaker.heardAt_s(0);
    const current = this.stretchAt(sound_s);
    this.stretches.splice(0, this.stretches.indexOf(current));
    this.clicks = this.clicks.filter(({ at_s, length_s }) => sound_s < at_s + length_s);
    const start_s = this.speaker.heardAt_s(current.at_s);
    const isNewest = current === this.stretches.findLast((stretch) => stretch.told_s !== undefined);
    if (!current.speed || !isNewest || Math.abs(start_s - (current.told_s ?? 0)) < MAX_DRIFT_S) return;
    current.told_s = start_s;
    this.onHeard(this.heard());
  }

  /** Tells of the stretches that start by then, which can no longer be called off. */
  tell(sound_s: number): void {
    let wasPlaying = false;
    for (const stretch of this.stretches) {
      const { at_s, music_s, speed, told_s } = stretch;
      if (told_s === undefined && at_s <= sound_s) {
        stretch.told_s = this.speaker.heardAt_s(at_s);
        if (speed || wasPlaying) this.onHeard({ local_s: stretch.told_s, music_s, speed });
      }
      wasPlaying = speed > 0;
    }
  }

  tellAgain(): void {
    const now = this.heard();
    if (now.speed) this.onHeard(now);
    for (const { told_s = 0, music_s, speed } of this.stretches) {
      if (told_s > now.local_s) this.onHeard({ local_s: told_s, music_s, speed });
    }
  }

  private stretchAt(sound_s: number): Stretch {
    return this.stretches.findLast((stretch) => stretch.at_s <= sound_s) ?? this.stretches[0];
  }
}
