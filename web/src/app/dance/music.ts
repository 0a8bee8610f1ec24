import { localNow_s } from "./clock";

const LISTEN_EVERY_MS = 25;
// A browser reports the position in steps, so it takes the middle one of several readings to move the clock.
const READINGS = 9;
const MAX_DRIFT_S = 0.015;

/** From `local_s`, the dancer hears the music from `music_s`. Speed 0 is a pause. */
export interface Heard {
  local_s: number;
  music_s: number;
  speed: number;
}

/** A file that is already at that speed, since a browser's own slowing sounds ahead of the position that it reports. */
export interface Sound {
  file: Blob | null;
  speed: number;
}

/**
 * A lesson's music as it reaches the dancer's ears. It is a clock that the sound corrects, so it runs on in silence
 * where there is no sound. The sound goes through an AudioContext, since only that tells the output's delay.
 */
export class Music {
  private heard: Heard;
  private speed: number;
  private readonly audio?: HTMLAudioElement;
  private context?: AudioContext;
  private timer = 0;
  private errors_s: number[] = [];

  constructor(
    { file, speed }: Sound,
    start_s: number,
    private readonly onHeard: (heard: Heard) => void,
    /** A call or a headset's button has stopped the sound. */
    onInterrupted: () => void,
  ) {
    this.heard = { local_s: 0, music_s: file ? Math.max(start_s, 0) : start_s, speed: 0 };
    this.speed = speed;
    if (!file) return;
    const audio = new Audio(URL.createObjectURL(file));
    audio.currentTime = this.heard.music_s / speed;
    audio.onpause = () => this.timer && audio.paused && !audio.ended && onInterrupted();
    this.audio = audio;
  }

  get time_s(): number {
    return this.at(localNow_s());
  }

  /** Call it within a press, since a browser lets only a press start sound. */
  unlock(): void {
    if (!this.audio) return;
    if (!this.context) {
      this.context = new AudioContext();
      this.context.createMediaElementSource(this.audio).connect(this.context.destination);
      // An iPhone's silent switch would otherwise mute it.
      if ("audioSession" in navigator) Object.assign(navigator.audioSession as object, { type: "playback" });
      this.audio.play().catch(() => {});
      this.audio.pause();
    }
    this.context.resume();
  }

  /** While paused. The player stays, because it is the one that a press has unlocked. */
  change({ file, speed }: Sound): void {
    this.speed = speed;
    if (!file || !this.audio || this.audio.ended) return;
    URL.revokeObjectURL(this.audio.src);
    this.audio.src = URL.createObjectURL(file);
    this.audio.currentTime = this.heard.music_s / speed;
  }

  /** Rejects if the browser refuses. */
  async play(): Promise<void> {
    const { audio, speed } = this;
    if (!audio || audio.ended) return this.hear(localNow_s(), this.heard.music_s, speed);
    const from_s = audio.currentTime * speed;
    this.errors_s = [];
    this.timer = setInterval(() => this.listen(audio, from_s, speed), LISTEN_EVERY_MS);
    await audio.play();
  }

  pause(): void {
    clearInterval(this.timer);
    this.timer = 0;
    // What has left the player is still to be heard.
    const silent_s = localNow_s() + (this.audio && !this.audio.ended ? this.delay_s : 0);
    this.audio?.pause();
    if (this.heard.speed) this.hear(silent_s, this.at(silent_s), 0);
  }

  dispose(): void {
    this.pause();
    this.context?.close();
    if (this.audio) URL.revokeObjectURL(this.audio.src);
  }

  private get delay_s(): number {
    // Safari has `outputLatency` only from 18.4.
    return (this.context?.baseLatency ?? 0) + (this.context?.outputLatency ?? 0);
  }

  private at(local_s: number): number {
    return this.heard.music_s + this.heard.speed * (local_s - this.heard.local_s);
  }

  private listen(audio: HTMLAudioElement, from_s: number, speed: number): void {
    const [position_s, due_s] = [audio.currentTime * speed, localNow_s() + this.delay_s];
    if (audio.ended && !this.heard.speed) this.hear(localNow_s(), Math.max(position_s, from_s), speed);
    if (audio.paused || position_s <= from_s) return;
    // Dated back to when its first sound was heard.
    if (!this.heard.speed) this.hear(due_s - (position_s - from_s) / speed, from_s, speed);
    this.errors_s.push(position_s - this.at(due_s));
    if (this.errors_s.length < READINGS) return;
    const error_s = this.errors_s.splice(0).sort((a, b) => a - b)[Math.floor(READINGS / 2)] ?? 0;
    if (Math.abs(error_s) > MAX_DRIFT_S) this.hear(due_s, this.at(due_s) + error_s, speed);
  }

  private hear(local_s: number, music_s: number, speed: number): void {
    this.heard = { local_s, music_s, speed };
    this.onHeard(this.heard);
  }
}
