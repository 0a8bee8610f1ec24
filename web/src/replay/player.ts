import { useEffect, useReducer, useRef } from "preact/hooks";
import { decodeBase64, type Replay, type Span } from "../payload";

const MAX_DRIFT_S = 0.03;

export type Playable = Span & Pick<Replay, "music"> & { opens_at_s?: number };

/** The replay's clock, on the teacher's time. It follows the music while that is sounding. */
export class Player<Played extends Playable = Replay> {
  time_s: number;
  playing = false;
  speed = 1;
  muted = false;
  /** What is being repeated, such as a finding. */
  moment: Span | null = null;

  private readonly audio: HTMLAudioElement | null = null;
  private readonly listeners = new Set<() => void>();
  private frameRequest = 0;
  private lastTick_ms = 0;

  constructor(readonly replay: Played) {
    this.time_s = replay.opens_at_s ?? replay.start_s;
    if (replay.music) this.audio = new Audio(URL.createObjectURL(decodeBase64(replay.music.base64, replay.music.type)));
    document.addEventListener("visibilitychange", this.pauseWhenHidden);
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  play(): void {
    this.playing = true;
    this.moveTo(this.time_s < this.span.end_s ? this.time_s : this.span.start_s);
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = requestAnimationFrame(this.tick);
  }

  pause(): void {
    this.playing = false;
    this.audio?.pause();
    cancelAnimationFrame(this.frameRequest);
    this.notify();
  }

  seek(time_s: number): void {
    if (this.moment && !contains(this.moment, time_s)) this.moment = null;
    this.moveTo(Math.min(Math.max(time_s, this.replay.start_s), this.replay.end_s));
  }

  repeat(moment: Span): void {
    this.moment = moment;
    this.time_s = moment.start_s;
    this.play();
  }

  stopRepeating(): void {
    this.moment = null;
    this.notify();
  }

  setSpeed(speed: number): void {
    this.speed = speed;
    if (this.audio) this.audio.playbackRate = speed;
    this.notify();
  }

  setMuted(muted: boolean): void {
    this.muted = muted;
    if (this.audio) this.audio.muted = muted;
    this.notify();
  }

  dispose(): void {
    this.pause();
    document.removeEventListener("visibilitychange", this.pauseWhenHidden);
    if (this.audio) URL.revokeObjectURL(this.audio.src);
  }

  private get span(): Span {
    return this.moment ?? this.replay;
  }

  private moveTo(time_s: number): void {
    this.time_s = time_s;
    this.lastTick_ms = performance.now();
    if (this.audio && this.playing) {
      this.audio.currentTime = time_s - this.replay.start_s;
      // A browser may refuse to play sound. The dance then goes on in silence.
      this.audio.play().catch(() => {});
    }
    this.notify();
  }

  private readonly tick = (): void => {
    this.frameRequest = requestAnimationFrame(this.tick);
    const now_ms = performance.now();
    this.time_s += ((now_ms - this.lastTick_ms) / 1000) * this.speed;
    this.lastTick_ms = now_ms;
    if (this.audio && !this.audio.paused && !this.audio.error) {
      // Some browsers report the position in coarse steps, so it only corrects our own clock.
      const heard_s = this.replay.start_s + this.audio.currentTime;
      if (Math.abs(heard_s - this.time_s) > MAX_DRIFT_S) this.time_s = Math.max(heard_s, this.span.start_s);
    }
    if (this.time_s < this.span.end_s) this.notify();
    else if (this.moment) this.moveTo(this.moment.start_s);
    else {
      this.time_s = this.replay.end_s;
      this.pause();
    }
  };

  // A hidden tab gets no animation frames, so its music would run past the end of the moment.
  private readonly pauseWhenHidden = (): void => {
    if (document.hidden) this.pause();
  };

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}

export function contains(span: Span, time_s: number): boolean {
  return span.start_s <= time_s && time_s < span.end_s;
}

/** One value read from the player. The component draws again only when that value changes. */
export function usePlayer<T>(player: Pick<Player, "subscribe">, read: () => T): T {
  const [, redraw] = useReducer<number, void>((draws) => draws + 1, 0);
  const latest = useRef({ read, value: read() });
  latest.current = { read, value: read() };
  useEffect(() => {
    const check = () => latest.current.read() !== latest.current.value && redraw();
    check();
    return player.subscribe(check);
  }, [player]);
  return latest.current.value;
}
